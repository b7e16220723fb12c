// What the shipped binaries are compiled with, beyond the release profile in Cargo.toml.

/** rusqlite turns these on, and Troupe uses none of them. */
const UNUSED_SQLITE = ["DBSTAT_VTAB", "FTS3", "FTS3_PARENTHESIS", "FTS5", "RTREE", "STAT4"];
const SQLITE_FLAGS = [
  ...UNUSED_SQLITE.map((part) => `-USQLITE_ENABLE_${part}`),
  // Counting its memory takes a lock at each allocation.
  "-DSQLITE_DEFAULT_MEMSTATUS=0",
];
/** The tables for unwinding are far smaller with them. */
const FRAME_POINTERS = "-C force-frame-pointers=yes";

/** With a static musl there can be no shared library, and Windows does not come with the dynamic runtime. */
function linkage(platform: string): string {
  const sign = platform.endsWith("-musl") ? "-" : platform.endsWith("-msvc") ? "+" : undefined;
  return sign ? `-C target-feature=${sign}crt-static` : "";
}

/** A debug build is left as `cargo test` makes it, so that neither compiles the other's work again. */
export function compilerEnvironment(platform: string, profile: string): NodeJS.ProcessEnv {
  const RUSTFLAGS = `${process.env.RUSTFLAGS ?? ""} ${linkage(platform)}`;
  if (profile === "debug") return { ...process.env, RUSTFLAGS };
  return {
    ...process.env,
    RUSTFLAGS: `${RUSTFLAGS} ${FRAME_POINTERS}`,
    LIBSQLITE3_FLAGS: SQLITE_FLAGS.join(" "),
  };
}
