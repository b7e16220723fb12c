// The real git, which a test can hold at the moment when a branch has moved and its caller does not know yet.
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { PATIENCE_MS } from "./journal.ts";
import { findProgram, quoted, writeScript } from "./programs.ts";

export interface HeldGit {
  /** Resolves once the next `git branch --force` is done. That git exits when the socket is ended. */
  holdNextMove(): Promise<Socket>;
}

const WAIT = 'require("node:net").connect(process.argv[1]).on("error", () => {}).resume()';

/** Puts a `git` in this folder. */
export function addHeldGit(folder: string): HeldGit {
  const [git, address] = [quoted(findProgram("git")), join(folder, "hold")];
  writeScript(folder, "git", [
    `case "$*" in *" branch --force "*) ;; *) exec ${git} "$@" ;; esac`,
    `${git} "$@" || exit`,
    `[ ! -S ${quoted(address)} ] || exec ${[process.execPath, "-e", WAIT, address].map(quoted).join(" ")}`,
  ]);
  return {
    async holdNextMove() {
      const server = createServer().listen(address).unref();
      const connected = once(server, "connection", { signal: AbortSignal.timeout(2 * PATIENCE_MS) });
      const [socket] = (await connected.finally(() => server.close())) as [Socket];
      return socket.resume().unref();
    },
  };
}
