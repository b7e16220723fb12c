// Loads the native addon, once for each version of it.
import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { findBinaries, HOW_TO_BUILD } from "./binaries.ts";
import { processWide } from "../base/shared.ts";
import { messageOf } from "../base/util.ts";

/** In a gateway this is the host's copy of the plugin, so an update cannot change what runs. */
let folder = fileURLToPath(new URL(".", import.meta.url));

let loaded: unknown;
/** By their content. The host copies the plugin at each reload, and a process never unloads a library. */
const addons = processWide("addons", () => new Map<string, unknown>());

/** For tests, which run these sources where they are. */
export function lookIn(staged: string): void {
  folder = staged;
}

/**
 * Loaded on first use: the host loads this module many times, and most copies never need it.
 * What it throws says how to get an addon that works.
 */
export function loadAddon(): unknown {
  return (loaded ??= load());
}

export function commandPath(): string {
  return findBinaries(folder).command;
}

function load(): unknown {
  const { addon } = findBinaries(folder);
  try {
    const digest = digestOf(addon);
    if (!addons.has(digest)) addons.set(digest, createRequire(import.meta.url)(addon));
    return addons.get(digest);
  } catch (cause) {
    const reason = messageOf(cause).trim().replace(/\.$/, "");
    const what = `Troupe's native addon ${basename(addon)} will not load: ${reason}.`;
    throw new Error(`${what} ${HOW_TO_BUILD}`, { cause });
  }
}

/** Throws if the library is cut short. It is read in pieces, so that it is not held in memory twice. */
function digestOf(path: string): string {
  const file = openSync(path, "r");
  try {
    const [digest, piece] = [createHash("sha256"), Buffer.alloc(1 << 16)];
    readSync(file, piece, { position: 0 });
    if (isCutShort(piece, fstatSync(file).size)) throw new Error("the file is cut short");
    for (let bytes; (bytes = readSync(file, piece));) digest.update(piece.subarray(0, bytes));
    return digest.digest("hex");
  } finally {
    closeSync(file);
  }
}

/** Linux maps a library without checking its length, and half of one kills the process with SIGBUS. */
function isCutShort(header: Buffer, bytes: number): boolean {
  if (header.toString("latin1", 0, 6) !== "\x7fELF\x02\x01") return false;
  // The table of sections comes last.
  return bytes < Number(header.readBigUInt64LE(40)) + header.readUInt16LE(58) * header.readUInt16LE(60);
}
