// `openclaw troupe diff`: what a run or a task changed in its project.
import type { DiffView } from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { printJson, printResult, remark } from "./terminal.ts";
import { harmless, quoted } from "./text.ts";
import { count, TROUPE } from "./wording.ts";

const RUNS_PER_PAGE = 20;
/** More would push the question that it belongs to off the screen. */
const EXCERPT_LINES = 200;

/** Only the patch goes to stdout, so that it can be piped to `git apply`. */
export function diff(folder: StateFolder, name: string | undefined, { json }: { json?: boolean }): void {
  const id = name ?? latestInAProject(folder);
  const changes = folder.view({ of: "diff", id });
  if (json) printJson({ id, ...changes });
  else if (changes.patch) printResult(changes.patch.replace(/\n$/, ""));
  remark(`${id}: ${totals(changes)}.`);
  const lack = lackIn(changes);
  if (lack) remark(`The patch ${lack}. For all of it, run this in the repository: ${gitCommand(changes)}`);
}

/** Why applying it would not give the same files. */
function lackIn({ is_cut, files, patch }: DiffView): string | undefined {
  if (is_cut) return "is cut short";
  if (files.some(({ lines }) => lines === null)) return "only names binary files";
  return patch.includes("\ufffd") ? "may have lost bytes that are not UTF-8" : undefined;
}

function latestInAProject(folder: StateFolder): string {
  let before: string | undefined;
  do {
    const page = folder.view({ of: "runs", before, limit: RUNS_PER_PAGE });
    const run = page.runs.find(({ branch }) => branch?.base);
    if (run) return run.id;
    before = page.next ?? undefined;
  } while (before);
  throw new Error("No run has worked in a project, so there is no diff to show.");
}

/** The start of a task's diff, for a person who is asked to approve it. */
export function excerptOfDiff(folder: StateFolder, task: string): string {
  const changes = folder.view({ of: "diff", id: task });
  const lines = harmless(changes.patch).trimEnd().split("\n");
  const parts = [`Its diff, with ${totals(changes)}:`, quoted(lines.slice(0, EXCERPT_LINES).join("\n"))];
  if (changes.is_cut) parts.push(`For all of it, run this in the repository: ${gitCommand(changes)}`);
  else if (lines.length > EXCERPT_LINES) parts.push(`For all of it: ${TROUPE} diff ${task}`);
  return parts.join("\n");
}

function totals({ files_changed, added, removed }: DiffView): string {
  return files_changed === 0
    ? "no file changed"
    : `${count(files_changed, "file")} changed (+${added} -${removed})`;
}

const gitCommand = ({ from, to }: DiffView): string => `git diff --binary ${from} ${to}`;
