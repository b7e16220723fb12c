// Compiles the addon and the `troupe` command for the platform that this Node runs on.
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { currentPlatform } from "../ts-wrapper/src/native/platform.ts";
import { compilerEnvironment } from "./compiler-flags.ts";
import { COMPILED, main, PROFILE, ROOT, SHIPPED_CRATE } from "./project.ts";

await main(() => {
  const profile = PROFILE === "debug" ? "dev" : PROFILE;
  // Cargo's own config may name another folder, and an older build would then be staged.
  const flags = ["--locked", `--profile=${profile}`, `--target-dir=${dirname(COMPILED)}`];
  const { error, status } = spawnSync("cargo", ["build", ...flags, `--package=${SHIPPED_CRATE}`], {
    cwd: ROOT,
    env: compilerEnvironment(currentPlatform(), PROFILE),
    stdio: "inherit",
  });
  if (error)
    throw new Error(`Troupe needs Rust 1.89 or newer. Install it from https://rustup.rs (${error.message})`);
  if (status !== 0) throw new Error("Cargo failed. Troupe needs Rust 1.89 or newer, and a C compiler.");
});
