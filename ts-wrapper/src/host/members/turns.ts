// Runs members' turns on the host. Call this from the service's own loop: the host refuses a turn that is
// started from a tool call which has already ended.
import { setTimeout as sleep } from "node:timers/promises";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawConfig, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { buildAgentMainSessionKey, resolveAgentIdFromSessionKey } from "openclaw/plugin-sdk/routing";
import { personaIn } from "./persona.ts";
import type { EffectOf, Report, Turns } from "../../service/ports.ts";
import { NOTHING, total, UNRECORDED, type Usage } from "../../service/usage.ts";
import { liveConfig } from "../gateway/config.ts";
import { guardsGrants, underGrant } from "./grants.ts";
import { fallbacksOf, mayChoose, split } from "./models.ts";
import { isSandboxed } from "./sandbox.ts";
import { Startup } from "../gateway/startup.ts";
import { textOf, workIn, type TranscriptMessage } from "./transcripts.ts";
import { inTries, type Try } from "../../service/tries.ts";
import { helpersOf, keepingSystem } from "./yields.ts";

type Turn = EffectOf<"wake">;
type Task = Awaited<
  ReturnType<ReturnType<OpenClawPluginApi["runtime"]["tasks"]["async"]["runs"]["bindSession"]>["list"]>
>[number];
type Ending = Awaited<ReturnType<OpenClawPluginApi["runtime"]["subagent"]["waitForRun"]>>;

