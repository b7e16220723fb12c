import { hash } from "node:crypto";

/** How often to do something: as `variable` says, or in full under `scripts/test --all`. */
export function howMany(variable, quick, full) {
  return Number(process.env[variable] || (process.env.TROUPE_ALL_TESTS ? full : quick));
}

export const FIRST_SEED = Number(process.env.TROUPE_FIRST_SEED || 1);

/** Gives a function that draws whole numbers below its argument. */
export function seeded(seed) {
  let drawn = 0;
  return (limit) => hash("sha256", `${seed}/${drawn++}`, "buffer").readUInt32LE() % limit;
}
