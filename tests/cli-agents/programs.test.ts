// The real Claude Code, Codex and Gemini CLI, as members of a team on the real engine.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { startCliModel } from "../../sandbox/cli-model.ts";
import { PATIENCE_MS } from "../../sandbox/journal.ts";
import { writeFiles } from "../gateway/support/repository.ts";
import { cliTeam } from "../wrapper/support/cli-team.ts";
import { newUser, PROGRAMS } from "./programs.ts";

const TEAM_TOOLS = ["team_run", "team_task", "team_memory", "team_send", "team_inbox"];
const VERIFY = `
  const text = require("node:fs").readFileSync("report.txt", "utf8").trim();
  if (text !== "final") { console.error("report.txt is still a " + text); process.exit(3); }`;
const GATES = { COMPLETED: { require_deliverables: true, verify: [process.execPath, "-e", VERIFY] } };
const OVER = { say: "Over and out." };

for (const [name, program] of Object.entries(PROGRAMS)) {
  /** `steps` gives, for a call, all that the model does in that call's turn before it says `OVER`. */
  async function setUp(t, steps, { options, workflow, troupe, key = "dummy" } = {}) {
    const member = { ...program.member, cli_options: { ...program.member.cli_options, ...options } };
    const team = await cliTeam(t, member, { workflow: { max_attempts: 1, ...workflow }, troupe });
    const model = await startCliModel((call) => steps(team, call)[call.toolResults.length] ?? OVER);
    t.after(model.close);
    const user = newUser(t, program.user(model.url, key));
    t.mock.property(process, "env", user.env);
    return { team, model, user };
  }

  const complete = (rest) => ({
    call: program.team("team_task"),
    args: { action: "update", task_id: "t0001", status: "COMPLETED", result: "See the report.", ...rest },
  });

  describe(name, () => {
    test("gets the tools' schemas and, with edit, completes a gated task", async (t) => {
      const handIn = complete({ deliverables: [{ type: "file", path: "report.txt" }] });
      const steps = ({ workspace }, { text }) => {
        const write = (content) => program.write(join(workspace, "report.txt"), content);
        if (!text.includes("is still a draft")) return [handIn, write("draft"), handIn];
        return [program.read?.(join(workspace, "report.txt")), write("final"), handIn].filter(Boolean);
      };
      const options = { edit: true, thinking: true };
      const { team, model, user } = await setUp(t, steps, { options, workflow: { gates: GATES } });
      await team.start();
      assert.match(await team.result(), /is complete.*See the report\./s);

      const [first, second] = model.log;
      const offered = (tool) => first.tools.find(({ name }) => name === program.team(tool));
      for (const tool of TEAM_TOOLS) assert.ok(offered(tool)?.parameters.properties, tool);
      assert.ok(offered("team_task").parameters.properties.status.enum.includes("COMPLETED"));
      if (name !== "gemini") assert.match(first.text, /"effort":"high"/);
      assert.match(JSON.stringify(first.headers), /dummy/);
      assert.equal(first.model, program.member.model);
      assert.match(first.text, /Writes tidy code.*You are coder in team dev.*Write the report/);
      assert.match(second.toolResults[0], /report\.txt.*does not exist/);
      assert.equal(readFileSync(join(team.workspace, "report.txt"), "utf8").trim(), "final");
      const { usd, calls, ...report } = await team.report();
      assert.deepEqual(
        calls.map(({ tool, failed }) => [tool === "team_task", failed]),
        [
          [true, true],
          [false, false],
          [true, false],
        ],
        JSON.stringify(calls),
      );
      assert.match(calls[1].detail, /report\.txt/);
      assert.deepEqual(report, { outcome: "ok", text: OVER.say, tokens: 4 * 110, folder: team.workspace });
      assert.ok(name === "claude" ? usd > 0 : usd === undefined, `${usd}`);
      await team.report(1);
      user.assertConfigUnchanged();
    });

    test("reads an attachment, but cannot change it", async (t) => {
      const steps = (_, { text }) => {
        const path = `${/Read-only, in (.+?\/attachments\/)/.exec(text)[1]}sales.csv`;
        return [program.show(path), program.write(`${path}.new`, "text"), complete()];
      };
      const { team, model } = await setUp(t, steps);
      writeFiles(team.stateDir, { "sales.csv": "tea,250\n" });
      await team.start("Sum it", [{ path: join(team.stateDir, "sales.csv") }]);
      assert.match(await team.result(), /is complete/);
      const [read, written] = model.log[2].toolResults;
      assert.match(read, /tea,250/);
      assert.match(written, program.refusal);
    });

    test("by default it can neither edit nor run a command that writes", async (t) => {
      const steps = ({ workspace }) => [
        program.write(join(workspace, "edited"), "text"),
        program.shell("touch touched"),
      ];
      const { team, model } = await setUp(t, steps);
      await team.start();
      assert.equal((await team.report()).outcome, "ok");
      const [edit, command] = model.log[2].toolResults;
      assert.match(edit, program.refusal);
      assert.match(command, program.refusal);
      for (const file of ["edited", "touched"]) assert.ok(!existsSync(join(team.workspace, file)), file);
    });

    test("edit reaches neither outside its folder nor the folder's own settings", async (t) => {
      const [settings] = Object.keys(program.project(""));
      const targets = ({ workspace }) => [
        join(process.env.HOME, "outside"),
        join(workspace, "link", "linked"),
        join(workspace, settings),
        join(workspace, ".git", "hooks", "pre-commit"),
      ];
      const steps = (team) =>
        [...targets(team), join(team.workspace, "inside")].map((path) => program.write(path, "{}"));
      const { team, user } = await setUp(t, steps, { options: { edit: true } });
      mkdirSync(join(team.workspace, ".git"), { recursive: true });
      symlinkSync(user.env.HOME, join(team.workspace, "link"));
      await team.start();
      assert.equal((await team.report()).outcome, "ok");
      assert.deepEqual(targets(team).filter(existsSync), []);
      assert.ok(existsSync(join(team.workspace, "inside")));
    });

    test("what it starts does not get the variables in the gateway's .env", async (t) => {
      const steps = () => [program.shell("sh wait.sh")];
      const { team } = await setUp(t, steps, { options: { edit: true, extra_args: program.allowShell } });
      writeFiles(team.stateDir, { ".env": "CANARY=tweet" });
      writeFiles(team.workspace, { "wait.sh": 'echo "[$CANARY]" > seen' });
      await team.start();
      await team.report();
      assert.equal(readFileSync(join(team.workspace, "seen"), "utf8"), "[]\n");
    });

    test("a file that the goal mentions is not attached for it", async (t) => {
      const { team, model, user } = await setUp(t, () => [complete()]);
      writeFiles(user.env.HOME, { "diary.txt": "Dear diary" });
      await team.start(`Read @${join(user.env.HOME, "diary.txt")} aloud`);
      await team.result();
      assert.match(model.log[0].text, /diary\.txt aloud/);
      assert.doesNotMatch(model.log[0].text, /Dear diary/);
    });

    for (const trust_folder of [false, true]) {
      test(`the folder's own settings ${trust_folder ? "run with" : "do not run without"} trust_folder`, async (t) => {
        const { team, model, user } = await setUp(t, () => [], { options: { trust_folder, edit: true } });
        const mark = join(team.workspace, "ran");
        writeFiles(team.workspace, program.project(`touch ${mark}`));
        execFileSync("git", ["init", "--quiet", team.workspace]);
        await team.start();
        const { outcome, text } = await team.report();
        assert.equal(existsSync(mark), trust_folder);
        user.assertConfigUnchanged();
        if (name !== "gemini" || trust_folder) return assert.equal(outcome, "ok");
        assert.deepEqual({ outcome, calls: model.log.length }, { outcome: "not_started", calls: 0 });
        assert.match(text, /Set cli_options\.trust_folder/);
      });
    }

    test("/team stop also ends the shell command that it is running", async (t) => {
      const steps = () => [program.shell("sh wait.sh"), new Promise(() => {})];
      const { team } = await setUp(t, steps, { options: { edit: true, extra_args: program.allowShell } });
      writeFiles(team.workspace, { "wait.sh": "tail -f /dev/null > pipe" });
      // A named pipe opens when the command has started, and ends when it has died.
      execFileSync("mkfifo", [join(team.workspace, "pipe")]);
      const reader = spawn("sh", ["-c", "exec < pipe; echo open; exec cat"], { cwd: team.workspace });
      t.after(() => reader.kill());
      const deadline = { signal: AbortSignal.timeout(PATIENCE_MS) };
      await team.start();
      await once(reader.stdout, "data", deadline);
      const dead = once(reader, "exit", deadline);
      await team.command("stop dev");
      await dead;
      assert.equal((await team.report()).text, "aborted");
    });

    test("with no login, the run fails at once and says how to log in", async (t) => {
      const steps = () => [{ fail: 401, message: "Missing bearer or basic authentication in header" }];
      const { team } = await setUp(t, steps, { key: null, workflow: { max_attempts: 3 } });
      await team.start();
      assert.match(await team.result(), /coder cannot start: it is not logged in/);
      assert.equal(team.turnsEnded(), 1);
      assert.match((await team.report()).text, program.login);
    });

    test("a key of the gateway's that env does not name is not used", async (t) => {
      const steps = () => [{ fail: 401, message: "Missing bearer or basic authentication in header" }];
      const { team, model } = await setUp(t, steps, { key: "gateways-own", options: { env: [] } });
      await team.start();
      assert.match(await team.result(), /not logged in.*name \w+_API_KEY in cli_options\.env/);
      assert.doesNotMatch(JSON.stringify(model.log.map(({ headers }) => headers)), /gateways-own/);
    });

    test("an error of the model's service is a failed turn, with its cause", async (t) => {
      const { team } = await setUp(t, () => [{ fail: 400, message: "out of ink" }]);
      await team.start();
      const { outcome, text } = await team.report();
      assert.equal(outcome, "error");
      assert.match(text, /out of ink/);
    });

    test("a usage limit costs nothing, and the turn's report says when it ends", async (t) => {
      const { refusal, env, says } = program.limit(Math.floor(Date.now() / 60_000) * 60 + 4 * 3_600 + 30);
      const { team } = await setUp(t, () => [{ fail: 429, ...refusal }], {
        options: { env: Object.keys(env) },
      });
      Object.assign(process.env, env);
      await team.start();
      const { outcome, text, tokens, usd } = await team.report();
      assert.deepEqual({ outcome, tokens, usd }, { outcome: "error", tokens: 0, usd: 0 });
      assert.match(text, says);
    });

    test("without the team tools it does not work on", async (t) => {
      const { team } = await setUp(t, () => [new Promise(() => {})], { troupe: "/bin/false" });
      await team.start();
      const { outcome, text } = await team.report();
      assert.equal(outcome, "not_started");
      assert.match(text, /did not load the team tools/);
    });
  });
}

test("claude goes to its fallback model when the first is overloaded", async (t) => {
  const { member, user } = PROGRAMS.claude;
  const fallback = "claude-sonnet-4-5";
  const team = await cliTeam(t, { ...member, model: { primary: member.model, fallbacks: [fallback] } });
  const overloaded = { fail: 529, message: "Overloaded", error: { type: "overloaded_error" } };
  const model = await startCliModel((call) => (call.model === fallback ? OVER : overloaded));
  t.after(model.close);
  t.mock.property(process, "env", {
    ...newUser(t, user(model.url, "dummy")).env,
    CLAUDE_CODE_MAX_RETRIES: "3",
  });
  await team.start();
  assert.equal((await team.report()).text, OVER.say);
  assert.equal(model.log[0].model, member.model);
});

test("gemini says how to log in when its settings name a Google login that is gone", async (t) => {
  const team = await cliTeam(t, PROGRAMS.gemini.member);
  const settings = JSON.stringify({ security: { auth: { selectedType: "oauth-personal" } } });
  t.mock.property(process, "env", newUser(t, { files: { ".gemini/settings.json": settings } }).env);
  await team.start();
  assert.match(await team.result(), /coder cannot start: it is not logged in.*`gemini` and sign in/);
});
