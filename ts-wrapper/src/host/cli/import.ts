// The command that takes over from the plugins that Troupe replaces.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { importPlugins, type ImportHost, type ImportOptions } from "../../cli/import.ts";
import { action } from "../../cli/terminal.ts";
import { sendUpkeep } from "../../cli/upkeep.ts";
import { callGateway, changingConfig } from "./gateway.ts";
import type { Command } from "./index.ts";

export function addImport(troupe: Command, api: OpenClawPluginApi): void {
  const send: ImportHost["send"] = (folder, request) =>
    sendUpkeep((method, params) => callGateway(folder, method, params), folder, request);
  const run = (options: ImportOptions): Promise<number> => {
    const stateDir = api.runtime.state.resolveStateDir();
    return changingConfig(stateDir, (file) => importPlugins({ file, stateDir, send }, options));
  };
  troupe
    .command("import")
    .description("Take over the config and memory of agent-teams, agent-switcher and response-framework")
    .option("-y, --yes", "import and set up without asking")
    .option("--dry-run", "show what would be imported and write nothing")
    .option("--json", "print the report as JSON, and leave setup to the caller")
    .action(action(run));
}
