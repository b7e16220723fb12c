// The configs on a page of the manual, and a reader's folder to try them in.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
// The host's own copy, with which it reads openclaw.json.
import JSON5 from "json5";
import { GIT_ENV, newFolder, newRepository, writeFiles } from "../repository.ts";
import { DIST } from "../staged.ts";
import { ROOT } from "./pages.ts";

const example = (name) => JSON.parse(readFileSync(join(ROOT, "examples", `${name}.json`), "utf8"));
const isObject = (value) => value?.constructor === Object;
newRepository({}, join(GIT_ENV.HOME, "code/shop"));

function merged(base, added) {
  if (!isObject(base) || !isObject(added)) return added;
  const entries = Object.entries(added).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(entries) };
}

/** A guide may add to a starter that its reader has, or give it a schedule. */
function withStarters(config) {
  const teams = [
    ...Object.keys(config.teams ?? {}),
    ...Object.values(config.schedules ?? {}).map((it) => it.team),
  ];
  const starters = ["research", "software"].filter((name) => teams.includes(name));
  return [...starters.map(example), config].reduce(merged);
}

export const keysIn = (text) => JSON5.parse(`{${text}}`);

/** How each kind of block becomes a whole config. A `json5 team` has keys to add to the team `product`. */
export const CONFIG_KINDS = {
  json: (text) => withStarters(JSON.parse(text)),
  json5: (text) => withStarters(JSON5.parse(text)),
  "json5 team": (text) => merged(example("product"), { teams: { product: keysIn(text) } }),
};

/** It has the examples, a folder of teams, and these files. */
export function readersFolder(files = {}) {
  const folder = newFolder();
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  cpSync(join(ROOT, "examples/teams"), join(folder, "teams"), { recursive: true });
  writeFiles(folder, files);
  return folder;
}

export function troupe(words, cwd) {
  return spawnSync(join(DIST, "bin/troupe"), words, { cwd, encoding: "utf8", input: "" });
}
