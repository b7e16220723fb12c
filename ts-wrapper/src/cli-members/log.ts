// A member's log: owner-only, and never more than two files of LOG_BYTES.
import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "../base/util.ts";

export const LOG_BYTES = 1024 * 1024;
const ENTRY_CHARS = { plain: 1_000, verbose: 16_000 };

export class MemberLog {
  readonly #path: string;
  readonly #verbose: boolean;
  #warn?: (message: string) => void;

  constructor(path: string, verbose: boolean, warn: (message: string) => void) {
    this.#path = path;
    this.#verbose = verbose;
    this.#warn = warn;
  }

  /** Never throws: a full disk is no reason to lose the turn. */
  write(label: string, text: string): void {
    const limit = this.#verbose ? ENTRY_CHARS.verbose : ENTRY_CHARS.plain;
    const kept = stripVTControlCharacters(text.slice(0, limit)).trim() + (text.length > limit ? "…" : "");
    if (!kept) return;
    // Indented, a model's lines cannot pass for entries.
    const entry = `${new Date().toISOString()} ${label}: ${kept.replace(/\r\n?|\n/g, "\n  ")}\n`;
    try {
      this.#append(entry);
    } catch (error) {
      this.#warn?.(`Could not write ${this.#path}: ${messageOf(error)}`);
      this.#warn = undefined;
    }
  }

  /** For members with `verbose` only. */
  detail(label: string, text: string): void {
    if (this.#verbose) this.write(label, text);
  }

  /** Asks for the size each time, because a member can have turns in several runs. */
  #append(entry: string): void {
    const size = statSync(this.#path, { throwIfNoEntry: false })?.size;
    if (size === undefined) mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    else if (size + Buffer.byteLength(entry) > LOG_BYTES) renameSync(this.#path, `${this.#path}.1`);
    appendFileSync(this.#path, entry, { mode: 0o600 });
  }
}
