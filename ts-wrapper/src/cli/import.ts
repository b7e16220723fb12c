// `openclaw troupe import`: shows what it takes from the older plugins, asks, and stores it.
import { Config, type Reply } from "../native/addon.ts";
import type { ImportPlan } from "../native/generated.ts";
import type { ConfigFile } from "../service/ports.ts";
import { StateFolder, type Upkeep } from "../native/state-folder.ts";
import { messageOf } from "../base/util.ts";
import { Import } from "../native/import.ts";
import {
  describeClash,
  describeFailures,
  describeNote,
  describePlan,
  NOTHING_FOUND,
} from "./import-report.ts";
import { setup } from "./setup.ts";
import { confirm, print, printJson } from "./terminal.ts";

export interface ImportOptions {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export interface ImportHost {
  file: ConfigFile;
  stateDir: string;
  send(folder: StateFolder, request: Upkeep): Promise<Reply>;
}

const SOME_LEFT_OUT = 2;

/** Gives the exit code. Throws, with what to do, if it could not finish. */
export async function importPlugins(host: ImportHost, options: ImportOptions): Promise<number> {
  const { config, authored, written, hash } = await host.file.read();
  const work = new Import(config, authored ?? written, host.stateDir);
  const folder = new StateFolder(host.stateDir, new Config(config, host.stateDir));
  const apply: Apply = () => store(host, work, folder, hash);
  const plan = await (options.json ? forScripts : forPeople)(work.preview(folder.path), apply, options);
  if (!options.json && !options.dryRun && plan.added.length + plan.kept.length > 0)
    await goOnToSetup(host, options);
  return plan.failed.length > 0 ? SOME_LEFT_OUT : 0;
}

type Apply = () => Promise<ImportPlan>;

async function forScripts(preview: ImportPlan, apply: Apply, options: ImportOptions): Promise<ImportPlan> {
  const written = !options.dryRun && hasNews(preview);
  if (written && !options.yes)
    throw new Error("Nothing was imported: --json never asks. Add --yes or --dry-run.");
  const plan = written ? await apply() : preview;
  const next = plan.added.length + plan.kept.length > 0 ? ["openclaw troupe setup"] : [];
  printJson({ written, ...plan, next });
  return plan;
}

async function forPeople(preview: ImportPlan, apply: Apply, options: ImportOptions): Promise<ImportPlan> {
  const shown = describePlan(preview);
  print(...shown);
  let plan = preview;
  if (shown.length === 0) print(...NOTHING_FOUND);
  else if (!hasNews(preview)) print("Nothing new to import.", "");
  else if (options.dryRun) print("Dry run: nothing was imported.", "");
  else {
    if (!options.yes) await confirm("Import this?", "Nothing was imported");
    plan = await apply();
    // A running team may have filled a store in the meantime.
    const foreseen = new Set(preview.failed.map(describeNote));
    print(...describeFailures(plan.failed.filter((note) => !foreseen.has(describeNote(note)))));
    print(plan.failed.length > 0 ? "Imported, but for what was left out." : "Imported.", "");
  }
  if (shown.length > 0) print(...describeClash(plan));
  return plan;
}

function hasNews({ added, memory }: ImportPlan): boolean {
  return added.length > 0 || memory.some((team) => team.entries + team.documents + team.learnings > 0);
}

/** Memory goes first. Writing the config reloads the plugin, and meanwhile the gateway can store nothing. */
async function store(
  host: ImportHost,
  work: Import,
  folder: StateFolder,
  hash?: string,
): Promise<ImportPlan> {
  try {
    for (let memory; (memory = work.nextMemory());)
      work.record(await host.send(folder, { type: "import", memory }));
    const plan = work.outcome();
    if (plan.added.length > 0) await host.file.write(work.hostConfig(), [], hash);
    return plan;
  } catch (cause) {
    const advice = "The import did not finish. Run it again, and it goes on where it stopped.";
    throw new Error(`${messageOf(cause)}\n${advice}`, { cause });
  }
}

async function goOnToSetup({ file, stateDir }: ImportHost, { yes }: ImportOptions): Promise<void> {
  print("Setup comes next.");
  try {
    await setup(file, stateDir, { yes });
  } catch (cause) {
    const advice = "The import stands, but setup is not done. Run: openclaw troupe setup";
    throw new Error(`${messageOf(cause)}\n${advice}`, { cause });
  }
}
