// What the tab's route answers, on the real service.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { noteChange, onNews, revision } from "../../ts-wrapper/src/service/changes.ts";
import { ask, Service } from "../../ts-wrapper/src/service/service.ts";
import { openTab } from "./support/tab.ts";

const START = {
  type: "tool",
  origin: { agent: "main" },
  tool: "team_run",
  args: { action: "start", goal: "Sweep" },
};
const never = () => new Promise(() => {});

/** A host in which a turn lasts until it is aborted, and nothing else is ever reported back. */
function hostFor(t, workflow = {}) {
  const stateDir = mkdtempSync(join(tmpdir(), "troupe-tab-"));
  const solo = {
    description: "Works",
    coordination: "peer",
    members: { hand: { agent: "worker" } },
    workflow,
  };
  const config = {
    agents: { entries: { main: {}, worker: {} } },
    plugins: { entries: { troupe: { config: { teams: { solo } } } } },
  };
  t.after(() => rmSync(stateDir, { recursive: true }));
  const run = (_, signal) => once(signal, "abort").then(() => ({ outcome: "error", text: "", tokens: 0 }));
  return { stateDir, log: console, turns: { run, abort() {} }, config: () => config, deliver: never };
}

async function startService(t, workflow) {
  const started = Promise.withResolvers();
  t.after(async () => (await started.promise).stop());
  started.resolve(Service.start(hostFor(t, workflow)));
  await started.promise;
}

test("no other site can read or frame the page, which runs only its own script", async (t) => {
  const { headers } = (await openTab(t)).page;
  assert.equal(headers.get("access-control-allow-origin"), null);
  const policy = headers.get("content-security-policy");
  assert.match(policy, /^default-src 'none'; script-src 'nonce-[^']+';.*frame-ancestors 'self'/);
  assert.doesNotMatch(policy, /unsafe/);
});

test("data takes a ticket, which lasts five minutes from when the host last let its page in", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const tab = await openTab(t);
  const statusWith = async (ticket) => (await tab.call("view", { ticket, query: '{"of":"teams"}' })).status;
  for (const ticket of ["", "0".repeat(tab.ticket.length), "é"]) {
    assert.equal(await statusWith(ticket), 403);
    assert.equal((await tab.call("news", { ticket })).status, 403);
  }
  t.mock.timers.tick(4 * 60_000);
  assert.equal((await tab.renew()).status, 204);
  t.mock.timers.tick(4 * 60_000);
  assert.equal(await statusWith(tab.ticket), 200);
  t.mock.timers.tick(60_000);
  await tab.renew();
  assert.equal(await statusWith(tab.ticket), 403);
});

test("a wait for news ends by itself, before anyone would cut it off", (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const heard = [];
  onNews(revision(), (news) => heard.push(news.revision));
  t.mock.timers.tick(19_000);
  assert.deepEqual(heard, []);
  t.mock.timers.tick(1_000);
  noteChange();
  assert.deepEqual(heard, [revision() - 1]);
});

test("nothing but a view can be asked for", async (t) => {
  await startService(t);
  const tab = await openTab(t);
  assert.equal((await tab.call("view", {}, { method: "POST", body: JSON.stringify(START) })).status, 405);
  assert.match((await tab.view(START)).error, /missing field `of`/);
  assert.equal((await tab.call("view", { query: "{" })).status, 400);
  assert.equal((await tab.call("other")).status, 404);
  assert.match((await tab.view({ of: "run", run: "r0404" })).error, /There is no run/);
  assert.deepEqual((await tab.view({ of: "runs" })).runs, []);
});

test("a request for changes outlasts reads, and is answered by a write", async (t) => {
  await startService(t);
  const tab = await openTab(t);
  const [before, { news, response }] = [revision(), await tab.wait()];
  await tab.view({ of: "runs" });
  await ask({ type: "context", origin: START.origin });
  assert.equal(response.headersSent, false);
  await ask({ ...START, tool: "team_memory", args: { action: "set", key: "k", value: "v" } });
  assert.notEqual((await news).revision, before);
  const late = await tab.call("news", { after: before });
  assert.equal((await late.json()).revision, revision());
});

test("a deadline is a change, though no call caused it", async (t) => {
  const host = hostFor(t, { timeout: 1 });
  // The turn's end would be a call, so it comes only when the service stops.
  const ended = Promise.withResolvers();
  host.turns.run = () => ended.promise;
  const service = await Service.start(host);
  const tab = await openTab(t);
  const { run_id: run } = await ask(START);
  for (let after = ""; ;) {
    ({ revision: after } = await (await tab.call("news", { after })).json());
    if ((await tab.view({ of: "run", run })).status === "CANCELED") break;
  }
  const stopping = service.stop();
  ended.resolve({ outcome: "error", text: "", tokens: 0 });
  await stopping;
});

test("a page that has gone is not answered", async (t) => {
  await startService(t);
  const leave = new AbortController();
  const { news, response } = await (await openTab(t)).wait({ signal: leave.signal });
  leave.abort();
  await Promise.all([assert.rejects(news), once(response, "close")]);
  await ask(START);
  assert.equal(response.headersSent, false);
});

test("a failed start is a change, and views then say why Troupe is not running", async (t) => {
  const [host, tab] = [hostFor(t), await openTab(t)];
  mkdirSync(join(host.stateDir, "plugins", "troupe"), { recursive: true });
  writeFileSync(join(host.stateDir, "plugins", "troupe", "troupe.sqlite"), "This is not a database.");
  const { news } = await tab.wait();
  await assert.rejects(Service.start(host));
  await news;
  assert.match((await tab.view({ of: "teams" })).error, /^Troupe is not running\..*not a database/);
});
