// Command-line members as processes: a stand-in program, the real `troupe mcp`, and the real engine.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { PATIENCE_MS } from "../../sandbox/journal.ts";
import { startStandIns } from "../../sandbox/stand-ins.ts";
import { describeProcess } from "../../ts-wrapper/src/cli-members/facts.ts";
import { LOG_BYTES } from "../../ts-wrapper/src/cli-members/log.ts";
import { cliTeam, TROUPE } from "./support/cli-team.ts";

const COMPLETE = {
  call: "team_task",
  args: { action: "update", task_id: "t0001", status: "COMPLETED", result: "Written." },
};
const PING = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`;
const LIMIT = { timeout: PATIENCE_MS };
/** Only there can a process be followed out of its group. */
const IS_LINUX = process.platform === "linux";
const modeOf = (path) => statSync(path).mode & 0o777;
const fork = (cli, next, where) => cli.order({ fork: where }).then(next);
const ticketOf = ({ server }) => JSON.parse(readFileSync(server.env.TROUPE_TICKET, "utf8"));

async function setUp(t, options, settings) {
  const standIns = await startStandIns();
  const member = { cli: "claude", cli_options: { ...standIns.options, ...options } };
  return { team: await cliTeam(t, member, settings), next: standIns.next };
}

async function started(t, options, settings) {
  const { team, next } = await setUp(t, options, settings);
  await team.start();
  return { team, next, cli: await next() };
}

/** Runs `troupe mcp` with this ticket, and pings the server through it. */
async function ping(team, ticket) {
  const file = join(team.stateDir, "ticket.json");
  writeFileSync(file, JSON.stringify(ticket));
  const relay = spawn(TROUPE, ["mcp"], { env: { TROUPE_TICKET: file } });
  relay.stdin.on("error", () => {}).end(PING);
  const [[code], stdout, stderr] = await Promise.all([
    once(relay, "exit"),
    text(relay.stdout),
    text(relay.stderr),
  ]);
  return { code, stdout, stderr };
}

async function facts(team, command) {
  const { processes } = await team.command(command);
  return describeProcess(team.stateDir, processes[0]);
}

describe("a turn", LIMIT, () => {
  test("gets its briefing and the team tools, and its file is checked in its own folder", async (t) => {
    const workflow = {
      gates: { COMPLETED: { require_deliverables: true, verify: ["test", "-s", "a.txt"] } },
    };
    const { team, cli } = await started(t, {}, { workflow });
    const system = readFileSync(cli.args[cli.args.indexOf("--append-system-prompt-file") + 1], "utf8");
    assert.match(system + cli.prompt, /You are coder in team dev.*Write the report.*Your task/s);
    const tools = cli.tools.map(({ name }) => name);
    assert.deepEqual(tools, ["team_run", "team_task", "team_memory", "team_send", "team_inbox"]);
    assert.equal(cli.cwd, team.workspace);

    const handIn = {
      ...COMPLETE,
      args: { ...COMPLETE.args, deliverables: [{ type: "file", path: "a.txt" }] },
    };
    assert.match((await cli.order(handIn)).error, /a\.txt.*does not exist/);
    writeFileSync(join(cli.cwd, "a.txt"), "text");
    assert.equal((await cli.order(handIn)).error, undefined);
    await cli.finish("Done.");
    const { calls, ...report } = await team.report();
    assert.deepEqual(report, {
      outcome: "ok",
      text: "Done.",
      tokens: 110,
      usd: 0.25,
      folder: team.workspace,
    });
    assert.deepEqual(
      calls.map(({ tool, failed }) => [tool, failed]),
      [
        ["team_task", true],
        ["team_task", false],
      ],
    );
    assert.match(await team.result(), /is complete.*Written\./s);
    assert.deepEqual(readdirSync(join(team.folder, "turns")), []);
  });

  test("that exits with 0 and no report is nudged, and then fails", async (t) => {
    const { team, cli, next } = await started(t, {}, { workflow: { max_attempts: 1 } });
    await cli.finish("All done, honestly.");
    const nudged = await next();
    assert.match(nudged.prompt, /All done, honestly\./);
    await nudged.finish("Really.");
    assert.match(await team.result(), /failed.*two turns without reporting/);
  });

  test("that breaks off is an error, with its last output as the cause", async (t) => {
    const { team, cli } = await started(t);
    await cli.order({ print: { type: "assistant", message: { id: "a", usage: { input_tokens: 70 } } } });
    await cli.order({ stderr: "out of memory" });
    await cli.order({ exit: 7 });
    const { outcome, text, tokens } = await team.report();
    assert.deepEqual({ outcome, tokens }, { outcome: "error", tokens: 70 });
    assert.match(text, /exited with code 7.*out of memory/);
  });

  test("that closes its output well before it exits still has its exit code and last words told", async (t) => {
    const { team, cli } = await started(t);
    await cli.order({ close: "stdout" });
    await cli.order({ stderr: "out of memory" });
    await cli.order({ exit: 7 });
    assert.match((await team.report()).text, /exited with code 7.*out of memory/);
  });

  test("that closes its output and never exits is stopped", async (t) => {
    const { team, cli } = await started(t);
    await cli.order({ close: "stdout" });
    assert.match((await team.report()).text, /stopped answering/);
    await cli.dead;
  });

  test("ends well even if something that escaped its group holds its output open", async (t) => {
    const { team, cli, next } = await started(t);
    const escaped = await fork(cli, next, "own group");
    if (!IS_LINUX) t.after(() => process.kill(escaped.pid, "SIGKILL"));
    await cli.order(COMPLETE);
    await cli.finish("Done.");
    const { calls, ...report } = await team.report();
    assert.deepEqual(report, {
      outcome: "ok",
      text: "Done.",
      tokens: 110,
      usd: 0.25,
      folder: team.workspace,
    });
    assert.equal(calls.length, 1);
    if (IS_LINUX) await escaped.dead;
  });

  test("can be an orchestrator's", async (t) => {
    const { team, cli } = await started(
      t,
      {},
      { team: { coordination: "orchestrator", orchestrator: "coder" } },
    );
    await cli.order({ call: "team_run", args: { action: "complete", result: "Nothing to do." } });
    assert.match(await team.result(), /is complete.*Nothing to do\./s);
  });

  test("has its maker's settings and what env names, but no other secret of the gateway's", async (t) => {
    const passed = {
      ANTHROPIC_BASE_URL: "https://models.example/v1",
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: "9",
      CLAUDE_CODE_USE_BEDROCK: "1",
      AWS_SECRET_ACCESS_KEY: "named",
      HTTPS_PROXY: "http://proxy.example",
      PATH: process.env.PATH,
    };
    const secrets = [
      "OPENCLAW_GATEWAY_TOKEN",
      "TELEGRAM_BOT_TOKEN",
      "OPENAI_API_KEY",
      "OPENAI_API_KEY_HOME",
      "CLAUDE_AI_SESSION_KEY",
      "CLAUDE_CODE_OAUTH_TOKEN",
      ...["API_KEY", "API_KEYS", "ADMIN_KEY", "AUTH_TOKEN", "CUSTOM_HEADERS", "WORK"].map(
        (name) => `ANTHROPIC_${name}`,
      ),
    ];
    t.mock.property(process, "env", {
      ...passed,
      ...Object.fromEntries(secrets.map((name) => [name, "x"])),
      HTTP_PROXY: "http://me:secret@proxy.example",
      ANTHROPIC_BEDROCK_BASE_URL: "https://models.example/?key=secret",
    });
    const { cli } = await started(t, { env: ["AWS_SECRET_ACCESS_KEY"] });
    assert.deepEqual(cli.env, { ...passed, OPENCLAW_SHELL: "exec" });
  });

  test("runs in cli_options.cwd, which starts from the host's state folder", async (t) => {
    const { team, next } = await setUp(t, { cwd: "project" });
    mkdirSync(join(team.stateDir, "project"));
    await team.start();
    assert.equal((await next()).cwd, join(team.stateDir, "project"));
  });
});

describe("what a turn used", LIMIT, () => {
  const answer = (id, usage) => ({ print: { type: "assistant", message: { id, usage } } });
  const result = (fields) => ({ print: { type: "result", result: "Done.", ...fields } });
  const usedIn = ({ tokens, cached_tokens, usd, is_partial }) => [tokens, cached_tokens, usd, is_partial];

  async function usedAfter(t, ...orders) {
    const { team, cli } = await started(t);
    for (const order of orders) await cli.order(order);
    return usedIn(await team.report());
  }

  test("is the last of its running totals, with its subagents' and with cached tokens apart", async (t) => {
    const totals = (inputTokens, usd) =>
      result({
        usage: { input_tokens: 10 },
        total_cost_usd: usd,
        modelUsage: { big: { inputTokens, cacheReadInputTokens: 40 }, small: { outputTokens: 5 }, odd: null },
      });
    const used = await usedAfter(t, totals(100, 0.5), totals(300, 0.75), { exit: 0 });
    assert.deepEqual(used, [345, 40, 0.75, undefined]);
  });

  test("leaves out a price that the program has made up", async (t) => {
    const modelUsage = {
      known: { inputTokens: 10, costUSD: 0.5 },
      local: { inputTokens: 10, costUSD: 0.25, costBasis: "unknown" },
    };
    const used = await usedAfter(t, result({ total_cost_usd: 0.75, modelUsage }), { exit: 0 });
    assert.deepEqual(used, [20, undefined, 0.5, true]);
  });

  test("is known in part when it is stopped after a result", async (t) => {
    const { team, cli } = await started(t);
    await cli.order(result({ usage: { input_tokens: 100 }, total_cost_usd: 0.5 }));
    await cli.order(answer("a", { input_tokens: 70 }));
    await team.command("stop dev");
    assert.deepEqual(usedIn(await team.report()), [170, undefined, 0.5, true]);
  });

  test("is unknown, and not 0, when it dies before it has said anything", async (t) => {
    assert.deepEqual(await usedAfter(t, { exit: 9 }), [0, undefined, undefined, undefined]);
  });

  test("is nothing at a usage limit, whose status and end are told", async (t) => {
    const { team, cli } = await started(t);
    const rate_limit_info = { status: "rejected", resetsAt: Date.parse("2100-01-02T03:04:05Z") / 1000 };
    await cli.order({ print: { type: "rate_limit_event", rate_limit_info } });
    await cli.order({ print: { type: "assistant", error: "rate_limit", message: { id: "a" } } });
    await cli.order(
      result({ is_error: true, api_error_status: 429, result: "Limit hit.", total_cost_usd: 0 }),
    );
    await cli.order({ exit: 1 });
    const { outcome, text, tokens, usd } = await team.report();
    assert.deepEqual([outcome, tokens, usd], ["error", 0, 0]);
    assert.equal(text, "429 Limit hit. Try again at 2100-01-02T03:04:05.000Z");
  });
});

describe("a member that cannot start fails at once, with the fix", LIMIT, () => {
  for (const [cause, options, settings, fix] of [
    ["no program", { command: "troupe-no-such-program" }, {}, /npm install -g @anthropic-ai\/claude-code/],
    ["a program that is not executable", { command: import.meta.filename }, {}, /Make it executable/],
    ["no folder", { cwd: "gone" }, {}, /there is no folder .*gone\. Create it/],
    ["no team tools", {}, { troupe: "false" }, /did not load the team tools/],
  ]) {
    test(cause, async (t) => {
      const { team } = await setUp(t, options, settings);
      await team.start();
      const result = await team.result();
      assert.match(result, /coder cannot start.*\(1 attempt\)/);
      assert.match(result, fix);
    });
  }

  for (const [error, fix] of [
    ["authentication_failed", /name ANTHROPIC_API_KEY in cli_options\.env/],
    ["oauth_org_not_allowed", /may not use Claude Code/],
    ["cloud_credential_error", /cloud credentials do not work/],
  ]) {
    test(error, async (t) => {
      const { team, cli } = await started(t);
      await cli.order({ print: { type: "assistant", error } });
      await cli.order({ print: { type: "result", is_error: true, result: "Refused" } });
      void cli.order({ exit: 1 });
      const result = await team.result();
      assert.match(result, /coder cannot start.*Refused.*\(1 attempt\)/);
      assert.match(result, fix);
    });
  }
});

describe("the socket", LIMIT, () => {
  test("is the owner's alone, and admits only its turn's token, while that turn lasts", async (t) => {
    const { team, cli, next } = await started(t);
    const first = ticketOf(cli);
    const modes = [dirname(first.socket), first.socket, cli.server.env.TROUPE_TICKET].map(modeOf);
    assert.deepEqual(modes, [0o700, 0o600, 0o600]);
    assert.ok(!JSON.stringify([cli.args, cli.env, cli.server]).includes(first.token));
    assert.deepEqual(JSON.parse((await ping(team, first)).stdout).result, {});

    await cli.finish("Later.");
    const { socket } = ticketOf(await next());
    for (const [ticket, cause] of [
      [first, /the turn may be over/],
      [{ socket, token: first.token }, /refused the token/],
      [{ socket, token: "" }, /refused the token/],
    ]) {
      const { code, stdout, stderr } = await ping(team, ticket);
      assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
      assert.match(stderr, cause);
    }
  });

  test("works under a state folder whose path is too long for one", async (t) => {
    const { team, cli } = await started(t, {}, { state: "deep".repeat(40) });
    const folder = dirname(ticketOf(cli).socket);
    assert.equal(modeOf(folder), 0o700);
    assert.equal((await cli.order(COMPLETE)).error, undefined);
    await cli.finish("Done.");
    await team.report();
    assert.ok(!existsSync(folder));
  });
});

describe("no process is left", LIMIT, () => {
  test("by /team stop, and one that ignores SIGTERM has lost its tools meanwhile", async (t) => {
    const { team, cli, next } = await started(t);
    const children = [await fork(cli, next, "same group"), await fork(cli, next, "own group")];
    await cli.order({ ignore: "SIGTERM" });
    await team.command("stop dev");
    await cli.order({ await: "signal" });
    // On a busy machine its three seconds can be over before it answers.
    const reply = await cli.order(COMPLETE);
    assert.ok(reply === undefined || reply.unreachable, JSON.stringify(reply));
    await Promise.all([cli, ...children].map(({ dead }) => dead));
    assert.equal((await team.report()).text, "aborted");
  });

  test("by the program's own exit", async (t) => {
    const { cli, next } = await started(t);
    const child = await fork(cli, next, "same group");
    await cli.order(COMPLETE);
    await cli.finish("Done.");
    await child.dead;
  });

  test("by a service that stops", async (t) => {
    const { team, cli } = await started(t);
    await team.stop();
    assert.throws(() => process.kill(cli.pid, 0), /ESRCH/);
  });

  test("beside its replacement", async (t) => {
    const { team, cli, next } = await started(t);
    await cli.order({ ignore: "SIGTERM" });
    await team.command("stop-agent coder");
    await team.command("start coder");
    await next();
    assert.throws(() => process.kill(cli.pid, 0), /ESRCH/);
  });

  test("by a gateway that is killed", async (t) => {
    const { options, next } = await startStandIns();
    const program = `
      const { cliTeam } = await import(${JSON.stringify(import.meta.resolve("./support/cli-team.ts"))});
      const team = await cliTeam({ after() {} }, { cli: "claude", cli_options: ${JSON.stringify(options)} });
      await team.start();
      process.stdin.resume();`;
    const temporary = mkdtempSync(join(tmpdir(), "troupe-"));
    t.after(() => rmSync(temporary, { recursive: true }));
    const env = { ...process.env, TMPDIR: temporary };
    const gateway = spawn(process.execPath, ["--input-type=module", "-e", program], { env });
    t.after(() => gateway.kill());
    const cli = await next();
    const child = await fork(cli, next, "same group");
    const escaped = IS_LINUX ? await fork(cli, next, "own group") : undefined;
    gateway.kill("SIGKILL");
    await Promise.all([cli.dead, child.dead, escaped?.dead]);
  });
});

describe("the log", LIMIT, () => {
  test("is the owner's alone, and keeps only its end", async (t) => {
    const { team, cli } = await started(t, { verbose: true });
    for (let line = 0; line < 250; line++) await cli.order({ print: { line, filler: "x".repeat(15_000) } });
    await cli.order(COMPLETE);
    await cli.finish("Done.");
    await team.report();
    const files = readdirSync(dirname(team.logFile)).map((name) => join(dirname(team.logFile), name));
    assert.deepEqual(files, [team.logFile, `${team.logFile}.1`]);
    for (const file of files) assert.ok(statSync(file).size <= LOG_BYTES && modeOf(file) === 0o600, file);
    assert.match(readFileSync(team.logFile, "utf8"), /"line":249/);
    const shown = await facts(team, "logs coder");
    assert.match(shown, /ended: ok, 110 tokens\n```$/);
    assert.ok(shown.length < 2_000);
  });

  test("and the process are shown while they exist", async (t) => {
    const { team, next } = await setUp(t);
    assert.match(await facts(team, "logs coder"), /Nothing has been logged yet/);
    await team.start();
    const cli = await next();
    const where = `Folder: ${team.workspace} Log: ${team.logFile}`;
    assert.match(
      await facts(team, "agents"),
      new RegExp(`^dev/coder: pid ${cli.pid}, up \\d+ s\\. ${where}$`),
    );
    await team.command("stop dev");
    await team.report();
    assert.equal(await facts(team, "agents"), `dev/coder: no process. ${where}`);
  });
});
