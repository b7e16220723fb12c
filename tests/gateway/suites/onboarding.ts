// `openclaw troupe init`, `doctor` and the skill. Each test leaves the config as it found it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { finish, improvise, play, playRole } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import {
  boot,
  completed,
  editConfig,
  ensureSetUp,
  folder,
  gateway,
  model,
  reconfigure,
  rpc,
  say,
  start,
  telegram,
} from "../support/world.ts";

const REQUEST = "Please set up agent teams";
const problemsOf = (report, id) => report.checks.find((check) => check.id === id).problems;
const commandIn = (skill, part) =>
  skill.split("\n").find((line) => line.includes("openclaw troupe") && line.includes(part));
const exec = (command, how) => ({ call: "exec", args: { command, ...how } });

/** Puts the config and setup's receipt back after the test. */
function restoreAfter(t) {
  const receipt = join(folder, "setup.json");
  const [config, written] = [gateway.readConfig(), readFileSync(receipt)];
  t.after(async () => {
    writeFileSync(receipt, written);
    if (JSON.stringify(gateway.readConfig()) === JSON.stringify(config)) return;
    await reconfigure(() => gateway.editConfig((now) => Object.assign(now, config)));
  });
}

/** The model finds the skill in its prompt, reads it, and takes the steps that `plan` makes of its text. */
async function followSkill(t, plan) {
  const behave = ({ system, step, toolResults }) => {
    const [, path] = /<name>troupe-setup<\/name>.*?<location>(.*?)<\/location>/s.exec(system) ?? [];
    if (!path) return { say: "Followed nothing: the skill is not in my prompt." };
    if (step === 0) return { call: "read", args: { path } };
    return plan(toolResults[0])[step - 1] ?? { say: "Followed it." };
  };
  t.after(improvise(new RegExp(REQUEST), behave));
  assert.match(await say(REQUEST, /./), /^Followed it/);
  return model.log.findLast(({ prompt }) => prompt.includes(REQUEST)).toolResults;
}

async function examine() {
  const { code, stdout, stderr } = await gateway.cli("troupe", "doctor", "--json");
  for (const secret of [gateway.token, ...telegram.bots.map(({ token }) => token)])
    assert.ok(!(stdout + stderr).includes(secret));
  return { code, report: JSON.parse(stdout) };
}

