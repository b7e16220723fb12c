// Chooses who runs a turn.
import { fileURLToPath } from "node:url";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { cliTurns } from "../cli-members/turns.ts";
import type { Turns } from "../ports.ts";
import { hostTurns } from "./turns.ts";

export function memberTurns(api: OpenClawPluginApi, stateDir: string): Turns {
  const onHost = hostTurns(api);
  // In the host's copy of the plugin, so an update cannot change it under a running gateway.
  const troupe = fileURLToPath(new URL("bin/troupe", import.meta.url));
  const runCli = cliTurns({ stateDir, log: api.logger, troupe });
  return {
    run: (turn, signal) =>
      turn.launch?.cli ? runCli(turn, turn.launch.cli, signal) : onHost.run(turn, signal),
    // A command-line member's process never outlives the instance that started it.
    abort: (session) => onHost.abort(session),
  };
}
