// The platforms that one Linux machine can build for, with zig as the C compiler and the linker. Windows needs
// Microsoft's libraries, and conda-forge has no Rust library for musl, so those are built on their own machines.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { compilerEnvironment } from "./compiler-flags.ts";
import { ROOT, SHIPPED_CRATE } from "./project.ts";

/** Rust's name for each. scripts/lib/cross.sh installs their standard libraries. */
const TARGETS: Record<string, string> = {
  "linux-x64-gnu": "x86_64-unknown-linux-gnu",
  "linux-arm64-gnu": "aarch64-unknown-linux-gnu",
  "darwin-arm64": "aarch64-apple-darwin",
  "darwin-x64": "x86_64-apple-darwin",
};
export const CROSS_PLATFORMS = Object.keys(TARGETS);
/** The oldest systems on which Node 24 runs. */
const OLDEST = { glibc: "2.28", macOs: "13.5" };
/** Its own, since the compiler is not the one that development uses. */
const TARGET_DIR = join(ROOT, "target", "cross");

export function crossBuild(platform: string): { target: string; compiled: string } {
  const target = TARGETS[platform];
  if (!target)
    throw new Error(`${platform} cannot be cross-built. These can: ${CROSS_PLATFORMS.join(", ")}.`);
  return { target, compiled: join(TARGET_DIR, target, "release") };
}

export function crossCompile(platform: string): void {
  const { target } = crossBuild(platform);
  const versioned = target.endsWith("-gnu") ? `${target}.${OLDEST.glibc}` : target;
  const flags = [`--package=${SHIPPED_CRATE}`, `--target=${versioned}`, `--target-dir=${TARGET_DIR}`];
  execFileSync("cargo", ["zigbuild", "--locked", "--release", ...flags], {
    cwd: ROOT,
    env: { ...compilerEnvironment(platform, "release"), MACOSX_DEPLOYMENT_TARGET: OLDEST.macOs },
    stdio: "inherit",
  });
}
