// Who is calling, and which plugins are loaded. The host has deprecated the one module that tells, and has no
// other yet. Once that is gone, the same is read from where the module reads it.
import type { getPluginRuntimeGatewayRequestScope } from "openclaw/plugin-sdk/plugin-runtime";
import { currentFrame } from "./inventory.ts";

type Scope = ReturnType<typeof getPluginRuntimeGatewayRequestScope>;

export async function requestScope(): Promise<Scope> {
  const host = await import("openclaw/plugin-sdk/plugin-runtime").catch(() => undefined);
  return host?.getPluginRuntimeGatewayRequestScope?.() ?? (currentFrame()?.gatewayScope as Scope);
}
