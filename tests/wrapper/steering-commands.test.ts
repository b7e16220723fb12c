// Seeing and steering a run from the terminal.
import assert from "node:assert/strict";
import { test } from "node:test";
import { toolCall } from "../../ts-wrapper/src/service/tool-calls.ts";
import { openDesk } from "./support/command-line.ts";

const TERMINAL = { terminal: true };
const team = (workflow) => ({
  teams: {
    solo: {
      description: "Cleans",
      coordination: "peer",
      members: { hand: { role: "Sweeps", agent: "main" } },
      workflow,
    },
  },
});

test("a terminal is asked about the plan and the result, and show then has both attempts", async (t) => {
  const desk = await openDesk(t, { sections: team({ approve: ["plan", "result"] }) });
  const command = desk.launch("run", [{ team: "solo", goal: "Sweep" }, {}], TERMINAL);
  const reply = (question, keys) => command.sees(question).then(() => command.type(keys));
  await reply(/> - t0001: Sweep \(hand\).*Approve the plan\? /s, "y\r");
  await (await desk.nextTurn()).report("COMPLETED", { result: "Half swept" });
  await reply(/> Half swept.*Approve the result\? /s, "n\r");
  await reply(/What should change\? /, "See /team help \x07\r");
  await (await desk.nextTurn()).report("COMPLETED", { result: "All swept" });
  await reply(/> All swept.*Approve the result\? /s, "y\r");
  assert.equal((await command.ended).code, 0);

  await desk.shutDown();
  const { stdout } = await desk.command("show", "t0001", {});
  assert.match(stdout, /Attempt 1, by hand.*Attempt 2, by hand.*says: See \/team help/s);
  assert.equal(JSON.parse((await desk.command("show", "t0001", { json: true })).stdout).attempts.length, 2);
  assert.match((await desk.command("show", "t0009", {})).stderr, /no task "t0009"/);
  assert.match((await desk.command("status", "t0001", {})).stdout, /r0001.*All swept/s);
});

test("saying no to a run that a person has paused leaves it waiting", async (t) => {
  const desk = await openDesk(t, { sections: team({}) });
  await desk.start("solo", "Sweep");
  await desk.command("team", ["pause", "t0001"]);
  const command = desk.launch("watch", ["t0001", {}], TERMINAL);
  await command.sees(/Let it go on\? If not, it waits\./);
  command.type("n\r");
  await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
  assert.equal((await command.ended).code, 0);
});

test("a call in short has its short arguments first, whatever they are", () => {
  const { detail } = toolCall("write", { content: "😀".repeat(5_000), path: "a.txt", mode: [1] });
  assert.match(detail, /^mode=\[1\] path=a\.txt content=😀/);
  assert.ok(detail.length <= 2_000 && detail.isWellFormed());
  assert.deepEqual(
    [undefined, null, "ls"].map((args) => toolCall("x", args).detail),
    ["", "null", "ls"],
  );
});
