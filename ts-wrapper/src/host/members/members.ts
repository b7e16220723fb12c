// Chooses who runs a turn.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { cliTurns } from "../../cli-members/turns.ts";
import { commandPath } from "../../native/loader.ts";
import type { Turns } from "../../service/ports.ts";
import { complete } from "./completions.ts";
import { withCurrentInventory } from "../gateway/inventory.ts";
import { withoutSecrets } from "./secrets.ts";
import { lendingToSessions } from "./shelves.ts";
import { hostTurns } from "./turns.ts";

export function memberTurns(api: OpenClawPluginApi, stateDir: string): Turns {
  const onHost = hostTurns(api);
  const withAttachments = lendingToSessions(api, stateDir);
  let runCli: ReturnType<typeof cliTurns> | undefined;
  const run: Turns["run"] = (turn, signal) => {
    if (turn.launch?.cli) {
      // Not sooner: without the binaries this throws, and the plugin must still load to say so.
      runCli ??= cliTurns({ stateDir, log: api.logger, troupe: commandPath() });
      return runCli(turn, turn.launch.cli, signal);
    }
    return withCurrentInventory(() =>
      turn.launch?.bare
        ? complete(api, turn, signal)
        : withAttachments(turn, (lent) => onHost.run(lent, signal)),
    );
  };
  return {
    async run(turn, signal) {
      const report = await run(turn, signal);
      return { ...report, calls: report.calls && (await withoutSecrets(api, report.calls)) };
    },
    // A command-line member's process, or a completion, never outlives the instance that started it.
    abort: (session) => onHost.abort(session),
  };
}
