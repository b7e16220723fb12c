// Finds the native addon and the `troupe` command that were built for this platform.
import { createHash } from "node:crypto";
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { addonFile, commandFile, currentPlatform, platformsIn } from "./platform.ts";
import { processWide } from "../base/shared.ts";
import { messageOf } from "../base/util.ts";

/** In a gateway this is the host's copy of the plugin, so an update cannot change what runs. */
let folder = fileURLToPath(new URL(".", import.meta.url));
const HOW_TO_BUILD =
  "To build it, install Rust 1.89 or newer (https://rustup.rs) and a C compiler, run `node scripts/build.ts` " +
  "in a clone of Troupe's source, and then `openclaw plugins install ./dist --force`.";

let loaded: unknown;
/** By their content. The host copies the plugin at each reload, and a process never unloads a library. */
const addons = processWide("addons", () => new Map<string, unknown>());

/** For tests, which run these sources where they are. */
export function lookIn(staged: string): void {
  folder = staged;
}

/**
 * Loaded on first use: the host loads this module many times, and most copies never need it.
 * What it throws says how to build the addon.
 */
export function loadAddon(): unknown {
  return (loaded ??= load());
}

/** A package for several platforms has a command for each, and one for a single platform has only `troupe`. */
export function commandPath(): string {
  const platform = currentPlatform();
  const own = join(folder, commandFile(platform, { shared: true }));
  return existsSync(own) ? own : join(folder, commandFile(platform));
}

function load(): unknown {
  const file = addonFile(supportedPlatform());
  try {
    const digest = digestOf(join(folder, file));
    if (!addons.has(digest)) addons.set(digest, createRequire(import.meta.url)(join(folder, file)));
    return addons.get(digest);
  } catch (cause) {
    const reason = messageOf(cause).trim().replace(/\.$/, "");
    throw new Error(`Troupe's native addon ${file} will not load: ${reason}. ${HOW_TO_BUILD}`, { cause });
  }
}

function supportedPlatform(): string {
  const platform = currentPlatform();
  const present = platformsIn(readdirSync(folder));
  if (present.includes(platform)) return platform;
  const others = present.length > 0 ? `, only for ${present.join(", ")}` : "";
  throw new Error(`This copy of Troupe has no native addon for ${platform}${others}. ${HOW_TO_BUILD}`);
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
