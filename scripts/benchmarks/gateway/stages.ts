// A ten-stage run against the same ten turns started directly.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Config } from "../../../sandbox/config.ts";
import { PATIENCE_MS } from "../../../sandbox/journal.ts";
import type { ModelCall, ModelRequest, Step } from "../../../sandbox/model.ts";
import { Simulation } from "../../../ts-wrapper/src/harness.ts";
import type { DirectTurn } from "./direct-plugin/index.ts";
import type { Figure } from "../figure.ts";
import { interleave, ratioOf } from "./pairs.ts";
import { enablePlugin, type Rig } from "./rig.ts";

const STAGES = 10;
const ROUNDS = 8;
const TARGET = { atMost: 1.05 };
const GOAL = "Take the article through every stage.";
const RESULT = "This stage is done, and the article is ready for the next.";
/** Added to the message of a direct turn that is to call no tool. */
const BARE = " Just answer.";

/** One member does it all. With two, each stage would start before the last one's turn ends, and hide the gap. */
export const STAGE_TEAMS = {
  line: {
    description: "Works in stages",
    coordination: "peer",
    members: { hand: { role: "Does each stage" } },
    workflow: {
      template: {
        stages: Array.from({ length: STAGES }, (_, i) => ({ name: `stage-${i + 1}`, role: "hand" })),
      },
    },
  },
};

/** The model answers at once, so that there is no wait for Troupe's share to hide behind. */
export function playStage({ prompt, system, tools }: ModelRequest): Step {
  if (prompt.includes(BARE)) return { say: RESULT };
  if (tools.some(({ name }) => name === "report")) return { call: "report", args: { result: RESULT } };
  const task_id = /## Task (t\d+)/.exec(system)?.[1];
  return { call: "team_task", args: { action: "update", task_id, status: "COMPLETED", result: RESULT } };
}

export function addDirectPlugin(config: Config): void {
  enablePlugin(config, "direct");
  config.plugins = { ...config.plugins, load: { paths: [join(import.meta.dirname, "direct-plugin")] } };
}

export async function measureStages(rig: Rig, rounds = ROUNDS): Promise<Figure[]> {
  const turns = rehearse();
  const bareTurns = turns.map((turn) => ({ ...turn, message: turn.message + BARE }));
  const sides = {
    troupe: () => timeRun(rig),
    direct: () => timeDirect(rig, turns),
    bare: () => timeDirect(rig, bareTurns),
  };
  await interleave(1, sides);
  const { troupe, direct, bare } = await interleave(rounds, sides);
  return [
    {
      measure: "A ten-stage run, against the same ten turns started directly",
      target: TARGET,
      ...ratioOf(troupe, direct),
    },
    {
      measure: "A ten-stage run, against ten turns that call no tool",
      target: TARGET,
      ...ratioOf(troupe, bare),
    },
  ];
}

/** The turns that Troupe starts in such a run, with their agents and briefings. */
function rehearse(): DirectTurn[] {
  const simulation = new Simulation({ teams: STAGE_TEAMS });
  simulation.start("line", GOAL);
  for (let stage = 0; stage < STAGES; stage++) simulation.finish("line/hand", RESULT);
  const wakes = simulation.takeEffects().filter((effect) => effect.type === "wake");
  simulation.close();
  return wakes.map(({ agent, message, system }) => ({ agent, message, system }));
}

/** Until the last turn's end is on disk, which is later than the run's own end. */
async function timeRun(rig: Rig): Promise<number> {
  const [stored, since, began] = [rig.stored(), rig.model.log.length, performance.now()];
  const run = (await rig.operate("troupe.run", { team: "line", goal: GOAL })).run_id as string;
  await rig.model.waitFor(() => true, { since: since + STAGES - 1, timeoutMs: STAGES * PATIENCE_MS });
  await rig.drained(run);
  const time = performance.now() - began;

  checkTurns(rig.model.log.slice(since));
  assert.equal(stored.view({ of: "run", run }).status, "COMPLETED");
  const counted = stored.view({ of: "turns", run }).turns.filter(({ end, tokens }) => end === "ok" && tokens);
  assert.equal(counted.length, STAGES, "Each turn must end well, with its tokens counted.");
  return time;
}

async function timeDirect(rig: Rig, turns: DirectTurn[]): Promise<number> {
  const [since, began] = [rig.model.log.length, performance.now()];
  await rig.rpc.call("direct.run", { turns }, { timeoutMs: STAGES * PATIENCE_MS });
  const time = performance.now() - began;
  checkTurns(rig.model.log.slice(since));
  return time;
}

/** Throws unless the model saw ten briefed turns in fresh sessions. A call that failed would add a request. */
function checkTurns(calls: ModelCall[]): void {
  assert.equal(calls.length, STAGES, "The model got another number of requests.");
  calls.forEach(({ system, messages }, index) => {
    assert.match(system, new RegExp(`stage-${index + 1}\\b`));
    assert.ok(!messages.some(({ role }) => role === "assistant"), "A session was not new.");
  });
}
