// Names platforms as napi-rs does, and the files that a package holds for each. The build uses it too.
import { readFileSync } from "node:fs";

/** Such as `linux-x64-gnu`, `linux-arm64-musl`, `darwin-arm64` or `win32-x64-msvc`. */
export function currentPlatform(): string {
  const base = `${process.platform}-${process.arch}`;
  if (process.platform === "linux") return `${base}-${runsOnMusl() ? "musl" : "gnu"}`;
  return process.platform === "win32" ? `${base}-msvc` : base;
}

export function addonFile(platform: string): string {
  return `troupe.${platform}.node`;
}

export function commandFile(platform: string): string {
  return platform.startsWith("win32-") ? "bin/troupe.exe" : "bin/troupe";
}

/** The npm package that has the platform's addon and command. */
export function platformPackage(platform: string): string {
  return `openclaw-troupe-${platform}`;
}

/** The platforms whose addons are among these files. */
export function platformsIn(files: string[]): string[] {
  return files.flatMap((file) => /^troupe\.(.+)\.node$/.exec(file)?.[1] ?? []).sort();
}

/** Asks what this process has loaded, since a machine can have both C libraries. */
function runsOnMusl(): boolean {
  try {
    return readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    // The second choice, because a report waits for every worker thread.
    const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
    return !header.glibcVersionRuntime;
  }
}
