// Carries out the engine's effects, and reports how each ended.
import { resolve } from "node:path";
import { runCheck } from "../native/exec.ts";
import type { Effect, Request } from "../native/generated.ts";
import { runGit } from "../native/git.ts";
import { holds } from "./holds.ts";
import type { EffectOf, Host, Post } from "./ports.ts";
import { isDue } from "./queued.ts";
import { Undelivered } from "./refusals.ts";
import { readable } from "./usage.ts";
import { messageOf, troupeFolder } from "../base/util.ts";

export class EffectRunner {
  readonly #host: Host;
  readonly #send: (report: Request) => void;
  /** Turns, checks and git jobs under way, by id. */
  readonly #running = new Map<string, { control: AbortController; done: Promise<void> }>();
  #stopped = false;

  constructor(host: Host, send: (report: Request) => void) {
    this.#host = host;
    this.#send = send;
  }

  run(effect: Effect): void {
    const { id } = effect;
    // Even when stopped, because a gateway that is shutting down waits for the messages that are held.
    if (effect.type === "release") return holds.release(id, effect.turn === "skip" ? "skip" : "go");
    if (this.#stopped) return;
    switch (effect.type) {
      case "wake":
        return this.#track(id, (signal) => this.#wake(effect, signal));
      case "check":
        return this.#track(id, (signal) => this.#check(effect, signal));
      case "git":
        return this.#track(id, (signal) => this.#git(effect, signal));
      case "abort":
        if (!this.#running.has(id)) return this.#host.turns.abort(effect.session);
        return this.#running.get(id)?.control.abort();
      case "cancel_check":
      case "cancel_git":
        return this.#running.get(id)?.control.abort();
      case "notify":
      case "post":
        return void this.#deliver(effect).then(this.#send);
    }
  }

  isRunning(id: string): boolean {
    return this.#running.has(id);
  }

  /**
   * Stops turns, checks and git jobs, and reports none of them: to the next start they were interrupted, and did not fail.
   * A post that is under way is still reported, since the next start could not tell whether it arrived.
   */
  async stop(): Promise<void> {
    this.#stopped = true;
    const running = [...this.#running.values()];
    for (const { control } of running) control.abort();
    await Promise.all(running.map(({ done }) => done));
  }

  async #wake(wake: EffectOf<"wake">, signal: AbortSignal): Promise<Request> {
    const report = await this.#host.turns.run(wake, signal);
    return { type: "turn_ended", id: wake.id, ...report, ...readable(report) };
  }

  #track(id: string, work: (signal: AbortSignal) => Promise<Request>): void {
    const control = new AbortController();
    const done = work(control.signal).then(
      (report) => this.#report(report),
      // The engine's deadline for it takes over.
      (error: unknown) => this.#host.log.error(`${id} could not be run: ${messageOf(error)}`),
    );
    this.#running.set(id, { control, done: done.finally(() => this.#running.delete(id)) });
  }

  async #check(effect: EffectOf<"check">, signal: AbortSignal): Promise<Request> {
    const { id, command, cwd, agent, timeout_ms, given } = effect;
    const workspace = resolve(this.#host.workspaceOf(agent, effect.cli));
    const stage = given && { given, workspace, state: troupeFolder(this.#host.stateDir) };
    const check = { command, cwd: resolve(workspace, cwd ?? "."), timeoutMs: timeout_ms, stage };
    const verdict = (await this.#host.checkSandboxed?.(effect, signal)) ?? (await runCheck(check, signal));
    return { type: "check_ended", id, ...verdict };
  }

  async #git({ id, job }: EffectOf<"git">, signal: AbortSignal): Promise<Request> {
    return { type: "git_ended", id, report: await runGit(troupeFolder(this.#host.stateDir), job, signal) };
  }

  /** The engine keeps posts in order, and decides what follows a failure. */
  async #deliver(post: Post): Promise<Request> {
    const { id } = post;
    const type = post.type === "notify" ? "notice_ended" : "post_ended";
    try {
      const isWanted = post.type === "post" || post.kind !== "chat" || (await isDue(post.run));
      const messages = (isWanted && (await this.#host.deliver(post))) || undefined;
      return type === "notice_ended" ? { type, id, error: null, messages } : { type, id, outcome: "sent" };
    } catch (thrown) {
      const error = messageOf(thrown);
      this.#host.log.warn(`${nameOf(post)} was not delivered: ${error}`);
      const { outcome, partsSent, messages } =
        thrown instanceof Undelivered ? thrown : new Undelivered(error, "failed");
      const report = { id, outcome, error, parts_sent: partsSent };
      return type === "notice_ended" ? { type, ...report, messages } : { type, ...report };
    }
  }

  #report(request: Request): void {
    if (!this.#stopped) this.#send(request);
  }
}

function nameOf(post: Post): string {
  if (post.type === "post") return `A post of chain ${post.chain}`;
  return post.kind === "chat" ? "A notice to a chat" : `A notice of run ${post.run}`;
}
