// An engine on the staged addon, driven through the same wrapper class as in a gateway.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { Config, Engine, type Reply } from "../../ts-wrapper/src/native/addon.ts";
import type { Effect, JsonValue, Origin, Request } from "../../ts-wrapper/src/native/generated.ts";
import { lookIn } from "../../ts-wrapper/src/native/loader.ts";
import { ROOT } from "../project.ts";

export const DIST = resolve(process.env.TROUPE_DIST || join(ROOT, "dist"));
lookIn(DIST);

export type Wake = Extract<Effect, { type: "wake" }>;
export type Args = Record<string, JsonValue>;

export const REQUESTER: Origin = { agent: "main", session: "agent:main:main" };
export const CREW = {
  description: "Builds features",
  coordination: "orchestrator",
  orchestrator: "lead",
  dynamic: true,
  members: {
    lead: { role: "Plans and reviews" },
    web: { role: "Front end", skills: ["react", "css"] },
    api: { role: "Back end", skills: ["api", "database"] },
  },
};

/** The temp folder may be in memory, where a sync costs nothing, so this is on the project's disk. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  mkdirSync(join(ROOT, "target"), { recursive: true });
  const folder = mkdtempSync(join(ROOT, "target", "bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The config of a gateway on which setup has run. */
export function configOf(troupe: object): Config {
  const entries = { main: {}, rex: {}, nova: {} };
  const host = { agents: { entries }, plugins: { entries: { troupe: { config: troupe } } } };
  const config = new Config(new Config(host, ROOT).planSetup(undefined, ROOT).config as object, ROOT);
  const error = config.problems().find(({ severity }) => severity === "error");
  if (error) throw new Error(`${error.path}: ${error.message}`);
  return config;
}

export function tasks(count: number, assignee: string): JsonValue[] {
  return Array.from({ length: count }, (_, index) => task(index, assignee));
}

export function task(index: number, assignee: string): Args {
  return { description: `Add page ${index} of the shop, with tests and a short note`, assign_to: assignee };
}

export class Rig {
  readonly engine: Engine;
  readonly #effects: Effect[] = [];
  readonly #notices: Extract<Effect, { type: "notify" }>[] = [];

  static async open(folder: string, config: Config): Promise<Rig> {
    return new Rig(await Engine.open(folder, config));
  }

  private constructor(engine: Engine) {
    this.engine = engine;
  }

  /** A refusal throws, so that no benchmark times one by mistake. */
  async call(request: Request): Promise<Reply> {
    const reply = await this.engine.call(request);
    if (reply.error) throw new Error(reply.error);
    return reply;
  }

  tool(caller: Origin | Wake, tool: string, args: Args): Promise<Reply> {
    return this.call({ type: "tool", origin: { agent: caller.agent, session: caller.session }, tool, args });
  }

  /** Gives the run's id. */
  async start(args: Args): Promise<string> {
    const goal = "Build the shop";
    return (await this.tool(REQUESTER, "team_run", { action: "start", goal, ...args })).run_id as string;
  }

  /** Drops the effects that come before it. */
  async next<Wanted extends Effect>(matches: (effect: Effect) => effect is Wanted): Promise<Wanted> {
    for (;;) {
      for (let effect; (effect = this.#effects.shift());) if (matches(effect)) return effect;
      await this.#poll();
    }
  }

  async #poll(): Promise<void> {
    const effects = await this.engine.poll();
    if (!effects) throw new Error("The engine has closed.");
    this.#effects.push(...effects);
    this.#notices.push(...effects.filter((effect) => effect.type === "notify"));
  }

  wakeOf(member: string): Promise<Wake> {
    return this.next((effect): effect is Wake => effect.type === "wake" && effect.to.endsWith(`/${member}`));
  }

  async endTurn({ id }: Wake, text = "Done."): Promise<void> {
    await this.call({ type: "turn_ended", id, outcome: "ok", text, tokens: 900 });
  }

  /** Confirms the notices up to the next result of a run. Each waits for the one before it. */
  async deliverResult(): Promise<void> {
    for (;;) {
      const notice = this.#notices.shift();
      if (!notice) await this.#poll();
      else await this.call({ type: "notice_ended", id: notice.id, error: null });
      if (notice?.kind === "result") break;
    }
    this.#effects.length = 0;
  }

  /** Hands in the wake's task as the page with this number, and ends the turn. */
  async completePage(wake: Wake, index: number): Promise<void> {
    const result = `Page ${index} is live. Its tests pass, and the note says how to change its prices.`;
    await this.tool(wake, "team_task", {
      action: "update",
      task_id: wake.task ?? "",
      status: "COMPLETED",
      result,
    });
    await this.endTurn(wake);
  }

  /** Fills the history with ended runs of this many tasks each. Gives the id of the first. */
  async addHistory(runs: number, tasksEach: number): Promise<string> {
    const ids: string[] = [];
    while (ids.length < runs) {
      ids.push(await this.start({ tasks: tasks(tasksEach, "web") }));
      await this.tool(REQUESTER, "team_run", { action: "cancel" });
      await this.deliverResult();
    }
    return ids[0] ?? "";
  }

  close(): Promise<void> {
    return this.engine.close();
  }
}

/** In microseconds. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) * 1000;
}
