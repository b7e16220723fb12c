// Turn-taking on the host: holds a bot's message, puts the briefing before its prompt, and reports its end.
import { isDiagnosticsEnabled } from "openclaw/plugin-sdk/diagnostic-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { Origin, Verdict } from "../../native/generated.ts";
import { holds, type Release } from "../../service/holds.ts";
import { OpenTurns, type RoomTurn } from "./open-turns.ts";
import { ask, runningService, tell } from "../../service/service.ts";
import { processWide } from "../../base/shared.ts";
import { readHistory } from "./history.ts";
import type { DispatchEvent, DispatchHook } from "../chat/inbound.ts";
import { watchRuns } from "./runs.ts";

export interface Arrival {
  verdict: Verdict;
  /** As in the request that the verdict answers. */
  origin: Origin;
  /** The session that will answer. */
  session: string;
  event: DispatchEvent;
  hook: DispatchHook;
  isSilence: RoomTurn["isSilence"];
}

const turns = processWide("open-turns", () => new OpenTurns(tell));

/** Resolves when the message may be dispatched, or has to be dropped. */
export async function takeTurn(api: OpenClawPluginApi, arrival: Arrival): Promise<Release> {
  const { verdict, session, event, hook, isSilence } = arrival;
  const { id, turn, agent, max_hold_ms = 0 } = verdict;
  if (turn === "skip") return "skip";
  if (!id) return "go";

  const origin = { ...arrival.origin, agent, session };
  const reading = { config: hook.cfg, account: origin.account, log: api.logger };
  const history = verdict.history ? readHistory(verdict.history, reading) : Promise.resolve([]);
  const release = turn === "hold" ? await holds.wait(id, max_hold_ms, hook.abortSignal) : "go";
  if (release === "skip") return "skip";
  if (release === "cancelled" || hook.abortSignal?.aborted) {
    tell({ type: "said", origin, ids: [id], outcome: "stopped", text: "" });
    return "skip";
  }

  const { ctx } = event;
  turns.add({
    id,
    origin,
    message: ctx.MessageSidFull ?? ctx.MessageSid ?? ctx.MessageSidFirst ?? ctx.MessageSidLast,
    text: ctx.RawBody ?? "",
    receivedIn: ctx.SessionKey ?? session,
    answeredIn: session,
    privateFinal: ctx.InboundEventKind === "room_event",
    isSilence,
    history,
    posted: isDiagnosticsEnabled(hook.cfg) ? () => hook.dispatcher.waitForIdle() : undefined,
  });
  return "go";
}

/** For a turn whose agent could not be started, so that the host's own takes it. */
export function handBackTurn({ id }: Verdict): void {
  if (id) turns.handBack(id);
}

export function registerRooms(api: OpenClawPluginApi): void {
  watchRuns(api, turns);
  api.on("before_prompt_build", async ({ prompt }, context) => {
    const { runId, sessionKey, accountId, trigger, inputProvenance } = context;
    const isFromPerson = trigger === "user" && (inputProvenance?.kind ?? "external_user") === "external_user";
    if (!runId || !sessionKey || !isFromPerson) return;
    // A hand-off's question runs in the room's session, and looks like a person's message.
    if (runningService()?.owns(runId)) return;
    const turn = turns.claim({ id: runId, session: sessionKey, account: accountId }, prompt);
    if (!turn) return;
    const { text } = await ask({ type: "briefing", id: turn.id, history: await turn.history });
    // The host shows this to the model for one run, and leaves it out of the transcript.
    return text ? { prependContext: text } : undefined;
  });
}
