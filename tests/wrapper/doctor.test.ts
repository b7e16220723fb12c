// `openclaw troupe doctor` on real files, locks and databases. core/tests/doctor/ has the rules.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { fakeHost, TWO_BOTS, withSections } from "./support/onboarding.ts";
import { Config, Engine } from "../../ts-wrapper/src/native/addon.ts";
import { realFolder } from "../../ts-wrapper/src/cli/doctor-facts.ts";

const teamOf = (members) => ({ teams: { dev: { description: "d", coordination: "peer", members } } });
const open = (host) => Engine.open(realFolder(host.stateDir), new Config(host.config, host.stateDir));

function answering(host, changes) {
  const health = {
    pid: process.pid,
    host_version: "2026.9.6",
    folder: realFolder(host.stateDir),
    plugins: [],
    ready_teams: ["dev"],
  };
  return { gateway: async () => ({ state: "answering", ...health, ...changes }) };
}

test("the exit code is 1 for an error, and with --strict for a warning", async (t) => {
  const host = fakeHost(t, withSections(teamOf({ a: { role: "A" } })));
  const before = await host.doctor();
  assert.equal(before.code, 1);
  assert.match(
    before.text,
    /^error +Members' agents\n +- Team dev cannot.*\n +Fix: Run `openclaw troupe setup`/m,
  );
  assert.deepEqual(readdirSync(host.stateDir), []);
  await host.setup({ yes: true });
  assert.deepEqual([(await host.doctor()).code, (await host.doctor({ strict: true })).code], [0, 1]);
  const well = await host.doctor({ strict: true }, answering(host));
  assert.equal(well.code, 0);
  assert.match(well.text, /^(ok .*\n)+(note .*\n)+\nAll is well\.\n$/);
});

test("the version that it calls tested is the one that the tests run on", async (t) => {
  const { version } = JSON.parse(readFileSync("node_modules/openclaw/package.json", "utf8"));
  assert.equal(await fakeHost(t).problems("host", { hostVersion: version }), "");
});

test("the reference has every check", async (t) => {
  const { checks } = JSON.parse((await fakeHost(t).doctor({ json: true })).text);
  const [table] = readFileSync("docs/reference/doctor.md", "utf8").split("## JSON");
  const documented = [...table.matchAll(/^\| `(\w+)` \|/gm)].map(([, id]) => id);
  assert.deepEqual(
    documented,
    checks.map(({ id }) => id),
  );
});

