// Scripts that stand in front of a real program on a gateway's PATH.
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

/** On the PATH, or where scripts/test puts it. */
export function findProgram(name: string): string {
  const fetched = join(import.meta.dirname, "..", ".tools", name, "bin");
  const folders = [...(process.env.PATH ?? "").split(delimiter), fetched];
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (!found) throw new Error(`These tests need ${name} on PATH. Install it, or run scripts/test.`);
  return found;
}

/** As one word for sh. */
export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

export function writeScript(folder: string, name: string, lines: string[]): void {
  writeFileSync(join(folder, name), ["#!/bin/sh", ...lines, ""].join("\n"), { mode: 0o755 });
}
