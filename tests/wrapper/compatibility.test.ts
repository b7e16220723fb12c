// This release keeps what each earlier one promised, and the comparison sees a break of every kind.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import "./support/staged.ts";
import { Simulation } from "../../ts-wrapper/src/harness.ts";
import { breaks, shapeOf } from "../compatibility/facts.ts";
import { afterRemoval } from "../compatibility/receipt.ts";
import { c, HEADER } from "../compatibility/surfaces/c.ts";
import { Command, commandFacts, helpFacts } from "../compatibility/surfaces/commands.ts";
import { optionalKeys, ruleFacts, RULES } from "../compatibility/surfaces/config.ts";
import { openSurfaces, RELEASES } from "../compatibility/surfaces/index.ts";
import { AS_JSON, crateFacts, RUSTDOC } from "../compatibility/surfaces/rust.ts";
import { toolFacts } from "../compatibility/surfaces/tools.ts";
import { moduleFacts } from "../compatibility/surfaces/typescript.ts";

const { surfaces, scratch, close } = openSurfaces();
after(close);

const root = join(import.meta.dirname, "../..");
const releases = readdirSync(RELEASES);
const frozen = (release, name) => readFileSync(join(RELEASES, release, name), "utf8");

for (const [name, list] of Object.entries(surfaces)) {
  test(`${name}: all that a release promised still holds`, async () => {
    const current = await list();
    for (const release of releases) {
      const broken = breaks(frozen(release, `${name}.txt`).trimEnd().split("\n"), current);
      const heading = `This breaks programs that were written for ${release} (docs/compatibility.md):`;
      assert.ok(broken.length === 0, [heading, ...broken].join("\n"));
    }
  });
}

test("each release's config is still valid, and its setup can still be undone", () => {
  for (const release of releases) {
    new Simulation(join(RELEASES, release, "every-key/config.json")).close();
    const setUp = JSON.parse(frozen(release, "set-up.json"));
    assert.notDeepEqual(setUp.removed, setUp.config);
    assert.deepEqual(afterRemoval(setUp, scratch), setUp.removed);
  }
});

