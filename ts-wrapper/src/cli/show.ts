// `openclaw troupe show`: what members were told and did for a task.
import type { StateFolder } from "../native/state-folder.ts";
import { print, printJson } from "./terminal.ts";
import { inTerminalWords } from "./wording.ts";

export function show(folder: StateFolder, id: string, { json }: { json?: boolean }): void {
  if (json) return printJson(folder.view({ of: "attempts", id }));
  // Only the heading names commands. The rest is what was said, word for word.
  const [heading = "", ...rest] = folder.view({ of: "attempts_in_words", id }).text.split("\n");
  print([inTerminalWords(heading), ...rest].join("\n"));
}
