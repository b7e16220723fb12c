/** The options of a test that only `scripts/test --all` runs, which keeps the usual run under 45 minutes. */
export const SLOW = { skip: process.env.TROUPE_ALL_TESTS ? false : "left to scripts/test --all" };
