// An import's plan, for people.
import type { ImportNote, ImportPlan, ImportTally } from "../native/generated.ts";

export const NOTHING_FOUND = [
  "Nothing to import: openclaw.json has no config under plugins.entries for agent-teams, agent-switcher or",
  "response-framework, and plugins/agent-teams holds no memory. `openclaw plugins uninstall` and",
  "`openclaw doctor --fix` delete such config. If they did, copy it back from openclaw.json.bak.",
];

export function describePlan(plan: ImportPlan): string[] {
  return [
    ...section("New in plugins.entries.troupe.config:", plan.added),
    ...section("Memory:", plan.memory.map(describeTally)),
    ...section("Kept as Troupe has it:", plan.kept.map(describeNote)),
    ...section("Dropped:", plan.dropped.map(describeNote)),
    ...section("What now differs:", plan.differences.map(describeNote)),
    ...describeFailures(plan.failed),
  ];
}

export function describeFailures(failed: ImportNote[]): string[] {
  const title = "Left out, a team or section as a whole. Mend these, and run this again:";
  return section(title, failed.map(describeNote));
}

export function describeClash({ disable }: ImportPlan): string[] {
  if (disable.length === 0) return [];
  return [
    "The old plugins' config and files are untouched. They use the same tools, commands and chats as Troupe,",
    "so disable them:",
    ...disable.map((id) => `  openclaw plugins disable ${id}`),
    'For one that is no longer installed, set "enabled": false in its entry instead.',
    "",
  ];
}

function section(title: string, lines: string[]): string[] {
  // Agents chose the keys, and a control character could redraw the terminal.
  return lines.length === 0
    ? []
    : [title, ...lines.map((line) => `  ${line.replace(/\p{Cc}/gu, "\ufffd")}`), ""];
}

export function describeNote({ subject, text }: ImportNote): string {
  return `${subject}: ${text}`;
}

function describeTally({ team, entries, documents, learnings, imported_before }: ImportTally): string {
  const counts = [
    count(entries, "entry", "entries"),
    count(documents, "document", "documents"),
    count(learnings, "learning", "learnings"),
  ];
  return `${team}: ${counts.join(", ")}${imported_before > 0 ? `, besides ${imported_before} imported before` : ""}`;
}

function count(number: number, one: string, several: string): string {
  return `${number} ${number === 1 ? one : several}`;
}
