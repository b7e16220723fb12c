import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { hang, playRole } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { POET } from "../support/teams.ts";
import { completed, editConfig, ending, ensureSetUp, model, posted } from "../support/world.ts";
import { say, settled, start } from "../support/world.ts";

/** Gives the poet these replies, and returns the list that its requests go into. */
function reply(...steps) {
  const calls = [];
  playRole(POET, (call) => steps[calls.push(call) - 1] ?? hang());
  return calls;
}

const handedIn = (run, words) => posted(new RegExp(`${run}: .*needs your approval.*${words}`, "s"));

export function toollessSuite() {
  describe("a member with no tools", () => {
    before(ensureSetUp);

    test("has its own model, passes the gate, revises on feedback, and is counted", async () => {
      const calls = reply({ say: "Roses are red." }, { say: "Roses are blue." });
      const run = await start("verse", "a poem");
      await handedIn(run, "Roses are red");
      await say("/team reject Make them blue", /back/);
      await handedIn(run, "Roses are blue");
      await say("/team approve", /^Approved/);
      assert.match((await completed(run)).text, /Roses are blue\.$/);
      assert.match(await settled(run), /poet 2 turns and 220 tokens/);
      assert.deepEqual(
        calls.map(({ model }) => model),
        ["own", "own"],
      );
      assert.match(calls[1].prompt, /a poem.*Roses are red\..*Make them blue/s);
    });

    test("hands in neither a provider's error nor an empty reply", async () => {
      const calls = reply({ say: " " }, ...Array(10).fill({ fail: 400, message: "out of ink" }));
      const run = await start("verse", "a sonnet");
      assert.match((await ending(run)).text, /failed.*400 out of ink/s);
      assert.equal(calls.length, 3, "the last asks for the provider's words");
    });

    test("hands in no reply that was cut off, and stops at the budget", async () => {
      const calls = reply({ say: "There once was", isCutOff: true, usage: { input: 900, output: 200 } });
      const run = await start("verse", "a limerick");
      assert.match((await ending(run)).text, /was canceled.*(budget|max_tokens).*There once was/s);
      assert.equal(calls.length, 1);
    });

    test("has its tokens estimated where the endpoint reports none", async () => {
      const calls = reply({ say: "La. ".repeat(1100), isCutOff: true, usage: { input: 0, output: 0 } });
      assert.match((await ending(await start("verse", "a song"))).text, /was canceled.*(budget|max_tokens)/s);
      assert.equal(calls.length, 1);
    });

    test("has its request dropped by /team stop", async () => {
      reply();
      const run = await start("verse", "an epic");
      const stuck = await model.waitFor(
        ({ system, prompt }) => system === POET && prompt.includes("an epic"),
      );
      await say("/team stop verse", new RegExp(`^Stopped ${run}`));
      await model.waitFor(() => stuck.aborted);
    });

    test("is refused with what to do once setup's grant is gone", SLOW, async (t) => {
      await editConfig(t, ({ plugins }) => delete plugins.entries.troupe.llm);
      assert.match(await say("Have team verse do: a haiku", /^(Started|Refused)/), /^Refused.*troupe setup/s);
    });
  });
}
