import assert from "node:assert/strict";
import { test } from "node:test";
import { EffectRunner } from "../../ts-wrapper/src/service/effects.ts";
import { Holds, holds as shared } from "../../ts-wrapper/src/service/holds.ts";

test("a hold ends with its own release", async () => {
  const holds = new Holds();
  const waits = [holds.wait("a", 60_000), holds.wait("b", 60_000)];
  holds.release("b", "skip");
  holds.release("a", "go");
  assert.deepEqual(await Promise.all(waits), ["go", "skip"]);
});

test("a release that overtakes its verdict is kept", async () => {
  const holds = new Holds();
  holds.release("a", "skip");
  assert.equal(await holds.wait("a", 60_000), "skip");
});

test("a message that was delivered twice is released twice", async () => {
  const holds = new Holds();
  const waits = [holds.wait("a", 60_000), holds.wait("a", 60_000)];
  holds.release("a", "skip");
  assert.deepEqual(await Promise.all(waits), ["skip", "skip"]);
});

test("the engine decides at the cap, and a silent engine lets the message go", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const holds = new Holds();
  const waits = [holds.wait("a", 60_000), holds.wait("b", 60_000)];
  t.mock.timers.tick(60_000);
  holds.release("a", "skip");
  t.mock.timers.tick(60_000);
  assert.deepEqual(await Promise.all(waits), ["skip", "go"]);
});

test("the host can cancel a hold, before it or during it", async () => {
  const holds = new Holds();
  const control = new AbortController();
  const during = holds.wait("a", 60_000, control.signal);
  control.abort();
  assert.equal(await during, "cancelled");
  assert.equal(await holds.wait("b", 60_000, control.signal), "cancelled");
});

test("holds are still released while the gateway shuts down, since it waits for them", async () => {
  const effects = new EffectRunner({}, async () => {});
  const held = shared.wait("a", 60_000);
  await effects.stop();
  effects.run({ type: "release", id: "a", agent: "rex", turn: "skip" });
  assert.equal(await held, "skip");
});
