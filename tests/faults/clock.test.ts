// The wall clock jumps under a running engine, as when a laptop wakes or the time is corrected.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Journal } from "../../sandbox/journal.ts";
import { hostConfig } from "./support/config.ts";
import { LINUX, newFolder, PATIENT, preload } from "./support/disk.ts";
import { Owner } from "./support/owner.ts";
import { tool } from "./support/writes.ts";

const HOURS_8 = 8 * 3600;
/** Each deadline is this far away, so that it is seen to come neither early nor late. */
const DUE_SECONDS = 3;
const ROOM = { channel: "telegram", conversation: "-100", group: true };
const botIn = (agent) => ({ ...ROOM, agent, account: agent, session: `agent:${agent}:telegram:group:-100` });

function withSections(sections) {
  const host = hostConfig();
  host.bindings = ["main", "worker"].map((id) => ({
    agentId: id,
    match: { channel: "telegram", accountId: id },
  }));
  host.plugins.entries.troupe = { config: sections, hooks: { allowConversationAccess: true } };
  return host;
}

const start = tool("team_run", {
  action: "start",
  goal: "Sweep",
  tasks: [{ description: "Sweep", assign_to: "writer" }],
});
const dueMs = DUE_SECONDS * 1000;
const message = { id: "1", text: "Views?", group: true, authorized: true, command: false };
const companions = { main: { order: 1 }, worker: { order: 2 } };

/** A config, the requests that set a deadline, and the effect that the deadline has. */
const DEADLINES = {
  "a run": [hostConfig({ timeout: DUE_SECONDS }), start, "abort"],
  "an attempt": [hostConfig({ task_timeout: DUE_SECONDS }), start, "abort"],
  "a hand-off": [
    withSections({ handoff: { timeoutMs: dueMs } }),
    {
      type: "tool",
      origin: botIn("main"),
      tool: "team_handoff",
      args: { action: "send", to: "worker", task: "Sweep" },
    },
    "abort",
  ],
  "a held message": [
    withSections({ turns: { mode: "ordered", companions, maxHoldMs: dueMs } }),
    ["main", "worker"].map((bot) => ({ type: "chat", origin: botIn(bot), message })),
    "release",
  ],
};

for (const [direction, offset] of Object.entries({ forward: HOURS_8, back: -HOURS_8 })) {
  describe(`a clock that jumps ${direction}`, { ...LINUX, concurrency: 2 }, () => {
    for (const [subject, [host, requests, ending]] of Object.entries(DEADLINES)) {
      test(`leaves ${subject} the time that it had`, PATIENT, async (t) => {
        const owner = new Owner(t, { env: { LD_PRELOAD: preload("clock"), CLOCK_OFFSET: "0" } });
        await owner.configure(host);
        await owner.open(newFolder());
        const effects = new Journal("the effects", JSON.stringify);
        const follow = async () => {
          for (;;) for (const effect of await owner.poll()) effects.add(effect);
        };
        follow().catch(() => {});

        const began = performance.now();
        for (const request of [requests].flat()) assert.equal((await owner.call(request)).error, undefined);
        await owner.setVariable("CLOCK_OFFSET", `${offset}`);
        await owner.call({ type: "tick" });
        await effects.waitFor(({ type }) => type === ending);
        assert.ok(performance.now() - began > dueMs - 100, "it came early");
      });
    }
  });
}
