import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { finish, hang, play, seat, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { callsOf, completed, ending, ensureSetUp, GUEST, model } from "../support/world.ts";
import {
  boot,
  gateway,
  posted,
  reconfigure,
  say,
  settled,
  start,
  telegram,
  turnsOf,
} from "../support/world.ts";

export function steeringSuite() {
  describe("steering and limits", () => {
    before(ensureSetUp);

    test("/team stop aborts a turn, but not from a stranger's chat, and /team resume goes on", async () => {
      play("line", (turn) => (turn.prompt.includes("[edit] Do") ? hang() : finish(turn, "Drafted.")));
      const run = await start("line", "a leaflet");
      const stuck = await model.waitFor(
        (call) => seat(call).run === run && call.prompt.includes("[edit] Do"),
      );
      assert.match(await say("/team list", /^product/), new RegExp(`^line .*Working on ${run}`, "m"));

      assert.match(await say("/team stop line", /line|^Stopped/, { from: GUEST }), /no run under way here/);
      assert.match(await say("/team status line", /Used:/), /^t\d+ WORKING hand/m);
      assert.equal(stuck.aborted, false);

      await say("/team stop line", new RegExp(`^Stopped ${run}`));
      await model.waitFor(() => stuck.aborted);
      assert.match((await ending(run)).text, /was canceled/);

      play("line", (turn) => finish(turn, "Went on."));
      const reply = await say(`/team resume ${run}`, /^Resumed/);
      const [, next] = /as (\w+), keeping 1 completed task/.exec(reply);
      await completed(next);
      assert.equal(turnsOf(next).length, 2);
      assert.match(turnsOf(next)[0].prompt, /\[edit\] Do.*Drafted\./s);
    });

    test("a token budget stops a run before its next turn", async () => {
      play("thrifty", () => ({ say: "Thinking.", usage: { input: 900, output: 200 } }));
      const run = await start("thrifty", "ponder");
      assert.match((await ending(run)).text, /budget|max_tokens/);
      assert.match(await settled(run), /hand 1 turn and 1100 tokens/);
      assert.equal(callsOf(run).length, 1);
    });

    test("a token budget holds with an endpoint that reports no tokens", async () => {
      play("thrifty", () => ({ say: "Thinking.", usage: { input: 0, output: 0 } }));
      const run = await start("thrifty", "muse");
      assert.match((await ending(run)).text, /budget|max_tokens/);
      assert.match(await settled(run), /hand 1 turn and \d{4} tokens/);
    });

    test("a run with no budget pauses and asks, and /team resume lets it go on", async () => {
      play("solo", (turn) =>
        turn.prompt.includes("Make it now")
          ? finish(turn, "Worth it.")
          : { say: "Thinking.", usage: { input: 1000, output: 20_000_000 } },
      );
      const run = await start("solo", "brood");
      await posted(new RegExp(`^solo ${run}: .*20001000 tokens, and is paused`));
      assert.match(await settled(run), /is paused/);
      assert.match((await gateway.cli("troupe", "status", run)).stdout, new RegExp(`team resume ${run}`));
      assert.equal(turnsOf(run).length, 1);
      await say(`/team resume ${run}`, /goes on/);
      assert.match((await completed(run)).text, /Worth it\./);
    });

    test("a long result comes as a file, and names the command that has it too", async () => {
      play("solo", (turn) => finish(turn, `${"Row after row.\n".repeat(800)}The last row.`));
      const run = await start("solo", "list");
      const { text } = await posted(new RegExp(`has all of it.*/team result ${run}`));
      assert.doesNotMatch(text, /The last row/);
      const { upload } = await telegram.waitFor((post) => post.upload?.name === `${run}-result.md`);
      assert.match(upload.bytes.toString(), /^(Row after row\.\n){800}The last row\.$/);
      await say(`/team result ${run} 2`, /The last row\./);
      await settled(run);
    });

    test("a typo in the config makes a run stand still until it is fixed", SLOW, async () => {
      play("line", (turn) => (turn.prompt.includes("[edit] Do") ? hang() : finish(turn, "Drafted.")));
      const run = await start("line", "a poster");
      await model.waitFor((call) => seat(call).run === run && call.prompt.includes("[edit] Do"));
      await gateway.stop();
      gateway.editConfig((config) => (config.plugins.entries.troupe.config.teams.line.notfy = "all"));
      await boot();
      await posted(new RegExp(`^line ${run}: It stands still`));
      play("line", (turn) => finish(turn, "Went on."));
      await reconfigure(() =>
        gateway.editConfig((config) => delete config.plugins.entries.troupe.config.teams.line.notfy),
      );
      assert.match((await completed(run)).text, /Went on\./);
    });

    test("a silent worker is nudged, in the same conversation", async () => {
      play("solo", (turn) =>
        turn.prompt.includes("Make it now") ? finish(turn, "Reported.") : { say: "I forgot to report." },
      );
      const run = await start("solo", "mop");
      await completed(run);
      assert.equal(turnsOf(run).length, 2);
      assert.ok(turnsOf(run)[1].messages.some(({ text }) => text === "I forgot to report."));
    });

    test("a question goes to the chat, and /team answer resumes the task", async () => {
      play("solo", (turn) => {
        const answer = /Answer: (.*)/.exec(turn.prompt)?.[1];
        if (answer) return finish(turn, `Painted it ${answer}.`);
        if (turn.step === 0) return update(turn, "INPUT_REQUIRED", { message: "Which colour?" });
      });
      const run = await start("solo", "paint");
      await posted(new RegExp(`${run}: hand has a question.*Which colour\\?`, "s"));
      await say("/team answer dark green", /^Passed your answer/);
      assert.match((await completed(run)).text, /Painted it dark green\./);
      assert.equal(turnsOf(run).length, 2);
    });

    test("/team tell reaches the member at work before it can hand in, and each later stage", async () => {
      const told = Promise.withResolvers();
      play("line", async (turn) => {
        await told.promise;
        const isTold = [turn.prompt, ...turn.toolResults].some((text) => text.includes("Write it in French"));
        return update(turn, "COMPLETED", { result: isTold ? "Bonjour." : "Hello." });
      });
      const run = await start("line", "a greeting");
      await model.waitFor((call) => seat(call).run === run);
      await say(`/team tell ${run} Write it in French`, new RegExp(run));
      told.resolve();
      assert.match((await completed(run)).text, /Bonjour\./);
      assert.deepEqual(
        callsOf(run).map(({ reply }) => reply.args.result),
        ["Hello.", "Bonjour.", "Bonjour.", "Bonjour."],
      );
      assert.doesNotMatch(turnsOf(run).at(-1).prompt, /Hello\./);
    });

    test("a provider's error is retried in a new conversation", async () => {
      let calls = 0;
      play("solo", (turn) =>
        calls++ === 0 ? { fail: 400, message: "out of ink" } : finish(turn, "Printed."),
      );
      const run = await start("solo", "print");
      await completed(run);
      assert.match(turnsOf(run).at(-1).prompt, /Latest note on the task\nthe turn failed.*out of ink/);
    });

    test("task_timeout aborts a hung turn and tries again", SLOW, async () => {
      let calls = 0;
      play("hasty", (turn) => (calls++ === 0 ? hang() : finish(turn, "In time.")));
      const run = await start("hasty", "hurry");
      assert.match((await completed(run)).text, /In time\./);
      await model.waitFor(() => turnsOf(run)[0].aborted);
      assert.match(turnsOf(run)[1].prompt, /Latest note on the task\n.*task_timeout/);
    });
  });
}
