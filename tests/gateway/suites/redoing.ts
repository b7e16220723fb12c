import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { finish, hang, play, seat, stageOf, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { completed, editConfig, ensureSetUp, gateway, model, posted } from "../support/world.ts";
import { say, settled, start, turnsOf } from "../support/world.ts";

const SECRET = "sk-proj-4f9aQ2mZ7xLr8TbV1cNd6KeW3yHs0PuG";

async function approve(run, what) {
  await posted(new RegExp(`${run}: The ${what} needs your approval`));
  await say(`/team approve ${run}`, new RegExp(`^Approved the ${what} of ${run}`));
}

export function redoingSuite() {
  describe("seeing and steering", () => {
    before(ensureSetUp);

    test("a finished run shows what stage three did, and redoing that costs three turns", async () => {
      play("relay", (turn) => {
        const handIn = update(turn, "COMPLETED", { result: `${stageOf(turn)} of ${turn.run}` });
        if (stageOf(turn) !== "three" || turn.prompt.includes("metric")) return [handIn][turn.step];
        const write = { call: "write", args: { path: "key.env", content: `OPENAI_API_KEY=${SECRET}` } };
        return [{ call: "read", args: { path: "missing.txt" } }, write, handIn][turn.step];
      });
      const run = await start("relay", "a recipe");
      await posted(new RegExp(`${run}: The plan needs your approval.*three \\(hand\\)`, "s"));
      assert.equal(turnsOf(run).length, 0);
      await approve(run, "plan");
      await approve(run, "result");
      await completed(run);

      const { task } = seat(turnsOf(run)[2]);
      const { stdout } = await gateway.cli("troupe", "show", task);
      assert.match(
        stdout,
        /- read \(failed\) path=missing\.txt\n- write path=key\.env content=OPENAI_API_KEY=/,
      );
      assert.match(stdout, /It took \d+ s and \d+ tokens.*- team_task .*Briefing of.*> two of r\d+/s);
      assert.doesNotMatch(stdout, new RegExp(SECRET.slice(8, 24)));
      assert.match(await say("/team show three", /Attempt 1, by hand/), /read \(failed\)/);

      const [, next] = /goes on as (\w+)/.exec(await say(`/team redo ${task} Use metric units`, /Redoing/));
      await approve(next, "result");
      assert.match((await completed(next)).text, new RegExp(`five of ${next}`));
      assert.deepEqual(turnsOf(next).map(stageOf), ["three", "four", "five"]);
      assert.match(turnsOf(next)[0].prompt, new RegExp(`two of ${run}.*Use metric units`, "s"));
    });

    test("a plan is sent back, and its run is paused and goes on without a task", SLOW, async (t) => {
      await editConfig(t, (config) => {
        config.plugins.entries.troupe.config.teams.product.workflow = { approve: ["plan"] };
      });
      play("product", (turn) => {
        if (turn.member === "web") return hang();
        if (turn.member === "api") return finish(turn, "Served.");
        const create = (task) => ({
          call: "team_task",
          args: { action: "create", final: true, tasks: [task] },
        });
        if (turn.step > 0) return undefined;
        if (turn.prompt.includes("All tasks have ended"))
          return { call: "team_run", args: { action: "complete", result: "Built." } };
        return turn.prompt.includes("Add a server")
          ? create({ name: "server", description: "Serve it", assign_to: "api", depends_on: ["page"] })
          : create({ name: "page", description: "Draw it", assign_to: "web" });
      });
      const run = await start("product", "a shop");
      await posted(new RegExp(`${run}: The plan needs your approval`));
      await say(`/team reject ${run} Add a server`, /^Sent the plan/);
      await posted(new RegExp(`${run}: The plan needs.*server: Serve it`, "s"));
      await say(`/team approve ${run}`, /^Approved the plan/);

      const stuck = await model.waitFor((call) => seat(call).run === run && seat(call).member === "web");
      await say(`/team pause ${run}`, /^Paused/);
      await say("/team skip page", /^Skipped/);
      await model.waitFor(() => stuck.aborted);
      assert.match(await settled(run), /SKIPPED web: page.*PENDING api: server/s);
      await say(`/team resume ${run} Keep it small`, /goes on\. Members see/);
      assert.match((await completed(run)).text, /missing: t\d+ \(page\)\.\s+Built\./);
      assert.match(turnsOf(run).find((call) => seat(call).member === "api").prompt, /Keep it small/);
    });
  });
}
