// The service on a fake host, through a whole run of the software starter in a real repository.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Journal } from "../../sandbox/journal.ts";
import { fakeHost } from "./support/onboarding.ts";
import { newFolder, newRepository, writeFiles } from "./support/repository.ts";
import { hostTurns } from "../../ts-wrapper/src/host/members/turns.ts";
import { ask, Service } from "../../ts-wrapper/src/service/service.ts";

const CHAT = { agent: "main", session: "agent:main:main" };
/** Each task's change passes alone. */
const CHECK = `const { existsSync: has } = require("node:fs");
if (has("tea.txt") && has("coffee.txt") && !has("menu.txt")) throw new Error("two drinks need a menu");
console.log("the shop is in order");`;

async function startService(t, repository, run) {
  const onboarded = fakeHost(t);
  await onboarded.init("software", { yes: true, project: repository.path });
  onboarded.sections().projects.shop.verify = [process.execPath, "check.cjs"];
  onboarded.sections().teams.software.members.developer.max_parallel = 2;
  const [notices, faults] = [new Journal("the notices", ({ text }) => text), []];
  const service = await Service.start({
    stateDir: newFolder(),
    log: { warn: (line) => faults.push(line), error: (line) => faults.push(line) },
    config: () => onboarded.config,
    turns: { run, abort() {} },
    deliver: async (notice) => notices.add(notice),
    workspaceOf: () => onboarded.stateDir,
  });
  t.after(() => service.stop());
  const result = async () => {
    const reply = await ask({
      type: "tool",
      origin: CHAT,
      tool: "team_run",
      args: { action: "start", goal: "Sell drinks" },
    });
    assert.equal(reply.error, undefined);
    const { text } = await notices.waitFor(({ kind }) => kind === "result");
    assert.deepEqual(faults, []);
    return text;
  };
  return { service, result };
}

test("two tasks run side by side, and the branch ends with both and passes", async (t) => {
  const shop = newRepository({ "check.cjs": CHECK, "src/till.js": "export const Price = 7;\n" });
  writeFiles(shop.path, { "README.md": "Not committed\n" });
  const [seen, folders, bothAtWork] = [{ reviews: [], revisions: [] }, new Map(), Promise.withResolvers()];

  async function play({ agent, session, reason, task, message, launch: { folder } }) {
    const call = (tool, args) => ask({ type: "tool", origin: { agent, session }, tool, args });
    if (reason === "plan") {
      seen.tools = service.toolsFor({ agent, session }).map(({ name }) => name);
      seen.list = await call("team_files", { action: "list", path: "src" });
      seen.found = await call("team_files", { action: "search", text: "price" });
      await call("team_task", {
        action: "create",
        tasks: [{ description: "tea" }, { description: "coffee" }],
      });
    } else if (reason === "wrap_up") {
      await call("team_run", { action: "complete", result: "Drinks are on sale." });
    } else if (reason === "review") {
      seen.reviews.push(message);
      await call("team_task", { action: "update", task_id: task, status: "COMPLETED" });
    } else if (folders.has(task)) {
      seen.revisions.push({ message, isSameFolder: folders.get(task) === folder });
      writeFiles(folder, { "menu.txt": "Both\n" });
    } else {
      if (folders.set(task, folder).size === 2) bothAtWork.resolve();
      await bothAtWork.promise;
      writeFiles(folder, { [task === "t0001" ? "tea.txt" : "coffee.txt"]: "Hot\n" });
    }
    return { outcome: "ok", text: "Done.", tokens: 100 };
  }
  const { service, result } = await startService(t, shop, play);

  assert.match(
    await result(),
    /troupe\/r0001[^]*3 files changed[^]*the shop is in order[^]*Drinks are on sale/,
  );
  assert.ok(seen.tools.includes("team_files"));
  assert.match(JSON.stringify(seen.list), /till\.js/);
  assert.match(JSON.stringify(seen.found), /src\/till\.js.*Price = 7/);
  assert.ok(seen.reviews.length >= 2 && seen.reviews.every((message) => message.includes("+Hot")));
  assert.deepEqual(
    seen.revisions.map(({ isSameFolder }) => isSameFolder),
    [true],
  );
  assert.match(seen.revisions[0].message, /two drinks need a menu/);
  assert.equal(shop.git("diff", "--name-only", "trunk", "troupe/r0001"), "coffee.txt\nmenu.txt\ntea.txt");
  assert.deepEqual([...folders.values()].map(existsSync), [false, false]);
  assert.equal(shop.git("status", "--short", "--branch"), "## trunk\n M README.md");
  assert.equal(readFileSync(join(shop.path, "README.md"), "utf8"), "Not committed\n");
});

test("a sandboxed member's turn never reaches the host, and the chat is told what to do", async (t) => {
  const runtime = {
    config: { current: () => ({}) },
    sandbox: {
      resolveWorkspaceAuthority: ({ agentId }) => ({ sandboxed: agentId === "at--software--lead" }),
    },
  };
  const { result } = await startService(t, newRepository(), hostTurns({ runtime }).run);
  assert.match(
    await result(),
    /lead cannot start: it is sandboxed.*at--software--lead\.sandbox\.mode to "off"/,
  );
});
