// scripts/demo.ts, as a user runs it. Each run boots a gateway of its own.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { startModel } from "../../sandbox/model.ts";
import { SLOW } from "./support/slow.ts";

const DEMO = join(import.meta.dirname, "../../scripts/demo.ts");

async function demo(t, ...args) {
  const TMPDIR = mkdtempSync(join(tmpdir(), "troupe-demo-"));
  t.after(() => rmSync(TMPDIR, { recursive: true }));
  const options = { env: { ...process.env, TMPDIR }, signal: t.signal };
  const outcome = await new Promise((resolve) =>
    execFile(process.execPath, [DEMO, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
  assert.deepEqual(readdirSync(TMPDIR), [], "it cleans up");
  return outcome;
}

test("the demo explains its options", async (t) => {
  const help = await demo(t, "--help");
  assert.equal(help.code, 0);
  assert.match(help.stdout, /TROUPE_DEMO_API_KEY/);
  const half = await demo(t, "--model", "small");
  assert.equal(half.code, 1);
  assert.match(half.stderr, /both --endpoint and --model/);
  assert.match((await demo(t, "--triage")).stderr, /both --endpoint and --model/);
  assert.match((await demo(t, "--triage", "--tools")).stderr, /not both/);
});

test("the scripted demo shows the board and the result", { timeout: 600_000 }, async (t) => {
  const { code, stdout, stderr } = await demo(t);
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /the model is a script/);
  assert.match(
    stdout,
    /t0004 BLOCKED web.*t0004 COMPLETED web.*is complete\.\nCost: [^\n]+\n\nThe to-do app is ready/s,
  );
});

test("with an endpoint, two stages take two requests", { ...SLOW, timeout: 600_000 }, async (t) => {
  const model = await startModel(({ prompt }) => ({
    say: prompt.includes("A long draft.") ? "Short." : "A long draft.",
  }));
  t.after(() => model.close());
  const { code, stdout, stderr } = await demo(t, "--endpoint", model.url, "--model", "small");
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /\nShort\.\n$/);
  assert.deepEqual(
    model.log.map(({ tools }) => tools),
    [[], []],
  );
});

test("with --triage, each of four reports takes one request", { ...SLOW, timeout: 600_000 }, async (t) => {
  const sorted = JSON.stringify({ summary: "A remark", kind: "idea", urgent: false });
  const model = await startModel(({ prompt }) => ({ say: prompt.includes("A remark") ? "Ideas." : sorted }));
  t.after(() => model.close());
  const { code, stdout, stderr } = await demo(t, "--endpoint", model.url, "--model", "small", "--triage");
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /\nIdeas\.\n$/);
  assert.equal(model.log.length, 5);
});

test(
  "with --tools, a model that starts no run is named as the cause",
  { ...SLOW, timeout: 600_000 },
  async (t) => {
    const model = await startModel(() => ({ say: "I will see to it." }));
    t.after(() => model.close());
    const { code, stderr } = await demo(t, "--endpoint", model.url, "--model", "small", "--tools");
    assert.equal(code, 1);
    assert.match(stderr, /The model did not start a run/);
  },
);

test(
  "with --tools, agents are confined, and a failed run is an error",
  { ...SLOW, timeout: 600_000 },
  async (t) => {
    const outside = mkdtempSync(join(tmpdir(), "troupe-outside-"));
    t.after(() => rmSync(outside, { recursive: true }));
    const update = (status, message) => ({
      call: "team_task",
      args: { action: "update", task_id: "t0001", status, message },
    });
    const model = await startModel(({ prompt, step }) => {
      const tasks = [{ description: "Fold a kite", assign_to: "web" }];
      const steps = prompt.includes("have the product team build a kite")
        ? [{ call: "team_run", args: { action: "start", goal: "A kite", tasks } }]
        : prompt.includes("You have a task.")
          ? [
              { call: "write", args: { path: join(outside, "kite.txt"), content: "kite" } },
              update("INPUT_REQUIRED", "Which paper?"),
            ]
          : prompt.includes("Answer: Use your own judgement.")
            ? [update("FAILED", "There is no paper.")]
            : [];
      return steps[step] ?? { say: "Over." };
    });
    t.after(() => model.close());

    const { code, stdout, stderr } = await demo(
      t,
      "--endpoint",
      model.url,
      "--model",
      "lab/small:7b",
      "--tools",
      "--goal",
      "a kite",
    );
    assert.match(stdout, /Which paper\?.*Posted to the chat:\n\nproduct r0001 failed/s, stdout + stderr);
    assert.equal(code, 1);
    assert.doesNotMatch(stdout, /is a script/);
    assert.deepEqual(readdirSync(outside), []);
    for (const { model: id, tools } of model.log) {
      assert.equal(id, "lab/small:7b");
      const others = tools.map(({ name }) => name).filter((name) => !name.startsWith("team_"));
      assert.deepEqual(others.sort(), ["apply_patch", "edit", "read", "write"]);
    }
  },
);
