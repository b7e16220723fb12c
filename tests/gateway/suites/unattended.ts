import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { shown } from "../support/chat.ts";
import { finish, play, playRole, seat, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { PAID, SCRIBE } from "../support/unattended.ts";
import { boot, callsOf, completed, editConfig, ensureSetUp, gateway, model } from "../support/world.ts";
import { posted, say, start, steerSchedule, telegram, turnsOf } from "../support/world.ts";

const limit = (wait) => ({ fail: 429, message: `You have hit your usage limit. Try again in ${wait}.` });
const paid = (step) => ({ ...step, usage: PAID });
const unlessSpent = (call, step) => (call.model === "spent" ? limit("4 hours") : paid(step));
const waits = (run) => telegram.log.filter((post) => shown(post).includes(`${run}: It waits`));

export function unattendedSuite() {
  describe("work that nobody watches", () => {
    before(ensureSetUp);

    // With one attempt, a limit that is taken for a failure ends the run.
    test("waits out a usage limit, with tools or without, and is charged only for what was answered", async () => {
      let [turns, isLimited] = [0, true];
      play("patient", (turn) => (turns++ === 0 ? limit("2 seconds") : paid(finish(turn, "Drafted."))));
      playRole(SCRIBE, () => (isLimited ? limit("4 hours") : paid({ say: "Copied." })));
      const run = await start("patient", "a letter");
      await posted(new RegExp(`${run}: It waits, because metered/limited has reached a limit`));
      isLimited = false;
      await say(`/team resume ${run}`, new RegExp(run));
      const { text } = await completed(run);
      assert.match(text, /\nCost: \$2\.50 \(.*3200 tokens, 2000 of them cached.*\n\nCopied\.$/);
      assert.deepEqual([turns, waits(run).length], [2, 1]);
    });

    test("uses a fallback model and does not wait, with tools or without", async () => {
      const since = model.log.length;
      play("prepared", (turn) => unlessSpent(turn, finish(turn, "Drafted.")));
      playRole(SCRIBE, (call) => unlessSpent(call, { say: "Copied." }));
      const run = await start("prepared", "a card");
      assert.match((await completed(run)).text, /\nCost: \$2\.50 \(2 turns.*\n\nCopied\.$/);
      const models = model.log.slice(since).flatMap(({ model }) => (model === "default" ? [] : model));
      assert.deepEqual(models, ["spent", "paid", "spent", "spent", "paid"]);
      assert.deepEqual(waits(run), []);
    });

    test("gives a spawned member whose model is spent its orchestrator's fallback", async () => {
      const hire = { action: "spawn_agent", name: "temp", type: "temp", system_prompt: "Help." };
      const plan = [
        { call: "team_member", args: { ...hire, model_id: "metered/spent" } },
        {
          call: "team_task",
          args: { action: "create", tasks: [{ description: "Help", required_skills: "temp" }] },
        },
      ];
      const wrapUp = [{ call: "team_run", args: { action: "complete", result: "Helped." } }];
      play("hirers", (turn) => {
        if (turn.member !== "chief") return unlessSpent(turn, finish(turn, "Done."));
        return (turn.prompt.includes("Plan the work.") ? plan : wrapUp)[turn.step];
      });
      const run = await start("hirers", "a fence");
      // The chief's model has no price.
      assert.match((await completed(run)).text, /\nCost: at least \$1\.25 /);
      const calls = callsOf(run).filter((call) => seat(call).member === "temp");
      assert.deepEqual(
        calls.map(({ model }) => model),
        ["spent", "paid"],
      );
    });

    test("reports a bad key after one request", async () => {
      play("keyless", () => ({ fail: 401, message: "Incorrect API key provided" }));
      const run = await start("keyless", "a visit");
      const { text } = await posted(new RegExp(`${run}: The key for locked/shut`));
      assert.match(text, /401 Incorrect API key provided/s);
      assert.equal(callsOf(run).length, 1);
      await say("/team stop keyless", new RegExp(`^Stopped ${run}`));
    });

    test("wakes a task that waits in the same session", async () => {
      let turns = 0;
      play("solo", (turn) =>
        turns++ === 0
          ? update(turn, undefined, { wait_seconds: 1, message: "The bread is rising" })
          : finish(turn, "Baked."),
      );
      const run = await start("solo", "a loaf");
      assert.match((await completed(run)).text, /\nCost: unknown \(2 turns.*\n\nBaked\.$/);
      const [first, second, ...more] = callsOf(run);
      assert.deepEqual(more, []);
      assert.ok(
        second.messages.some(({ role }) => role === "tool"),
        "it still has the first turn's call",
      );
      assert.notEqual(second.prompt, first.prompt);
    });

    test(
      "goes on in its session when the host's time limit cuts off a turn that may be extended",
      SLOW,
      async (t) => {
        // It also bounds the wait for each answer of the model.
        await editConfig(t, ({ agents }) => (agents.defaults.timeoutSeconds = 20));
        play("tireless", async (turn) => {
          if (turn.prompt.includes("time limit interrupted you")) return finish(turn, "Dug.");
          await sleep(5_000);
          return update(turn, undefined, { message: `Metre ${turn.step}` });
        });
        const run = await start("tireless", "a tunnel");
        // The host looks once a minute, and allows a minute more.
        const isSequel = (call) => seat(call).run === run && call.prompt.includes("time limit");
        await model.waitFor(isSequel, { timeoutMs: 240_000 });
        assert.match((await completed(run)).text, /\(1 turn, .*\n\nDug\.$/);
        assert.ok(
          turnsOf(run)
            .at(-1)
            .messages.some(({ text }) => text.includes("a tunnel")),
        );
      },
    );

    test(
      "catches up on a time that passed while the gateway was down, with no message to wake it",
      SLOW,
      async (t) => {
        let isBack = false;
        play("watch", (turn) => paid(finish(turn, isBack ? "All back." : "NOTHING_TO_REPORT")));
        await steerSchedule("resume");
        t.after(() => steerSchedule("pause"));
        assert.equal(await gateway.stop(), 0);
        await sleep(60_000 - (Date.now() % 60_000));
        isBack = true;
        await boot();
        assert.match((await posted(/^Schedule nightly: .*All back\./s)).text, /\nCost: .*\$1\.25/);
      },
    );
  });
}
