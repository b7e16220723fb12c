//! Pipes that can be given up. Something that cannot be ended may hold their far ends for ever.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{ioctl_fionbio, ioctl_fionread, retry_on_intr};

const PIECE_BYTES: usize = 64 * 1024;

/// The pipes of one program. Once this is dropped, its readers finish what is there, and its writer fails.
pub struct Pipes {
    outputs: Vec<Arc<PipeReader>>,
    /// Becomes readable when `_open` is dropped.
    closing: Arc<PipeReader>,
    _open: PipeWriter,
}

pub struct Reader {
    pipe: Arc<PipeReader>,
    closing: Arc<PipeReader>,
}

pub struct Writer {
    pipe: PipeWriter,
    closing: Arc<PipeReader>,
    /// While a reader is left, no write raises SIGPIPE, which would kill a host in C.
    _reader: PipeReader,
}

impl Pipes {
    pub fn new() -> io::Result<Self> {
        let (closing, open) = io::pipe()?;
        Ok(Self { outputs: Vec::new(), closing: Arc::new(closing), _open: open })
    }

    /// The program's end, and ours.
    pub fn input(&self) -> io::Result<(PipeReader, Writer)> {
        let (reader, pipe) = io::pipe()?;
        ioctl_fionbio(&pipe, true)?;
        Ok((reader.try_clone()?, Writer { pipe, closing: self.closing.clone(), _reader: reader }))
    }

    /// Our end, and the program's.
    pub fn output(&mut self) -> io::Result<(Reader, PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        let pipe = Arc::new(pipe);
        self.outputs.push(pipe.clone());
        Ok((Reader { pipe, closing: self.closing.clone() }, writer))
    }

    /// Whether every writer has closed the outputs, however much is still to be read.
    pub(super) fn are_let_go_within(&self, patience: Duration) -> bool {
        let began = Instant::now();
        self.outputs.iter().all(|pipe| {
            let hung_up = retry_on_intr(|| {
                let left = Timespec::try_from(patience.saturating_sub(began.elapsed())).unwrap_or_default();
                poll(&mut [PollFd::new(pipe, PollFlags::empty())], Some(&left))
            });
            hung_up == Ok(1)
        })
    }
}

impl Reader {
    pub fn read_all(self, mut take: impl FnMut(&[u8])) {
        let mut piece = vec![0; PIECE_BYTES];
        let mut pass_on = |most: usize| {
            let count = retry_on_intr(|| rustix::io::read(&*self.pipe, &mut piece[..most.min(PIECE_BYTES)]));
            count.ok().filter(|&count| count > 0).inspect(|&count| take(&piece[..count]))
        };
        while is_ready(PollFd::new(&self.pipe, PollFlags::IN), &self.closing) {
            if pass_on(PIECE_BYTES).is_none() {
                return;
            }
        }
        // Only what is there now, or a writer that is left could keep this going.
        let mut left = ioctl_fionread(&self.pipe).unwrap_or(0) as usize;
        while left > 0 {
            left -= pass_on(left).unwrap_or(left);
        }
    }
}

impl Writer {
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        while is_ready(PollFd::new(&self.pipe, PollFlags::OUT), &self.closing) {
            match self.pipe.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                written => return written,
            }
        }
        Err(ErrorKind::BrokenPipe.into())
    }
}

/// Waits for a pipe. False once the pipes are being given up.
fn is_ready(pipe: PollFd<'_>, closing: &PipeReader) -> bool {
    let mut both = [pipe, PollFd::new(closing, PollFlags::IN)];
    retry_on_intr(|| poll(&mut both, None)).is_ok() && both[1].revents().is_empty()
}
