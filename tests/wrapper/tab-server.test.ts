// What the tab's route answers, on the real service.
import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { serve } from "../../sandbox/serve.ts";
import { revision } from "../../ts-wrapper/src/service/changes.ts";
import { DIST } from "./support/staged.ts";
import { ask, Service } from "../../ts-wrapper/src/service/service.ts";
import { serveTab } from "../../ts-wrapper/src/tab/server.ts";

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

async function openTab(t) {
  const handled = new EventEmitter();
  const { url, close } = await serve(async (request, response) => {
    await serveTab(request, response, { root: "/tab", folder: pathToFileURL(`${DIST}/`) });
    handled.emit("request", response);
  });
  t.after(close);
  const page = await fetch(`${url}/tab`);
  const [, key] = /data-key="(\w+)"/.exec(await page.text());
  const call = (route, params, init) =>
    fetch(`${url}/tab/${route}?${new URLSearchParams({ key, ...params })}`, init);
  return {
    page,
    key,
    call,
    view: async (query) => (await call("view", { query: JSON.stringify(query) })).json(),
    /** Asks for the next change, and gives the server's response once the handler has returned. */
    async wait(init) {
      const news = call("changes", { after: revision() }, init).then((reply) => reply.json());
      const [response] = await once(handled, "request");
      return { news, response };
    },
  };
}

test("no other site can read or frame the page, which runs only its own script", async (t) => {
  const { headers } = (await openTab(t)).page;
  assert.equal(headers.get("access-control-allow-origin"), null);
  const policy = headers.get("content-security-policy");
  assert.match(policy, /^default-src 'none'; script-src 'nonce-[^']+';.*frame-ancestors 'self'/);
  assert.doesNotMatch(policy, /unsafe/);
});

test("data takes the page's key", async (t) => {
  const tab = await openTab(t);
  for (const key of ["", "0".repeat(tab.key.length), "é".repeat(tab.key.length)]) {
    for (const route of ["view", "changes"]) {
      const { status, headers } = await tab.call(route, { key, query: '{"of":"teams"}' });
      assert.deepEqual([status, headers.get("access-control-allow-origin")], [403, null]);
    }
  }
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
  const late = await tab.call("changes", { after: before });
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
    ({ revision: after } = await (await tab.call("changes", { after })).json());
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
