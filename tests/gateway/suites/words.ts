import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { order, play, update } from "../support/script.ts";
import {
  callsOf,
  completed,
  ending,
  ensureSetUp,
  rpc,
  runIn,
  settled,
  start,
  withoutCost,
} from "../support/world.ts";

export function wordsSuite() {
  describe("a member's words", () => {
    before(ensureSetUp);

    test('are the result with hand_in "reply", however long', async () => {
      const essay = `${"Rivers run. ".repeat(500)}The sea is last.`;
      play("talker", () => ({ say: `<think>Where to begin?</think>${essay}` }));
      const key = "agent:main:essay";
      const run = runIn(await rpc.chat(key, order("talker", "an essay")));
      const { text } = await rpc.waitForMessage(key, ({ text }) => text.includes(`${run} is complete`));
      await settled(run);
      assert.equal(withoutCost(text), `talker ${run} is complete.\n\n${essay}`);
      assert.equal(callsOf(run).length, 1);
    });

    test("are no result when the model ran out of room, and reach the next attempt", async () => {
      play("talker", ({ messages }) =>
        messages.some(({ role, text }) => role === "user" && text.includes("Once upon a"))
          ? { say: "Once upon a time." }
          : { say: "Once upon a", isCutOff: true },
      );
      assert.match((await completed(await start("talker", "a tale"))).text, /Once upon a time\.$/);
    });

    test("follow a hand-in that has no result", async () => {
      play("solo", (turn) => (turn.step === 0 ? update(turn, "COMPLETED") : { say: "The answer is 42." }));
      const run = await start("solo", "answer");
      assert.match((await completed(run)).text, /The answer is 42\./);
      assert.equal(callsOf(run).length, 2);
    });

    test("reach the chat when it never hands in", async () => {
      play("line", () => ({ say: "Paris is the capital." }));
      const run = await start("line", "name the capital");
      assert.match((await ending(run)).text, /failed.*Paris is the capital\./s);
      await settled(run);
    });

    test("are taken from a call in other words than the schema's", async () => {
      const args = {
        action: "complete",
        taskId: null,
        team: "solo",
        status: "done",
        output: "Loosely done.",
      };
      play("solo", ({ step }) => (step === 0 ? { call: "team_task", args } : undefined));
      const run = await start("solo", "anything");
      assert.match((await completed(run)).text, /Loosely done\./);
      assert.equal(callsOf(run).length, 1);
    });
  });
}
