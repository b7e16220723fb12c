// Finds and loads the native addon.
import { createRequire } from "node:module";

let loaded: unknown;

/** Loaded on first use: the host loads this module many times, and most copies never need it. */
export function loadAddon(): unknown {
  return (loaded ??= createRequire(import.meta.url)("./troupe.node") as unknown);
}
