//! Carries a command-line member's MCP traffic between its standard streams and the gateway.
//!
//! The gateway speaks the protocol. This end only proves which turn it belongs to: it sends the
//! turn's token on a line of its own, and the gateway answers `ok` or hangs up.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use serde::Deserialize;

/// Names a file, because command lines are public and some programs hide or log their environment.
const TICKET_VARIABLE: &str = "TROUPE_TICKET";

#[derive(Deserialize)]
struct Ticket {
    socket: PathBuf,
    token: String,
}

/// Relays until the gateway hangs up, which it does when the turn or the standard input ends.
pub fn relay_mcp() -> io::Result<()> {
    let path = env::var_os(TICKET_VARIABLE).ok_or_else(|| {
        io::Error::other(format!(
            "{TICKET_VARIABLE} is not set. The gateway starts this command for a team's command-line members."
        ))
    })?;
    let from_gateway = connect(Path::new(&path)).map_err(|cause| {
        io::Error::other(format!("The team's tools are out of reach; the turn may be over: {cause}"))
    })?;
    let to_gateway = from_gateway.get_ref().try_clone()?;
    thread::spawn(move || {
        // A failure here also ends the other direction, which reports it.
        let _ = forward(io::stdin().lock(), &to_gateway);
        let _ = to_gateway.shutdown(Shutdown::Write);
    });
    forward(from_gateway, io::stdout().lock())
}

fn connect(ticket: &Path) -> io::Result<BufReader<UnixStream>> {
    let Ticket { socket, token } = serde_json::from_slice(&fs::read(ticket)?)?;
    let mut stream = UnixStream::connect(socket)?;
    stream.write_all(format!("{token}\n").as_bytes())?;
    let mut stream = BufReader::new(stream);
    let mut answer = String::new();
    stream.read_line(&mut answer)?;
    match answer.as_str() {
        "ok\n" => Ok(stream),
        _ => Err(io::Error::other("the gateway refused the token")),
    }
}

/// Unlike `io::copy`, it never holds bytes back: each side waits for the other's answer.
fn forward(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 64 * 1024];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => to.write_all(&buffer[..length]).and_then(|()| to.flush())?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
