// Each config in the manual is valid, with no warning.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { launcherOf } from "../../sandbox/hosts.ts";
import { CONFIG_KINDS, keysIn, readersFolder, troupe } from "./support/manual/configs.ts";
import { checkManual, faultsAmong, fenced } from "./support/manual/pages.ts";

checkManual(
  "Troupe takes each of its configs",
  (page) =>
    faultsAmong(
      page.blocks.filter(({ kind }) => kind in CONFIG_KINDS),
      ({ kind, text }) => {
        const folder = readersFolder({ "config.json": JSON.stringify(CONFIG_KINDS[kind](text)) });
        const { status, stderr } = troupe(["check", "config.json"], folder);
        assert.ok(status === 0 && stderr === "", stderr);
      },
    ),
  [
    [fenced("json", '{ "teams": }'), /JSON/],
    [fenced("json5", "{ retention: { weeks: 3 } }"), /error: .*weeks/],
    [fenced("json5 team", 'workflow: { approve: ["everything"] }'), /error: .*approve/],
    [fenced("json5 team", "workflow: { gates: { WORKING: { require_result: true } } }"), /warning: /],
  ],
);

checkManual(
  "OpenClaw takes each config that is meant for it",
  (page) =>
    faultsAmong(
      page.blocks.filter(({ kind }) => kind === "json5 host"),
      ({ text }) => {
        const HOME = readersFolder({ ".openclaw/openclaw.json": JSON.stringify(keysIn(text)) });
        const env = { HOME, PATH: process.env.PATH, TMPDIR: join(HOME, ".openclaw") };
        const words = [launcherOf(), "config", "validate"];
        const { status, stdout, stderr } = spawnSync(process.execPath, words, { env, encoding: "utf8" });
        assert.ok(status === 0, stdout + stderr);
      },
    ),
  [[fenced("json5 host", "models: { provider: {} }"), /"provider"/]],
);
