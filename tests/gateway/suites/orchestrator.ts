import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { USER } from "../../../sandbox/telegram.ts";
import { play, seat, toolNames, update } from "../support/script.ts";
import {
  callsOf,
  completed,
  ensureSetUp,
  model,
  say,
  start,
  timesEnded,
  turnsOf,
  withoutCost,
} from "../support/world.ts";

// As sloppy as models are: null for a field left out, and one string for a list.
const DIAMOND = [
  { name: "spec", description: "Write the spec", assign_to: "api", depends_on: null },
  { name: "page", description: "Build the page", required_skills: "React", depends_on: "spec" },
  { name: "store", description: "Build the store", required_skills: ["database"], depends_on: ["spec"] },
  { name: "join", description: "Build the bridge", assign_to: "web", depends_on: ["page", "store"] },
];

export function orchestratorSuite() {
  describe("an orchestrator's diamond", () => {
    let run, result, since;

    before(async () => {
      await ensureSetUp();
      const middle = { page: Promise.withResolvers(), store: Promise.withResolvers() };
      play("product", async (turn) => {
        if (turn.step > 0) return;
        if (turn.prompt.includes("Plan the work."))
          return { call: "team_task", args: { action: "create", team: null, tasks: DIAMOND } };
        if (turn.member === "pm")
          return { call: "team_run", args: { action: "complete", result: "The shop is open." } };
        const [, part] = /## Your task: \w+\n\w+ the (\w+)/.exec(turn.prompt);
        if (part in middle) {
          // Neither is answered until both have asked, so the run ends only if they overlap.
          middle[part].resolve();
          await Promise.all([middle.page.promise, middle.store.promise]);
        }
        return update(turn, "completed", { result: `Made the ${part}.`, message: null });
      });
      since = model.log.length;
      run = await start("product", "a shop");
      result = await completed(run);
    });

    test("delivers its result to the chat, once", () => {
      assert.equal(withoutCost(result.text), `product ${run} is complete.\n\nThe shop is open.`);
      assert.equal(result.chat, USER);
      assert.equal(timesEnded(run), 1);
    });

    test("takes no turn beyond requester, plan, four tasks and wrap-up", () => {
      const turns = model.log.slice(since).filter(({ step }) => step === 0);
      const who = turns.map((turn) => seat(turn).member ?? "requester");
      assert.deepEqual(
        [...who.slice(0, 3), ...who.slice(3, 5).sort(), ...who.slice(5)],
        ["requester", "pm", "api", "api", "web", "web", "pm"],
      );
      // The requester goes on to answer its user, and the plan was not marked as final.
      assert.equal(model.log.length - since, turns.length + 2);
      for (const { toolResults } of callsOf(run)) assert.doesNotMatch(toolResults.join(), /"error"/);
    });

    test("hands a task the results that it builds on", () => {
      const { prompt } = turnsOf(run).at(-2);
      assert.match(prompt, /Made the page\..*Made the store\./s);
    });

    test("gives each member its own role, model and tools", () => {
      const expected = {
        pm: { role: "Plans, assigns and reviews", model: "planner", exec: true },
        web: { role: "Draws pages", model: "front", exec: false },
        api: { role: "Serves data", model: "back", exec: true },
      };
      for (const call of callsOf(run)) {
        const role = /## Your role\n(.*)/.exec(call.system)[1];
        const exec = toolNames(call).includes("exec");
        assert.deepEqual({ role, model: call.model, exec }, expected[seat(call).member]);
        const { parameters } = call.tools.find(({ name }) => name === "team_task");
        assert.deepEqual(parameters.properties.action.enum, ["create", "update", "query"]);
        const { depends_on } = parameters.properties.tasks?.items.properties ?? parameters.properties;
        assert.equal(depends_on.type, "array");
        assert.equal("tasks" in parameters.properties, seat(call).member === "pm");
      }
    });

    test("shows the provider's token counts in /team status", async () => {
      const board = await say("/team status product", /Used:/);
      assert.equal(board.match(/^t\d+ COMPLETED/gm).length, 4);
      // Each request takes 110.
      for (const [member, tokens] of Object.entries({ pm: 330, web: 220, api: 220 }))
        assert.match(board, new RegExp(`${member} 2 turns and ${tokens} tokens`));
    });

    test("lets the requester's next turn see the result", async () => {
      await say("ping", /^pong/);
      assert.ok(model.log.at(-1).messages.some(({ text }) => text.includes("The shop is open.")));
    });
  });
}
