// The commands about schedules, costs and runs that wait.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { dollars, percentOf } from "../../ts-wrapper/src/base/money.ts";
import { priceOf } from "../../ts-wrapper/src/tab/page/format.ts";
import { openDesk } from "./support/command-line.ts";

const TERMINAL = { terminal: true };
const team = (rest) => ({
  description: "Works",
  coordination: "peer",
  members: { hand: { agent: "worker" } },
  ...rest,
});
const run = (desk, options = {}, how = {}, goal = "Sweep") =>
  desk.launch("run", [{ team: "solo", goal }, options], how);

describe("schedules", { concurrency: 2 }, () => {
  const yearly = { cron: "0 9 1 7 *", timezone: "Europe/Berlin", team: "solo", goal: "Sweep" };
  const sections = {
    teams: { solo: team() },
    schedules: { sweep: yearly, odd: { ...yearly, cron: "soon" } },
  };
  const schedules = (desk, action, name, options = {}) =>
    desk.command("schedules", { action, name }, options);

  test("are listed, paused, run and resumed through the gateway", async (t) => {
    const desk = await openDesk(t, { sections });
    const { stdout } = await schedules(desk);
    assert.match(stdout, /^sweep +active +\w+ \d{4}-07-01 09:00 CEST +- +- +solo +0 9 1 7 \* +-$/m);
    assert.match(stdout, /^odd +disabled.*\n\nodd: It is disabled: .*cron/m);

    const paused = JSON.parse((await schedules(desk, "pause", "SWEEP", { json: true })).stdout);
    assert.deepEqual([paused.name, paused.paused, paused.next], ["sweep", true, null]);
    assert.match((await schedules(desk, "run", "sweep")).stdout, /r0001 is under way/);
    assert.match((await schedules(desk, "run", "sweep")).stderr, /openclaw troupe team stop r0001/);
    assert.match((await desk.command("status", "r0001", {})).stdout, /^Started .* by schedule sweep;/m);
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    assert.match((await schedules(desk, "resume", "sweep")).stdout, /^Schedule sweep: Next: /);
    const listed = JSON.parse((await schedules(desk, undefined, undefined, { json: true })).stdout);
    assert.deepEqual([listed.gateway.running, listed.schedules[0].last], [true, "completed"]);
  });

  test("can only be listed and paused with no gateway", async (t) => {
    const desk = await openDesk(t, { sections, running: false });
    assert.match((await schedules(desk)).stdout, /^No gateway is running.*^sweep +not loaded/ms);
    assert.match((await schedules(desk, "pause", "sweep")).stderr, /nothing to pause/);
    await desk.boot();
    await desk.shutDown();
    assert.equal((await schedules(desk, "pause", "sweep")).stdout, "Schedule sweep: It is paused.\n");
    for (const [action, name, cause] of [
      ["resume", "sweep", /takes one to resume a schedule/],
      ["run", "sweep", /takes one to run a schedule/],
      ["pause", "swep", /Did you mean "sweep"/],
      ["pause", undefined, /^Say which/],
      ["stop", "sweep", /"stop" is not pause, resume or run/],
    ]) {
      const { code, stderr } = await schedules(desk, action, name);
      assert.equal(code, 1);
      assert.match(stderr, cause);
    }
    const inShell = { env: { OPENCLAW_SHELL: "exec" } };
    const refused = await desk.launch("schedules", [{ action: "pause", name: "sweep" }, {}], inShell).ended;
    assert.match(refused.stderr, /not for an agent's shell/);
    await desk.boot();
    assert.equal((await desk.call({ type: "view", query: { of: "schedules" } })).schedules[0].paused, true);
    assert.deepEqual(desk.effects, []);
  });
});

describe("costs", { concurrency: 2 }, () => {
  test("are shown for a run, its members, its team and the gateway, and an unknown one as unknown", async (t) => {
    const teams = { solo: team({ budget: { per_month: 10 } }), free: team({ budget: { per_month: 1 } }) };
    const desk = await openDesk(t, { sections: { teams, budget: { per_month: 50, per_day: 25 } } });
    const command = run(desk);
    const turn = await desk.nextTurn();
    await turn.update("COMPLETED", { result: "Swept" });
    await command.sees(/→ COMPLETED/);
    await turn.end(1500, { cached_tokens: 1000, usd: 1.25 });
    assert.match(
      (await command.ended).stderr,
      /\nCost: \$1\.25 \(1 turn, 1,500 tokens, 1,000 of them cached\)\.\n$/,
    );
    await desk.complete("free", "Mop");

    const { stdout } = await desk.command("costs", {});
    assert.match(
      stdout,
      /^\(all teams\) +at least \$1\.25 of \$50\.00 \(2%\) +.* of \$25\.00 .* 2 +2,700 +1,000$/m,
    );
    assert.match(stdout, /^solo +\$1\.25 of \$10\.00 \(12%\) .*\n· hand +\$1\.25 +- +1 +1,500 +1,000$/m);
    assert.match(stdout, /^free +unknown of \$1\.00 +unknown .*no price for 1 turn/ms);
    assert.match(
      (await desk.command("listRuns", null, { limit: "5" })).stdout,
      /unknown +Mop\n.*\$1\.25 +Sweep/,
    );
    assert.match(
      (await desk.command("status", "r0001", {})).stdout,
      /^Cost: \$1\.25 .*^hand +1 +1,500 +1,000 +\$1\.25$/ms,
    );

    await desk.shutDown();
    const { month, gateway } = JSON.parse((await desk.command("costs", { json: true })).stdout);
    assert.deepEqual([gateway.month.usd, gateway.per_month], [1.25, 50]);
    const earlier = (await desk.command("costs", { month: "2001-01" })).stdout;
    assert.doesNotMatch(earlier, /TODAY| of \$/);
    assert.ok(earlier.includes(`--month with one of: ${month}`), earlier);
    assert.match((await desk.command("costs", { month: "2001-13" })).stderr, /"2001-13" is not a month/);
  });

  test("are not waited for after Ctrl-C, which still gives the result of a run that has ended", async (t) => {
    const desk = await openDesk(t, { sections: { teams: { solo: team() } } });
    const command = run(desk, {}, TERMINAL);
    await (await desk.nextTurn()).update("COMPLETED", { result: "Swept" });
    await command.sees(/→ COMPLETED/);
    command.type("\x03");
    const { code, stdout } = await command.ended;
    assert.equal(code, 0);
    assert.match(stdout, /Its last turn has not ended.*troupe status r0001\r\nSwept/s);
  });

  test("that come as bare numbers are written as the engine writes them", () => {
    const amounts = [0, 0.000312, 0.05, 0.0549, 5, 1234.567].map(dollars);
    assert.deepEqual(amounts, ["$0.00", "$0.00031", "$0.05", "$0.055", "$5.00", "$1234.57"]);
    assert.deepEqual([percentOf(0.29, 1), percentOf(0.999, 1)], [29, 99]);
    const [paid, unpriced, running] = [{ end: "ok", usd: 0.5 }, { end: "ok" }, { end: null }];
    const bars = [
      [paid, paid, running],
      [paid, unpriced],
      [{ ...paid, is_partial: true }],
      [unpriced],
      [running],
    ];
    assert.deepEqual(bars.map(priceOf), ["$1.00", "at least $0.50", "at least $0.50", "unknown", null]);
  });
});

describe("a run that waits", { concurrency: 2 }, () => {
  test("is started once for a key, and says once that it is queued, and once for each kind of outage", async (t) => {
    const desk = await openDesk(t, { sections: { teams: { solo: team({ max_runs: 1 }) } } });
    const keyed = (goal) => run(desk, { key: "none", detach: true }, {}, goal).ended;
    assert.match((await keyed()).stderr, /^Started r0001/);
    const again = await keyed();
    assert.equal(again.stdout, "r0001\n");
    assert.match(again.stderr, /^This key has already started r0001.*\nTo follow it/);
    assert.match((await keyed("Mop")).stderr, /belongs to r0001/);

    const command = run(desk);
    await command.sees(/r0002: It is queued/);
    assert.match((await desk.command("status", null, {})).stdout, /WORKING \(queued\).*r0002: It is queued/s);
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    const fail = async (text) => (await desk.nextTurn()).end(0, { outcome: "error", text });
    await fail("429 You have hit your usage limit. Try again in 4 hours.");
    await command.sees(/r0002: .* has reached a limit.* openclaw troupe team resume r0002 tries now/);
    await desk.steer("resume r0002");
    await fail("429 You have hit your usage limit. Try again in 6 hours.");
    assert.match((await desk.command("status", "r0002", {})).stdout, /\(rate limit\).*in 6 hours/s);
    await desk.steer("resume r0002");
    await fail("401 Invalid API key");
    await command.sees(/r0002: The key for .* was refused/);
    await desk.steer("resume r0002");
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    const { code, stderr } = await command.ended;
    assert.deepEqual([code, stderr.match(/^r0002: /gm).length], [0, 3]);
  });

  test("at a limit on money says which, and a no cancels it only where it cannot go on by itself", async (t) => {
    const budget = { max_usd: 2, per_month: 4 };
    const desk = await openDesk(t, { sections: { teams: { solo: team({ budget }) } } });
    const spend = async (usd) => (await desk.nextTurn()).end(10, { usd });
    const first = run(desk, {}, TERMINAL);
    await spend(3);
    await first.sees(/\$3\.00 of \$2\.00.*Let it spend as much again\? If not, it is canceled\. \[y\/n\] /s);
    first.type("n\r");
    assert.equal((await first.ended).code, 3);

    const second = run(desk, {}, TERMINAL);
    await spend(1);
    await second.sees(
      /for the month: \$4\.00 of \$4\.00.*Let it go past that budget\? If not, it waits\. \[y\/n\] /s,
    );
    second.type("n\r");
    assert.match(
      (await desk.command("status", null, {})).stdout,
      /needs you.*openclaw troupe team resume r0002/s,
    );
    await desk.steer("resume r0002");
    await (await desk.nextTurn()).report("COMPLETED", { result: "Swept" });
    const { code, stdout } = await second.ended;
    assert.deepEqual([code, stdout.match(/Let it go past/g).length], [0, 1]);
  });
});
