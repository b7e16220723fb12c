// `openclaw troupe team`: passes `/team`'s words through.
import type { StateFolder } from "../native/state-folder.ts";
import type { Call } from "./run.ts";
import { ship } from "./ship.ts";
import { steer } from "./steer.ts";
import { print } from "./terminal.ts";

export async function team(folder: StateFolder, call: Call, words: string[]): Promise<number | void> {
  const line = words.join(" ").trim();
  // No notice reaches a terminal, so a shipment is waited for.
  const [, run, anyway] = /^ship\s+([rt]\d+)(\s+(?:--)?anyway)?$/i.exec(line) ?? [];
  if (run) return ship(folder, call, run, { anyway: anyway !== undefined });
  print(await steer(call, line || "help"));
}
