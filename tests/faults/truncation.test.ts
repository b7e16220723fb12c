// Files that have lost their end. The real addon has to refuse them and leave them be, or find everything.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { Engine } from "../../ts-wrapper/src/native/addon.ts";
import { loadAddon } from "../../ts-wrapper/src/native/loader.ts";
import { audit } from "./support/audit.ts";
import { loadConfig } from "./support/config.ts";
import { newFolder } from "./support/disk.ts";
import { FIRST_SEED, howMany, seeded } from "./support/seeds.ts";
import { tool, Writes } from "./support/writes.ts";

const [DATABASE, WAL, INDEX] = ["troupe.sqlite", "troupe.sqlite-wal", "troupe.sqlite-shm"];
const [WAL_HEADER, FRAME_HEADER] = [32, 24];
const REFUSED = /troupe\.sqlite cannot be used: .*\. It was left untouched\. Move it away/;
const draw = seeded(FIRST_SEED);

function copyOf(folder) {
  const copy = newFolder();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

/** A folder as a stop leaves it and, after further writes, as a crash does. */
async function makeFolders() {
  const [folder, writes] = [newFolder(), new Writes(draw)];
  async function work(count) {
    const engine = await Engine.open(folder, loadConfig());
    await writes.floodWith(engine, await writes.startRun(engine), count);
    return engine;
  }
  await (await work(40)).close();
  const stopped = copyOf(folder);
  const engine = await work(10);
  const crashed = copyOf(folder);
  await engine.close();
  return { stopped, crashed, writes };
}

/** The edges, and seeded lengths both at and between the boundaries of the file's pages or frames. */
function lengthsOf(file, start, unit) {
  const { size } = statSync(file);
  const boundary = () => start + unit * draw((size - start) / unit);
  const drawn = Array.from({ length: howMany("TROUPE_CUTS", 10, 200) }, () => [boundary(), draw(size)]);
  const edges = [0, 1, 2, 15, 16, 19, 20, 24, 31, 32, 99, 100, 512, unit - 1, unit, start + unit, unit + 1];
  return new Set([...edges, size - unit - 1, size - unit, size - unit + 1, size - 1, ...drawn.flat()]);
}

function cut(source, name, length) {
  const folder = copyOf(source);
  truncateSync(join(folder, name), length);
  return folder;
}

/** Both a command and a gateway have to refuse it. The command comes first, and must not hide the damage. */
async function assertRefused(folder, cause = REFUSED) {
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "hex") : "");
  const contents = () => [DATABASE, WAL, "broadcast.jsonl"].map(read).join();
  const before = contents();
  for (const expected of [REFUSED, cause]) {
    assert.throws(() => loadAddon().view(folder, loadConfig().native, '{"of":"teams"}'), expected);
    await assert.rejects(
      Engine.open(folder, loadConfig()).then((engine) => engine.close()),
      expected,
    );
  }
  assert.ok(contents() === before, "it was touched");
}

async function forEachCut(source, name, lengths, check) {
  for (const length of lengths) {
    const folder = cut(source, name, length);
    await check(folder, length).catch((cause) => {
      throw new Error(`With ${name} cut to ${length} bytes: ${cause.message}`, { cause });
    });
    rmSync(folder, { recursive: true });
  }
}

