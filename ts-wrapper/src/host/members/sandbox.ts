// Reaches into the sandbox that the host gives a member's session.
import { readFile } from "node:fs/promises";
import type { resolveSandboxContext } from "openclaw/plugin-sdk/agent-harness-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import { liveConfig } from "../gateway/config.ts";

export type Sandbox = NonNullable<Awaited<ReturnType<typeof resolveSandboxContext>>>;

export type Backend = NonNullable<Sandbox["backend"]>;

const RECEIVE = `mkdir -p "\${1%/*}" && rm -f "$1" && cat > "$1"`;

export function isSandboxed(api: OpenClawPluginApi, sessionKey: string): boolean {
  const session = { config: liveConfig(api), agentId: resolveAgentIdFromSessionKey(sessionKey), sessionKey };
  return api.runtime.sandbox.resolveWorkspaceAuthority(session).sandboxed;
}

/** Undefined if the session runs on the gateway's machine. Throws if its sandbox cannot be started. */
export async function sandboxOf(api: OpenClawPluginApi, sessionKey: string): Promise<Sandbox | undefined> {
  if (!isSandboxed(api, sessionKey)) return undefined;
  const agentId = resolveAgentIdFromSessionKey(sessionKey);
  const session = { config: liveConfig(api), agentId, sessionKey };
  // Only a sandboxed member needs this large module.
  const host = await import("openclaw/plugin-sdk/agent-harness-runtime");
  const workspaceDir = api.runtime.agent.resolveAgentWorkspaceDir(session.config, agentId);
  const sandbox = await host.resolveSandboxContext({ ...session, workspaceDir });
  if (!sandbox) throw new Error(`the host gave no sandbox for ${agentId}`);
  return sandbox;
}

/** Undefined for a path outside the sandbox's folders. It has a `hostPath` only if the sandbox is on this machine. */
export function locate(
  { fsBridge }: Sandbox,
  filePath: string,
): ReturnType<Bridge["resolvePath"]> | undefined {
  try {
    return fsBridge?.resolvePath({ filePath });
  } catch {
    return undefined;
  }
}

/** Copies a file of this machine's to a full path in the sandbox. */
export async function sendFile(
  backend: Backend,
  source: string,
  target: string,
  signal?: AbortSignal,
): Promise<void> {
  const request = {
    script: RECEIVE,
    args: [target],
    stdin: await readFile(source),
    allowFailure: true,
    signal,
  };
  const { code, stderr } = await backend.runShellCommand(request);
  if (code !== 0) throw new Error(`${target} cannot be written in the sandbox: ${stderr.toString().trim()}`);
}

type Bridge = NonNullable<Sandbox["fsBridge"]>;
