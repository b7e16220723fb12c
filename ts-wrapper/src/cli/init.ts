// `openclaw troupe init`: adds a starter to the host's config, and sets it up in the same write.
import research from "../../../examples/research.json" with { type: "json" };
import room from "../../../examples/shared-room.json" with { type: "json" };
import software from "../../../examples/software.json" with { type: "json" };
import writing from "../../../examples/writing.json" with { type: "json" };
import { encode } from "../native/addon.ts";
import type { SetupPlan } from "../native/generated.ts";
import type { Guess } from "../native/git.ts";
import { loadAddon } from "../native/loader.ts";
import type { ConfigFile } from "../service/ports.ts";
import {
  currentRepository,
  describeProject,
  namedRepository,
  wantsProject,
  type PlannedProject,
} from "./init-project.ts";
import { offerPluginUi, type PluginUiOptions } from "./plugin-ui.ts";
import { change, type Ground } from "./setup.ts";
import { print, prompt } from "./terminal.ts";
import { shellWord } from "./wording.ts";

export interface InitOptions extends PluginUiOptions {
  name?: string;
  from?: string;
  /** A folder in the repository to work in, or false for none. */
  project?: string | false;
}

interface Native {
  readStarter(path: string): string;
  planStarter(
    starter: string,
    host: string,
    base: string,
    receipt: string | undefined,
    workspaces: string,
  ): string;
}

interface Starter {
  text: string;
  fits_room?: boolean;
  /** Whether the current repository is offered to it. */
  writesCode?: boolean;
}

interface Starting {
  plan: SetupPlan;
  teams: string[];
  required_inputs: Record<string, string[]>;
  project: PlannedProject | null;
}

const STARTERS = Object.entries({ software, research, writing, room });
const MENU = STARTERS.map(([name, example], at) => `  ${at + 1}. ${name.padEnd(9)} ${example["//"]}`);

/** `folder` is where the command was run. Throws, with what to do, if nothing could be written. */
export async function init(
  file: ConfigFile,
  stateDir: string,
  wanted: string | undefined,
  options: InitOptions,
  folder = ".",
): Promise<void> {
  const starter = await choose(wanted, options);
  if (!starter) return print("Add one with: openclaw troupe init <starter>");
  let runs: string[] = [];
  const outcome = await change(file, stateDir, options, async (ground) => {
    const starting = await planWithProject(starter, { ...ground, stateDir, folder }, options);
    runs = starting.teams.map((team) => runCommand(team, starting, options));
    return offerPluginUi(starting.plan, ground.host, options);
  });
  if (outcome === "previewed") return;
  print(
    outcome === "written" ? "Done." : "Nothing to change.",
    "Next:",
    "  openclaw troupe doctor",
    ...runs.map((command) => `  ${command}`),
    ...(starter.fits_room ? ["  Add the bots to one group chat, and say hello there."] : []),
  );
}

function runCommand(team: string, { required_inputs, project }: Starting, options: InitOptions): string {
  return [
    `openclaw troupe run ${shellWord(team)} "<goal>"`,
    ...(required_inputs[team] ?? []).map((name) => `--input ${shellWord(name)}='<value>'`),
    ...(project && options.project ? [`--project ${shellWord(project.name)}`] : []),
  ].join(" ");
}

/** Only a person at a terminal is asked about the current repository. For anyone else it is part of the plan. */
async function planWithProject(
  { text, fits_room, writesCode }: Starter,
  { host, receipt, workspaces, stateDir, folder }: Ground & { stateDir: string; folder: string },
  { name, project, yes, dryRun }: InitOptions,
): Promise<Starting> {
  const is_named = typeof project === "string";
  const plan = (guess: Guess | null): Starting => {
    const asked = encode({ text, fits_room, name, repository: guess && { ...guess, is_named } });
    return JSON.parse(
      (loadAddon() as Native).planStarter(asked, encode(host), stateDir, receipt, workspaces),
    ) as Starting;
  };
  const isOffered = writesCode && project === undefined;
  const guess = is_named
    ? namedRepository(folder, project)
    : isOffered
      ? currentRepository(folder, stateDir, host)
      : null;
  let starting = plan(guess);
  if (guess && starting.project) {
    await describeProject(guess, starting.project);
    if (is_named) return starting;
    if (yes || dryRun || !process.stdin.isTTY) print("  To leave the repository out, add --no-project.");
    else if (!(await wantsProject())) starting = plan(null);
  }
  if (isOffered && !starting.project) {
    const again = `openclaw troupe init software${name === undefined ? "" : ` --name ${shellWord(name)}`}`;
    starting.plan.notes.push(
      `To have the team work in a git repository, and hand you a tested branch: ${again} --project <folder>`,
    );
  }
  return starting;
}

/** Undefined if none was named and nobody can be asked. */
async function choose(wanted: string | undefined, { from, yes }: InitOptions): Promise<Starter | undefined> {
  if (from !== undefined && wanted !== undefined) throw new Error("Give a starter or --from, not both.");
  if (from !== undefined) return { text: (loadAddon() as Native).readStarter(from) };
  if (wanted !== undefined) return named(wanted);
  if (yes) throw new Error(["--yes needs a starter:", ...MENU].join("\n"));
  print("Starters:", ...MENU);
  if (!process.stdin.isTTY) return undefined;
  const answer = await prompt("Which one? ");
  return answer ? named(STARTERS[Number(answer) - 1]?.[0] ?? answer) : undefined;
}

function named(wanted: string): Starter {
  const [name, example] = STARTERS.find(([name]) => name === wanted.trim().toLowerCase()) ?? [];
  if (!name) throw new Error([`There is no starter "${wanted}". These are:`, ...MENU].join("\n"));
  return { text: JSON.stringify(example), fits_room: name === "room", writesCode: name === "software" };
}
