// Chooses who runs a turn.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Turns } from "../ports.ts";
import { hostTurns } from "./turns.ts";

export function memberTurns(api: OpenClawPluginApi, stateDir: string): Turns {
  void stateDir;
  return hostTurns(api);
}
