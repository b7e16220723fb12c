import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { connect } from "../../../sandbox/rpc.ts";
import { pack } from "../../../ts-wrapper/src/service/operator.ts";
import { finish, hang, play, seat, update } from "../support/script.ts";
import { SLOW } from "../support/slow.ts";
import { boot, completed, editConfig, ensureSetUp, folder, gateway, model, rpc } from "../support/world.ts";
import { settled, start, telegram } from "../support/world.ts";

const troupe = (...args) => gateway.cli("troupe", ...args);
const runIn = ({ stderr, stdout }) => /\b(r\d+) is under way/.exec(stderr + stdout)[1];

function launch(t, args, how) {
  const command = gateway.console(["troupe", ...args], how);
  t.after(() => command.close());
  return command;
}

async function json(...args) {
  const { code, stdout, stderr } = await troupe(...args, "--json");
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

/** Asks, and then completes its task with the answer. */
function askFirst(turn) {
  const [, answer] = /Answer: (.*)/.exec(turn.prompt) ?? [];
  if (answer) return finish(turn, `Swept ${answer}`);
  return turn.step === 0 ? update(turn, "INPUT_REQUIRED", { message: "Which room?" }) : undefined;
}

/** Runs the manual's own steps, between stopping the gateway and starting it. */
function restoreAsDocumented(backup) {
  const page = readFileSync(join(import.meta.dirname, "../../../docs/operating.md"), "utf8");
  const [, steps] = /^cd ~\/.openclaw\/plugins\/troupe\n(.*?)^openclaw gateway start/ms.exec(page);
  const script = steps.replace("/path/to/backup.db", '"$0"');
  execFileSync("sh", ["-ec", script, backup], { cwd: folder });
}

/** It prunes, and restores a backup, so it goes after the suites that look at earlier runs. */
export function commandsSuite() {
  describe("openclaw troupe", () => {
    before(ensureSetUp);

    test("run shows a question, takes its answer from another terminal, and tells no chat", async (t) => {
      play("solo", askFirst);
      const [posts, calls, lines] = [telegram.log.length, model.log.length, gateway.log.length];
      const command = launch(t, ["run", "solo", "Sweep"]);
      await command.sees(/> Which room\?\nTo answer: openclaw troupe team answer t\d+/);
      assert.match((await troupe("team", "answer", "the", "--hall")).stdout, /^Passed your answer to hand/);
      const ended = await command.ended;
      assert.deepEqual([ended.code, ended.stdout], [0, "Swept the --hall\n"], ended.stderr);

      const run = runIn(ended);
      await settled(run);
      // An earlier run's progress message may get its last edit only now.
      const earlier = new Set(telegram.log.slice(0, posts).map(({ id }) => id));
      assert.deepEqual(
        telegram.log.filter(({ id }) => !earlier.has(id)),
        [],
      );
      assert.deepEqual([...new Set(model.log.slice(calls).map((call) => seat(call).run))], [run]);
      assert.doesNotMatch(gateway.log.slice(lines).join("\n"), /notice/i);
    });

    test("the gateway's methods are for admins, and take only their own requests", async (t) => {
      const writer = await connect(gateway, ["operator.write"]);
      t.after(() => writer.close());
      for (const method of ["troupe.run", "troupe.team", "troupe.upkeep"])
        await assert.rejects(writer.call(method), /missing scope: operator\.admin/);
      await assert.rejects(rpc.call("troupe.upkeep", { packed: pack({ type: "tick" }) }), /only prunes/);
      await assert.rejects(rpc.call("troupe.run", { team: "solo", goal: 7 }), /must be text/);
      await assert.rejects(rpc.call("troupe.team", { words: "list", pid: 1 }), /is not the one that has/);
      const preview = pack({ type: "prune", before: 0, dry_run: true, cursor: null });
      assert.deepEqual(await rpc.call("troupe.upkeep", { packed: preview }), {
        runs: 0,
        chains: 0,
        cursor: null,
      });
    });

    test("upkeep has room for 16 MiB of text that hardly compresses", SLOW, async () => {
      const text = randomBytes(16 * 1024 * 1024).toString("ascii");
      const packed = pack({ type: "prune", before: 0, dry_run: true, cursor: null, text });
      assert.equal((await rpc.call("troupe.upkeep", { packed })).runs, 0);
    });

    test("on a terminal, run asks for the answer, whatever requesters says", SLOW, async (t) => {
      await editConfig(
        t,
        (config) => (config.plugins.entries.troupe.config.teams.solo.requesters = ["irc:x"]),
      );
      play("solo", askFirst);
      const command = launch(t, ["run", "solo", "Sweep"], { terminal: true });
      await command.sees(/Your answer for t\d+: /);
      command.type("the attic\r");
      const ended = await command.ended;
      assert.equal(ended.code, 0, ended.stdout);
      assert.match(ended.stdout, /\nSwept the attic\r\n/);
    });

    test("Ctrl-C leaves a run going, and watch exits with 3 when it is stopped", SLOW, async (t) => {
      play("solo", hang);
      const command = launch(t, ["run", "solo", "Sweep"], { terminal: true });
      await command.sees(/→ WORKING/);
      command.type("\x03");
      const left = await command.ended;
      assert.deepEqual([left.code, /goes on in the gateway/.test(left.stdout)], [130, true], left.stdout);

      const run = runIn(left);
      const watching = launch(t, ["watch", run]);
      await watching.sees(/is under way/);
      await rpc.call("troupe.team", { words: `stop ${run}` });
      assert.equal((await watching.ended).code, 3);
    });

    test("a failed run exits with 2, and a long goal and its JSON pass through pipes", SLOW, async (t) => {
      play("solo", (turn) => (turn.step === 0 ? update(turn, "FAILED", { message: "No broom" }) : undefined));
      const goal = "Sweep the 大広間. ".repeat(10_000).trim();
      const command = launch(t, ["run", "solo", "--json"]);
      command.pipe(goal);
      const { code, stdout, stderr } = await command.ended;
      assert.equal(code, 2, stderr);
      assert.deepEqual([JSON.parse(stdout).goal === goal, JSON.parse(stdout).status], [true, "FAILED"]);
    });

    test("run outlasts a crash, in which the other commands work or say why not", SLOW, async (t) => {
      let turns = 0;
      play("solo", (turn) => (turns++ === 0 ? hang() : finish(turn, "Swept")));
      const since = model.log.length;
      const command = launch(t, ["run", "solo", "Sweep"]);
      await model.waitFor((call) => seat(call).team === "solo", { since });
      await gateway.kill();
      await command.sees(/No gateway is running\./);

      const refused = await troupe("run", "solo", "Mop");
      assert.deepEqual([refused.code, /openclaw gateway start/.test(refused.stderr)], [1, true]);
      const status = await json("status");
      assert.deepEqual([status.gateway.running, status.runs.length], [false, 1]);
      assert.equal(status.teams.find(({ name }) => name === "solo").obstacle, null);
      assert.ok((await json("prune", "--older-than", "0d", "--yes")).runs > 0);

      await boot();
      const { code, stdout, stderr } = await command.ended;
      assert.deepEqual([code, stdout], [0, "Swept\n"], stderr);
    });

    test("after a restore, a new run's result still reaches its chat", SLOW, async () => {
      play("solo", (turn) => finish(turn, "Swept"));
      const { file } = await json("backup", "troupe-backup.db");
      const lost = await start("solo", "Sweep");
      await completed(lost);

      await gateway.stop();
      restoreAsDocumented(file);
      await boot();

      play("solo", (turn) => finish(turn, "Mopped after the restore"));
      assert.equal(await start("solo", "Mop"), lost);
      await telegram.waitFor((post) => /Mopped after the restore/.test(post.text));
      await settled(lost);
      assert.ok((await json("prune", "--older-than", "0d", "--yes")).runs > 0);
      assert.equal((await troupe("runs")).stdout, "No runs.\n");
    });
  });
}
