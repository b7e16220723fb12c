// What the build's scripts share. Like them, it must run on Windows, and before any npm package is installed.
import { execFileSync, execSync, type ExecSyncOptions } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import project from "../package.json" with { type: "json" };
import { messageOf } from "../ts-wrapper/src/base/util.ts";

export const ROOT = join(import.meta.dirname, "..");
export const TARBALL = join(ROOT, `${project.name}-${project.version}.tgz`);
/** The crate whose binaries are in the package. */
export const SHIPPED_CRATE = "troupe-napi";
export const PROFILE = process.env.TROUPE_PROFILE || "release";
export const COMPILED = resolve(ROOT, process.env.CARGO_TARGET_DIR || "target", PROFILE);

export function runScript(name: string, ...args: string[]): void {
  const script = join(import.meta.dirname, name);
  execFileSync(process.execPath, [script, ...args], { cwd: ROOT, stdio: "inherit" });
}

/** It goes through a shell, as it must on Windows, so `args` never holds a path. */
export function npm(args: string, options: ExecSyncOptions): void {
  execSync(`npm ${args} --loglevel=error`, { stdio: ["ignore", "ignore", "inherit"], ...options });
}

/** Packs a staged folder as `<name>-<version>.tgz` in `destination`. */
export function pack(folder: string, destination: string): void {
  npm("pack", { cwd: folder, env: { ...process.env, npm_config_pack_destination: destination } });
}

export function readJson(...path: string[]): unknown {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

export function writeJson(file: string, value: object): void {
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** Runs a script's work. A failure is one line, since the tool that failed has had its say. */
export async function main(work: () => void | Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(messageOf(error));
    process.exitCode = 1;
  }
}
