// The releases of OpenClaw that a sandbox can run.
import { existsSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "..");

/** The release before the one that scripts/test-tools pins. */
export const PREVIOUS_HOST = "2026.9.5";
/** A release that cannot load Troupe, and must refuse to install it. */
export const TOO_OLD_HOST = "2026.7.35";

/** The launcher of the pinned release, or of a `version` that scripts/lib/hosts.sh has installed. */
export function launcherOf(version?: string): string {
  const folder = version ? join(ROOT, ".tools", "hosts", version) : ROOT;
  const launcher = join(folder, "node_modules", "openclaw", "openclaw.mjs");
  if (!existsSync(launcher))
    throw new Error(
      `OpenClaw is not installed in ${folder}. Run this through scripts/test, which installs it.`,
    );
  return launcher;
}
