// What 0.1.0 left with its users, and needs the built package. runtime/tests/releases has the rest.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Config } from "../../ts-wrapper/src/native/addon.ts";
import { run, scratch } from "./support/packed.ts";
import { DIST } from "./support/staged.ts";

const RELEASE = join(import.meta.dirname, "../releases/0.1.0");

test("its setup can still be undone", (t) => {
  const { config, receipt, removed } = JSON.parse(readFileSync(join(RELEASE, "set-up.json"), "utf8"));
  assert.notDeepEqual(removed, config);
  assert.deepEqual(new Config(config, scratch(t)).planRemoval(JSON.stringify(receipt)).config, removed);
});

test("the harness example of its manual passes its own assertions", async (t) => {
  const cwd = scratch(t);
  cpSync(join(RELEASE, "examples"), join(cwd, "examples"), { recursive: true });
  cpSync(join(RELEASE, "programs/harness.js"), join(cwd, "harness.mjs"));
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(DIST, join(cwd, "node_modules/openclaw-troupe"), "junction");
  await assert.doesNotReject(run(process.execPath, ["harness.mjs"], { cwd }));
});
