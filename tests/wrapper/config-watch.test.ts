// The service takes in a mended config by itself, since a run that stands still makes no call.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import "./support/staged.ts";
import { Journal } from "../../sandbox/journal.ts";
import { ask, CONFIG_LOOK_MS, Service } from "../../ts-wrapper/src/service/service.ts";

const configWith = (rest) => {
  const members = { hand: { agent: "main", role_file: "role.md" } };
  const solo = { description: "Sweeps", coordination: "peer", members, ...rest };
  return {
    agents: { entries: { main: {} } },
    plugins: { entries: { troupe: { config: { teams: { solo } } } } },
  };
};

test("a run goes on once a typo is fixed, or a file can be read again", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const stateDir = mkdtempSync(join(tmpdir(), "troupe-watch-"));
  const [turns, notices] = ["turns", "notices"].map((name) => new Journal(name, JSON.stringify));
  const writeRole = () => writeFileSync(join(stateDir, "role.md"), "Sweeps");
  const errors = [];
  let config = configWith({});
  const start = () =>
    Service.start({
      stateDir,
      log: { warn() {}, error: (line) => errors.push(line) },
      config: () => config,
      turns: {
        run: (turn, signal) =>
          new Promise((end) => {
            signal.addEventListener("abort", () => end({ outcome: "error", text: "aborted", tokens: 0 }));
            turns.add(turn);
          }),
        abort() {},
      },
      deliver: async (notice) => void notices.add(notice),
      workspaceOf: () => stateDir,
    });
  const look = () => t.mock.timers.tick(CONFIG_LOOK_MS);
  const turn = (index) => turns.waitFor(Boolean, { since: index });
  const standsStill = (since) => notices.waitFor(({ text }) => text.includes("stands still"), { since });

  writeRole();
  let service = await start();
  t.after(() => service.stop().then(() => rmSync(stateDir, { recursive: true })));
  const origin = { agent: "main", session: "agent:main:main", channel: "telegram", conversation: "7" };
  const started = await ask({
    type: "tool",
    origin,
    tool: "team_run",
    args: { action: "start", goal: "Sweep" },
  });
  assert.equal(started.error, undefined);
  await turn(0);

  config = configWith({ notfy: "all" });
  look();
  await standsStill(0);
  config = configWith({});
  look();
  await turn(1);

  await service.stop();
  rmSync(join(stateDir, "role.md"));
  const since = notices.entries.length;
  service = await start();
  await standsStill(since);
  look();
  assert.equal(errors.filter((line) => line.includes("role_file")).length, 1, "an error is logged once");
  writeRole();
  look();
  assert.equal((await turn(2)).run, started.run_id);
});