test("the lock's holder is named unless it is the gateway, and learned handles are read beside it", async (t) => {
  const host = fakeHost(t, TWO_BOTS);
  await host.init("room");
  const engine = await open(host);
  try {
    assert.match(await host.problems("lock"), new RegExp(`^error: Process ${process.pid} has`));
    assert.equal(await host.problems("lock", answering(host)), "");
    await engine.call({ type: "bot", channel: "telegram", account: "aria", handles: ["aria_bot"] });
    assert.match(await host.problems("bots"), /^warning: The handle of bo's bot[^\n]*$/);
  } finally {
    await engine.close();
  }
  assert.equal(await host.problems("lock"), "");
});

test("a damaged database is reported with the rest, and left untouched", async (t) => {
  const host = fakeHost(t, withSections(teamOf({ a: { role: "A" } })));
  await (await open(host)).close();
  assert.equal(await host.problems("database"), "");
  const file = join(realFolder(host.stateDir), "troupe.sqlite");
  const whole = readFileSync(file);
  for (const damaged of [
    whole.subarray(0, 5000),
    Buffer.from(whole).fill(7, 4096),
    Buffer.from("not a database"),
  ]) {
    writeFileSync(file, damaged);
    assert.match(
      await host.problems("database"),
      /^error: .*troupe\.sqlite.*Fix: Stop the gateway\. Move it away, with any -wal, -shm and -journal file, to restore/s,
    );
    assert.match(await host.problems("agents"), /Team dev/);
    assert.deepEqual(readFileSync(file), damaged);
  }
});

test("a config that cannot be read at all is reported with the rest", async (t) => {
  const host = fakeHost(t, withSections({ _: "x".repeat(5 << 20) }));
  assert.match(await host.problems("config"), /^error: .*larger than 4 MiB/);
  const unreadable = { config: () => Promise.reject(new Error("EACCES")) };
  assert.match(await host.problems("config", unreadable), /^error: EACCES/);
  assert.match(await host.problems("gateway", unreadable), /not running/);
});

test("a program is looked for on the gateway's PATH, and must be a file that can run", async (t) => {
  const options = { command: "bin/mine", cwd: "bin" };
  const members = { a: { role: "A", cli: "claude" }, b: { role: "B", cli: "codex", cli_options: options } };
  const host = fakeHost(t, withSections(teamOf(members)));
  const bin = join(host.stateDir, "bin");
  const problems = () => host.problems("programs", answering(host, { path: bin }));
  assert.match(
    await problems(),
    /"claude", which is not on the gateway's PATH.*\n.*bin\/mine.*\n.*not a folder/,
  );
  mkdirSync(bin);
  writeFileSync(join(bin, "mine"), "", { mode: 0o755 });
  writeFileSync(join(bin, "claude"), "", { mode: 0o644 });
  assert.match(await problems(), /^error: dev\/a runs "claude"[^\n]*$/);
  host.sections().teams.dev.members.a.cli_options = { command: "mine" };
  assert.equal(await problems(), "");
});

test("no secret is printed, wherever it was put", async (t) => {
  const secret = (name) => `Planted-${name}-${"x7".repeat(name === "long" ? 60 : 6)}`;
  process.env.PLANTED_API_KEY = secret("env");
  t.after(() => delete process.env.PLANTED_API_KEY);
  const cli = (cli_options) => ({ role: "R", cli: "claude", cli_options });
  const sections = {
    teams: {
      ...teamOf({ a: cli({ command: `claude --api-key ${secret("flag")}`, cwd: secret("env") }) }).teams,
      bad: teamOf({
        a: cli({ env: { ANY: secret("map") } }),
        b: { agent: secret("long") },
        c: { cli: secret("bot") },
      }).teams.dev,
    },
    turns: { discordBotToken: [secret("discord")], maxHoldMs: secret("unnamed") },
    switching: { defaultAgent: secret("header") },
  };
  const host = fakeHost(
    t,
    withSections(sections, {
      gateway: { auth: { token: secret("gateway") } },
      channels: { telegram: { botToken: secret("bot") }, irc: { password: `/${secret("slash")}` } },
      models: { providers: { p: { apiKey: secret("long"), headers: { "X-Id": secret("header") } } } },
    }),
  );
  const cause = `ws://me:${secret("url")}@127.0.0.1/?token=${secret("query")} refused ${secret("gateway")} /${secret("slash")}`;
  for (const json of [false, true]) {
    const { text } = await host.doctor({ json }, { gateway: async () => ({ state: "unreachable", cause }) });
    assert.doesNotMatch(text, /planted/i);
    assert.ok(text.match(/\[hidden\]/g).length >= 8, text);
  }
});

test("without an addon that loads, it still reports, with the loader's fix", (t) => {
  const { stateDir } = fakeHost(t);
  const outfile = join(stateDir, "doctor.mjs");
  writeFileSync(join(stateDir, "package.json"), "{}");
  const contents = `import { doctor } from "./ts-wrapper/src/cli/doctor.ts";
    process.exitCode = await doctor({ config: async () => ({ config: {}, faults: [] }) }, { json: true });`;
  buildSync({ stdin: { contents, resolveDir: "." }, outfile, bundle: true, format: "esm", platform: "node" });
  const { status, stdout } = spawnSync(process.execPath, [outfile], { encoding: "utf8" });
  const { errors, checks } = JSON.parse(stdout);
  assert.deepEqual([status, errors, checks[0].id], [1, 1, "addon"]);
  assert.match(checks[0].problems[0].message, new RegExp(`${process.platform}-${process.arch}`));
  assert.match(checks[0].problems[0].fix, /build|\.node/);
});
