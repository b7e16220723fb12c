// Finds the native addon and the `troupe` command that were built for this platform.
import { hash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { addonFile, commandFile, currentPlatform, platformsIn } from "./platform.ts";
import { processWide } from "./shared.ts";
import { messageOf } from "./util.ts";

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
    const library = readFileSync(join(folder, file));
    if (isCutShort(library)) throw new Error("the file is cut short");
    const digest = hash("sha256", library);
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

/** Linux maps a library without checking its length, and half of one kills the process with SIGBUS. */
function isCutShort(library: Buffer): boolean {
  if (library.length < 64 || library.toString("latin1", 0, 6) !== "\x7fELF\x02\x01") return false;
  // The table of sections comes last.
  const end = Number(library.readBigUInt64LE(40)) + library.readUInt16LE(58) * library.readUInt16LE(60);
  return library.length < end;
}
