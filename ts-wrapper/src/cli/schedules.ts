// `openclaw troupe schedules`: lists them, or pauses, resumes or runs one.
import { scheduleState } from "../native/schedule-state.ts";
import type { ScheduleView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { asOperator } from "../service/operator.ts";
import { refuseAgents } from "./operator-only.ts";
import type { Call } from "./run.ts";
import { steer } from "./steer.ts";
import { table } from "./table.ts";
import { print, printJson, remark } from "./terminal.ts";
import { folded, oneLine } from "./text.ts";
import { inTerminalWords, TROUPE } from "./wording.ts";

type Json = { json?: boolean };

const ACTIONS = ["pause", "resume", "run"];
const STANDSTILL =
  "No gateway is running Troupe, so no schedule starts a run. " +
  "When one starts, each schedule whose next time has passed catches up with one run.";

export async function schedules(
  folder: StateFolder,
  call: Call,
  { action, name }: { action?: string; name?: string },
  { json }: Json,
): Promise<void> {
  if (action === undefined || (action === "list" && name === undefined)) return list(folder, { json });
  if (!ACTIONS.includes(action))
    throw new Error(`"${action}" is not pause, resume or run. To list the schedules: ${TROUPE} schedules`);
  if (!name?.trim()) throw new Error(`Say which: ${TROUPE} schedules ${action} <name>`);
  const words = `schedules ${action} ${name}`;
  const reply = folder.owner() ? await steer(call, words) : steerAtRest(folder, action, words);
  if (!json) return print(reply);
  remark(reply);
  printJson(folder.view({ of: "schedules" }).schedules.find((it) => folded(it.name) === folded(name)));
}

/** With no gateway the engine's clock stands still, and only a pause does not depend on the time. */
function steerAtRest(folder: StateFolder, action: string, words: string): string {
  refuseAgents();
  if (action !== "pause")
    throw new Error(
      `No gateway is running Troupe here, and it takes one to ${action} a schedule. ` +
        "Start one with `openclaw gateway start`, and try again.",
    );
  if (!folder.database())
    throw new Error("No gateway has run Troupe here yet, so there is nothing to pause.");
  const { error, text = "" } = folder.callAtRest(asOperator(words));
  if (error) throw new Error(inTerminalWords(error));
  return inTerminalWords(text);
}

function list(folder: StateFolder, { json }: Json): void {
  const owner = folder.owner();
  const { schedules } = folder.view({ of: "schedules" });
  if (json) return printJson({ gateway: { running: owner !== null, pid: owner?.pid ?? null }, schedules });
  if (schedules.length === 0)
    return print("No schedule is configured. Add one under plugins.entries.troupe.config.schedules.");
  const paragraphs = [!owner && STANDSTILL, scheduleTable(schedules), schedules.flatMap(note).join("\n")];
  print(paragraphs.filter(Boolean).join("\n\n"));
}

function scheduleTable(all: ScheduleView[]): string {
  return table(all, {
    SCHEDULE: ({ name }) => name,
    STATE: (schedule) => [scheduleState(schedule), schedule.working && `(${schedule.working})`].join(" "),
    NEXT: ({ next_text }) => next_text,
    LAST: ({ last }) => last?.replaceAll("_", " ") ?? null,
    "LAST RUN": ({ last_run }) => last_run,
    TEAM: ({ team }) => team,
    CRON: ({ cron }) => cron,
    TO: ({ to }) => to,
  });
}

/** The table has no room for why. */
function note(schedule: ScheduleView): string[] {
  const { name, failures, last, explanation } = schedule;
  const isPlain =
    failures === 0 && last !== "skipped" && !["disabled", "not loaded"].includes(scheduleState(schedule));
  return isPlain ? [] : [`${oneLine(name)}: ${inTerminalWords(oneLine(explanation))}`];
}