test("this version is frozen, and cannot be frozen again", () => {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  assert.ok(releases.includes(version), `Run scripts/freeze for ${version}.`);
  const { status, stderr } = spawnSync(join(root, "scripts/freeze"), { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /is never rewritten/);
});

/** Each edit is a text, its replacement, and the break that it must cause, unless it is harmless. */
function plant(name, source, factsOf, edits) {
  test(name, () => {
    const promised = [...factsOf(source)];
    for (const [text, replacement, expected = /^$/] of edits) {
      assert.ok(source.includes(text), text);
      const broken = breaks(promised, [...factsOf(source.replaceAll(text, replacement))]);
      assert.match(broken.join("\n"), expected, `${text} → ${replacement}: ${broken.join("\n") || "unseen"}`);
    }
  });
}

describe("a planted break is named, and an addition passes", () => {
  const tool = JSON.stringify(JSON.parse(readFileSync(join(root, "docs/tools.json"), "utf8"))[0]);
  plant("in a tool", tool, (text) => toolFacts(JSON.parse(text)), [
    ['"team_run"', '"run"', /gone: team_run: object/],
    ['"goal":', '"aim":', /gone: team_run.goal: string/],
    ['"run_id":{"type":"string"', '"run_id":{"type":"integer"', /run_id: string, which is now integer/],
    [',"cancel"', "", /gone: team_run.action = cancel/],
    ['"required":["action"]', '"required":["action","team"]', /requires: action, which is now action, team/],
    ['"required":["action"]', '"required":[]'],
    [',"cancel"', ',"cancel","pause"'],
    ['"goal":', '"due":{"type":"string"},"goal":'],
  ]);

  const reply = '{"status":"WORKING","tasks":[{"id":"t1"}],"next":null}';
  plant("in a reply, a line or --json", reply, (text) => shapeOf(JSON.parse(text), "x →"), [
    ['"id"', '"task_id"', /gone: x → tasks\[\].id: string/],
    ['"t1"', "1", /id: string, which is now number/],
    ["WORKING", "RUNNING", /gone: x → status = WORKING/],
    [',"next":null', "", /gone: x → next/],
    ["null", '"r1","more":true'],
  ]);

  plant("in the config", JSON.stringify(RULES), (text) => ruleFacts(JSON.parse(text)), [
    ['"maxHops":{', '"hops":{', /gone: handoff.maxHops: integer/],
    ['"model_id":', '"model":', /gone: TEAM.json.members\[\].model_id/],
    ['"maxHops":8', '"maxHops":9', /handoff.maxHops default: 8, which is now 9/],
    ['"maximum":100', '"maximum":99', /maxHops range: 1..100, which is now 1..99/],
    ['"x-switch":true', '"x-switch":false', /gone: handoff as a boolean/],
    [',"single"', "", /gone: turns.mode = single/],
    ['"maximum":100', '"maximum":200'],
  ]);

  const needing = (keys) => (document) => (keys.forEach((key) => assert.ok(document[key])), { close() {} });
  const schema = { type: "object", properties: { a: {}, b: {} } };
  plant(
    "in what a config needs",
    "a",
    (keys) => optionalKeys({ a: 1, b: 1 }, schema, "", needing([...keys])),
    [
      ["a", "ab", /gone: b is optional/],
      ["a", ""],
    ],
  );

  const command = (words) =>
    words.split("|").reduce((command, word) => {
      if (word.startsWith("!")) return command.requiredOption(word.slice(1));
      return word.startsWith("-") ? command.option(word) : command.argument(word);
    }, new Command());
  plant(
    "in a command",
    "<team>|[goal]|-d, --detach|--limit <n>",
    (words) => commandFacts(command(words), "run"),
    [
      ["--detach", "--background", /gone: run --detach/],
      ["-d, ", "", /gone: run -d/],
      [" <n>", "", /--limit: takes a value, which is now switch/],
      ["[goal]", "<goal>", /requires: argument 1, which is now argument 1, argument 2/],
      ["--limit", "!--limit", /requires: argument 1, which is now --limit/],
      ["[goal]", "[goal]|[more]|--json"],
    ],
  );
  const help = "Usage: troupe simulate [OPTIONS] <CONFIG>\n\n      --state <DIR>  Keep it\n  -h, --help";
  plant("in troupe's help", help, (text) => helpFacts(text, "simulate"), [
    ["--state", "--dir", /gone: simulate --state/],
    ["<CONFIG>", "<CONFIG> <SCRIPT>", /requires: <CONFIG>, which is now/],
    ["  -h", "      --quiet\n  -h"],
  ]);

  plant("in the C header", HEADER, c, [
    ["troupe_poll(", "troupe_next(", /gone: troupe_poll/],
    ["int64_t timeout_ms", "int32_t timeout_ms", /changed: troupe_poll/],
    ["LOCKED = 5", "LOCKED = 7", /TROUPE_STATUS_LOCKED: 5, which is now 7/],
    ["typedef int32_t", "typedef int64_t", /TroupeStatus: int32_t/],
    ["timeout_ms", "patience"],
    ["FAILED = 6,", "FAILED = 6,\n  TROUPE_STATUS_BUSY = 7,"],
  ]);

  const types = `
    export interface Options { state?: string; base: string }
    type Played = { type: "wake"; to: string } | { type: "abort"; end: "ok" | "error" };
    export declare class Sim { constructor(options: Options); play(line: string, at?: number): Played }`;
  plant("in TypeScript", types, moduleFacts, [
    ["export interface", "interface", /gone: export type Options/],
    ["play(", "step(", /gone: Sim.play\(0\)/],
    ["at?: number", "at: number", /Sim.play requires: 0, which is now 0, 1/],
    ["state?", "state", /Options requires: base, which is now base, state/],
    ["to: string", "to?: string", /Played\(wake\) gives: to, type, which is now type/],
    ["to: string", "to: string | null", /to: string, which is now string \| null/],
    [' | "error"', "", /gone: Played\(abort\).end = error/],
    ["base: string", "base?: string; more?: number"],
    ["to: string", "to: string; run: string"],
    ["at?: number", "at?: number, more?: number"],
  ]);

  const crate = `
    mod inner { #[derive(Clone)] #[non_exhaustive] pub struct Run { pub id: String, n: u8 } }
    pub use inner::Run;
    impl Run { pub fn new(id: &str) -> Option<Self> { None } }
    pub struct Record { pub key: String }
    pub enum Change { Put }
    #[non_exhaustive] pub enum Effect { #[non_exhaustive] Wake { id: u64 } }
    pub trait Archive { fn read(&self); fn save(&self) {} }`;
  const documented = (input) => {
    const flags = ["--crate-name", "troupe_core", "--crate-type", "lib", "--edition", "2024", "-o", scratch];
    execFileSync(RUSTDOC, ["-", ...flags, ...AS_JSON], { input });
    return crateFacts(join(scratch, "troupe_core.json"));
  };
  plant("in Rust", crate, documented, [
    ["pub fn new", "#[doc(hidden)] pub fn new", /gone: troupe_core::Run::new/],
    ["id: &str", "id: String", /Run::new: fn\(&str\) -> Option<Self>, which is now fn\(String\)/],
    ["pub id", "id", /gone: troupe_core::Run.id/],
    ["#[derive(Clone)]", "", /implements: Clone, Send, Sync, which is now Send, Sync/],
    ["n: u8", "n: std::rc::Rc<u8>", /implements: Clone, Send, Sync, which is now Clone$/],
    ["pub key: String", "pub key: String, pub body: u8", /struct {key}, which is now struct {body, key}/],
    ["pub struct Record", "#[non_exhaustive] pub struct Record", /struct {key}, which is now struct {..}/],
    ["{ Put }", "{ Put, Delete }", /enum {Put}, which is now enum {Delete, Put}/],
    ["Wake {", "Start {", /gone: troupe_core::Effect::Wake/],
    ["save(&self) {}", "save(&self);", /Archive requires: read, which is now read, save/],
    ["id: u64 }", "id: u64, to: u8 }, Abort"],
    ["fn read(&self);", "fn read(&self) {} fn list(&self) {}"],
    ["inner", "moved"],
  ]);
});
