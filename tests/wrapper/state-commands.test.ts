// `openclaw troupe status`, `runs`, `backup` and `prune`, and the tables that they print.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { table } from "../../ts-wrapper/src/cli/table.ts";
import { duration } from "../../ts-wrapper/src/cli/wording.ts";
import { openDesk } from "./support/command-line.ts";
import { METHODS, pack } from "../../ts-wrapper/src/service/operator.ts";

const CHAT = { agent: "main", session: "agent:main:main", channel: "telegram", conversation: "-100" };
const LIMIT = { limit: "20" };
const data = async (ended) => JSON.parse((await ended).stdout);
const ids = (runs) => runs.map(({ id }) => id);
const listed = async (desk) => ids((await desk.call({ type: "view", query: { of: "runs" } })).runs);

test("a table stays aligned whatever its cells hold", () => {
  const rows = ["開発", "e\u0301e\u0301", "👩‍💻🇯🇵", "ｱｶﾞ", "a\tb\n", "\x1b[31mred", ""];
  assert.deepEqual(table(rows, { NAME: (row) => row, NEXT: () => "x" }).split("\n"), [
    "NAME  NEXT",
    "開発  x",
    "e\u0301e\u0301    x",
    "👩‍💻🇯🇵  x",
    "ｱｶﾞ   x",
    "a b   x",
    "red   x",
    "-     x",
  ]);
});

test("a table's last column is cut to the room, between characters", () => {
  const lines = table(["語".repeat(30)], { ID: () => "r1", GOAL: (row) => row }, 30).split("\n");
  assert.equal(lines[1], `r1  ${"語".repeat(12)}…`);
});

test("a duration has its two largest units", () => {
  const durations = [400, 59_600, 3_725_000, 90_000_000].map((ms) =>
    duration({ started_at: 0, ended_at: ms }),
  );
  assert.deepEqual(durations, ["0s", "1m 0s", "1h 2m", "1d 1h"]);
});

test("upkeep fits a 16 MiB document into the host's 25 MiB, and takes no other request", async () => {
  const request = { type: "import", memory: { text: '"\n\x01\\'.repeat(4 * 1024 * 1024) } };
  const packed = pack(request);
  assert.ok(packed.length < 25 * 1024 * 1024);
  assert.deepEqual(await METHODS["troupe.upkeep"]({ packed }), request);
  await assert.rejects(
    METHODS["troupe.upkeep"]({ packed: pack({ type: "tick" }) }),
    /only prunes and imports/,
  );
});

