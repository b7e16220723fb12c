// The real service and engine in this process, on a host whose turns and deliveries the test ends.
import { Journal } from "../../../sandbox/journal.ts";
import { ask, Service } from "../../../ts-wrapper/src/service/service.ts";
import { troupeFolder } from "../../../ts-wrapper/src/base/util.ts";
import { hostConfig } from "./config.ts";
import { newFolder } from "./disk.ts";
import { tool } from "./writes.ts";

const ABORTED = { outcome: "error", text: "aborted", tokens: 0 };

export const startRun = () =>
  ask(
    tool("team_run", {
      action: "start",
      goal: "Sweep",
      tasks: [{ description: "Sweep", assign_to: "writer" }],
    }),
  );

export function fakeHost(workflow) {
  const [stateDir, config] = [newFolder(), hostConfig(workflow)];
  const [turns, notices, logged] = ["turns", "notices", "lines"].map(
    (name) => new Journal(name, JSON.stringify),
  );
  const pending = (journal, effect, signal) =>
    new Promise((end) => {
      signal?.addEventListener("abort", () => end(ABORTED));
      journal.add({ ...effect, end });
    });
  const host = {
    stateDir,
    log: { warn: (line) => logged.add(line), error: (line) => logged.add(line) },
    config: () => config,
    turns: { run: (turn, signal) => pending(turns, turn, signal), abort() {} },
    deliver: (notice) => (notice.kind === "result" ? pending(notices, notice) : Promise.resolve()),
    workspaceOf: () => stateDir,
  };
  return {
    folder: troupeFolder(stateDir),
    turns,
    notices,
    logged,
    start: () => Service.start(host),
    turn: (index) => turns.waitFor(Boolean, { since: index }),
    line: (pattern) => logged.waitFor((line) => pattern.test(line)),
  };
}
