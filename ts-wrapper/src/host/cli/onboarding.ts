// The commands that get a gateway ready for Troupe.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { setup, type SetupOptions } from "../../cli/setup.ts";
import { action } from "../../cli/terminal.ts";
import { configFile } from "../config.ts";
import type { Command } from "./index.ts";

export function addOnboarding(troupe: Command, api: OpenClawPluginApi): void {
  troupe
    .command("setup")
    .description("Add the members' agents, and the grants they need, to openclaw.json")
    .option("-y, --yes", "write without asking")
    .option("--dry-run", "show the change and write nothing")
    .option("--remove", "undo what setup wrote")
    .action(
      action(async (options: SetupOptions) =>
        setup(await configFile(), api.runtime.state.resolveStateDir(), options),
      ),
    );
}
