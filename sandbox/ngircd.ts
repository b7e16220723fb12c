// A real IRC server on a free loopback port.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { Journal } from "./journal.ts";
import { freePort } from "./serve.ts";

export interface Ngircd {
  port: number;
  close: () => Promise<void>;
}

/** Where Debian installs it, which is not on a user's PATH, and where scripts/test unpacks it. */
const FALLBACKS = ["/usr/sbin", join(import.meta.dirname, "..", ".tools", "ngircd", "bin")];

const settings = (port: number): string => `
[Global]
Name = irc.sandbox.test
Info = Sandbox
MotdPhrase = Sandbox
Listen = 127.0.0.1
Ports = ${port}
[Limits]
MaxConnectionsIP = 0
MaxJoins = 0
MaxNickLength = 30
MaxPenaltyTime = 0
# A gateway on a busy machine can be slow to register and to answer a ping.
PingTimeout = 3600
PongTimeout = 3600
[Options]
DNS = no
Ident = no
PAM = no
`;

export async function startNgircd(): Promise<Ngircd> {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "troupe-irc-"));
  const configPath = join(dir, "ngircd.conf");
  writeFileSync(configPath, settings(port));
  const child = spawn("ngircd", ["--nodaemon", "--config", configPath], {
    env: { PATH: [process.env.PATH, ...FALLBACKS].join(delimiter) },
    stdio: ["ignore", "pipe", "pipe"],
  });

  const log = new Journal<string>("ngircd's log", (line) => line);
  const exit = new AbortController();
  for (const input of [child.stdout, child.stderr])
    createInterface({ input }).on("line", (line) => log.add(line));
  child.on("error", ({ message }) => exit.abort(`${message}. Install ngircd, or let scripts/test fetch it`));
  const closed = new Promise((done) => child.on("close", done)).then(() => exit.abort("ngircd exited"));

  function destroy(): void {
    child.kill("SIGKILL");
    rmSync(dir, { recursive: true, force: true });
  }
  process.on("exit", destroy);

  await log.waitFor((line) => line.includes("Now listening on"), { signal: exit.signal });
  return {
    port,
    close() {
      process.off("exit", destroy);
      destroy();
      return closed;
    },
  };
}
