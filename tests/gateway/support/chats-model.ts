// The model of the gateway that has all four platforms. Each platform wraps a message in words of its own,
// so every message carries a mark, by which the model knows it and a test finds what came of it.
import { seat } from "./script.ts";

const plays = new Map();

/** `play` gets each call about the mark, with its seat. Where it returns nothing, the model says who answers. */
export function newMark(play) {
  const mark = `mark${plays.size + 1}x`;
  plays.set(mark, play);
  return mark;
}

/** A prompt has the chat's history before the message. A member has its run's goal in the system prompt. */
export function markOf(call) {
  return (seat(call).team ? call.system : call.prompt).match(/mark\d+x/g)?.at(-1);
}

export async function script(call) {
  const mark = markOf(call);
  const step = await plays.get(mark)?.({ ...call, ...seat(call), mark });
  return step ?? { say: `${call.model} answers ${mark ?? "a file"}` };
}

/** Has the requester start a run, whose member `work` plays. */
export const viaTeam = (team, work) => (call) => {
  if (call.team) return work(call);
  if (call.step === 0) return { call: "team_run", args: { action: "start", team, goal: `Do ${call.mark}` } };
};

/** Has the model read the attachment that its system prompt lists. */
export function readAttached({ system }, name) {
  return { call: "read", args: { path: /^Read-only, in (.+)$/m.exec(system)?.[1] + name } };
}
