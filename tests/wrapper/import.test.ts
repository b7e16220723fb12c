// `openclaw troupe import` on the real addon, with the host's config file in memory.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import "./support/staged.ts";
import { Config, Engine } from "../../ts-wrapper/src/native/addon.ts";
import { importPlugins } from "../../ts-wrapper/src/cli/import.ts";

const FIXTURE = join(import.meta.dirname, "../import");
const TOKEN = "not-a-real-token";
const MIB = 1024 * 1024;
const resolved = (config) => JSON.parse(JSON.stringify(config).replaceAll("${OLD_BOT_TOKEN}", TOKEN));
const lines = (notes) => notes.map(({ subject, text }) => `${subject}: ${text}`).join("\n");
const record = (key, value, updated_at = 1) => ({ key, value, written_by: "Clerk", updated_at });

/** A state folder that the three plugins have been used in. */
function oldInstallation(t) {
  const stateDir = mkdtempSync(join(tmpdir(), "troupe-import-"));
  t.after(() => rmSync(stateDir, { recursive: true }));
  cpSync(join(FIXTURE, "state"), stateDir, { recursive: true });
  const entries = JSON.parse(readFileSync(join(FIXTURE, "entries.json"), "utf8"));
  const old = join(stateDir, "plugins", "agent-teams");
  const self = {
    stateDir,
    old,
    folder: join(stateDir, "plugins", "troupe"),
    config: { agents: { entries: { main: {} } }, plugins: { entries } },
    shop: entries["agent-teams"].config.teams.shop,
    requests: [],
    send(folder, request) {
      self.requests.push(request);
      return Promise.resolve(folder.callAtRest(request));
    },
    file: {
      read: () => Promise.resolve({ config: resolved(self.config), written: self.config }),
      // Like the host, it puts back the references that it resolved.
      write(config) {
        const before = self.config.plugins.entries;
        const asWritten = ([id, entry]) => [
          id,
          before[id] && isDeepStrictEqual(entry, resolved(before[id])) ? before[id] : entry,
        ];
        const entries = Object.fromEntries(Object.entries(config.plugins.entries).map(asWritten));
        self.config = { ...config, plugins: { entries } };
        return Promise.resolve();
      },
    },
    write(path, content) {
      mkdirSync(dirname(join(old, path)), { recursive: true });
      writeFileSync(join(old, path), Array.isArray(content) ? JSON.stringify(content) : content);
    },
    async run(options) {
      let text = "";
      const write = process.stdout.write.bind(process.stdout);
      // The test runner's own reports are buffers.
      const capture = t.mock.method(process.stdout, "write", (chunk, ...rest) =>
        typeof chunk === "string" ? Boolean((text += chunk)) : write(chunk, ...rest),
      );
      const code = await importPlugins(self, options).finally(() => capture.mock.restore());
      assert.ok(!text.includes(TOKEN));
      return { code, text, ...(options.json && JSON.parse(text)) };
    },
    async memory(args) {
      const engine = await Engine.open(self.folder, new Config(resolved(self.config), stateDir));
      const request = {
        type: "tool",
        origin: { agent: "main" },
        tool: "team_memory",
        args: { team: "shop", ...args },
      };
      return engine.call(request).finally(() => engine.close());
    },
    get: (key, store) => self.memory({ action: "get", key, store }),
  };
  return self;
}

function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return files.map(({ parentPath, name }) => [parentPath, name, readFileSync(join(parentPath, name), "hex")]);
}

const APPLY = { yes: true, json: true };

test("it imports config and memory, leaves the originals, and goes on to setup", async (t) => {
  const it = oldInstallation(t);
  const [files, entries] = [contents(it.old), structuredClone(it.config.plugins.entries)];
  const { code, text } = await it.run({ yes: true });
  assert.equal(code, 0);
  assert.match(text, /^ {2}shop: 3 entries, 2 documents, 2 learnings$/m);
  assert.match(text, /Dropped:.*Clerk\.colour.*agent-teams\/messages.*"lock" of shop: It has expired/s);
  assert.match(text, /What now differs:.*whole words.*every platform/s);
  assert.deepEqual(text.match(/(?<=openclaw plugins disable ).*/g), ["agent-teams", "agent-switcher"]);

  const { troupe, ...others } = it.config.plugins.entries;
  assert.deepEqual([contents(it.old), others], [files, entries]);
  assert.deepEqual(Object.keys(troupe.config), ["teams", "switching", "turns"]);
  assert.ok(it.config.agents.entries["at--shop--clerk"]);
});

