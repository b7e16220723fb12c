// The host's own `git:` install, which runs no build.
import assert from "node:assert/strict";
import { globSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { configEditor } from "../gateway/support/operator.ts";
import { npm } from "../wrapper/support/packed.ts";
import { BUILD_MS, CARGO_TARGET_DIR, repository } from "./support/repository.ts";
import { finishesARun, installed, say, setUp } from "./support/trial.ts";

const NAMES_THE_COMMAND = /not built yet.*run `openclaw (troupe build)`/;

/** The sandbox has its own home and no network, so the build gets this user's toolchain and filled caches. */
async function offlineBuild(clone) {
  await npm(clone, ["ci"]);
  const setting = async (name) => (await npm(clone, ["config", "get", name])).trim();
  return {
    npm_config_cache: await setting("cache"),
    npm_config_registry: await setting("registry"),
    npm_config_offline: "true",
    CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), ".cargo"),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
    CARGO_NET_OFFLINE: "true",
    CARGO_TARGET_DIR,
    TROUPE_PROFILE: process.env.TROUPE_PROFILE,
  };
}

test("a git: install names one command, after which a run finishes", { timeout: BUILD_MS }, async (t) => {
  const { folder, url } = repository(t);
  const gateway = await installed(t, `git:${url}`);
  await gateway.start();
  await gateway.waitForLog(NAMES_THE_COMMAND);
  const refused = await gateway.cli("troupe", "setup", "--yes");
  assert.match(refused.stderr, NAMES_THE_COMMAND);
  assert.equal(refused.code, 1);
  const reply = await say(gateway, "/team");
  assert.match(reply, NAMES_THE_COMMAND);
  const command = NAMES_THE_COMMAND.exec(reply)[1].split(" ");

  // The sandbox's home has no Rust toolchain, and this PATH has none either.
  const failed = await gateway.cliWith({ env: { PATH: gateway.dir } }, ...command);
  assert.match(failed.stderr, /needs Rust.*run `openclaw troupe build` again/s);
  assert.equal(failed.code, 1);

  const [root] = globSync(join(gateway.stateDir, "git", "*", "repo"));
  const before = readdirSync(root);
  const built = await gateway.cliWith({ env: await offlineBuild(folder), timeoutMs: BUILD_MS }, ...command);
  assert.match(built.stdout, /the gateway has loaded it/, built.stdout + built.stderr);
  assert.equal(built.code, 0);
  assert.deepEqual(readdirSync(root).sort(), [...before, "dist"].sort(), "the host copies all that is here");

  await configEditor(gateway).reconfigure(() => setUp(gateway));
  await finishesARun(gateway);
});
