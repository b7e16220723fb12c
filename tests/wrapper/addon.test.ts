// The addon that scripts/build staged, driven as the service drives it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { parseReply } from "../../ts-wrapper/src/native/errors.ts";
import { loadAddon } from "../../ts-wrapper/src/native/loader.ts";
import { isBadRequest, isDiskFault } from "../../ts-wrapper/src/service/retry.ts";
import "./support/staged.ts";

const addon = loadAddon();
const REQUESTER = { agent: "main", session: "agent:main:main" };

/** Gives a function that opens an engine, always on the same new folder. */
function opener(t, workflow = {}) {
  const folder = mkdtempSync(join(tmpdir(), "troupe-addon-"));
  const teams = {
    solo: { description: "Works", coordination: "peer", members: { hand: { agent: "worker" } }, workflow },
  };
  const host = {
    agents: { entries: { main: {}, worker: {} } },
    plugins: { entries: { troupe: { config: { teams } } } },
  };
  const engines = [];
  t.after(async () => {
    await Promise.all(engines.map((engine) => engine.close()));
    rmSync(folder, { recursive: true });
  });
  return async () => {
    engines.push(await addon.open(folder, new addon.Config(JSON.stringify(host), folder)));
    return engines.at(-1);
  };
}

const call = async (engine, request) => JSON.parse(await engine.call(JSON.stringify(request)));
const tool = (engine, origin, tool, args) => call(engine, { type: "tool", origin, tool, args });
const start = (engine) => tool(engine, REQUESTER, "team_run", { action: "start", goal: "Sweep" });

async function effect(engine, matches) {
  for (;;) {
    const found = JSON.parse(await engine.poll()).find(matches);
    if (found) return found;
  }
}
const isWake = ({ type }) => type === "wake";
const isResult = ({ kind }) => kind === "result";

test("a run goes from a call, through a wake, to a result", async (t) => {
  const engine = await opener(t)();
  const { run_id } = await start(engine);
  const { agent, session, task, run } = await effect(engine, isWake);
  assert.deepEqual({ agent, run }, { agent: "worker", run: run_id });
  const report = { action: "update", task_id: task, status: "COMPLETED", result: "Swept." };
  assert.equal((await tool(engine, { agent, session }, "team_task", report)).error, undefined);
  const { text, to } = await effect(engine, isResult);
  assert.match(text, /Swept\.$/);
  assert.deepEqual(to, REQUESTER);
});

test("a refusal is a reply, and a malformed request is an error that harms nothing", async (t) => {
  const engine = await opener(t)();
  assert.match((await tool(engine, REQUESTER, "team_run", { action: "start" })).error, /goal/);
  await assert.rejects(async () => engine.call("{"));
  assert.ok((await start(engine)).run_id);
});

test("closing ends a waiting poll, and refuses later calls", async (t) => {
  const engine = await opener(t)();
  const polled = engine.poll();
  await engine.close();
  assert.equal(await polled, "null");
  await assert.rejects(start(engine), /has stopped/);
});

test("a second owner is refused until the first closes, and then takes up its work", async (t) => {
  const open = opener(t);
  const first = await open();
  await start(first);
  const interrupted = await effect(first, isWake);
  await assert.rejects(open(), /in use by another process/);
  await first.close();
  const again = await effect(await open(), isWake);
  assert.equal(again.task, interrupted.task);
  assert.notEqual(again.session, interrupted.session);
});

test("a deadline fires with no call", { timeout: 60_000 }, async (t) => {
  const engine = await opener(t, { timeout: 1 })();
  await start(engine);
  assert.match((await effect(engine, isResult)).text, /was canceled/);
});

test("a fault has the code of its kind, whether it is thrown or rejects a promise", async (t) => {
  const open = opener(t);
  const engine = await open();
  await assert.rejects(open(), { code: "locked", message: /in use/ });
  assert.throws(() => new addon.Config("{", "."), { code: "invalid" });
  assert.throws(() => engine.call(`{"type":"tool","args":${"[".repeat(500)}`), { code: "limit" });
  assert.throws(
    () => engine.call("{"),
    (error) => error.code === "invalid" && isBadRequest(error) && !isDiskFault(error),
  );
  await engine.close();
  await assert.rejects(start(engine), (error) => error.code === "closed" && !isBadRequest(error));
});

test("a refusal has its code, which a model is not shown", async (t) => {
  const engine = await opener(t)();
  const reply = parseReply(await engine.call('{"type":"view","query":{"of":"run","run":"r0009"}}'));
  assert.equal(reply.code, "not_found");
  assert.equal(JSON.stringify(reply), JSON.stringify({ error: reply.error }));
});
