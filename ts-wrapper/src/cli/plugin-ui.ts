// Setup's question about the host's custom plugin UI, without which the tab can only read.
import { allowPluginUi } from "../native/addon.ts";
import type { SetupPlan } from "../native/generated.ts";
import { print, prompt } from "./terminal.ts";

export interface PluginUiOptions {
  yes?: boolean;
  dryRun?: boolean;
  /** The answer, if a flag gave it. */
  customPluginUi?: boolean;
}

interface Host {
  gateway?: { controlUi?: { enabled?: boolean; experimental?: { customPlugins?: boolean } } };
}

const EXPLANATION = [
  "The Troupe tab in the Control UI shows your runs. To approve and steer there too, it needs OpenClaw's",
  "custom plugin UI (gateway.controlUi.experimental.customPlugins). That setting covers every installed plugin,",
  "not only Troupe: each may then run its own code in the Control UI, with the rights of whoever is signed in.",
];
const NOTE =
  "The Troupe tab can only read. To act in it, run `openclaw troupe setup --custom-plugin-ui`. " +
  "That lets every installed plugin run its own code in the Control UI.";

/** `--yes` is no answer, since the setting reaches beyond Troupe. One that is already in the config is. */
export async function offerPluginUi(
  plan: SetupPlan,
  host: Host,
  options: PluginUiOptions,
): Promise<SetupPlan> {
  const { enabled, experimental } = host.gateway?.controlUi ?? {};
  if (options.customPluginUi) {
    if (!experimental?.customPlugins) print(...EXPLANATION);
    return allowPluginUi(plan, host);
  }
  if (options.customPluginUi === false || enabled === false || experimental?.customPlugins !== undefined)
    return plan;
  if (options.yes || options.dryRun || !process.stdin.isTTY)
    return plan.changes.length > 0 ? { ...plan, notes: [...plan.notes, NOTE] } : plan;
  print(...EXPLANATION);
  const isWanted = /^y(es)?$/i.test(await prompt("Turn it on for every installed plugin? [y/N] "));
  return isWanted ? allowPluginUi(plan, host) : plan;
}
