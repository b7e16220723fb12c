// `openclaw troupe setup`: shows the planned change to the host's config, asks, and writes it.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Config, noteHostEdits } from "../native/addon.ts";
import type { SetupPlan } from "../native/generated.ts";
import type { ConfigFile } from "../service/ports.ts";
import { troupeFolder } from "../base/util.ts";
import { offerPluginUi, type PluginUiOptions } from "./plugin-ui.ts";
import { confirm, print } from "./terminal.ts";

export interface SetupOptions extends PluginUiOptions {
  remove?: boolean;
}

/** What a plan is made from. */
export interface Ground {
  host: object;
  /** What setup wrote the last time. */
  receipt: string | undefined;
  workspaces: string;
}

export type Outcome = "unchanged" | "previewed" | "written";

/** Throws, with what to do, if nothing could be written. */
export async function setup(file: ConfigFile, stateDir: string, options: SetupOptions): Promise<void> {
  const outcome = await change(file, stateDir, options, ({ host, receipt, workspaces }) => {
    const config = new Config(host, stateDir);
    if (options.remove) return config.planRemoval(receipt);
    return offerPluginUi(config.planSetup(receipt, workspaces), host, options);
  });
  if (outcome === "unchanged")
    print(options.remove ? "Nothing to remove." : "Already set up. Nothing to change.");
  if (outcome !== "written") return;
  print(
    options.remove
      ? `Removed. Runs, memory and workspaces are still in ${troupeFolder(stateDir)}.`
      : "Done. Send /team in a chat to see your teams.",
  );
  const worktrees = join(troupeFolder(stateDir), "worktrees");
  if (options.remove && existsSync(worktrees) && readdirSync(worktrees).length > 0)
    print(
      `${worktrees} may hold work that is on no branch. Before you delete it, stop the runs that are under way, ` +
        "which keeps their work on branches.",
    );
}

/** Shows a plan, asks, and writes it with its receipt. */
export async function change(
  file: ConfigFile,
  stateDir: string,
  options: SetupOptions,
  makePlan: (ground: Ground) => SetupPlan | Promise<SetupPlan>,
): Promise<Outcome> {
  const folder = troupeFolder(stateDir);
  const receiptPath = join(folder, "setup.json");
  const receipt = existsSync(receiptPath) ? readFileSync(receiptPath, "utf8") : undefined;
  const before = await file.read();
  const plan = await makePlan({ host: before.config, receipt, workspaces: join(folder, "workspaces") });

  if (plan.changes.length > 0) print("Changes to openclaw.json:", ...plan.changes.map((line) => `  ${line}`));
  print(...plan.notes.map((note) => `Note: ${note}`));
  if (plan.changes.length === 0) return "unchanged";
  if (options.dryRun) {
    print("Dry run: nothing was written.");
    return "previewed";
  }
  if (!options.yes) await confirm("Write these changes?", "Nothing was written");

  mkdirSync(folder, { recursive: true, mode: 0o700 });
  await file.write(plan.config as object, plan.removed_agents, before.hash);
  replaceFile(receiptPath, JSON.stringify(plan.receipt));
  if (!options.remove)
    replaceFile(receiptPath, noteHostEdits(plan.receipt, before.written, (await file.read()).written));
  return "written";
}

function replaceFile(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { flush: true });
  renameSync(`${path}.new`, path);
}
