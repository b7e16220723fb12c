// A gateway of its own, in which only Troupe's folder fills up.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Gateway } from "../../sandbox/gateway.ts";
import { startModel } from "../../sandbox/model.ts";
import { connect } from "../../sandbox/rpc.ts";
import { CREATE, Disk, ENOSPC, LINUX, WRITE } from "../faults/support/disk.ts";
import { installTroupe } from "./support/operator.ts";
import { finish, order, play, script } from "./support/script.ts";
import { SLOW } from "./support/slow.ts";

const FULL = { kinds: WRITE | CREATE, fault: ENOSPC };
const SESSION = "agent:main:main";
const frugal = { description: "Sweeps", coordination: "peer", members: { hand: { agent: "main" } } };

describe("a full disk", { skip: SLOW.skip || LINUX.skip }, () => {
  test("holds up a start and a run only until there is space", async (t) => {
    const [disk, model] = [new Disk(), await startModel(script)];
    const env = { ...disk.env, DISK_FOLDER: "/plugins/troupe/" };
    const gateway = await Gateway.create({ model: { url: model.url }, env });
    t.after(() => gateway.dispose().then(() => model.close()));
    await installTroupe(gateway);
    gateway.editConfig(({ plugins }) => (plugins.entries.troupe.config = { teams: { frugal } }));
    disk.plan(FULL);
    await gateway.start();
    const rpc = await connect(gateway);
    t.after(() => rpc.close());
    assert.match(await rpc.chat(SESSION, "/team"), /Troupe is not running.*Check that the disk has space/);
    disk.mend();
    await gateway.waitForLog(/Troupe has started/);

    const started = Promise.withResolvers();
    let turns = 0;
    play("frugal", async (turn) => {
      if (turn.step === 0 && turns++ === 0) await started.promise.then(() => disk.plan(FULL));
      return finish(turn, "Swept.");
    });
    assert.match(await rpc.chat(SESSION, order("frugal", "sweep")), /^Started r0001/);
    started.resolve();
    await gateway.waitForLog(/Could not record turn_ended/);
    disk.mend();
    await rpc.waitForMessage(SESSION, ({ text }) => text.startsWith("frugal r0001 is complete"));
    assert.match(await rpc.chat("agent:main:board", "/team status r0001"), /Swept\./);
  });
});
