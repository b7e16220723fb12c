// `--out`: saves a run's result and files in a folder, and says what became of each.
import { accessSync, constants, mkdirSync } from "node:fs";
import { basename } from "node:path";
import { messageOf } from "../base/util.ts";
import type { Saved, StateFolder } from "../native/state-folder.ts";
import { remark } from "./terminal.ts";
import { oneLine } from "./text.ts";

/** The exit code of a run that completed, and whose files could not all be written. */
export const NOT_SAVED = 5;

/** Before a run starts, so that a wrong path costs no work. */
export function prepareFolder(out: string): void {
  try {
    mkdirSync(out, { recursive: true });
    accessSync(out, constants.W_OK | constants.X_OK);
  } catch (error) {
    throw new Error(`--out takes a folder that can be written, and "${out}" is none: ${messageOf(error)}`, {
      cause: error,
    });
  }
}

export function saveFiles(folder: StateFolder, run: string, out: string): Saved {
  const saved = attempt(() => folder.saveFiles(run, out));
  const lines = [
    ...saved.files.map(({ path, instead_of, was_there }) => {
      const why = instead_of ? `, since a different ${basename(instead_of)} is there` : "";
      return `${was_there ? "Already saved:" : "Saved"} ${path}${why}`;
    }),
    ...saved.left_out.map((sentence) => `Left out ${sentence}`),
    ...saved.failed.map((sentence) => `Could not save ${sentence}`),
  ];
  remark(...(lines.length > 0 ? lines.map((line) => oneLine(line)) : ["It has no result or files to save."]));
  return saved;
}

/** The result is still worth printing when its files cannot be listed. */
function attempt(save: () => Saved): Saved {
  try {
    return save();
  } catch (error) {
    return { files: [], left_out: [], failed: [`its files: ${messageOf(error)}`] };
  }
}
