// A new Cargo project depends on Troupe by its git URL, and runs a team.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch } from "../wrapper/support/packed.ts";
import { BUILD_MS, CARGO_TARGET_DIR, repository } from "./support/repository.ts";

test("a Cargo project that depends on the git URL runs a team", { timeout: BUILD_MS }, (t) => {
  const { folder, url } = repository(t);
  const project = scratch(t);
  const dependencies = ["troupe-core", "troupe-runtime"].map((name) => `${name} = { git = "${url}" }\n`);
  const manifest = `[package]\nname = "embedder"\nedition = "2024"\n\n[dependencies]\n${dependencies.join("")}`;
  writeFileSync(join(project, "Cargo.toml"), manifest);
  mkdirSync(join(project, "src"));
  copyFileSync(join(folder, "runtime/examples/drive_a_team.rs"), join(project, "src/main.rs"));

  const env = { ...process.env, CARGO_TARGET_DIR: join(CARGO_TARGET_DIR, "embedder") };
  const output = execFileSync("cargo", ["run", "--quiet", "--", "state"], {
    cwd: project,
    env,
    encoding: "utf8",
  });
  assert.match(output, /r0001 is COMPLETED: 4 words; neve ro ddo reven\n$/);
});
