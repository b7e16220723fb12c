// The config and TEAM.json: their keys, types and defaults, and the keys that can be left out.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import "../../wrapper/support/staged.ts";
import { Simulation } from "../../../ts-wrapper/src/harness.ts";
import { rulesOf } from "../facts.ts";

export const EVERY_KEY = join(import.meta.dirname, "../every-key");
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
export const RULES = readJson(import.meta.dirname, "../config-rules.json");

export function config(scratch) {
  const team = join(scratch, "crew");
  cpSync(join(EVERY_KEY, "teams/crew"), team, { recursive: true });
  const loadTeam = (document) => {
    writeFileSync(join(team, "TEAM.json"), JSON.stringify(document));
    return new Simulation(team);
  };
  const load = (document) => new Simulation(document, { base: EVERY_KEY });
  const document = readJson(EVERY_KEY, "config.json");
  const used = new Set([...keysIn(document, RULES.config, "")].map(({ path }) => path));
  const keys = [...rulesOf(RULES.config, "")].flatMap((fact) => /^(\S+[^\]]): \w+$/.exec(fact)?.[1] ?? []);
  assert.deepEqual(
    keys.filter((key) => !used.has(key)),
    [],
    "Add these keys to tests/compatibility/every-key/config.json.",
  );
  return [
    ...ruleFacts(RULES),
    ...optionalKeys(document, RULES.config, "", load),
    ...optionalKeys(readJson(team, "TEAM.json"), RULES.team_file, "TEAM.json", loadTeam),
  ];
}

export function ruleFacts({ config, team_file, defaults }) {
  return [...rulesOf(config, ""), ...rulesOf(team_file, "TEAM.json"), ...defaultsIn(defaults)];
}

function defaultsIn(value, ...path) {
  if (value?.constructor !== Object) return [`${path.join(".")} default: ${JSON.stringify(value)}`];
  return Object.entries(value).flatMap(([key, inner]) => defaultsIn(inner, ...path, key));
}

/** Validation, not the schema, knows what is required. So each key is taken out in turn. */
export function optionalKeys(document, schema, root, load) {
  load(document).close();
  const optional = new Set();
  for (const { path, owner, key } of [...keysIn(document, schema, root)]) {
    if (optional.has(path) || path.endsWith("*")) continue;
    const value = owner[key];
    owner[key] = undefined;
    try {
      load(document).close();
      optional.add(path);
    } catch {
      // It is required, at least here.
    }
    owner[key] = value;
  }
  return [...optional].map((path) => `${path} is optional`);
}

function* keysIn(value, schema, path) {
  if (Array.isArray(value)) for (const item of value) yield* keysIn(item, schema.items, `${path}[]`);
  if (value?.constructor !== Object || !schema.type) return;
  for (const key of Object.keys(value)) {
    const property = schema.properties?.[key];
    const below = `${path}${path && "."}${property ? key : "*"}`;
    yield { path: below, owner: value, key };
    yield* keysIn(value[key], property ?? schema.additionalProperties, below);
  }
}
