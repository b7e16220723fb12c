// One of the engine's turns may take several of the host's runs in the same session: on a fallback model,
// or because the host's own limit on a run's length has cut it off. The engine's deadline bounds them all.
import { allFailed, type Failure } from "./failures.ts";
import type { EffectOf, Report } from "./ports.ts";
import { total } from "./usage.ts";

type Turn = EffectOf<"wake">;

export interface Try {
  report: Report<"turn_ended">;
  /** Why another run could get further. */
  failed?: "model" | "limit";
}

const GO_ON =
  "The host's time limit interrupted you. Check what your last step left behind, and go on with the same work.";

const TAKE_OVER =
  "Your model failed, and another has taken over. Check what your last step left behind, and go on with the same work.";

export async function inTries(
  turn: Turn,
  fallbacks: Iterator<string, void>,
  run: (turn: Turn) => Promise<Try>,
  signal: AbortSignal,
): Promise<Report<"turn_ended">> {
  const reports: Report<"turn_ended">[] = [];
  const failures: Failure[] = [];
  for (let next = turn; ;) {
    const { report, failed } = await run(next);
    reports.push(report);
    const calls = reports.some(({ calls }) => calls) && { calls: reports.flatMap(({ calls = [] }) => calls) };
    const ended = { outcome: report.outcome, text: report.text, ...calls, ...total(reports) };
    if (!failed || signal.aborted || (failed === "limit" && !turn.launch?.is_extensible)) return ended;
    next = { ...next, id: `${turn.id}~${reports.length}` };
    if (failed === "limit") {
      next.message = GO_ON;
      continue;
    }
    const grant = next.launch?.grant;
    failures.push({ model: grant?.model ?? "", cause: report.text });
    const { value: model } = fallbacks.next();
    if (!grant || !model) return { ...ended, text: allFailed(failures) };
    // The briefing again would read as a new order.
    if (ended.tokens > 0) next.message = TAKE_OVER;
    next.launch = { ...next.launch, grant: { ...grant, model } };
  }
}

/** The engine's id for the turn that one of the host's runs belongs to. */
export function turnIdOf(runId: string): string {
  return runId.replace(/~\d+$/, "");
}
