// The commands under `openclaw troupe`. They run in the CLI's process, not the gateway's.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { DETAILS } from "./help.ts";
import { addImport } from "./import.ts";
import { addOnboarding } from "./onboarding.ts";
import { addRuns, reservesStdout } from "./runs.ts";

export type Command = Parameters<Parameters<OpenClawPluginApi["registerCli"]>[0]>[0]["program"];

const description = "Set up, check and run Troupe's teams";

export function registerCli(api: OpenClawPluginApi): void {
  api.registerCli(
    ({ program }) => {
      const troupe = program.command("troupe").description(description);
      for (const add of [addOnboarding, addImport, addRuns]) add(troupe, api);
      for (const command of [troupe, ...troupe.commands])
        command.addHelpText("after", DETAILS[command.name()] ?? "");
    },
    { descriptors: [{ name: "troupe", description, hasSubcommands: true, machineOutput: reservesStdout }] },
  );
}
