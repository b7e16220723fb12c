// npm installs Troupe from a git URL, and it builds itself.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { npm, projectWith, usesTheHarness } from "../wrapper/support/packed.ts";
import { BUILD_MS, CARGO_TARGET_DIR, repository } from "./support/repository.ts";
import { finishesARun, installed, setUp } from "./support/trial.ts";

test("a plain npm ci in a clone builds nothing, and leaves out OpenClaw", async (t) => {
  const { folder } = repository(t);
  await npm(folder, ["ci"]);
  const has = (path) => existsSync(join(folder, path));
  assert.ok(has("node_modules/esbuild"));
  assert.deepEqual(["dist", "target", "node_modules/openclaw"].filter(has), []);
});

test("a package from a git URL has the harness, and finishes a run", { timeout: BUILD_MS }, async (t) => {
  const project = await projectWith(t, `git+${repository(t).url}`, { CARGO_TARGET_DIR });
  const packages = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(packages, ["openclaw-troupe"]);
  await usesTheHarness(project);

  const gateway = await installed(t, join(project, "node_modules", "openclaw-troupe"));
  await setUp(gateway);
  await gateway.start();
  await finishesARun(gateway);
});