describe("the commands", { concurrency: 2 }, () => {
  test("status shows everything, a team and a run, with the gateway running or stopped", async (t) => {
    const desk = await openDesk(t);
    await desk.complete("開発", "掃除", "Swept\x1b[2J");
    await desk.start("solo", "Mop");
    await (await desk.nextTurn()).report("INPUT_REQUIRED", { message: "Which room?" });
    await desk.call({ type: "command", name: "agent", origin: CHAT, authorized: true, args: "worker" });
    const args = { action: "send", to: "worker", task: "Check" };
    await desk.call({ type: "tool", origin: CHAT, tool: "team_handoff", args });

    const all = (await desk.command("status", null, {})).stdout;
    assert.match(all, new RegExp(`^Troupe is running in process ${process.pid}\\.`));
    assert.match(all, /^solo {3}working on 1 run {2}1 +- +Works\n/m);
    assert.match(all, /^開発 {3}idle {14}1 +r0001 +作る\n/m);
    assert.match(all, /^r0002 {2}solo {2}WORKING \(needs you\) .* 0\/1 +1,200 +unknown +Mop\n/m);
    assert.match(all, /> Which room\?\nTo answer: openclaw troupe team answer t0002/);
    assert.match(all, /^worker .*telegram:-100\n.*^h0001-1 +working +main +worker .*Check\n/ms);
    const live = await data(desk.command("status", null, { json: true }));
    assert.deepEqual(Object.keys(live), ["gateway", "teams", "runs", "switches", "chains", "unposted"]);

    await desk.shutDown();
    const stored = await data(desk.command("status", null, { json: true }));
    assert.deepEqual(stored, { ...live, gateway: { running: false, pid: null } });
    assert.match(
      (await desk.command("status", "SOLO", {})).stdout,
      /^No gateway.*hand +idle +worker.*r0002/s,
    );
    const run = (await desk.command("status", "r0001", {})).stdout;
    assert.match(
      run,
      /開発 r0001 COMPLETED\n.*t0001 +COMPLETED +hand +- +掃除.*Result:\n {2}> Swept�\[2J\n$/s,
    );
    const { tasks } = await data(desk.command("status", "r0001", { json: true }));
    assert.equal(tasks[0].result, "Swept\x1b[2J");
    const wrong = await desk.command("status", "sool", {});
    assert.deepEqual([wrong.code, /Did you mean "solo"/.test(wrong.stderr)], [1, true]);
  });

  test("runs filters and pages, and names a bad flag", async (t) => {
    const desk = await openDesk(t);
    await desk.complete("solo", "Sweep");
    await desk.complete("開発", "Mop");
    await desk.start("solo", "Dust");
    await desk.steer("stop r0003");
    const first = await desk.command("listRuns", null, { limit: "2" });
    assert.deepEqual(first.stdout.match(/^\S+/gm), ["RUN", "r0003", "r0002"]);
    assert.equal(first.stderr, "For older runs, add --before r0002\n");
    const page = (team, options) =>
      data(desk.command("listRuns", team, { ...LIMIT, json: true, ...options }));
    assert.deepEqual(ids((await page("solo", { before: "r0003" })).runs), ["r0001"]);
    assert.deepEqual(ids((await page(null, { status: "cancelled" })).runs), ["r0003"]);
    assert.match(
      (await desk.command("listRuns", null, { ...LIMIT, status: "done" })).stderr,
      /^--status takes/,
    );
    assert.match((await desk.command("listRuns", null, { limit: "-1" })).stderr, /^--limit takes/);
  });

  test("before Troupe has ever run, nothing is made", async (t) => {
    const desk = await openDesk(t, { running: false });
    assert.equal((await desk.command("listRuns", null, LIMIT)).stdout, "No runs.\n");
    assert.match((await desk.command("prune", { olderThan: "30d" })).stdout, /^Nothing to prune/);
    assert.match((await desk.command("backup", join(desk.stateDir, "b.db"), {})).stderr, /no database yet/);
    assert.deepEqual(readdirSync(desk.stateDir), []);
  });

  test("a backup of a running gateway opens as a state folder", async (t) => {
    const [desk, other] = [await openDesk(t), await openDesk(t, { running: false })];
    await desk.complete("solo", "Sweep");
    const file = join(desk.stateDir, "backup.db");
    assert.deepEqual(await data(desk.command("backup", file, { json: true })), {
      file,
      bytes: statSync(file).size,
    });
    mkdirSync(join(other.stateDir, "plugins/troupe"), { recursive: true });
    copyFileSync(file, join(other.stateDir, "plugins/troupe/troupe.sqlite"));
    await other.boot();
    assert.deepEqual(await listed(other), ["r0001"]);
  });

  test("prune deletes only what is old, and only once that is agreed", async (t) => {
    const desk = await openDesk(t);
    await desk.complete("solo", "Sweep");
    await desk.start("solo", "Mop");
    const answering = async (keys) => {
      const command = desk.launch("prune", [{ olderThan: "0d" }], { terminal: true });
      await command.sees(/1 ended run and 0 hand-off chains.*Delete them for good\? /s);
      command.type(keys);
      return (await command.ended).code;
    };
    assert.match((await desk.command("prune", { olderThan: "1h", yes: true })).stdout, /^Nothing to prune/);
    for (const olderThan of ["6m", "30", "-1d"])
      assert.match((await desk.command("prune", { olderThan, yes: true })).stderr, /^--older-than takes/);
    assert.match(
      (await desk.command("prune", { olderThan: "0d" })).stderr,
      /no terminal to ask in\. Add --yes/,
    );
    const preview = await data(
      desk.command("prune", { olderThan: "0d", dryRun: true, yes: true, json: true }),
    );
    assert.deepEqual(preview, { before: preview.before, dry_run: true, runs: 1, chains: 0, worktrees: [] });
    assert.equal(await answering("\r"), 1);
    assert.deepEqual(await listed(desk), ["r0002", "r0001"]);
    assert.equal(await answering("y\r"), 0);
    assert.deepEqual(await listed(desk), ["r0002"]);
  });

  test("prune walks a long history with the gateway stopped", async (t) => {
    const desk = await openDesk(t);
    await Promise.all(Array.from({ length: 101 }, () => desk.start("solo", "Sweep")));
    await desk.steer("stop solo");
    await desk.shutDown();
    assert.match(
      (await desk.command("prune", { olderThan: "0d", yes: true })).stdout,
      /Deleted 101 ended runs/,
    );
    await desk.boot();
    assert.deepEqual(await listed(desk), []);
  });
});
