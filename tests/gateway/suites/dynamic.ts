import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { finish, hang, order, play, seat, toolNames, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import {
  boot,
  callsOf,
  completed,
  editConfig,
  ensureSetUp,
  folder,
  gateway,
  withoutCost,
} from "../support/world.ts";
import { model, posted, say, settled, start, turnsOf } from "../support/world.ts";

/** The team tools, and Tool Search's, behind which the host keeps the rarer ones. */
const ALWAYS_OFFERED = /^(team_(inbox|memory|run|send|task)|tool_(call|describe|search))$/;
const LIST_SESSIONS = { call: "tool_call", args: { id: "sessions_list", args: {} } };

const inWorkspace = (file) => join(folder, "workspaces", "crew", "chief", file);
const write = (path) => ({ call: "write", args: { path, content: "made" } });
const send = (to, message, rest = {}) => ({ call: "team_send", args: { to, message, ...rest } });
const furtherTools = (call) =>
  toolNames(call)
    .filter((name) => !ALWAYS_OFFERED.test(name))
    .sort();
const callsBy = (run, member) => callsOf(run).filter((call) => seat(call).member === member);

const manage = (action, name, rest) => ({ call: "team_member", args: { action, name, ...rest } });
const spawn = (name, rest) =>
  manage("spawn_agent", name, { type: name, system_prompt: `Be the ${name}.`, ...rest });

/**
 * The chief spawns these members, gives each a task, and sums up. `work` plays the members, and `between` has
 * the steps of any other turn of the chief's.
 */
function playCrew(members, work, between = []) {
  const spawns = Object.entries(members).map(([name, grant]) => spawn(name, grant));
  const tasks = Object.keys(members).map((name) => ({ description: "Do your part", required_skills: name }));
  const plan = [...spawns, { call: "team_task", args: { action: "create", tasks } }];
  const wrapUp = [{ call: "team_run", args: { action: "complete", result: "The shed stands." } }];
  play("crew", (turn) => {
    if (turn.member !== "chief") return work(turn);
    if (turn.prompt.includes("Plan the work.")) return plan[turn.step];
    return (turn.prompt.includes("All tasks") ? wrapUp : between)[turn.step];
  });
}

export function dynamicSuite() {
  describe("a dynamic team", () => {
    before(ensureSetUp);

    describe("whose lone orchestrator spawns two workers", () => {
      let run, result, config;

      before(async () => {
        config = readFileSync(gateway.configPath, "utf8");
        // The chief's own policy denies exec, through a group that only the host can expand.
        const members = {
          builder: { tools: ["write", "exec", "sessions_list"], model_id: "sandbox/back" },
          checker: { tools: ["read"] },
        };
        playCrew(
          members,
          (turn) =>
            [write(`${turn.member}.txt`), LIST_SESSIONS, update(turn, "COMPLETED", { result: "Done." })][
              turn.step
            ],
        );
        run = await start("crew", "a shed");
        result = await completed(run);
      });

      test("finishes its run, with no change to the config", () => {
        assert.equal(withoutCost(result.text), `crew ${run} is complete.\n\nThe shed stands.`);
        const members = turnsOf(run).map((turn) => seat(turn).member);
        assert.deepEqual(members.sort(), ["builder", "checker", "chief", "chief"]);
        assert.equal(readFileSync(gateway.configPath, "utf8"), config);
      });

      test("gives each worker its role and model, and only the tools that both grant and policy allow", () => {
        const [chief, builder, checker] = ["chief", "builder", "checker"].map(
          (name) => callsBy(run, name)[0],
        );
        assert.match(builder.system, /## Your role\nBe the builder\./);
        assert.deepEqual([builder.model, checker.model], ["back", "planner"]);
        for (const tool of ["team_member", "read", "write"]) assert.ok(toolNames(chief).includes(tool), tool);
        assert.deepEqual(furtherTools(builder), ["apply_patch", "write"]);
        assert.deepEqual(furtherTools(checker), ["read"]);
      });

      test("does not carry out a worker's call to a tool that it was not granted", () => {
        assert.equal(readFileSync(inWorkspace("builder.txt"), "utf8"), "made");
        assert.match(callsBy(run, "checker")[1].toolResults[0], /not found/i);
        assert.ok(!existsSync(inWorkspace("checker.txt")));
      });

      test("lets Tool Search reach only what was granted", () => {
        const [granted, withheld] = ["builder", "checker"].map(
          (name) => callsBy(run, name)[2].toolResults[1],
        );
        assert.match(granted, /"sessions"/);
        assert.match(withheld, /Unknown tool/i);
      });
    });

    test("lets one worker ask another, and wakes it with the answer", SLOW, async () => {
      playCrew({ asker: {}, knower: {} }, (turn) => {
        if (turn.prompt.includes("asks you")) return [send("asker", "Oak.")][turn.step];
        if (turn.member === "knower" || turn.prompt.includes("Answer:")) return finish(turn, "Done.");
        return [send("knower", "Which wood?", { expect_reply: true })][turn.step];
      });
      const run = await start("crew", "a bench");
      await completed(run);
      assert.match(callsBy(run, "asker").at(-1).prompt, /Question: Which wood\?\s+Answer: Oak\./);
    });

    test(
      "aborts the turns of a destroyed and an interrupted worker, and their tasks get done",
      SLOW,
      async () => {
        const [masonIsStuck, joinerIsStuck] = [Promise.withResolvers(), Promise.withResolvers()];
        const asking = Promise.withResolvers();
        const stuck = Promise.all([masonIsStuck.promise, joinerIsStuck.promise]);
        const stick = ({ resolve }, turn) => (resolve(turn), hang());
        playCrew(
          { mason: {}, joiner: {}, lookout: {} },
          (turn) => {
            if (turn.member === "mason") return stick(masonIsStuck, turn);
            if (turn.member === "spare" || /interrupted|Answer:/.test(turn.prompt))
              return finish(turn, "Done.");
            if (turn.member === "joiner") return stick(joinerIsStuck, turn);
            // A question wakes the chief, where a message would not.
            asking.resolve(turn);
            return [update(turn, "INPUT_REQUIRED", { message: "They are stuck" })][turn.step];
          },
          [
            stuck.then(() => manage("destroy_agent", "mason")),
            manage("interrupt_agent", "joiner"),
            spawn("spare", { type: "mason" }),
            manage("list_team"),
            asking.promise.then((turn) => update(turn, "WORKING", { message: "Seen to." })),
          ],
        );
        const run = await start("crew", "a wall");
        await completed(run);
        const [mason, joiner] = await stuck;
        await model.waitFor(() => mason.signal.aborted && joiner.signal.aborted);
        assert.equal(seat(callsBy(run, "spare")[0]).task, mason.task);
        assert.equal(seat(callsBy(run, "joiner").at(-1)).task, joiner.task);
        const { toolResults } = callsBy(run, "chief").findLast(({ prompt }) =>
          prompt.includes("They are stuck"),
        );
        const listed = JSON.parse(toolResults[3]).members.map(({ name }) => name);
        assert.deepEqual(listed.sort(), ["chief", "joiner", "lookout", "spare"]);
      },
    );

    test("keeps a worker and its grant through SIGKILL", SLOW, async () => {
      let turns = 0;
      playCrew({ reader: { tools: ["read"] } }, (turn) => (turns++ === 0 ? hang() : finish(turn, "Read.")));
      const run = await start("crew", "a shelf");
      await model.waitFor((call) => seat(call).run === run && seat(call).member === "reader");
      await gateway.kill();
      await boot();
      await completed(run);
      assert.deepEqual(furtherTools(callsBy(run, "reader").at(-1)), ["read"]);
    });

    test(
      "still holds a worker to its grant, and starts no run, once prompt hooks are refused",
      SLOW,
      async (t) => {
        writeFileSync(inWorkspace("plan.txt"), "four legs");
        playCrew({ reader: { tools: ["read"] } }, (turn) => {
          if (!turn.prompt.includes("Answer:"))
            return [update(turn, "INPUT_REQUIRED", { message: "Now?" })][turn.step];
          const read = { call: "read", args: { path: "plan.txt" } };
          return [write("reader.txt"), read, update(turn, "COMPLETED", { result: "Read." })][turn.step];
        });
        const run = await start("crew", "a stool");
        await posted(new RegExp(`${run}: reader has a question`));
        await settled(run);
        await editConfig(t, ({ plugins }) => (plugins.entries.troupe.hooks.allowPromptInjection = false));
        await say("/team answer Yes", /^Passed your answer/);
        await completed(run);
        const { toolResults } = callsBy(run, "reader").at(-1);
        assert.match(toolResults[0], /did not grant you write/);
        assert.match(toolResults[1], /four legs/);
        assert.ok(!existsSync(inWorkspace("reader.txt")));
        assert.match(await say(order("crew", "more"), /^(Started|Refused)/), /allowPromptInjection is false/);
      },
    );
  });
}
