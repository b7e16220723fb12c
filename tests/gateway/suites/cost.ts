import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { charactersOf, GOAL, playJob, ROLES, TARGETS } from "../../../scripts/benchmarks/gateway/jobs.ts";
import { play, playRole } from "../support/script.ts";
import { completed, ensureSetUp, model, start, callsOf } from "../support/world.ts";

export function costSuite() {
  describe("what a job costs", () => {
    before(ensureSetUp);

    test("four stages with no tools take four requests, of our text alone", async () => {
      const roles = Object.values(ROLES);
      for (const role of roles) playRole(role, playJob);
      const { text } = await completed(await start("stages", GOAL));
      const calls = model.log.filter(({ system }) => roles.includes(system));
      assert.deepEqual(
        calls.map(({ system, messages, tools }) => [system, messages.length, tools.length]),
        roles.map((role) => [role, 2, 0]),
      );
      assert.ok(charactersOf(calls) <= TARGETS.stages.characters, String(charactersOf(calls)));
      assert.ok(text.endsWith(calls.at(-1).reply.say));
    });

    test("a final plan, four tasks and a summing-up take six requests", async () => {
      play("planned", (turn) => playJob(turn, true));
      const run = await start("planned", GOAL);
      await completed(run);
      const calls = callsOf(run);
      assert.equal(calls.length, 6);
      assert.ok(charactersOf(calls) <= TARGETS.planned.characters, String(charactersOf(calls)));
      for (const { messages } of calls) {
        const all = messages.map(({ text }) => text).join("\n");
        assert.equal(all.split(GOAL).length, 2, "the goal stands once");
      }
    });
  });
}
