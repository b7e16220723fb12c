// `openclaw-troupe/harness`: the real engine on virtual time, for testing a config with no gateway or model.
import { encode } from "./native/addon.ts";
import { errorWith, type ErrorCode } from "./native/errors.ts";
import type { Effect, JsonValue, Query, TaskStatus, TurnOutcome } from "./native/generated.ts";
import { loadAddon } from "./native/loader.ts";
import type { ViewOf } from "./native/views.ts";

export type {
  Effect,
  Query,
  RunStatus,
  RunView,
  TaskStatus,
  TaskView,
  TurnRecord,
} from "./native/generated.ts";
export type { ErrorCode } from "./native/errors.ts";
export type { ViewOf } from "./native/views.ts";

/** A tool's reply, as a model would get it. */
export type ToolReply = Record<string, JsonValue>;

/** What `troupe simulate` writes for a line. A refusal is `reply.error`. */
export interface Played {
  reply: ToolReply;
  /** A `release` also has the `context` that its turn's model is given. */
  effects: (Effect & { context?: string | null })[];
}

export interface SimulationOptions {
  /** A folder to keep the state in, and to resume from. Default: memory. */
  state?: string;
  /** What the paths in a config object are relative to. Default: the working folder. */
  base?: string;
}

export interface TurnEnding {
  outcome?: TurnOutcome;
  /** The model's last words, or the cause of the error. */
  text?: string;
  tokens?: number;
}

export interface CheckEnding {
  /** What the command printed. */
  output?: string;
  /** Any but 0 fails it. */
  exitCode?: number;
}

interface NativeSimulation {
  play(line: string): string;
  close(): void;
}

interface Native {
  Simulation: {
    fromFile(path: string, state?: string): NativeSimulation;
    fromText(config: string, base: string, state?: string): NativeSimulation;
  };
}

/**
 * You play every agent, and time passes only when you say. All methods but `play` throw a refusal, whose `code`
 * is an {@link ErrorCode}. Match on that, since an error's words may change.
 *
 * No command is run, so end each `check` effect with {@link Simulation.endCheck}. Long hand-offs are really
 * saved in `sharedDir`, so do not simulate them with the folder that your agents use.
 *
 * @example
 * const team = new Simulation("examples/pipeline.json");
 * const run = team.start("release", "Fix the login");
 * team.finish("release/builder", "A fix");
 * team.awake(run); // ["reviewer"]
 */
export class Simulation {
  readonly #native: NativeSimulation;
  readonly #effects: Played["effects"] = [];

  /**
   * `config` is Troupe's config, a whole `openclaw.json`, or the path of either or of a team's folder.
   * A path starts at the working folder. Throws with every error in it.
   */
  constructor(config: object | string, { state, base = "." }: SimulationOptions = {}) {
    if (!config) throw new TypeError("A simulation needs a config, or the path of one.");
    const { Simulation } = loadAddon() as Native;
    this.#native =
      typeof config === "string"
        ? Simulation.fromFile(config, state)
        : Simulation.fromText(encode(config), base, state);
  }

  /**
   * Starts a run, and gives its id. It is asked for by the agent `main`, or by `agent:<id>`. `inputs` are the
   * values for a workflow's inputs, by name.
   */
  start(team: string, goal: string, as = "requester", inputs?: Record<string, JsonValue>): string {
    return this.call(as, "team_run", { action: "start", team, goal, inputs }).run_id as string;
  }

  /** Calls a tool as `requester`, `team/member` or `agent:<id>`. */
  call(as: string, tool: string, args: object = {}): ToolReply {
    return this.#expect({ as, tool, args });
  }

  /** Has `team/member` complete the task that it was woken to do or to approve, and end its turn. */
  finish(member: string, result: string): { task_id: string; status: TaskStatus; assigned_to: string } {
    return this.#expect({ finish: member, result }) as ReturnType<Simulation["finish"]>;
  }

  /** Ends the oldest running turn of `team/member`. */
  endTurn(member: string, ending: TurnEnding = {}): void {
    this.#expect({ turn_ended: member, ...ending });
  }

  /** Ends the `check` effect with this id: a gate's `verify`, or a stage's `run`. */
  endCheck(id: string, { output, exitCode }: CheckEnding = {}): void {
    this.#expect({ effect_done: id, output, exit_code: exitCode });
  }

  /** Lets time pass. Each deadline on the way fires at its own time. */
  advance(ms: number): void {
    this.#expect({ advance_ms: ms });
  }

  /** Shows part of the state, such as `{ of: "run", run }`. Times are milliseconds since 1970. */
  view<Asked extends Query>(query: Asked): ViewOf<Asked> {
    return this.#expect({ view: query }) as unknown as ViewOf<Asked>;
  }

  /** The members who are in a turn of this run, in the order in which they were woken. */
  awake(run: string): string[] {
    return this.view({ of: "turns", run }).turns.flatMap((turn) => (turn.end ? [] : [turn.member]));
  }

  /** The effects since the last time, in order. */
  takeEffects(): Played["effects"] {
    return this.play({ view: { of: "teams" } }).effects;
  }

  /** Plays any line of `troupe simulate`, and takes the effects. */
  play(line: object | string): Played {
    const played = JSON.parse(this.#native.play(typeof line === "string" ? line : encode(line))) as Played;
    return { reply: played.reply, effects: [...this.#effects.splice(0), ...played.effects] };
  }

  /** Releases the state folder. */
  close(): void {
    this.#native.close();
  }

  #expect(line: object): ToolReply {
    const { reply, effects, code } = JSON.parse(this.#native.play(encode(line))) as Played & {
      code?: ErrorCode;
    };
    for (const effect of effects) this.#effects.push(effect);
    if (typeof reply.error === "string") throw errorWith(code, reply.error);
    return reply;
  }
}
