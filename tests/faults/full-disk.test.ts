// What the wrapper does while nothing can be stored. The kernel refuses this process's writes to files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { PATIENCE_MS } from "../../sandbox/journal.ts";
import { onNextChange } from "../../ts-wrapper/src/service/changes.ts";
import { ask } from "../../ts-wrapper/src/service/service.ts";
import { LINUX } from "./support/disk.ts";
import { fakeHost, startRun } from "./support/service.ts";
import { tool } from "./support/writes.ts";

const OVER = { outcome: "ok", text: "Over.", tokens: 700 };
const limitFiles = (bytes) => execFileSync("prlimit", [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
const [fill, free] = [() => limitFiles(0), () => limitFiles("unlimited")];
const view = (query) => ask({ type: "view", query });

const handIn = ({ agent, session, task }) =>
  ask(
    tool(
      "team_task",
      { action: "update", task_id: task, status: "COMPLETED", result: "Swept." },
      { agent, session },
    ),
  );

async function started(t, host) {
  const service = await host.start();
  t.after(() => (free(), service.stop()));
  return service;
}

async function inTurn(t, workflow) {
  const host = fakeHost(workflow);
  const service = await started(t, host);
  await startRun();
  return { host, service, turn: await host.turn(0) };
}

async function until(holds) {
  for (;;) {
    const changed = new Promise(onNextChange);
    if (await holds()) return;
    await changed;
  }
}

describe("on a full disk", { ...LINUX, timeout: PATIENCE_MS }, () => {
  test("a member that could not hand in is asked again, in the same conversation", async (t) => {
    const { host, turn } = await inTurn(t);
    fill();
    assert.match((await handIn(turn)).error, /nothing was changed.*try again/);
    turn.end(OVER);
    await host.line(/Could not record turn_ended/);
    free();
    const nudge = await host.turn(1);
    assert.deepEqual([nudge.reason, nudge.session], ["nudge", turn.session]);
    await handIn(nudge);
    assert.match((await host.notices.waitFor(Boolean)).text, /is complete.*Swept\./s);
  });

  test("a check's verdict waits, and the check is not run again", async (t) => {
    // It is itself what fills the disk, and would fail a second time.
    const verify = ["sh", "-c", `mkdir once && prlimit --pid=${process.pid} --fsize=0:`];
    const { host, turn } = await inTurn(t, { gates: { COMPLETED: { verify } } });
    await handIn(turn);
    await host.line(/Could not record check_ended/);
    free();
    assert.match((await host.notices.waitFor(Boolean)).text, /is complete/);
  });

  test("a result's confirmation waits, so that the next start does not post it again", async (t) => {
    const { host, service, turn } = await inTurn(t);
    await handIn(turn);
    const notice = await host.notices.waitFor(Boolean);
    fill();
    notice.end();
    await host.line(/Could not record notice_ended/);
    free();
    await service.stop();

    await started(t, host);
    await startRun();
    await host.turns.waitFor(({ run }) => run === "r0002");
    assert.equal(host.notices.entries.length, 1);
  });

  test("a stop ends, and the next start redoes the turn whose end was not stored", async (t) => {
    const { host, service, turn } = await inTurn(t);
    fill();
    turn.end(OVER);
    await host.line(/Could not record turn_ended/);
    await service.stop();
    free();
    await started(t, host);
    assert.equal((await host.turn(1)).task, turn.task);
  });

  test("a start says why it waits, and takes up the work once there is space", async (t) => {
    const { host, service, turn } = await inTurn(t);
    await service.stop();
    fill();
    await started(t, host);
    assert.match(
      (await view({ of: "teams" })).error,
      /^Troupe is not running\..*Check that the disk has space/,
    );
    await new Promise(onNextChange);
    free();
    const again = await host.turn(1);
    assert.equal(again.task, turn.task);
    await handIn(again);
    assert.match((await host.notices.waitFor(Boolean)).text, /is complete/);
  });

  test("so does the very first", async (t) => {
    fill();
    await started(t, fakeHost());
    free();
    await until(async () => (await view({ of: "teams" })).teams);
    assert.equal((await startRun()).run_id, "r0001");
  });

  test("a start that waits ends with a stop, or at a fault that waiting cannot mend", async (t) => {
    const host = fakeHost();
    const timers = () => process.getActiveResourcesInfo().filter((type) => type === "Timeout").length;
    const before = timers();
    fill();
    await (await host.start()).stop();
    assert.equal(timers(), before);

    await started(t, host);
    free();
    mkdirSync(host.folder, { recursive: true });
    writeFileSync(join(host.folder, "troupe.sqlite"), "This is not a database.");
    await host.line(/Troupe cannot start.*not a database/);
  });
});
