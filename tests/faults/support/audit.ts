// Holds a state folder against what its writers were told.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Engine } from "../../../ts-wrapper/src/native/addon.ts";
import { loadAddon } from "../../../ts-wrapper/src/native/loader.ts";
import { loadConfig } from "./config.ts";
import { newFolder } from "./disk.ts";
import { TASKS_AT_ONCE, textOf, tool } from "./writes.ts";

const TAG = /w\d+x/;

/** It works on a copy, so that the next owner finds the folder as the last one left it. */
export async function audit(folder, writes) {
  const copy = newFolder();
  cpSync(folder, copy, { recursive: true });
  const followed = wholeLines(copy);
  const engine = await Engine.open(copy, loadConfig());
  const found = await readBack(engine, writes).finally(() => engine.close());
  loadAddon().verify(copy);
  const { log, messages } = readRows(copy);

  // A program that follows the file has seen nothing that is then taken back.
  const lines = wholeLines(copy);
  assert.deepEqual(lines.slice(0, followed.length), followed);
  assert.deepEqual(
    lines.map((line) => JSON.parse(line)).map(({ id, type }) => [id, type]),
    log.map(({ kind }, index) => [`evt-${index + 1}`, kind]),
  );
  const logged = new Set(log.map(({ body }) => TAG.exec(body)?.[0]));
  for (const write of writes.all) {
    const isThere = found.has(write.tag) || messages.has(write.tag);
    judge(write, isThere);
    if (write.kind !== "switch") assert.equal(logged.has(write.tag), isThere, `${nameOf(write)} and its log`);
  }
  rmSync(copy, { recursive: true });
}

/** Holds a running engine's memory against the same. Nothing but its recipient can read a message. */
export async function auditLive(engine, writes) {
  const found = await readBack(engine, writes);
  for (const write of writes.all) if (write.kind !== "message") judge(write, found.has(write.tag));
}

const nameOf = ({ kind, tag }) => `${kind} ${tag}`;

function judge(write, isThere) {
  if (write.outcome === "acknowledged") assert.ok(isThere, `${nameOf(write)} was acknowledged, and is lost`);
  if (write.outcome === "failed") assert.ok(!isThere, `${nameOf(write)} failed, and is there`);
}

/** The tags of the writes that the engine has, each of which has to be whole. */
async function readBack(engine, writes) {
  const view = (query) => engine.call({ type: "view", query });
  const { runs } = await view({ of: "runs", limit: 1_000 });
  const tasks = (await Promise.all(runs.map(({ id }) => view({ of: "tasks", run: id })))).flatMap(
    (run) => run.tasks,
  );
  const batches = Map.groupBy(tasks, ({ description }) => description);
  for (const [tag, batch] of batches) assert.equal(batch.length, TASKS_AT_ONCE, `the tasks of ${tag}`);
  for (const { goal } of runs) assert.ok(batches.has(goal), `the tasks of run ${goal}`);

  const switched = (await view({ of: "chats" })).switches.map(({ room }) => TAG.exec(room)[0]);
  const stored = await Promise.all(writes.all.map((write) => isInMemory(engine, write)));
  return new Set([
    ...batches.keys(),
    ...switched,
    ...writes.all.filter((_, at) => stored[at]).map(({ tag }) => tag),
  ]);
}

async function isInMemory(engine, write) {
  const store = { kv: "kv", document: "docs" }[write.kind];
  if (!store) return false;
  let [text, cursor] = [""];
  do {
    const reply = await engine.call(tool("team_memory", { action: "get", store, key: write.tag, cursor }));
    assert.equal(reply.error, undefined);
    if (!reply.found) return false;
    [text, cursor] = [text + (reply.content ?? reply.value), reply.cursor];
  } while (cursor);
  assert.ok(text === textOf(write), `${nameOf(write)} is not as it was written`);
  return true;
}

function readRows(folder) {
  using database = new DatabaseSync(join(folder, "troupe.sqlite"));
  const messages = database.prepare("SELECT body FROM live WHERE kind = 'message'").all();
  return {
    log: database.prepare("SELECT kind, body FROM activity ORDER BY id").all(),
    messages: new Set(messages.map(({ body }) => TAG.exec(body)?.[0])),
  };
}

function wholeLines(folder) {
  const file = join(folder, "broadcast.jsonl");
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
}
