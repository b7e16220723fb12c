// The harness that the package exports, on the built addon.
import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const root = join(import.meta.dirname, "../..");
const { Simulation } = await import(
  pathToFileURL(join(process.env.TROUPE_DIST || join(root, "dist"), "harness.js"))
);

const config = (member = { role: "Writes" }) => ({
  teams: {
    press: {
      description: "Publishes",
      coordination: "peer",
      members: { writer: member, editor: { role: "Edits" } },
      workflow: { task_timeout: 60, max_attempts: 1, gates: { COMPLETED: { approver: "editor" } } },
    },
  },
});

function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "troupe-harness-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("the scenarios give the same output as in Rust", () => {
  const names = readdirSync(join(root, "tests/scenarios"));
  assert.ok(names.length > 0);
  for (const name of names) {
    const file = (file) => join(root, "tests/scenarios", name, file);
    const lines = (name) => readFileSync(file(name), "utf8").trimEnd().split("\n");
    const simulation = new Simulation(file("config.json"));
    const output = lines("input.jsonl").map((line) => JSON.stringify(simulation.play(line)));
    assert.deepEqual(output, lines("output.jsonl"), name);
  }
});

test("a run is worked, approved and seen, and no effect is lost on the way", () => {
  const team = new Simulation(config());
  const run = team.start("press", "An article");
  assert.deepEqual(team.awake(run), ["writer"]);
  assert.throws(() => team.finish("press/editor", "Mine"), /editor has no turn/);
  assert.equal(team.finish("press/writer", "A draft").status, "IN_REVIEW");
  assert.equal(team.finish("press/editor", "Fine").status, "COMPLETED");
  assert.equal(team.view({ of: "run", run }).result, "A draft");
  const effects = team.takeEffects().filter(({ kind }) => kind !== "progress");
  assert.deepEqual(
    effects.map(({ reason, kind }) => reason ?? kind),
    ["task", "review", "result"],
  );
  assert.deepEqual(team.takeEffects(), []);
});

test("time passes only when told to, and a turn can fail", () => {
  const team = new Simulation(config());
  const slow = team.start("press", "Slow");
  team.advance(59_999);
  assert.equal(team.view({ of: "run", run: slow }).status, "WORKING");
  team.advance(1);
  assert.equal(team.view({ of: "run", run: slow }).status, "FAILED");

  const run = team.start("press", "Broken");
  team.endTurn("press/writer", { outcome: "error", text: "HTTP 500", tokens: 9 });
  const { reason, usage } = team.view({ of: "run", run });
  assert.match(reason, /HTTP 500/);
  assert.equal(usage[0].tokens, 9);
});

test("a config with errors throws them, and its files are relative to base", (t) => {
  const base = scratch(t);
  assert.throws(() => new Simulation(config({ role_file: "role.md" }), { base }), /writer\.role_file/);
  assert.throws(() => new Simulation(join(base, "missing.json")), /missing\.json/);
  assert.throws(() => new Simulation(undefined), /needs a config/);
  writeFileSync(join(base, "role.md"), "From the file");
  const team = new Simulation(config({ role_file: "role.md" }), { base });
  team.start("press", "Goal");
  assert.match(JSON.stringify(team.takeEffects()), /From the file/);
});

test("a state folder is resumed once it is closed", (t) => {
  const state = scratch(t);
  const first = new Simulation(config(), { state });
  first.start("press", "Goal");
  assert.throws(() => new Simulation(config(), { state }), /in use/);
  first.close();
  assert.throws(() => first.advance(1), /closed/);
  const second = new Simulation(config(), { state });
  assert.deepEqual(
    second.takeEffects().map(({ type }) => type),
    ["abort", "wake"],
  );
  second.close();
});

test("what is thrown has the code of its kind, and a played line has none", () => {
  const team = new Simulation(config());
  const run = team.start("press", "An article");
  assert.throws(() => team.view({ of: "run", run: "r0009" }), { code: "not_found" });
  assert.throws(() => team.call("press/writer", "team_run", { action: "cancel" }), { code: "forbidden" });
  assert.throws(() => team.advance(-1), { code: "invalid" });
  team.call("requester", "team_run", { action: "cancel" });
  const late = { action: "create", run_id: run, description: "More" };
  assert.throws(() => team.call("requester", "team_task", late), { code: "conflict" });
  const played = team.play({ view: { of: "run", run: "r0009" } });
  assert.deepEqual([Object.keys(played), Object.keys(played.reply)], [["reply", "effects"], ["error"]]);
  team.close();
  assert.throws(() => team.advance(1), { code: "closed" });
  assert.throws(() => new Simulation({ teams: { broken: {} } }), { code: "config" });
});