/** An ending interrupts a wait at once; this only sets how soon a run that the host lost is noticed. */
const WAIT_MS = 30_000;
/** The host answers some waits at once (a queued run, a gateway that is shutting down). */
const MIN_WAIT_MS = 1_000;
/** The host cuts the reply in a run's ending to about this length. */
const REPLY_CUT = 4_000;
/** The host's own limit for each of an agent's files. */
const PERSONA_CHARS = 20_000;
const FIRST_DELETE_PAUSE_MS = 50;
const LAST_DELETE_PAUSE_MS = 3_200;
const STOPPED: Ending = { status: "error", error: "aborted" };
const LOST: Ending = { status: "error", error: "the host lost track of the turn" };
/** The host's default for `agents.defaults.timeoutSeconds`. */
const HOST_LIMIT_SECONDS = 172_800;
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

  /** A run that continues one that yielded has no task of its own, but takes over that one's. */
  async function tasksOf(session: string, runId?: string): Promise<Task[]> {
    const runs = tasks.async.runs.bindSession(owner(session));
    const own = runId && (await runs.resolve(runId));
    return own
      ? [own]
      : (await runs.list()).filter((task) => task.childSessionKey === session && isLive(task));
  }

  /** Cancelling the task reaches a run that is queued or preparing; the harness's abort does not. */
  async function cancel(session: string, runId?: string): Promise<void> {
    try {
      for (const task of (await tasksOf(session, runId)).filter(isLive)) {
        const result = await tasks.runs
          .bindSession(owner(session))
          .cancel({ taskId: task.id, cfg: config() });
        if (!result.cancelled) api.logger.warn(`Turn ${task.runId} was not cancelled: ${result.reason}`);
      }
    } catch (error) {
      api.logger.warn(`Could not stop the turn in ${session}: ${formatErrorMessage(error)}`);
    }
  }

  function stop(session: string, runId?: string, startup?: Startup): Promise<void> {
    const done = Promise.all([aborting.get(session), startup?.untilSafeToStop()]).then(() =>
      cancel(session, runId),
    );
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
      const live = (await tasksOf(turn.session, turn.id)).some(isLive);
      if (lost && !live) return LOST;
      lost = !live;
      await sleep(Math.max(0, began + MIN_WAIT_MS - performance.now()));
    }
    return STOPPED;
  }

  /** A turn that yields to its own subagents goes on under another run's id, but as the same task. */
  async function waitForSequel(turn: Turn, yielded: Ending, signal: AbortSignal): Promise<Ending> {
    const runs = tasks.async.runs.bindSession(owner(turn.session));
    let [task] = await tasksOf(turn.session, turn.id);
    while (task && isLive(task)) {
      if (signal.aborted) return { ...STOPPED, yielded: true };
      await sleep(MIN_WAIT_MS);
      task = await runs.get(task.id);
    }
    const isOk = task?.status === "succeeded";
    return { status: isOk ? "ok" : "error", error: task?.error, endedAt: yielded.endedAt, yielded: true };
  }

  /** One of the operator's agents is itself in Troupe's turns too. A member that Troupe made has only its role. */
  async function personaOf({ agent, launch }: Turn): Promise<string> {
    const { entries, defaults } = config().agents ?? {};
    const { contextInjection, bootstrapMaxChars = PERSONA_CHARS } = { ...defaults, ...entries?.[agent] };
    if (/^at--.*--/.test(agent) || launch?.grant || contextInjection === "never") return "";
    return personaIn(api.runtime.agent.resolveAgentWorkspaceDir(config(), agent), bootstrapMaxChars);
  }

  async function play(turn: Turn, began: number, signal: AbortSignal): Promise<Ending> {
    const [persona] = await Promise.all([personaOf(turn), aborting.get(turn.session)]);
    if (signal.aborted) return STOPPED;
    const system = persona + turn.system;
    return keepingSystem(turn.session, { runId: turn.id, system }, async () => {
      await subagent.run({
        sessionKey: turn.session,
        message: turn.message,
        extraSystemPrompt: system,
        idempotencyKey: turn.id,
        // The default lane is shared with people's chats, and any other name runs one turn at a time.
        lane: "subagent",
        ...(turn.launch?.folder && { cwd: turn.launch.folder }),
        ...(turn.launch?.grant?.model && split(turn.launch.grant.model)),
      });
      const ending = await waitForEnding(turn, signal);
      // With no subagent it waits for a message, which the engine's next turn is.
      const isAwaiting = ending.yielded && (await helpersOf(api, turn.session, began)).length > 0;
      return isAwaiting ? waitForSequel(turn, ending, signal) : ending;
    });
  }

  /** The host would wake a stopped turn once more, with all its tools, to say that its subagents have ended. */
  async function discard(sessionKey: string, pauseMs = FIRST_DELETE_PAUSE_MS): Promise<void> {
    try {
      await subagent.deleteSession({ sessionKey });
    } catch (error) {
      const cause = formatErrorMessage(error);
      // The host has just begun that wake, which the next try stops.
      if (cause.includes("is still active") && pauseMs <= LAST_DELETE_PAUSE_MS) {
        await sleep(pauseMs);
        return discard(sessionKey, 2 * pauseMs);
      }
      api.logger.warn(`Could not delete the stopped session ${sessionKey}: ${cause}`);
    }
  }

  async function runOnce(turn: Turn, signal: AbortSignal): Promise<Try> {
    const [startup, began] = [new Startup(api, turn.id), Date.now()];
    const ending = await play(turn, began, signal).catch((error: unknown): Ending => ({
      status: "error",
      error: formatErrorMessage(error),
    }));
    const wasRunning = ending.status !== "ok" && ending.endedAt === undefined;
    // A turn that is reported as failed must not go on working, whatever the reason was.
    if (wasRunning) await stop(turn.session, turn.id, startup);
    startup.end();
    const { last, used, calls } = await workIn(
      api,
      turn.session,
      (reply) => reply.__openclaw?.runId === turn.id,
    );
    const helpers = await helpersOf(api, turn.session, began);
    const byHelpers = await Promise.all(helpers.map((helper) => usedByHelper(helper, began)));
    if (signal.aborted && helpers.length > 0) await discard(turn.session);
    const isTimedOut = ending.status === "timeout" || ending.stopReason === "timeout";
    const isStopped = signal.aborted || isTimedOut || [STOPPED.error, LOST.error].includes(ending.error);
    // Some of the host's runtimes leave no record, and a request that is dropped has none.
    const isUnrecorded = ending.status === "ok" ? !last : isStopped;
    const usage = total([used, ...byHelpers, isUnrecorded ? UNRECORDED : NOTHING]);
    if (ending.status === "ok") {
      const outcome = last?.stopReason === "length" ? "cut_off" : "ok";
      return { report: { outcome, text: finalText(ending, last), calls, ...usage } };
    }
    const report = { outcome: "error" as const, text: causeOf(ending, last), calls, ...usage };
    if (!isStopped) return { report, failed: "model" };
    const { timeoutSeconds = HOST_LIMIT_SECONDS } = config().agents?.defaults ?? {};
    const isAtLimit = isTimedOut && timeoutSeconds > 0 && Date.now() - began >= timeoutSeconds * 1_000;
    return { report, failed: isAtLimit ? "limit" : undefined };
  }

  /** A subagent's session may have served an earlier turn too, and may still be at work. */
  async function usedByHelper(session: string, since: number): Promise<Usage> {
    const { last, used } = await workIn(api, session, ({ timestamp = since }) => timestamp >= since);
    return total([used, !last || last.stopReason === "toolUse" ? UNRECORDED : NOTHING]);
  }

  const run = (turn: Turn, signal: AbortSignal): Promise<Report<"turn_ended">> =>
    inTries(turn, fallbacksFor(api, turn), (next) => runOnce(next, signal), signal);

  return {
    async run(turn, signal) {
      // The host would fail it with an error that looks worth a retry.
      if (turn.launch?.folder && isSandboxed(api, turn.session))
        return { outcome: "not_started", text: outOfReach(turn), ...NOTHING };
      const grant = turn.launch?.grant;
      if (!grant) return run(turn, signal);
      if (!guardsGrants(api)) return { outcome: "not_started", text: UNGUARDED, ...NOTHING };
      return underGrant(turn.session, grant, () => run(turn, signal));
    },
    abort: (session) => void stop(session),
  };
}

function outOfReach({ agent }: Turn): string {
  return (
    "it is sandboxed, and the host lets no sandboxed turn work in a project's worktree. " +
    `Set agents.entries.${agent}.sandbox.mode to "off", or remove the team's "projects".`
  );
}

/** The host tries no fallback for a model that a plugin chose, so a spawned member gets its agent's. */
function* fallbacksFor(api: OpenClawPluginApi, { agent, launch }: Turn): Generator<string> {
  const granted = launch?.grant?.model;
  for (const model of granted ? fallbacksOf(api, agent, granted) : [])
    if (mayChoose(api, "subagent", model)) yield model;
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

function finalText({ terminalReply, yielded }: Ending, last?: TranscriptMessage): string {
  if (yielded) return textOf(last);
  if (terminalReply?.disposition !== "visible") return "";
  return terminalReply.text.length < REPLY_CUT ? terminalReply.text : textOf(last) || terminalReply.text;
}

/** The host's summary of a provider error is a guess, so the provider's own words go with it. */
function causeOf({ status, error }: Ending, last?: TranscriptMessage): string {
  if (status === "timeout") return `the host timed the turn out${error ? `: ${error}` : ""}`;
  const summary = error ?? "the turn failed";
  const detail = error === STOPPED.error ? undefined : last?.errorMessage;
  return detail && !summary.includes(detail) ? `${summary} (${detail})` : summary;
}