test("values, authors, times and expiry are as they were", async (t) => {
  const it = oldInstallation(t);
  it.write("docs/shop/prices.csv", "item,price\r\ntea,3\r\n");
  await it.run(APPLY);
  assert.equal(it.config.plugins.entries.troupe.config.turns.discordBotToken, "${OLD_BOT_TOKEN}");
  const value = { name: "Müller & Söhne", days: 3 };
  assert.deepEqual(await it.get("supplier"), { found: true, key: "supplier", value, written_by: "Clerk" });
  assert.partialDeepStrictEqual(await it.get("postcode"), { value: "10115", written_by: "__leader__" });
  const ends = Date.now() + (await it.get("offer")).ttl_remaining * 1000;
  assert.ok(Math.abs(ends - Date.UTC(2100, 0)) < 3_600_000);
  assert.equal((await it.get("lock")).found, false);
  assert.equal((await it.get("prices", "docs")).content, "item,price\r\ntea,3\r\n");
  assert.partialDeepStrictEqual((await it.memory({ action: "list", store: "docs" })).entries[0], {
    key: "handbook",
    content_type: "text/markdown",
    written_by: "Clerk",
    updated_at: new Date(1772000007000).toISOString(),
  });
  assert.deepEqual((await it.get("learnings:fix:task-1772000004000-a1b2c3")).value, {
    content: "Count the invoices before you ship an order.",
    confidence: 0.9,
    category: "fix",
  });
  assert.equal((await it.get("learnings:tills")).value.content, "The second till sticks.");
});

test("a dry run foretells the outcome, and neither it nor an unconfirmed run writes", async (t) => {
  const it = oldInstallation(t);
  it.shop.shared_memory.stores.kv.max_entries = 2;
  const before = structuredClone(it.config);
  const dry = await it.run({ dryRun: true, json: true });
  assert.match((await it.run({ dryRun: true })).text, /Dry run: nothing was imported/);
  await assert.rejects(it.run({ json: true }), /Add --yes or --dry-run/);
  if (!process.stdin.isTTY) await assert.rejects(it.run({}), /Nothing was imported.*--yes/);
  assert.deepEqual(it.config, before);
  assert.ok(!existsSync(it.folder));

  const real = await it.run(APPLY);
  assert.deepEqual({ ...real, text: "", written: false }, { ...dry, text: "" });
  assert.deepEqual([real.code, real.written, real.next], [2, true, ["openclaw troupe setup"]]);
  assert.match(lines(real.failed), /^entry "supplier" of shop: The store is full[^\n]*$/);
});

test("a second run replaces nothing, and brings back nothing that was deleted", async (t) => {
  const it = oldInstallation(t);
  await it.run(APPLY);
  await it.memory({ action: "set", key: "supplier", value: "Newer" });
  await it.memory({ action: "delete", key: "learnings:tills" });
  await it.memory({ action: "set", key: "own", value: "Troupe's" });
  const entries = JSON.parse(readFileSync(join(it.old, "kv/shop.json"), "utf8"));
  it.write("kv/shop.json", [...entries, record("own", "Agent Teams'"), record("late", 7)]);

  const again = await it.run(APPLY);
  assert.deepEqual(again.memory, [
    { team: "shop", entries: 1, documents: 0, learnings: 0, imported_before: 7 },
  ]);
  assert.match(lines(again.kept), /^teams\.shop: .*\nswitching: .*\nturns: .*\nentry "own" of shop: /);
  const values = [];
  for (const key of ["supplier", "own", "late", "learnings:tills"]) values.push((await it.get(key)).value);
  assert.deepEqual(values, ["Newer", "Troupe's", 7, undefined]);
  assert.equal((await it.run(APPLY)).written, false);
});

test("an interrupted import goes on where it stopped, in requests of a bounded size", async (t) => {
  const it = oldInstallation(t);
  it.shop.shared_memory.stores.kv.max_entries = 2000;
  const many = Array.from({ length: 1200 }, (_, n) => record(`k${n}`, "x".repeat(n < 4 ? 0.9 * MIB : 9)));
  it.write("kv/shop.json", many);
  const send = it.send;
  it.send = (...args) => (it.requests.length < 3 ? send(...args) : Promise.reject(new Error("Cut off.")));
  await assert.rejects(it.run(APPLY), /Cut off\.\n.*Run it again/);
  assert.equal(it.config.plugins.entries.troupe, undefined);

  it.send = send;
  const { code, memory, added } = await it.run(APPLY);
  assert.deepEqual([code, added.length, memory[0].imported_before, memory[0].entries], [0, 3, 504, 696]);
  assert.ok(it.requests.every((request) => JSON.stringify(request).length < 2 * MIB));
});

