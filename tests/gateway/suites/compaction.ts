import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { finish, isSummary, order, play } from "../support/script.ts";
import { callsOf, completed, ensureSetUp, model, rpc, runIn, settled, start } from "../support/world.ts";

/** Enough history that the host has something to cut. */
const BULK = "Some words to fill the page. ".repeat(5000);

export function compactionSuite() {
  describe("compaction", () => {
    before(ensureSetUp);

    test("a member still has its role and task", async () => {
      const since = model.log.length;
      let calls = 0;
      play("solo", (turn) => {
        const steps = [{ say: BULK }, { fail: 400, message: "context_length_exceeded" }];
        return steps[calls++] ?? finish(turn, "Counted.");
      });
      const run = await start("solo", "count the spoons");
      await completed(run);
      const summary = model.log.findLastIndex(isSummary);
      const next = callsOf(run).find((call) => model.log.indexOf(call) > summary);
      assert.ok(summary >= since, "the host compacted the conversation");
      assert.ok(
        !next.messages.some(({ text }) => text.includes(callsOf(run)[0].prompt)),
        "the briefing is gone",
      );
      assert.match(next.system, /## Your role\nDoes odd jobs.*## Goal\ncount the spoons.*## Task t\d+/s);
    });

    test("the requester's prompt still names its live run", async (t) => {
      const hold = Promise.withResolvers();
      t.after(hold.resolve);
      play("solo", (turn) => hold.promise.then(() => finish(turn, "Sorted.")));
      const key = "agent:main:forgetful";
      const run = runIn(await rpc.chat(key, order("solo", "sort the forks")));
      await rpc.chat(key, BULK);
      await rpc.chat(key, "ping");
      assert.equal((await rpc.call("sessions.compact", { key })).compacted, true);

      await rpc.chat(key, "What is going on?");
      const { system, messages } = model.log.findLast(({ prompt }) => prompt.includes("What is going on?"));
      assert.ok(!messages.some(({ text }) => text === `Started ${run}.`));
      assert.match(system, new RegExp(`Team solo, run ${run}: sort the forks`));

      hold.resolve();
      await rpc.waitForMessage(key, ({ text }) => text.includes(`${run} is complete`));
      await settled(run);
    });
  });
}
