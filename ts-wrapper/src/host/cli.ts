// The commands under `openclaw troupe`. They run in the CLI's process, not the gateway's.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { setup, type SetupOptions } from "../setup.ts";
import { messageOf } from "../util.ts";
import { configFile } from "./config.ts";

const description = "Set up Troupe's teams";

export function registerCli(api: OpenClawPluginApi): void {
  async function runSetup(options: SetupOptions): Promise<void> {
    try {
      await setup(await configFile(), api.runtime.state.resolveStateDir(), options);
    } catch (error) {
      process.stderr.write(`${messageOf(error)}\n`);
      process.exitCode = 1;
    }
  }

  api.registerCli(
    ({ program }) => {
      program
        .command("troupe")
        .description(description)
        .command("setup")
        .description("Add the members' agents, and the grants they need, to openclaw.json")
        .option("-y, --yes", "write without asking")
        .option("--dry-run", "show the change and write nothing")
        .option("--remove", "undo what setup wrote")
        .action(runSetup);
    },
    { descriptors: [{ name: "troupe", description, hasSubcommands: true }] },
  );
}