test("each bad document is named, and the rest imports", async (t) => {
  const it = oldInstallation(t);
  it.shop.shared_memory.stores.docs = { max_size_mb: 0.001 };
  const bodies = {
    fine: "Fine",
    huge: "x".repeat(16 * MIB + 1),
    binary: Buffer.from([0xff, 0, 1]),
    surplus: "x".repeat(2000),
  };
  for (const [key, body] of Object.entries(bodies)) it.write(`docs/shop/${key}.txt`, body);
  it.write("docs/shop/logo.bin", "iVBOR");
  writeFileSync(join(it.stateDir, "private.txt"), "Not the team's");
  symlinkSync(join(it.stateDir, "private.txt"), join(it.old, "docs/shop/link.txt"));
  const plain = [...Object.keys(bodies), "gone", "link", "../../../../private"];
  const index = [
    ...plain.map((key) => ({ key, content_type: "text/plain" })),
    { key: "logo", content_type: "image/png" },
  ];
  it.write("docs/shop/_index.json", index);

  const { code, failed, dropped, memory } = await it.run(APPLY);
  const causes = {
    huge: "larger than 16 MiB",
    binary: "not UTF-8 text",
    surplus: "pool is full",
    gone: "No such file",
    link: "leads out of",
    "../../../../private": "is a path",
    logo: "not allowed",
  };
  for (const [key, cause] of Object.entries(causes))
    assert.match(
      failed.find(({ subject }) => subject === `document "${key}" of shop`).text,
      new RegExp(cause),
    );
  assert.deepEqual([code, failed.length, memory[0].documents, memory[0].entries], [2, 7, 1, 3]);
  assert.match(lines(dropped), /docs\/shop\/handbook\.md: _index\.json does not list it/);
  assert.equal((await it.get("fine", "docs")).content, "Fine");
});

test("a damaged file or record is named, and is imported once it is mended", async (t) => {
  const it = oldInstallation(t);
  it.write("kv/shop.json", '[{"key": "a", "val');
  const first = await it.run(APPLY);
  assert.match(lines(first.failed), /^plugins\/agent-teams\/kv\/shop\.json: It is damaged.*line 1/);
  assert.equal(first.memory[0].documents, 2);

  const cut = record("learnings:insight:t", {
    content: "Cut in 😀".slice(0, -1),
    confidence: 0.5,
    category: "insight",
  });
  const bad = [7, { key: "empty" }, record("big", "x".repeat(MIB + 1)), record("two\nlines", 1)];
  it.write("kv/shop.json", [record("a", "old"), record("a", "\\ud83d"), cut, ...bad]);
  const { failed } = await it.run(APPLY);
  assert.match(
    lines(failed),
    /number 4 has no key.*"empty" has no value.*"big".*1 MiB.*"two lines".*one line/s,
  );
  assert.equal((await it.get("a")).value, "\\ud83d");
  assert.equal((await it.get(cut.key)).value.content, "Cut in \ufffd");
});

test("a learning that is cut short is named", async (t) => {
  const it = oldInstallation(t);
  it.write("kv/shop.json", [record("learnings:fix:long", { content: "step ".repeat(300) })]);
  assert.match(lines((await it.run(APPLY)).dropped), /"learnings:fix:long" of shop.*first 1000 characters/);
});

test("past 200 learnings, the least trusted are dropped", async (t) => {
  const it = oldInstallation(t);
  const learning = (n) =>
    record(`learnings:fix:${n}`, { content: "A fix", confidence: n === 9 ? 0.1 : 0.7, category: "fix" }, n);
  it.write(
    "kv/shop.json",
    Array.from({ length: 202 }, (_, n) => learning(n)),
  );
  const { memory, dropped } = await it.run(APPLY);
  assert.equal(memory[0].learnings, 200);
  assert.match(lines(dropped), /"learnings:fix:0" of shop.*\n.*"learnings:fix:9" of shop/);
});

test("memory needs a valid team, which may be Troupe's own", async (t) => {
  const it = oldInstallation(t);
  it.shop.coordination = "anarchy";
  const invalid = await it.run(APPLY);
  assert.match(lines(invalid.failed), /teams\.shop\.coordination: "anarchy".*\nmemory of shop: /);
  assert.deepEqual([invalid.added, invalid.memory], [["switching", "turns"], []]);

  it.config.plugins.entries["agent-teams"] = { enabled: false };
  assert.match(lines((await it.run(APPLY)).dropped), /memory of shop: No team has that name/);
  const own = { description: "Ours", coordination: "peer", members: { ann: { role: "Sells" } } };
  it.config.plugins.entries.troupe.config.teams = { SHOP: own };
  assert.equal((await it.run(APPLY)).memory[0].entries, 3);
  assert.equal((await it.get("offer")).value, "Two for one");
});

test("with nothing to import it says where it looked", async (t) => {
  const it = oldInstallation(t);
  it.config.plugins.entries = {};
  rmSync(it.old, { recursive: true });
  const { code, text } = await it.run({});
  assert.equal(code, 0);
  assert.match(text, /^Nothing to import: .*openclaw\.json\.bak/s);
});
