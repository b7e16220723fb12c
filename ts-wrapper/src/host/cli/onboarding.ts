// The commands that get a gateway ready for Troupe.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { DoctorOptions } from "../../cli/doctor.ts";
import type { InitOptions } from "../../cli/init.ts";
import { setup, type SetupOptions } from "../../cli/setup.ts";
import { action } from "../../cli/terminal.ts";
import { inspectConfig } from "../gateway/config.ts";
import { askGateway } from "./health.ts";
import { changingConfig } from "./gateway.ts";
import type { Command } from "./index.ts";

const ALLOW_UI = "let people act in the tab, by letting every installed plugin run code in the Control UI";

export function addOnboarding(troupe: Command, api: OpenClawPluginApi): void {
  const stateDir = (): string => api.runtime.state.resolveStateDir();
  troupe
    .command("init")
    .description("Add a starter to openclaw.json, and set it up")
    .argument("[starter]", "software, research, writing or room; without it, they are listed")
    .option("--name <team>", "give the team another name")
    .option(
      "--project <folder>",
      "have the team work in this git repository; software offers the current one",
    )
    .option("--no-project", "do not offer the current repository")
    .option("--from <file>", "add the teams and sections in a JSON or JSON5 file instead")
    .option("--custom-plugin-ui", ALLOW_UI)
    .option("--no-custom-plugin-ui", "leave that setting as it is, and do not ask about it")
    .option("-y, --yes", "write without asking")
    .option("--dry-run", "show the change and write nothing")
    .action(
      action(async (starter: string | undefined, options: InitOptions) => {
        const { init } = await import("../../cli/init.ts");
        await changingConfig(stateDir(), (file) => init(file, stateDir(), starter, options));
      }),
    );
  troupe
    .command("setup")
    .description("Add the members' agents, and the grants they need, to openclaw.json")
    .option("--custom-plugin-ui", ALLOW_UI)
    .option("--no-custom-plugin-ui", "leave that setting as it is, and do not ask about it")
    .option("-y, --yes", "write without asking")
    .option("--dry-run", "show the change and write nothing")
    .option("--remove", "undo what setup wrote")
    .action(
      action((options: SetupOptions) =>
        changingConfig(stateDir(), (file) => setup(file, stateDir(), options)),
      ),
    );
  troupe
    .command("doctor")
    .description("Check this host, and give each problem its fix. Exits with 1 on an error")
    .option("--json", "print the report as JSON")
    .option("--strict", "exit with 1 on a warning too")
    .action(
      action(async (options: DoctorOptions) => {
        const { doctor } = await import("../../cli/doctor.ts");
        const { pricedModels } = await import("../gateway/catalog.ts");
        const host = { stateDir: stateDir(), hostVersion: api.runtime.version };
        return doctor({ ...host, config: inspectConfig, gateway: askGateway, pricedModels }, options);
      }),
    );
}
