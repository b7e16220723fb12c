// `openclaw troupe` without the host: the commands run in a process of their own, on the real addon, and the
// test's process is the gateway and plays the members.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import "./staged.ts";
import { openConsole } from "../../../sandbox/console.ts";
import { Journal } from "../../../sandbox/journal.ts";
import { serve } from "../../../sandbox/serve.ts";
import { troupeFolder } from "../../../ts-wrapper/src/base/util.ts";
import { Config, Engine } from "../../../ts-wrapper/src/native/addon.ts";
import { EffectRunner } from "../../../ts-wrapper/src/service/effects.ts";
import { METHODS } from "../../../ts-wrapper/src/service/operator.ts";

const solo = (rest) => ({
  description: "Works",
  coordination: "peer",
  members: { hand: { agent: "worker" } },
  ...rest,
});
const TEAMS = {
  solo: solo({ requesters: ["telegram:7"] }),
  gated: solo({ workflow: { gates: { COMPLETED: { approver: "human" } } } }),
  led: solo({ coordination: "orchestrator", orchestrator: "hand" }),
  開発: solo({ description: "作る" }),
};
const SECTIONS = { teams: TEAMS, switching: {}, handoff: {} };
/** The effects that need no host, which the desk carries out. */
const CHORES = ["git", "cancel_git", "check", "cancel_check"];

export async function openDesk(
  t,
  { running = true, sections = SECTIONS, env: shared = {}, config = {} } = {},
) {
  const host = {
    agents: { entries: { main: {}, worker: {} } },
    plugins: { entries: { troupe: { config: sections } } },
    ...config,
  };
  const stateDir = mkdtempSync(join(tmpdir(), "troupe-commands-"));
  const effects = new Journal("the effects", JSON.stringify);
  const consoles = [];
  const holds = new Map();
  let engine, chores;
  let taken = 0;

  const method = async (name, params) => engine.call(await METHODS[name](params));
  const server = await serve(async (request, response) => {
    const { name, params } = await json(request);
    response.end(JSON.stringify(await method(name, params).catch(({ message }) => ({ error: message }))));
  });
  t.after(async () => {
    for (const console of consoles) console.close();
    await Promise.all([server.close(), shutDown()]);
    rmSync(stateDir, { recursive: true, force: true, maxRetries: 5 });
  });

  async function boot() {
    const opened = (engine = await Engine.open(troupeFolder(stateDir), new Config(host, stateDir)));
    const log = { warn: console.warn, error: console.error };
    chores = new EffectRunner(
      { stateDir, log, workspaceOf: () => stateDir },
      (report) => void opened.call(report),
    );
    void (async () => {
      for (let batch; (batch = await opened.poll());) batch.forEach(take);
    })();
  }

  function take(effect) {
    effects.add(effect);
    if (CHORES.includes(effect.type))
      void Promise.resolve(holds.get(effect.job?.step)).then(() => chores.run(effect));
  }

  async function shutDown() {
    await chores?.stop();
    await engine?.close();
  }

  /** From now on, git jobs of this kind start only after `release`. */
  function holdGit(step) {
    const { promise, resolve: release } = Promise.withResolvers();
    holds.set(step, promise);
    return {
      release,
      reached: effects.waitFor(({ job }) => job?.step === step, { since: effects.entries.length }),
    };
  }

  /** Starts one of the functions of run-commands.ts. */
  function launch(name, args, options = {}) {
    const job = JSON.stringify({ stateDir, host, url: server.url, name, args });
    const env = {
      PATH: process.env.PATH,
      TROUPE_DIST: process.env.TROUPE_DIST,
      TZ: "UTC",
      ...shared,
      ...options.env,
    };
    const driver = join(import.meta.dirname, "command-process.ts");
    consoles.push(openConsole([process.execPath, driver, job], { ...options, env }));
    return consoles.at(-1);
  }

  /** The next turn, with a function that takes it. */
  async function nextTurn() {
    const wake = await effects.waitFor(({ type }) => type === "wake", { since: taken });
    taken = effects.entries.indexOf(wake) + 1;
    const origin = { agent: wake.agent, session: wake.session };
    const tool = (tool, args) => engine.call({ type: "tool", origin, tool, args });
    const end = (tokens = 1200, more = {}) =>
      engine.call({ type: "turn_ended", id: wake.id, outcome: "ok", text: "", tokens, ...more });
    const update = (status, fields) =>
      tool("team_task", { action: "update", task_id: wake.task, status, ...fields });
    return {
      ...wake,
      tool,
      end,
      update,
      report: (status, fields) => update(status, fields).then(() => end()),
    };
  }

  if (running) await boot();
  return {
    stateDir,
    effects: effects.entries,
    boot,
    launch,
    nextTurn,
    call: (request) => engine.call(request),
    method,
    shutDown,
    holdGit,
    command: (name, ...args) => launch(name, args).ended,
    start: (team, goal) => method("troupe.run", { team, goal }),
    steer: (words) => method("troupe.team", { words }),
    async complete(team, goal, result = "Done.") {
      await this.start(team, goal);
      await (await nextTurn()).report("COMPLETED", { result });
    },
  };
}
