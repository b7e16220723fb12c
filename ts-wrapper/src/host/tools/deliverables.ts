// A sandboxed member names its files as it sees them. The engine, teammates and people need them on this machine.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { JsonValue, Origin } from "../../native/generated.ts";
import { troupeFolder } from "../../base/util.ts";
import { locate, sandboxOf, type Sandbox } from "../members/sandbox.ts";

const COPY_BYTES = 64 << 20;

/**
 * A `team_task` call with each file's path on this machine, and with the folder that has those files as its
 * workspace, since only that folder's may go to a chat. Throws with what to do instead.
 */
export async function withHostPaths(
  api: OpenClawPluginApi,
  origin: Origin,
  args: JsonValue,
): Promise<{ origin: Origin; args: JsonValue }> {
  const { session = "" } = origin;
  const call = args as { deliverables?: ({ path?: unknown } | null)[] } | null;
  if (!Array.isArray(call?.deliverables)) return { origin, args };
  const sandbox = await sandboxOf(api, session);
  if (!sandbox) return { origin, args };
  const copies = join(
    troupeFolder(api.runtime.state.resolveStateDir()),
    "deliverables",
    session.replace(/^.*:/, "").replace(/\W/g, "-"),
  );
  const deliverables = [];
  for (const item of call.deliverables) {
    const path = item?.path;
    deliverables.push(
      typeof path === "string" ? { ...item, path: await onHost(sandbox, path, copies) } : item,
    );
  }
  const workspace = locate(sandbox, sandbox.containerWorkdir)?.hostPath ? sandbox.workspaceDir : copies;
  return { origin: { ...origin, workspace }, args: { ...call, deliverables } as JsonValue };
}

async function onHost(sandbox: Sandbox, filePath: string, copies: string): Promise<string> {
  const [place, bridge] = [locate(sandbox, filePath), sandbox.fsBridge];
  if (!place || !bridge)
    throw new Error(`${filePath} is outside your workspace. Put the file there, and name that.`);
  // This also refuses a link that leads out of the sandbox.
  const found = await bridge.stat({ filePath });
  if (place.hostPath) return place.hostPath;
  if (found && found.type !== "file") throw new Error(`${filePath} is not a file. Name each file.`);
  const copy = join(
    copies,
    posix.resolve("/", posix.relative(sandbox.containerWorkdir, place.containerPath)),
  );
  await rm(copy, { force: true });
  if (!found) return copy;
  await mkdir(dirname(copy), { recursive: true, mode: 0o700 });
  await writeFile(copy, await bridge.readFile({ filePath, maxBytes: COPY_BYTES }));
  return copy;
}
