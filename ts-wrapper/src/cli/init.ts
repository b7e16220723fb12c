// `openclaw troupe init`: adds a starter to the host's config, and sets it up in the same write.
import research from "../../../examples/research.json" with { type: "json" };
import room from "../../../examples/shared-room.json" with { type: "json" };
import software from "../../../examples/software.json" with { type: "json" };
import writing from "../../../examples/writing.json" with { type: "json" };
import { encode } from "../native/addon.ts";
import type { SetupPlan } from "../native/generated.ts";
import { loadAddon } from "../native/loader.ts";
import type { ConfigFile } from "../service/ports.ts";
import { change } from "./setup.ts";
import { print, prompt } from "./terminal.ts";
import { shellWord } from "./wording.ts";

export interface InitOptions {
  yes?: boolean;
  dryRun?: boolean;
  name?: string;
  from?: string;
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
}

const STARTERS = Object.entries({ software, research, writing, room });
const MENU = STARTERS.map(([name, example], at) => `  ${at + 1}. ${name.padEnd(9)} ${example["//"]}`);

/** Throws, with what to do, if nothing could be written. */
export async function init(
  file: ConfigFile,
  stateDir: string,
  wanted: string | undefined,
  options: InitOptions,
): Promise<void> {
  const starter = await choose(wanted, options);
  if (!starter) return print("Add one with: openclaw troupe init <starter>");
  let teams: string[] = [];
  const outcome = await change(file, stateDir, options, ({ host, receipt, workspaces }) => {
    const asked = encode({ ...starter, name: options.name });
    const planned = (loadAddon() as Native).planStarter(asked, encode(host), stateDir, receipt, workspaces);
    const starting = JSON.parse(planned) as { plan: SetupPlan; teams: string[] };
    teams = starting.teams;
    return starting.plan;
  });
  if (outcome === "previewed") return;
  print(
    outcome === "written" ? "Done." : "Nothing to change.",
    "Next:",
    "  openclaw troupe doctor",
    ...teams.map((team) => `  openclaw troupe run ${shellWord(team)} "<goal>"`),
    ...(starter.fits_room ? ["  Add the bots to one group chat, and say hello there."] : []),
  );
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
  return { text: JSON.stringify(example), fits_room: name === "room" };
}