describe("a truncated", () => {
  let stopped, crashed, writes, page, frame;
  before(async () => {
    ({ stopped, crashed, writes } = await makeFolders());
    page = readFileSync(join(stopped, DATABASE)).readUInt16BE(16);
    frame = FRAME_HEADER + page;
  });

  test("database is refused at every length", () =>
    forEachCut(stopped, DATABASE, lengthsOf(join(stopped, DATABASE), 0, page), (folder) =>
      assertRefused(folder),
    ));

  test("database with a WAL is refused, unless the WAL has all that was cut", async () => {
    await audit(crashed, writes);
    await forEachCut(crashed, DATABASE, lengthsOf(join(crashed, DATABASE), 0, page), (folder) =>
      audit(folder, writes).catch((error) => (assert.match(error.message, REFUSED), assertRefused(folder))),
    );
  });

  test("WAL is refused at every length", () =>
    forEachCut(crashed, WAL, lengthsOf(join(crashed, WAL), WAL_HEADER, frame), (folder, length) =>
      assertRefused(folder, new RegExp(`-wal file is cut short to ${length} of`)),
    ));

  test("WAL can be accepted as the error says, and then gives an earlier state that is whole", async () => {
    const folder = cut(crashed, WAL, statSync(join(crashed, WAL)).size >> 1);
    await assertRefused(folder, /to go on without its latest changes, delete the -shm file/);
    rmSync(join(folder, INDEX));
    rmSync(join(folder, "broadcast.jsonl"));
    await assert.rejects(audit(folder, writes), /was acknowledged, and is lost/);
    await audit(folder, { all: writes.all.map((write) => ({ ...write, outcome: "unknown" })) });
  });

  test("WAL that a checkpoint had copied is not laid over the database, and is not needed", async () => {
    const live = copyOf(crashed);
    const engine = await Engine.open(live, loadConfig());
    await engine.call(
      tool("team_memory", { action: "set", store: "docs", key: "big", value: "x".repeat(5e6) }),
    );
    const folder = cut(live, WAL, 100 * frame);
    await engine.close();
    await assertRefused(folder, /has all its changes, so delete the -wal file/);
    rmSync(join(folder, WAL));
    await audit(folder, writes);
  });

  test("WAL that a checkpoint had copied in part is not advised away", async () => {
    const live = copyOf(crashed);
    const engine = await Engine.open(live, loadConfig());
    const set = (key, value) =>
      engine.call(tool("team_memory", { action: "set", store: "docs", key, value }));
    // A reader, such as a backup, stops the checkpoint at what it has seen.
    const hold = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1], { readOnly: true });
      db.exec("BEGIN; SELECT count(*) FROM live"); console.log(); process.stdin.resume();`;
    await set("small", "x");
    const reader = spawn(process.execPath, ["--no-warnings", "-e", hold, join(live, "troupe.sqlite")]);
    await once(reader.stdout, "data");
    await set("big", "x".repeat(5e6));
    const folder = cut(live, WAL, 2 * frame);
    reader.stdin.end();
    await Promise.all([once(reader, "exit"), engine.close()]);
    await assertRefused(folder, /may have only a part of some changes, so restore a backup/);
  });

  test("index or broadcast loses nothing", async () => {
    for (const name of [INDEX, "broadcast.jsonl"])
      await forEachCut(crashed, name, [0, 70, 1000], (folder) => audit(folder, writes));
  });

  test("folder, without its database or its WAL, is refused", async () => {
    for (const [name, cause] of [
      [DATABASE, /it is missing, though its -wal file/],
      [WAL, /cut short to 0 of/],
    ]) {
      const folder = copyOf(crashed);
      rmSync(join(folder, name));
      await assertRefused(folder, cause);
    }
  });

  test("folder starts afresh without both, unless the database is a link to nowhere", async () => {
    const folder = copyOf(crashed);
    for (const name of [DATABASE, WAL, "broadcast.jsonl"]) rmSync(join(folder, name));
    await audit(folder, { all: writes.all.map((write) => ({ ...write, outcome: "failed" })) });
    symlinkSync(join(folder, "unmounted", DATABASE), join(folder, DATABASE));
    await assertRefused(folder, /a link to a file that is missing/);
  });

  test("backup is refused, and so is a whole one beside the old database's WAL", async () => {
    const [restored, mixed] = [newFolder(), copyOf(crashed)];
    loadAddon().backUp(copyOf(crashed), join(restored, DATABASE));
    const { size } = statSync(join(restored, DATABASE));
    await forEachCut(restored, DATABASE, [0, page, size - page, size - 1], (folder) => assertRefused(folder));
    cpSync(join(restored, DATABASE), join(mixed, DATABASE));
    await assertRefused(mixed, /it is a backup, and the -wal file beside it is another/);
    rmSync(join(mixed, WAL));
    await audit(mixed, writes);
  });
});

test("pages that one commit both adds and frees are not taken for a cut", async () => {
  const folder = newFolder();
  const engine = await Engine.open(folder, loadConfig());
  const calls = [
    { action: "set", key: "first", value: "x".repeat(100_000) },
    { action: "set", key: "brief", value: "x".repeat(200_000) },
    { action: "delete", key: "brief" },
  ];
  // The first keeps the engine busy, so that the others share a commit.
  await Promise.all(calls.map((args) => engine.call(tool("team_memory", { store: "docs", ...args }))));
  const crashed = copyOf(folder);
  await engine.close();
  loadAddon().verify(crashed);
});
