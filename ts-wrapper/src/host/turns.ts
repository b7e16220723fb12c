// Runs members' turns on the host. Call this from the service's own loop: the host refuses a turn that is
// started from a tool call which has already ended.
import { setTimeout as sleep } from "node:timers/promises";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { buildAgentMainSessionKey, resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import type { EffectOf, Report, Turns } from "../ports.ts";
import { liveConfig } from "./config.ts";
import { guardsGrants, underGrant } from "./grants.ts";

type Turn = EffectOf<"wake">;
type Ending = Awaited<ReturnType<OpenClawPluginApi["runtime"]["subagent"]["waitForRun"]>>;

interface TranscriptMessage {
  role?: string;
  content?: string | { type: string; text?: string }[];
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number };
  errorMessage?: string;
  stopReason?: string;
  __openclaw?: { runId?: string };
}

/** An ending interrupts a wait at once; this only sets how soon a run that the host lost is noticed. */
const WAIT_MS = 30_000;
/** The host answers some waits at once (a queued run, a gateway that is shutting down). */
const MIN_WAIT_MS = 1_000;
/** The most that the host returns. */
const TRANSCRIPT_LIMIT = 1_000;
/** The host cuts the reply in a run's ending to about this length. */
const REPLY_CUT = 4_000;
const STOPPED: Ending = { status: "error", error: "aborted" };
const UNGUARDED = "The gateway has not yet reloaded Troupe with its dynamic team. Restart the gateway.";

export function hostTurns(api: OpenClawPluginApi): Turns {
  const { subagent, tasks } = api.runtime;
  /** Aborts in progress, by session. The next turn waits for them, or they would stop it too. */
  const aborting = new Map<string, Promise<unknown>>();

  const config = (): OpenClawConfig => liveConfig(api);

  /** The host books a plugin's run as a background task of that agent's main session. */
  function owner(session: string): { sessionKey: string } {
    const { scope, mainKey } = config().session ?? {};
    const agentId = resolveAgentIdFromSessionKey(session);
    return { sessionKey: scope === "global" ? "global" : buildAgentMainSessionKey({ agentId, mainKey }) };
  }

  const isLive = (task?: { status: string }): boolean =>
    task?.status === "running" || task?.status === "queued";

  /** Cancelling the task reaches a run that is queued or preparing; the harness's abort does not. */
  async function cancel(session: string, runId?: string): Promise<void> {
    try {
      const runs = tasks.async.runs.bindSession(owner(session));
      for (const task of runId ? [await runs.resolve(runId)] : await runs.list()) {
        if (task?.childSessionKey !== session || !isLive(task)) continue;
        const result = await tasks.runs
          .bindSession(owner(session))
          .cancel({ taskId: task.id, cfg: config() });
        if (!result.cancelled) api.logger.warn(`Turn ${task.runId} was not cancelled: ${result.reason}`);
      }
    } catch (error) {
      api.logger.warn(`Could not stop the turn in ${session}: ${formatErrorMessage(error)}`);
    }
  }

  function stop(session: string, runId?: string): Promise<void> {
    const done = Promise.resolve(aborting.get(session)).then(() => cancel(session, runId));
    aborting.set(session, done);
    return done.finally(() => {
      if (aborting.get(session) === done) aborting.delete(session);
    });
  }

  async function waitForEnding(turn: Turn, signal: AbortSignal): Promise<Ending> {
    let lost = false;
    while (!signal.aborted) {
      const began = performance.now();
      const seen = await unlessAborted(subagent.waitForRun({ runId: turn.id, timeoutMs: WAIT_MS }), signal);
      if (!seen) break;
      if (hasEnded(seen)) return seen;
      // A run that the host has forgotten looks like one still going, so ask its task. Twice, because the
      // task can end just before the ending is published.
      const live = isLive(await tasks.async.runs.bindSession(owner(turn.session)).resolve(turn.id));
      if (lost && !live) return { status: "error", error: "the host lost track of the turn" };
      lost = !live;
      await sleep(Math.max(0, began + MIN_WAIT_MS - performance.now()));
    }
    return STOPPED;
  }

  async function play(turn: Turn, signal: AbortSignal): Promise<Ending> {
    await aborting.get(turn.session);
    if (signal.aborted) return STOPPED;
    await subagent.run({
      sessionKey: turn.session,
      message: turn.message,
      extraSystemPrompt: turn.system,
      idempotencyKey: turn.id,
      // The default lane is shared with people's chats, and any other name runs one turn at a time.
      lane: "subagent",
      ...modelOf(turn),
    });
    return waitForEnding(turn, signal);
  }

  /** What the model said in this turn. The host reports token use nowhere else without a hook. */
  async function repliesOf(turn: Turn): Promise<TranscriptMessage[]> {
    try {
      const { messages } = await subagent.getSessionMessages({
        sessionKey: turn.session,
        limit: TRANSCRIPT_LIMIT,
      });
      return (messages as TranscriptMessage[]).filter(
        (message) => message.role === "assistant" && message.__openclaw?.runId === turn.id,
      );
    } catch (error) {
      api.logger.warn(`Could not read the token use of turn ${turn.id}: ${formatErrorMessage(error)}`);
      return [];
    }
  }

  async function run(turn: Turn, signal: AbortSignal): Promise<Report<"turn_ended">> {
    const ending = await play(turn, signal).catch((error: unknown): Ending => ({
      status: "error",
      error: formatErrorMessage(error),
    }));
    // A turn that is reported as failed must not go on working, whatever the reason was.
    if (ending.status !== "ok" && ending.endedAt === undefined) await stop(turn.session, turn.id);
    const replies = await repliesOf(turn);
    const tokens = replies.reduce((sum, reply) => sum + tokensOf(reply), 0);
    const last = replies.at(-1);
    if (ending.status !== "ok") return { outcome: "error", text: causeOf(ending, last), tokens };
    return {
      outcome: last?.stopReason === "length" ? "cut_off" : "ok",
      text: finalText(ending, last),
      tokens,
    };
  }

  return {
    async run(turn, signal) {
      const grant = turn.launch?.grant;
      if (!grant) return run(turn, signal);
      if (!guardsGrants(api)) return { outcome: "not_started", text: UNGUARDED, tokens: 0 };
      return underGrant(turn.session, grant, () => run(turn, signal));
    },
    abort: (session) => void stop(session),
  };
}

