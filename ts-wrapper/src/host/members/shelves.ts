// Where one of the host's sessions can read the attachments that are lent to it.
import { createHash, randomUUID } from "node:crypto";
import { glob, mkdir, readdir, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import { localShelf, withLoan, type Shelf } from "../../service/loans.ts";
import type { EffectOf, Report } from "../../service/ports.ts";
import { isSandboxed, locate, sandboxOf, sendFile } from "./sandbox.ts";

type Wake = EffectOf<"wake">;
type Run = (wake: Wake) => Promise<Report<"turn_ended">>;

const OWN = "troupe";
const IN_WORKSPACE = ".troupe-attachments";
/** Makes the folder $1, which git ignores, and deletes all in it that another start of the service than $2 left. */
const TIDY = `[ ! -L "$1" ] && mkdir -p "$1" && cd "$1" && echo '*' > .gitignore || exit
for left in *; do [ "$left" = "$2" ] || rm -rf "./$left"; done`;

const hashOf = (session: string): string => createHash("sha256").update(session).digest("hex").slice(0, 32);

export function lendingToSessions(
  api: OpenClawPluginApi,
  stateDir: string,
): (wake: Wake, run: Run) => ReturnType<Run> {
  const [roots, start] = [join(stateDir, "attachments", "subagents"), randomUUID().slice(0, 8)];
  let swept: Promise<void> | undefined;

  return async (wake, run) => {
    const { session } = wake;
    // A hand-off's question is put to the initiator in its own chat's session, which is not Troupe's.
    if (!session.includes(":subagent:")) return run(wake);
    // Not before the first turn, since only then is this process known to own the state folder.
    await (swept ??= sweep(roots).catch(() => undefined));
    if (isSandboxed(api, session)) return withLoan(wake, () => sandboxShelf(api, session, start), run);
    // The host keeps a subagent's own attachments here. It lets this session read them, and no other, even under
    // `workspaceOnly`, but only if the folder is there when the turn begins.
    const root = join(roots, resolveAgentIdFromSessionKey(session), hashOf(session));
    const folder = join(root, OWN);
    return whileThere(root, () => withLoan(wake, () => localShelf(folder), run));
  };
}

/** How many turns need each folder. One that was stopped may end after the next has begun. */
const users = new Map<string, number>();

async function whileThere<T>(folder: string, work: () => Promise<T>): Promise<T> {
  users.set(folder, (users.get(folder) ?? 0) + 1);
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 }).catch(() => undefined);
    return await work();
  } finally {
    const left = (users.get(folder) ?? 1) - 1;
    if (left > 0) users.set(folder, left);
    else if (users.delete(folder)) await rmdir(folder).catch(() => undefined);
  }
}

/** Deletes what a crash left. */
async function sweep(roots: string): Promise<void> {
  for await (const left of glob(`*/*/${OWN}`, { cwd: roots })) {
    await rm(join(roots, left), { recursive: true, force: true });
    await rmdir(dirname(join(roots, left))).catch(() => undefined);
  }
}

/**
 * In a sandbox, `read` reaches only the workspace. The host's own folder is no use there: only containers mount it,
 * and a session that gains one is moved to another sandbox, away from its work.
 */
async function sandboxShelf(api: OpenClawPluginApi, session: string, start: string): Promise<Shelf> {
  const sandbox = await sandboxOf(api, session);
  const backend = sandbox?.backend;
  if (!sandbox || !backend) throw new Error("its sandbox runs no commands");
  const top = posix.join(sandbox.containerWorkdir, IN_WORKSPACE);
  const own = [start, hashOf(session).slice(0, 8)];
  const folder = posix.join(top, ...own);
  const onHost = sandbox.workspaceAccess === "ro" && locate(sandbox, top)?.hostPath;
  if (onHost) {
    // Nothing in the sandbox can write there, so nothing can have left a link either.
    await mkdir(onHost, { recursive: true });
    await writeFile(join(onHost, ".gitignore"), "*\n");
    for (const left of await readdir(onHost))
      if (![start, ".gitignore"].includes(left))
        await rm(join(onHost, left), { recursive: true, force: true });
    return localShelf(join(onHost, ...own), folder);
  }
  await backend.runShellCommand({ script: TIDY, args: [top, start] });
  return {
    folder,
    put: (name, source) => sendFile(backend, source, posix.join(folder, name)),
    clear: async () => void (await backend.runShellCommand({ script: `rm -rf "$1"`, args: [folder] })),
  };
}
