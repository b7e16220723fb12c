// The manual's programs work, and the README's job prints what the README shows.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { globSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openDesk } from "./support/command-line.ts";
import { assertShows, commandsOn } from "./support/manual/commands.ts";
import { readersFolder } from "./support/manual/configs.ts";
import { checkManual, faultsAmong, fenced, readPage, ROOT } from "./support/manual/pages.ts";
import { fakeHost } from "./support/onboarding.ts";
import { DIST } from "./support/staged.ts";

const blocksOf = (page, kind) => page.blocks.filter((block) => block.kind === kind);
const unindented = (text) => text.replaceAll(/^ +/gm, "");

checkManual(
  "each JavaScript sample runs on the package",
  (page) =>
    faultsAmong(blocksOf(page, "js"), ({ text }) => {
      const cwd = readersFolder({ "sample.mjs": text });
      mkdirSync(join(cwd, "node_modules"));
      symlinkSync(DIST, join(cwd, "node_modules/openclaw-troupe"));
      const { status, stderr } = spawnSync(process.execPath, ["sample.mjs"], { cwd, encoding: "utf8" });
      assert.ok(status === 0, stderr);
    }),
  [[fenced("js", 'import { Play } from "openclaw-troupe/harness";'), /does not provide an export/]],
);

const EXAMPLES = globSync(join(ROOT, "runtime/examples/*.rs")).map((file) => readFileSync(file, "utf8"));

checkManual(
  "each Rust sample is part of an example that cargo tests",
  (page) =>
    faultsAmong(blocksOf(page, "rust"), ({ text }) =>
      assert.ok(unindented(EXAMPLES.join("")).includes(unindented(text)), "not in runtime/examples"),
    ),
  [[fenced("rust", "Service::fly();"), /not in runtime\/examples/]],
);

test("the README's job prints what the README shows", async (t) => {
  const { words, shows } = commandsOn(readPage("README.md"), "openclaw troupe run").find((it) => it.shows);
  const [team, goal] = words;
  const host = fakeHost(t);
  await host.init(team);
  const desk = await openDesk(t, { config: host.config });
  const command = desk.launch("run", [{ team, goal }, {}]);
  const questions = ["What does SQLite's licence allow?", "What does zlib's licence allow?"];
  const answer = shows.trim().split("\n").at(-1);
  for (const text of [JSON.stringify({ questions }), "Anything.", "Commercial use.", "Confirmed.", answer])
    await (await desk.nextTurn()).end(1200, { text });

  const { code, stdout, stderr } = await command.ended;
  assert.equal(code, 0, stderr);
  assertShows(stderr + stdout, shows);
  assert.throws(() => assertShows(stderr + stdout, shows.replace("6/6", "5/6")));
});
