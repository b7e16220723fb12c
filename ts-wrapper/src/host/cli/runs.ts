import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Command } from "./index.ts";

export function addRuns(troupe: Command, api: OpenClawPluginApi): void {
  void [troupe, api];
}
