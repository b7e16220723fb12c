// `openclaw troupe backup`.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { StateFolder } from "../native/state-folder.ts";
import { print, printJson } from "./terminal.ts";
import { count } from "./wording.ts";

export function backup(folder: StateFolder, name: string, { json }: { json?: boolean }): void {
  const file = resolve(name);
  folder.backUp(file);
  const bytes = statSync(file).size;
  if (json) printJson({ file, bytes });
  else print(`Copied the database in ${folder.path} to ${file} (${count(bytes, "byte")}).`);
}
