import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { FORUM } from "../../../sandbox/telegram.ts";
import { finish, order, play, seat, toolNames, update } from "../support/script.ts";
import {
  callsOf,
  completed,
  editConfig,
  ensureSetUp,
  gateway,
  model,
  withoutCost,
} from "../support/world.ts";
import { reconfigure, rpc, runIn, say, settled, start } from "../support/world.ts";
import { SLOW } from "../support/slow.ts";

const teamTools = (call) =>
  toolNames(call)
    .filter((name) => name.startsWith("team_"))
    .sort();

export function shapesSuite() {
  describe("other teams, chats and configs", () => {
    before(ensureSetUp);

    test("a peer team started in a forum topic answers in that topic", async () => {
      play("peers", (turn) => {
        if (turn.member === "bob") return finish(turn, "An article on otters.");
        const task = { description: "Write it up", required_skills: ["prose"], depends_on: [turn.task] };
        return [
          { call: "team_task", args: { action: "create", ...task } },
          update(turn, "COMPLETED", { result: "Otters float." }),
        ][turn.step];
      });
      const run = await start("peers", "an article", { topic: 7 });
      const { text, chat, topic } = await completed(run);
      assert.match(text, /An article on otters\./);
      assert.deepEqual({ chat, topic }, { chat: FORUM, topic: 7 });
      const ann = toolNames(callsOf(run)[0]);
      assert.ok(ann.includes("read") && !ann.includes("write"), String(ann));
    });

    test("a team of one delivers a result", async () => {
      play("solo", (turn) => finish(turn, "Swept."));
      assert.match((await completed(await start("solo", "sweep"))).text, /Swept\./);
    });

    test("a run started in webchat answers in webchat", async () => {
      play("solo", (turn) => finish(turn, "Dusted."));
      const key = "agent:main:webchat-run";
      const run = runIn(await rpc.chat(key, order("solo", "dust")));
      await rpc.waitForMessage(key, ({ text }) => text.includes(`${run} is complete`));
      await settled(run);
      const results = (await rpc.history(key)).filter(({ text }) => text.includes("Dusted."));
      assert.deepEqual(
        results.map(({ role, text }) => [role, withoutCost(text)]),
        [["assistant", `solo ${run} is complete.\n\nDusted.`]],
      );
    });

    test(
      "an existing agent plays a member, while an invalid team is disabled and reported",
      SLOW,
      async (t) => {
        await editConfig(t, ({ agents, plugins }) => {
          agents.entries.scribe = { model: "sandbox/own", workspace: join(gateway.dir, "scribe") };
          Object.assign(plugins.entries.troupe.config.teams, {
            hired: { description: "Borrows", coordination: "peer", members: { pen: { agent: "scribe" } } },
            broken: { description: "Has a typo", coordination: "peer", members: { x: { rol: "Nothing" } } },
          });
        });
        assert.match(await say("/team list", /^product/), /broken is disabled: .*rol.*role/s);
        await gateway.waitForLog(/Troupe config: teams\.broken/);
        assert.match(await say(order("broken", "anything"), /^(Started|Refused)/), /^Refused/);

        play("hired", (turn) => finish(turn, "Written."));
        const run = await start("hired", "write");
        assert.match((await completed(run)).text, /Written\./);
        assert.equal(callsOf(run)[0].model, "own");
      },
    );

    test("the tools reach the model directly under every tool profile", SLOW, async (t) => {
      play("solo", (turn) => finish(turn, "Done."));
      for (const profile of ["minimal", "coding", "messaging", "full"]) {
        const edit = (config) => (config.tools = { ...config.tools, profile });
        await (profile === "minimal" ? editConfig(t, edit) : reconfigure(() => gateway.editConfig(edit)));
        const since = model.log.length;
        const run = await start("solo", `work under ${profile}`);
        await completed(run);
        const requester = model.log.slice(since).find((call) => !seat(call).team);
        const [member] = callsOf(run);
        assert.deepEqual(teamTools(requester), ["team_memory", "team_run", "team_task"], profile);
        assert.deepEqual(teamTools(member), [
          "team_inbox",
          "team_memory",
          "team_run",
          "team_send",
          "team_task",
        ]);
        // The profile really is in force.
        assert.equal(toolNames(member).includes("exec"), ["coding", "full"].includes(profile), profile);
      }
    });
  });
}
