// Takes the addon to each limit and past it. limits.test.ts runs this under a cap on memory and CPU time.
import assert from "node:assert/strict";
import "./staged.ts";
import { Config, Engine } from "../../../ts-wrapper/src/native/addon.ts";

const MIB = 1024 * 1024;
const folder = process.argv[2];
const origin = { agent: "main" };
const nest = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

function host(members, _note) {
  const listed = Array.from({ length: members }, (_, at) => [`m${at}`, { agent: "worker" }]);
  const dev = { description: "Works", coordination: "peer", members: Object.fromEntries(listed) };
  return {
    agents: { entries: { main: {}, worker: {} } },
    plugins: { entries: { troupe: { config: { teams: { dev } } } } },
    _note,
  };
}

const room = 4 * MIB - JSON.stringify(host(1, "")).length;
for (const config of [host(64), host(1, "x".repeat(room)), host(1, nest(63))])
  assert.deepEqual(new Config(config, folder).problems(), []);
assert.match(new Config(host(65), folder).problems()[0].message, /at most 64 members/);
assert.throws(() => new Config(host(1, "x".repeat(room + 1)), folder), /larger than 4 MiB/);
for (const depth of [64, 100_000])
  assert.throws(() => new Config(host(1, nest(depth)), folder), /nested more than 64 levels/);

const config = new Config(host(1), folder);
const engine = await Engine.open(folder, config);
const call = (tool, args) =>
  engine.call({ type: "tool", origin, tool, args }).catch(({ message }) => ({ error: message }));
const set = (store, value) => ["team_memory", { action: "set", store, key: "k", value }];
const start = (goal, tasks) => ["team_run", { action: "start", goal, tasks }];
const state = () =>
  Promise.all([
    engine.call({ type: "view", query: { of: "runs" } }),
    ...["kv", "docs"].map((store) => call("team_memory", { action: "list", store })),
  ]);

for (const request of [
  set("kv", "x".repeat(MIB)),
  set("docs", "x".repeat(16 * MIB)),
  set("kv", nest(63)),
  start("x".repeat(MIB / 4)),
])
  assert.equal((await call(...request)).error, undefined);

const before = await state();
for (const [request, cause, isKnownEarly] of [
  [set("kv", "x".repeat(MIB + 1)), /the limit is 1 MiB/],
  [set("docs", "x".repeat(16 * MIB + 1)), /the limit is 16 MiB/],
  [set("docs", "x".repeat(100 * MIB)), /larger than 100 MiB/],
  [start("x".repeat(MIB / 4 + 1)), /over 256 KiB/, true],
  [start("Go", Array(10_001).fill("Step")), /the limit is 10000/, true],
  [start("Go", Array(1_100_000).fill(0)), /more than 1000000 values/, true],
  [start("Go", "[".repeat(100_000)), /nested more than 64 levels/, true],
  ...[64, 200, 100_000].map((depth) => [set("kv", nest(depth)), /nested more than 64 levels/, true]),
]) {
  assert.match((await call(...request)).error, cause);
  // The host has the arguments put in form before it calls the tool.
  if (isKnownEarly) assert.throws(() => config.normalizeArguments(...request), cause);
}
assert.deepEqual(await state(), before);
await engine.close();
console.log("Every limit held.");
