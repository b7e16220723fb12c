// What the wrapper needs from a host. `host/` provides it from OpenClaw.
import type { CliLaunch, Effect, Request } from "../native/generated.ts";

export type EffectOf<Type extends Effect["type"]> = Extract<Effect, { type: Type }>;

/** A notice, or a line of a hand-off. */
export type Post = EffectOf<"notify" | "post">;

/** A request's own fields, without those that say which effect it answers. */
export type Report<Type extends Request["type"]> = Omit<Extract<Request, { type: Type }>, "type" | "id">;

export interface Turns {
  /** Resolves when the turn has ended or `signal` has stopped it. Never rejects. */
  run(turn: EffectOf<"wake">, signal: AbortSignal): Promise<Report<"turn_ended">>;
  /** Stops whatever an earlier instance of the plugin left running or queued in `session`. */
  abort(session: string): void;
}

export interface Host {
  /** The host's state folder. */
  stateDir: string;
  log: { warn(message: string): void; error(message: string): void };
  turns: Turns;
  /** The parts of the live config that Troupe reads. The same object until one of them changes. */
  config(): object;
  /**
   * Gives the platform's ids of the messages with its text, if it has any. A second call with the same effect
   * does not repeat it. Any error but `Undelivered` is worth a retry.
   */
  deliver(post: Post): Promise<string[] | void>;
  /** With `cli`, the folder of that command-line member. */
  workspaceOf(agent: string, cli?: CliLaunch): string;
  /** Runs the check if its member has a sandbox, and otherwise gives undefined. Never rejects. */
  checkSandboxed?(check: EffectOf<"check">, signal: AbortSignal): Promise<Report<"check_ended"> | undefined>;
}

/** The host's config file, as `openclaw troupe setup` edits it. */
export interface ConfigFile {
  /**
   * `config` is as the host understands it, and `written` is as the file has it. `authored` is between them,
   * with the included files but with its `${ENV}` references.
   */
  read(): Promise<{ config: object; written: unknown; authored?: object; hash?: string }>;
  /** Fails if the file has changed since `hash` was read. */
  write(config: object, removedAgents: string[], hash?: string): Promise<void>;
}
