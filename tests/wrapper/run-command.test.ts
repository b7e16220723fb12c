// `openclaw troupe run`, `watch` and `team`.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { openDesk } from "./support/command-line.ts";

const ESCAPES = "\x1b]0;title\x07\x1b[2J\x9b2J\rover\u202e";
const TERMINAL = { terminal: true };
const run = (desk, team, options = {}, how = {}) =>
  desk.launch("run", [{ team, goal: "Sweep" }, options], how);

describe("run", { concurrency: 2 }, () => {
  test("shows progress on stderr as it happens, and only the result on stdout", async (t) => {
    const desk = await openDesk(t);
    const command = run(desk, "led");
    await command.sees(/led r0001 is under way\. Ctrl-C leaves it running\.\n.*hand is planning\n/s);
    const plan = await desk.nextTurn();
    await plan.tool("team_task", { action: "create", description: `Hall ${ESCAPES}`, assign_to: "hand" });
    await plan.end();
    await command.sees(
      /^\d\d:\d\d:\d\d {2}t0001 hand: new task: Hall .*t0001 \(Hall .*\) hand: PENDING → WORKING/ms,
    );
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    await command.sees(/WORKING → COMPLETED.*hand is summing up/s);
    const summing = await desk.nextTurn();
    await summing.tool("team_run", { action: "complete", result: `All\r\n\x1b[1mclean${ESCAPES}` });
    await summing.end();

    const { code, stdout, stderr } = await command.ended;
    assert.deepEqual([code, stdout], [0, `All\r\n\x1b[1mclean${ESCAPES}\n`]);
    const shown = await desk.launch("watch", ["r0001", {}], TERMINAL).ended;
    assert.match(shown.stdout, /All\r?\nclean�]0;title��\[2J�2J�over�/);
    assert.match(
      stderr,
      /led r0001 completed after \d+s, with 1\/1 tasks done\.\nCost: unknown \(3 turns, 3,600 tokens\)\.\n$/,
    );
    assert.doesNotMatch(stderr, /[\p{Cc}--\n]/v);
    assert.equal(stderr.match(/is planning|new task/g).length, 2);
    assert.ok(desk.effects.every(({ type }) => type === "wake"));
  });

  test("exits with 2 for a failure, 3 for a cancel, and 1 if it could not start", async (t) => {
    const desk = await openDesk(t);
    const failing = run(desk, "solo");
    await (await desk.nextTurn()).report("FAILED", { message: "No broom" });
    const failed = await failing.ended;
    assert.deepEqual([failed.code, failed.stdout], [2, ""]);
    assert.match(
      failed.stderr,
      /r0001 failed .*No broom\.\nCost: .*\n.*openclaw troupe team resume r0001\n$/,
    );

    const stopping = run(desk, "solo");
    await stopping.sees(/r0002 is under way/);
    assert.equal(
      (await desk.command("team", ["stop", "r0002"])).stdout,
      "Stopped r0002, and canceled 1 task.\n",
    );
    assert.equal((await stopping.ended).code, 3);

    const unknown = await run(desk, "sool").ended;
    assert.deepEqual([unknown.code, unknown.stdout], [1, ""]);
    assert.match(unknown.stderr, /Did you mean "solo"/);
  });

  test("reads the goal from stdin, and with --detach prints the id for watch", async (t) => {
    const desk = await openDesk(t);
    const piped = (text, goal) => {
      const command = desk.launch("run", [{ team: "solo", goal }, { detach: true }]);
      command.pipe(text);
      return command.ended;
    };
    assert.match((await piped(" \n")).stderr, /^Give a goal/);
    assert.match((await piped("x".repeat(300_000), "-")).stderr, /over 256 KiB/);
    assert.equal((await piped("Sweep\nthe hall\n")).stdout, "r0001\n");

    const watching = desk.launch("watch", ["r0001", { json: true }]);
    const turn = await desk.nextTurn();
    await turn.update("COMPLETED", { result: ESCAPES });
    await watching.sees(/→ COMPLETED/);
    await turn.end();
    const { code, stdout } = await watching.ended;
    const { goal, result, usage } = JSON.parse(stdout);
    assert.deepEqual([code, goal, result, usage[0].tokens], [0, "Sweep\nthe hall", ESCAPES, 1200]);
    assert.doesNotMatch(stdout, /[[\p{Cc}\u202e]--\n]/v);
    assert.match((await desk.command("watch", "r0009", {})).stderr, /^There is no run "r0009"/);
  });

  test("with no terminal, says how to meet each need, once", async (t) => {
    const desk = await openDesk(t);
    const command = run(desk, "gated");
    await (await desk.nextTurn()).report("INPUT_REQUIRED", { message: "Which room?\nTo answer: no" });
    await command.sees(
      /hand has a question about t0001 \(Sweep\):\n {2}> Which room\?\n {2}> To answer: no\n/,
    );
    await command.sees(/^To answer: openclaw troupe team answer t0001 "<answer>"/);
    await desk.steer("stop-agent gated/hand");
    await desk.command("team", ["answer", "t0001", "The", "hall"]);
    await command.sees(/To go on: openclaw troupe team start gated\/hand\n/);
    await desk.steer("start gated/hand");
    const turn = await desk.nextTurn();
    assert.match(turn.message, /The hall/);
    await turn.report("COMPLETED", { result: "Swept" });
    await command.sees(/needs your approval:\n {2}> Swept\nTo approve: openclaw troupe team approve t0001\n/);
    assert.match(
      (await desk.command("team", ["reject"])).stderr,
      /change: openclaw troupe team reject t0001/,
    );
    await desk.steer("approve");
    const { code, stderr } = await command.ended;
    assert.deepEqual([code, stderr.match(/^To (answer|go on|approve)/gm).length], [0, 3]);
  });

  test("on a terminal, asks for answers and approvals", async (t) => {
    const desk = await openDesk(t);
    const command = run(desk, "gated", {}, TERMINAL);
    const reply = (question, keys) => command.sees(question).then(() => command.type(keys));
    await (await desk.nextTurn()).report("INPUT_REQUIRED", { message: "Which room?" });
    await reply(/> Which room\?.*Your answer for t0001: /s, "\r");
    await reply(/Your answer for t0001: /, "The hall\r");
    const answered = await desk.nextTurn();
    assert.match(answered.message, /The hall/);
    await answered.report("COMPLETED", { result: "Half swept" });
    await reply(/> Half swept.*Approve t0001\? \[y\/n\] /s, "yikes\r");
    await reply(/Approve t0001\? /, "n\r");
    await reply(/What should change\? /, "All of it\r");
    const revision = await desk.nextTurn();
    assert.match(revision.message, /All of it/);
    await revision.report("COMPLETED", { result: "All swept" });
    await reply(/> All swept.*Approve t0001\? /s, "Y\r");
    const { code, stdout } = await command.ended;
    assert.equal(code, 0);
    assert.match(stdout, /Approved t0001\..*\nAll swept\r\n$/s);
  });

  test("says that a run has paused, and on a terminal asks whether it may go on", async (t) => {
    const desk = await openDesk(t);
    const overspend = async () => (await desk.nextTurn()).end(20_000_000);
    const piped = run(desk, "solo");
    await overspend();
    await piped.sees(
      /1 turn and 20,000,000 tokens.*is paused\.\nTo let it .*: openclaw troupe team resume r0001\n/,
    );
    assert.match((await desk.command("status", undefined, {})).stdout, /needs you.*team resume r0001/s);

    const asking = desk.launch("watch", ["r0001", {}], TERMINAL);
    await asking.sees(/Let it spend as much again\?.*\[y\/n\] /);
    asking.type("y\r");
    await overspend();
    await asking.sees(/40,000,000 tokens.*\[y\/n\] /s);
    asking.type("n\r");
    assert.deepEqual([(await asking.ended).code, (await piped.ended).code], [3, 3]);
  });

  test("withdraws a question that was answered elsewhere", async (t) => {
    const desk = await openDesk(t);
    const command = run(desk, "solo", {}, TERMINAL);
    await (await desk.nextTurn()).report("INPUT_REQUIRED", { message: "Which room?" });
    await command.sees(/Your answer for t0001: /);
    await desk.steer("answer The hall");
    await command.sees(/answered: The hall/);
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    assert.equal((await command.ended).code, 0);
  });

  for (const [when, keys, asks] of [
    ["Ctrl-C during work", "\x03", false],
    ["Ctrl-C at a question", "\x03", true],
    ["Ctrl-D at a question", "\x04", true],
  ]) {
    test(`${when} leaves the run going`, async (t) => {
      const desk = await openDesk(t);
      const command = run(desk, "solo", {}, TERMINAL);
      const turn = await desk.nextTurn();
      if (asks) await turn.report("INPUT_REQUIRED", { message: "Which room?" });
      await command.sees(asks ? /Your answer for t0001: / : /→ WORKING/);
      command.type(keys);
      const { code, stdout } = await command.ended;
      assert.equal(code, 130);
      assert.match(stdout, /r0001 goes on.*troupe watch r0001.*troupe team stop r0001/s);
      assert.equal((await desk.call({ type: "view", query: { of: "run", run: "r0001" } })).status, "WORKING");
    });
  }

  test("waits out a restart of the gateway", async (t) => {
    const desk = await openDesk(t);
    const command = run(desk, "solo");
    await desk.nextTurn();
    await command.sees(/→ WORKING/);
    await desk.shutDown();
    await command.sees(/No gateway is running\. r0001 goes on when one starts\./);
    await desk.boot();
    await command.sees(/the gateway restarted.*The gateway is back\./s);
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    const { code, stdout } = await command.ended;
    assert.deepEqual([code, stdout], [0, "Swept\n"]);
  });

  test("exits with 4 if the run can no longer be read", async (t) => {
    const desk = await openDesk(t);
    const command = run(desk, "solo");
    await command.sees(/→ WORKING/);
    await desk.shutDown();
    rmSync(join(desk.stateDir, "plugins/troupe/troupe.sqlite"));
    const { code, stderr } = await command.ended;
    assert.equal(code, 4);
    assert.match(stderr, /Lost sight of r0001/);
  });

  test("an agent's shell cannot start, steer or prune", async (t) => {
    const desk = await openDesk(t);
    const how = { env: { OPENCLAW_SHELL: "exec" } };
    const prune = desk.launch("prune", [{ olderThan: "0d", yes: true }], how);
    for (const command of [run(desk, "solo", {}, how), desk.launch("team", [["approve"]], how), prune]) {
      const { code, stderr } = await command.ended;
      assert.deepEqual([code, /not for an agent's shell/.test(stderr)], [1, true]);
    }
    assert.deepEqual(desk.effects, []);
  });
});

describe("run, with a workflow", { concurrency: 2 }, () => {
  const HUMAN = { approver: "human" };
  const stage = (name, rest) => ({ name, role: "hand", ...rest });
  function deskWith(t, stages, inputs) {
    const team = { description: "Works", coordination: "peer", members: { hand: { agent: "worker" } } };
    return openDesk(t, {
      sections: { teams: { flow: { ...team, workflow: { inputs, template: { stages } } } } },
    });
  }

  test("takes inputs as name=value, and refuses a bad one by name", async (t) => {
    const declared = { part: { description: "What" }, note: { default: "none" }, rush: { default: true } };
    const instructions =
      "Buy <{{ inputs.part }}> <{{ inputs.note }}> {{ 'now' if inputs.rush else 'later' }}";
    const desk = await deskWith(t, [stage("buy", { instructions })], declared);
    const start = (...input) => run(desk, "flow", { input, detach: true }).ended;
    for (const [input, cause] of [
      [["part"], /^--input takes name=value, but "part" has no "="/],
      [["=x"], /"=x" has no name/],
      [["part=a", "part=a"], /^The input "part" is given twice/],
      [["part=a", "__proto__=b"], /"__proto__"/],
      [["note=a"], /\bpart\b/],
    ]) {
      const { code, stderr } = await start(...input);
      assert.equal(code, 1);
      assert.match(stderr, cause);
    }
    for (const inputs of [null, "part=a", ["a"], { part: 7 }])
      await assert.rejects(
        desk.method("troupe.run", { team: "flow", goal: "Go", inputs }),
        /"inputs" must be/,
      );

    assert.equal((await start("part=a=b c", "note=", "rush=false")).stdout, "r0001\n");
    assert.match((await desk.nextTurn()).message, /Buy <a=b c> <> later/);
    const { stdout } = await desk.command("status", "r0001", {});
    for (const line of ["part: a=b c", "note: (empty)", "rush: false"])
      assert.ok(stdout.includes(`\nInput ${line}\n`), stdout);
  });

  test("gives an item a line only when it ends, also among 1,000, and marks what is skipped", async (t) => {
    const desk = await deskWith(t, [
      stage("pick", { output: { type: "object" } }),
      stage("quote", { for_each: "stages.pick.output.vendors", max_failures: 1 }),
      stage("customs", { depends_on: ["pick"], when: "stages.pick.output.risky" }),
    ]);
    const command = run(desk, "flow");
    const vendors = Array.from({ length: 1000 }, (_, index) => `Vendor ${index + 1}`);
    await (await desk.nextTurn()).report("COMPLETED", { output: { vendors, risky: false } });
    await command.sees(
      /t0002 \(quote\) Troupe: PENDING → WORKING: it has 1,?000 items.*t0003 \(customs\) hand: .*skipped/s,
    );
    await (await desk.nextTurn()).report("FAILED", { message: "No site" });
    await (await desk.nextTurn()).report("COMPLETED", { result: "12 euros" });
    await command.sees(/t0004 hand: \[quote 1\] Vendor 1: WORKING → FAILED: No site\n/);
    await command.sees(/t0005 hand: \[quote 2\] Vendor 2: done \(1\/1000\)\n/);

    const { stdout } = await desk.command("status", "r0001", {});
    assert.match(
      stdout,
      /^t0002 +WORKING +Troupe +t0001 +\[quote\] 1,000 items: 1 FAILED, 1 COMPLETED, 1 WORKING, 997 PENDING$/m,
    );
    assert.match(stdout, /^· t0004 +FAILED.*\n· t0006 +WORKING.*\n.*998 items not shown.*\nt0003 +skipped/m);
    await desk.steer("stop r0001");
    const { stderr } = await command.ended;
    assert.deepEqual(stderr.match(/Vendor \d+(?=:)/g), ["Vendor 1", "Vendor 2", "Vendor 3"]);
    assert.ok(stderr.split("\n").length < 30, stderr);
  });

  test("on a terminal, asks for two approvals one after the other", async (t) => {
    const desk = await deskWith(t, [
      stage("left", { gate: HUMAN }),
      stage("right", { gate: HUMAN, depends_on: [] }),
    ]);
    await desk.start("flow", "Sweep");
    await (await desk.nextTurn()).report("COMPLETED", { result: "Left swept" });
    await (await desk.nextTurn()).report("COMPLETED", { result: "Right swept" });
    const command = desk.launch("watch", ["r0001", {}], TERMINAL);
    await command.sees(/> Left swept\r\n[^>]*Approve t0001\? /);
    command.type("y\r");
    await command.sees(/Approved t0001.*> Right swept.*Approve t0002\? /s);
    command.type("y\r");
    assert.equal((await command.ended).code, 0);
  });

  test("on a terminal, asks about a command that was cut off until the answer is one", async (t) => {
    const desk = await deskWith(t, [{ name: "wait", run: ["sleep", "600"] }]);
    const command = run(desk, "flow", {}, TERMINAL);
    await command.sees(/t0001 \(wait\) Troupe: PENDING → WORKING: it runs a command/);
    await desk.shutDown();
    await desk.boot();
    await command.sees(/> The command was cut off.*sleep 600.*Your answer for t0001: /s);
    command.type("perhaps\r");
    await command.sees(/"perhaps" is no answer for t0001.*Your answer for t0001: /s);
    command.type("done\r");
    assert.equal((await command.ended).code, 0);
  });
});