export function onboardingSuite() {
  describe("onboarding", () => {
    before(ensureSetUp);

    test("the doctor finds no error in a gateway that is set up", async () => {
      assert.ok((await rpc.call("troupe.health", {})).plugins.includes("telegram"));
      const { code, report } = await examine();
      assert.equal(code, 0, JSON.stringify(report));
      for (const id of ["host", "gateway", "lock", "database"]) assert.deepEqual(problemsOf(report, id), []);
    });

    test(
      "a model that follows the skill adds a starter, which passes the doctor and runs",
      SLOW,
      async (t) => {
        restoreAfter(t);
        // The skill's pause is there to outlast the reply. This one ends as soon as it has.
        const pause = join(gateway.dir, "pause");
        execFileSync("mkfifo", [pause]);
        await followSkill(t, (skill) => {
          const command = commandIn(skill, "<starter> --yes").replace("<starter>", "writing");
          return [exec(command.replace(/^sleep \d+/, `cat ${pause}`), { background: true })];
        });
        const since = model.log.length;
        await reconfigure(() => writeFile(pause, ""));
        // The host wakes the agent when its command ends, which must not be before the reload.
        await model.waitFor(() => true, { since });
        assert.match(await say("/team list", /^product/), /^writing .*Idle\.$/m);
        const { code, report } = await examine();
        assert.equal(code, 0, JSON.stringify(report));
        play("writing", (turn) => finish(turn, `Text by ${turn.member}`));
        const { members } = gateway.readConfig().plugins.entries.troupe.config.teams.writing;
        for (const name of ["writer", "proofreader"])
          playRole(members[name].role, () => ({ say: `Text by ${name}` }));
        const verdicts = [false, true].map((ready) => JSON.stringify({ changes: [], ready }));
        playRole(members.editor.role, () => ({ say: verdicts.shift() }));
        const { stdout, stderr } = await gateway.cli("troupe", "run", "writing", "A note on tea");
        assert.equal(stdout, "Text by proofreader\n", stderr);
        assert.deepEqual(verdicts, []);
      },
    );

    test("the skill's own team, previewed and written word for word, finishes a run", SLOW, async (t) => {
      restoreAfter(t);
      const steps = (skill) => {
        const [, [, content]] = skill.matchAll(/```json\n(.*?)```/gs);
        const command = (flag) => commandIn(skill, `<file> ${flag}`).replace("<file>", "team.json");
        return [
          { call: "write", args: { path: "team.json", content } },
          exec(command("--dry-run"), { yieldMs: 120_000 }),
          exec(command("--yes"), { background: true }),
        ];
      };
      const results = await reconfigure(() => followSkill(t, steps));
      assert.match(results[2], /teams\.translation[^]*Dry run/);
      play("translation", (turn) => finish(turn, `Text by ${turn.member}`));
      assert.match((await completed(await start("translation", "Hallo"))).text, /Text by checker/);
    });

    test(
      "on a terminal it asks for a starter and for consent, and keeps a reference to a secret",
      SLOW,
      async (t) => {
        restoreAfter(t);
        const key = "${HOME}";
        await reconfigure(() =>
          gateway.editConfig((config) => (config.models.providers.sandbox.apiKey = key)),
        );
        const terminal = gateway.console(["troupe", "init"], { terminal: true });
        t.after(() => terminal.close());
        await terminal.sees(/4\. room[^]*Which one\?/);
        terminal.type("4\n");
        await terminal.sees(/A room takes two agents[^]*Write these changes\?/);
        const { code } = await reconfigure(() => (terminal.type("y\n"), terminal.ended));
        assert.equal(code, 0);
        const { plugins, models } = gateway.readConfig();
        assert.deepEqual(plugins.entries.troupe.config.turns.companions, { main: {} });
        assert.equal(models.providers.sandbox.apiKey, key);
      },
    );

    test("init waits out a turn that keeps the gateway from reloading", SLOW, async (t) => {
      restoreAfter(t);
      const [thinking, done] = [Promise.withResolvers(), Promise.withResolvers()];
      t.after(improvise(/Think for a while/, () => (thinking.resolve(), done.promise)));
      const reply = say("Think for a while", /^Thought/);
      await thinking.promise;
      const command = gateway.console(["troupe", "init", "research", "--yes"]);
      t.after(() => command.close());
      await command
        .sees(/Waiting until no agent is in a turn/)
        .finally(() => done.resolve({ say: "Thought." }));
      await reply;
      await command.sees(/The running gateway has this config/);
      assert.ok((await rpc.call("troupe.health", {})).ready_teams.includes("research"));
    });

    test("the doctor names the denial that the gateway enforces", SLOW, async (t) => {
      await editConfig(
        t,
        (config) => (config.tools = { ...config.tools, byProvider: { sandbox: { deny: ["team_*"] } } }),
      );
      await say("ping", /^pong/);
      assert.ok(!model.log.at(-1).tools.some(({ name }) => name === "team_run"));
      const { code, report } = await examine();
      assert.equal(code, 1);
      assert.match(
        problemsOf(report, "tools")[0].message,
        /^tools\.byProvider\.sandbox\.deny keeps team_task/,
      );
    });

    test("the doctor tells a gateway that was started without Troupe", SLOW, async (t) => {
      const enable = (enabled) =>
        gateway.editConfig((config) => (config.plugins.entries.troupe.enabled = enabled));
      const config = gateway.readConfig();
      t.after(async () => {
        await gateway.stop();
        gateway.editConfig((now) => Object.assign(now, config));
        await boot();
      });
      await gateway.stop();
      gateway.editConfig((now) => (now.gateway.reload = { mode: "off" }));
      enable(false);
      await gateway.start();
      enable(true);
      const { code, report } = await examine();
      assert.equal(code, 1);
      assert.match(problemsOf(report, "gateway")[0].message, /has not loaded Troupe/);
    });
  });
}