function modelOf({ launch }: Turn): { provider?: string; model?: string } {
  const [provider, ...id] = launch?.grant?.model?.split("/") ?? [];
  return provider ? { provider, model: id.join("/") } : {};
}

/** "timeout" means both that the wait ran out and that the run did. Only the second has an end time. */
function hasEnded({ status, endedAt, pendingError }: Ending): boolean {
  if (status === "timeout") return endedAt !== undefined && !pendingError;
  return status !== "pending";
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => resolve(undefined);
    signal.addEventListener("abort", giveUp, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

function tokensOf({ usage = {} }: TranscriptMessage): number {
  return (usage.input ?? 0) + (usage.output ?? 0) + (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0);
}

function finalText({ terminalReply }: Ending, last?: TranscriptMessage): string {
  if (terminalReply?.disposition !== "visible") return "";
  if (terminalReply.text.length < REPLY_CUT) return terminalReply.text;
  const content = last?.content ?? "";
  const whole =
    typeof content === "string"
      ? content
      : content.flatMap((part) => (part.type === "text" ? (part.text ?? []) : [])).join("\n");
  return whole.trim() || terminalReply.text;
}

/** The host's summary of a provider error is a guess, so the provider's own words go with it. */
function causeOf({ status, error }: Ending, last?: TranscriptMessage): string {
  if (status === "timeout") return `the host timed the turn out${error ? `: ${error}` : ""}`;
  const summary = error ?? "the turn failed";
  const detail = error === STOPPED.error ? undefined : last?.errorMessage;
  return detail && !summary.includes(detail) ? `${summary} (${detail})` : summary;
}
