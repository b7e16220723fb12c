// What the host does with the subagent sessions that Troupe's turns run in.
import assert from "node:assert/strict";
import { mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { poll } from "../../../sandbox/poll.ts";
import { finish, hang, improvise, play, seat } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { callsOf, completed, editConfig, ensureSetUp, gateway, model, rpc } from "../support/world.ts";
import { say, settled, setUpWith, start, turnsOf } from "../support/world.ts";

const hostTool = (id, args) => ({ call: "tool_call", args: { id, args } });

export function sessionsSuite() {
  describe("a member's session", () => {
    before(ensureSetUp);

    test("has the soul of the agent that plays it, but no file that a link brings in", async (t) => {
      const workspace = mkdtempSync(join(gateway.dir, "sailor-"));
      writeFileSync(join(workspace, "SOUL.md"), "You speak like a sailor.");
      symlinkSync(gateway.configPath, join(workspace, "IDENTITY.md"));
      await editConfig(t, ({ agents, plugins }) => {
        const members = { me: { agent: "sailor" } };
        agents.entries.sailor = { workspace };
        plugins.entries.troupe.config.teams.self = {
          description: "Is itself",
          coordination: "peer",
          members,
        };
      });
      play("self", (turn) => finish(turn, "Ahoy."));
      const run = await start("self", "a greeting");
      await completed(run);
      const [{ system }] = turnsOf(run);
      assert.equal(system.split("You speak like a sailor.").length, 2);
      assert.ok(!system.includes(gateway.token));
    });

    describe("that yields", () => {
      const spawning = (task) => [hostTool("sessions_spawn", { task }), { call: "sessions_yield" }];

      test("to its subagent is waited for and goes on in its role, and the subagent's tokens count", async (t) => {
        play("talker", ({ prompt, step }) =>
          prompt.includes("Seven sheep.") ? { say: "There are seven." } : spawning("Count the sheep")[step],
        );
        const count = () => sleep(2_000, { say: "Seven sheep.", usage: { input: 500, output: 0 } });
        t.after(improvise(/Count the sheep/, count));
        const run = await start("talker", "a count");
        assert.match((await completed(run)).text, /There are seven\./);
        assert.match(await settled(run), /Used: hand 1 turn and 830 tokens/);
      });

      test("is stopped with its subagent, and the host has no session left to wake", async (t) => {
        play("talker", ({ step }) => spawning("Count the stars")[step]);
        t.after(improvise(/Count the stars/, hang));
        const run = await start("talker", "an endless count");
        const helper = await model.waitFor(
          (call) => !seat(call).run && call.prompt.includes("Count the stars"),
        );
        const [, session] = /session=(\S+)/.exec(turnsOf(run)[0].prompt);
        const exists = async () => (await rpc.read("sessions.list", { search: session })).sessions.length > 0;
        assert.ok(await exists());
        await say(`/team stop ${run}`, /canceled/i);
        await model.waitFor((call) => call === helper && call.aborted);
        await poll(exists, (isThere) => !isThere);
        assert.equal(callsOf(run).length, 2);
      });

      test("for a message that nobody will send is nudged", async () => {
        const nap = { call: "sessions_yield", args: { waitFor: "message" } };
        play("solo", (turn) => (turn.prompt.includes("You have a task") ? nap : finish(turn, "Woken.")));
        assert.match((await completed(await start("solo", "a nap"))).text, /Woken\./);
      });
    });

    test(
      "can be stopped at any moment of its agent's first turn, and the agent works on",
      SLOW,
      async (t) => {
        const delays = [500, 1_000, 1_500, 2_000, 2_500, 3_000];
        const team = (delay) => `fresh${delay}`;
        await setUpWith(t, ({ plugins }) => {
          const { teams } = plugins.entries.troupe.config;
          for (const delay of delays) teams[team(delay)] = { ...teams.solo, workflow: { max_attempts: 1 } };
        });
        for (const delay of delays) {
          play(team(delay), (turn) =>
            turn.system.includes("a false start") ? hang() : finish(turn, "Fine."),
          );
          const stopped = await start(team(delay), "a false start");
          await sleep(delay);
          await say(`/team stop ${stopped}`, /canceled/i);
          await completed(await start(team(delay), "a second try"));
        }
      },
    );
  });
}
