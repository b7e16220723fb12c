// A report that the engine cannot take as it is.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ask } from "../../ts-wrapper/src/service/service.ts";
import { fakeHost, startRun } from "./support/service.ts";

async function started(t) {
  const host = fakeHost();
  const service = await host.start();
  t.after(() => service.stop());
  return { host, service };
}

for (const [tokens, counted] of [
  [1.5, 2],
  [-3, 0],
  [NaN, 0],
  [1e300, 0],
]) {
  test(`a turn that used ${tokens} tokens still ends`, async (t) => {
    const { host } = await started(t);
    await startRun();
    (await host.turn(0)).end({ outcome: "ok", text: "Over.", tokens });
    assert.equal((await host.turn(1)).reason, "nudge");
    const { turns } = await ask({ type: "view", query: { of: "turns", run: "r0001" } });
    assert.equal(turns[0].tokens, counted);
  });
}

test("one that can never be read is given up, and the log says so", async (t) => {
  const { host, service } = await started(t);
  service.tell({ type: "turn_ended" });
  await host.line(/^Could not record turn_ended: The input cannot be read/);
});
