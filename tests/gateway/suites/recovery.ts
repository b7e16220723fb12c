import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import {
  assertMergedOnce,
  assertShippedOnce,
  stallMerging,
  stallShipping,
} from "../support/project-crash.ts";
import { assertScheduleReports, stallSchedule } from "../support/schedules.ts";
import { finish, hang, play, playRole, seat, stageOf, update } from "../support/script.ts";
import { boot, broadcast, completed, editConfig, ensureSetUp, gateway, model } from "../support/world.ts";
import { posted, rpc, say, settled, start, timesEnded, turnsOf } from "../support/world.ts";
import { POET } from "../support/teams.ts";
import {
  assertAsksBeforeRepeating,
  assertFanOutGoesOn,
  stallCommands,
  stallFanOut,
} from "../support/workflows.ts";

const reload = () => rpc.call("plugins.reload", { plugins: [{ pluginId: "troupe" }] });

/** Starts draft, edit and ship, and comes back while the first turn at edit waits for the model. */
async function startAndStall(goal) {
  let edits = 0;
  play("line", (turn) =>
    stageOf(turn) === "edit" && edits++ === 0 ? hang() : finish(turn, `Did ${stageOf(turn)}.`),
  );
  const run = await start("line", goal);
  await model.waitFor((call) => seat(call).run === run && stageOf(call) === "edit");
  return run;
}

async function assertRecovers(run) {
  assert.match((await completed(run)).text, /Did ship\./);
  await say("ping", /^pong/);
  assert.deepEqual(turnsOf(run).map(stageOf), ["draft", "edit", "edit", "ship"]);
  assert.ok(turnsOf(run)[1].endedAt, "the first turn at edit is over");
  assert.match(turnsOf(run)[2].prompt, /Did draft\./);
  assert.equal(timesEnded(run), 1);
  const ids = broadcast().map(({ id }) => id);
  assert.deepEqual(
    ids,
    ids.map((_, index) => `evt-${index + 1}`),
  );
}

export function recoverySuite() {
  describe("recovery", () => {
    before(ensureSetUp);

    // A restart is slow, so one crash interrupts everything.
    describe("after SIGKILL", () => {
      let run, toolless, shipping, merging, fanOut, commands, scheduled;
      let calls = 0;

      before(async () => {
        const scheduledRun = await stallSchedule();
        shipping = await stallShipping();
        merging = await stallMerging();
        run = await startAndStall("a novel");
        playRole(POET, () => (calls++ === 0 ? hang() : { say: "It rose again." }));
        toolless = await start("verse", "an ode to the phoenix");
        await model.waitFor(({ system, prompt }) => system === POET && prompt.includes("phoenix"));
        fanOut = await stallFanOut();
        commands = await stallCommands();
        scheduled = await scheduledRun();
        await gateway.kill();
        await boot();
      });

      test("only the interrupted turns are redone, with tools or without", async () => {
        await assertRecovers(run);
        const { text } = await posted(new RegExp(`${toolless}: .*needs your approval`));
        await say(`/team approve ${/\bt\d+\b/.exec(text)[0]}`, /^Approved/);
        assert.match((await completed(toolless)).text, /It rose again\./);
        assert.equal(calls, 2);
      });

      test("a scheduled run posts its result and its cost in its group, and only that group's session hears", () =>
        assertScheduleReports(scheduled));

      test("a workflow goes on from its fan-out to its approval, and no finished item is redone", () =>
        assertFanOutGoesOn(fanOut));

      test("a command that was cut off waits for a person, unless it is repeatable", () =>
        assertAsksBeforeRepeating(commands));

      test("work that had reached its branch, and not the database, is on the branch once", () =>
        assertMergedOnce(merging));

      test("a pull request whose answer was lost is found, and no second is opened", () =>
        assertShippedOnce(shipping));
    });

    test("a run outlives a plugin reload between turns", async () => {
      play("line", (turn) =>
        stageOf(turn) === "edit" && turn.step === 0 && !turn.prompt.includes("Answer:")
          ? update(turn, "INPUT_REQUIRED", { message: "How long?" })
          : finish(turn, `Did ${stageOf(turn)}.`),
      );
      const run = await start("line", "a poster");
      await posted(new RegExp(`${run}: hand has a question`));
      await settled(run);
      await reload();
      await say("/team answer Short", /^Passed your answer/);
      await assertRecovers(run);
    });

    test("a run outlives a plugin reload in mid-turn", async (t) => {
      // The host refuses one, unless an earlier reload was followed by an edit of the agents.
      await editConfig(t, ({ agents }) => (agents.defaults.timeoutSeconds = 2000));
      const run = await startAndStall("a flyer");
      await reload();
      await assertRecovers(run);
    });

    // After the reload, so that it is a replaced instance of the plugin that must notice the stop.
    test("a graceful stop in mid-turn uses up no attempt", async () => {
      const run = await startAndStall("a sequel");
      assert.equal(await gateway.stop(), 0);
      await boot();
      await assertRecovers(run);
    });
  });
}
