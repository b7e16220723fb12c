// A stage's command, in the harness and in a sandbox. Only the container is a stand-in: its shell is this machine's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, describe, test } from "node:test";
import { Simulation } from "../../ts-wrapper/src/harness.ts";
import { cliTeam } from "./support/cli-team.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "troupe-")));
after(() => rmSync(root, { recursive: true, force: true }));
Object.assign(process.env, { HOME: root, OPENCLAW_STATE_DIR: join(root, "state") });
const { registerSandboxBackend } = await import("openclaw/plugin-sdk/sandbox");
const { checkSandboxed } = await import("../../ts-wrapper/src/host/members/checks.ts");

const ODD = `$(touch ran) \`touch ran\`; 'a' "b" \\n %s * {{ 7*7 }} é😀\nfile X 1\n\n`;

test("the harness plays a command, and a member's output", () => {
  const output = { type: "object", required: ["size"] };
  const stages = [
    { name: "plan", role: "hand", output },
    { name: "pack", run: ["pack"], output },
    { name: "send", run: ["send"] },
  ];
  const workflow = { inputs: { fast: { description: "d", default: true } }, template: { stages } };
  const members = { hand: { role: "Plans" } };
  const team = new Simulation({
    teams: { t: { description: "d", coordination: "peer", members, workflow } },
  });
  const nextCheck = () => team.takeEffects().find(({ type }) => type === "check");
  const run = team.start("t", "A parcel", "requester", { fast: false });
  team.finish("t/hand", '{"size": 1}');
  const pack = nextCheck();
  assert.deepEqual([pack.command, pack.given.env.TROUPE_INPUT_FAST], [["pack"], "false"]);
  team.endCheck(pack.id, { output: '{"size": 2}\n' });
  const send = nextCheck();
  assert.deepEqual(JSON.parse(send.given.files.TROUPE_STAGE_PACK_FILE), { size: 2 });
  team.endCheck(send.id, { output: "No stamps", exitCode: 1 });
  assert.equal(team.view({ of: "run", run }).status, "FAILED");
  assert.match(team.takeEffects().at(-1).text, /No stamps/);
});

test("it runs in the folder of a command-line member that has had no turn", async (t) => {
  const stages = [{ name: "where", role: "coder", run: [process.execPath, "-p", "process.cwd()"] }];
  const team = await cliTeam(t, { cli: "claude" }, { workflow: { template: { stages } } });
  await team.start();
  const result = await team.result();
  assert.ok(result.endsWith(team.workspace), result);
});

describe("in a sandbox", { skip: process.platform !== "linux" && "needs Linux" }, () => {
  /** All that the backend was given, other than as a script's input. */
  const lines = [];
  let isFull = false;
  registerSandboxBackend("stand-in", async ({ workspaceDir }) => ({
    id: "stand-in",
    runtimeId: "box",
    runtimeLabel: "box",
    workdir: workspaceDir,
    async runShellCommand({ script, args = [], stdin: input }) {
      lines.push(script, ...args);
      const limit = isFull ? "trap '' XFSZ; ulimit -f 0; " : "";
      const { status, stdout, stderr } = spawnSync("sh", ["-c", limit + script, "sh", ...args], { input });
      return { code: status, stdout, stderr };
    },
    async buildExecSpec({ command, env }) {
      lines.push(command, ...Object.values(env));
      return { argv: ["sh", "-c", command], env: { ...env, PATH: process.env.PATH } };
    },
  }));
  const sandbox = { mode: "all", backend: "stand-in", workspaceRoot: join(root, "sandboxes") };
  const config = { agents: { defaults: { skipBootstrap: true }, entries: { coder: { sandbox } } } };
  const api = {
    runtime: {
      config: { current: () => config },
      sandbox: { resolveWorkspaceAuthority: () => ({ sandboxed: true }) },
      agent: { resolveAgentWorkspaceDir: () => join(root, "workspace") },
      state: { resolveStateDir: () => join(root, "state") },
    },
  };
  const long = "é\0".repeat(200_000);
  const given = {
    env: { ODD, EMPTY: "" },
    files: { ODD_FILE: ODD, EMPTY_FILE: "", LONG_FILE: long, [`${"N".repeat(300)}_FILE`]: "x" },
  };
  const run = (code, rest = {}, signal = new AbortController().signal) => {
    const check = { command: [process.execPath, "-e", code], session: "agent:coder:subagent:x", given };
    return checkSandboxed(api, { ...check, cwd: null, timeout_ms: 60_000, ...rest }, signal);
  };
  const lastFolder = () => lines.findLast((line) => /^\/tmp\/troupe-given-\S+$/.test(line));

  for (const on_host of [false, true]) {
    test(`its values arrive whole, in private files that then go${on_host ? ", with run_on_host" : ""}`, async () => {
      const seen = join(root, "seen.json");
      const { outcome, output } = await run(
        `const fs = require("node:fs"), { env } = process, folder = require("node:path").dirname(env.ODD_FILE);
        const pick = (names, read) => Object.fromEntries(names.map((name) => [name, read(env[name])]));
        fs.writeFileSync(${JSON.stringify(seen)}, JSON.stringify({
          env: pick(["ODD", "EMPTY"], (value) => value),
          files: pick(Object.keys(env).filter((name) => name.endsWith("_FILE")), (path) => fs.readFileSync(path, "utf8")),
          mode: fs.statSync(folder).mode & 0o777,
        }));
        console.error("noise");
        process.stdout.write(env.ODD_FILE);`,
        { on_host },
      );
      assert.equal(outcome, "passed", output);
      assert.deepEqual(JSON.parse(readFileSync(seen, "utf8")), { ...given, mode: 0o700 });
      assert.match(output, on_host ? /^\S+\/troupe\/given\/\w+\/\d$/ : /^\/tmp\/troupe-given-[\w-]+\/\d$/);
      assert.ok(!existsSync(dirname(output)));
      assert.ok(!lines.some((line) => line.includes("touch ran")));
      assert.ok(!readdirSync(root, { recursive: true }).some((path) => path.endsWith("/ran")));
    });
  }

  test("too much output fails it", async () => {
    const { outcome, output } = await run('console.log("x".repeat(300_000))');
    assert.equal(outcome, "unclear");
    assert.match(output, /printed 300001 bytes/);
  });

  test("its files go when it is stopped", async (t) => {
    const server = createServer().listen(0, "127.0.0.1");
    t.after(() => server.close());
    await once(server, "listening");
    const [control, born] = [new AbortController(), once(server, "connection")];
    const verdict = run(
      `require("node:net").connect(${server.address().port}, "127.0.0.1")`,
      {},
      control.signal,
    );
    (await born)[0].resume();
    assert.ok(existsSync(lastFolder()));
    control.abort();
    assert.equal((await verdict).output, "\n(stopped)");
    assert.ok(!existsSync(lastFolder()));
  });

  test("it does not start without its values, or its program", async (t) => {
    const missing = await run("", { command: ["no-such-packer"] });
    assert.match(missing.output, /sandbox has no no-such-packer.*run_on_host/);
    isFull = true;
    t.after(() => (isFull = false));
    const full = await run("");
    assert.match(full.output, /values cannot be written in its \/tmp: .*too large/);
    assert.deepEqual([missing.outcome, full.outcome], ["not_started", "not_started"]);
    assert.ok(!existsSync(lastFolder()));
  });
});
