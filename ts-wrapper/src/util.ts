import { join } from "node:path";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where Troupe keeps everything of its own. */
export function troupeFolder(stateDir: string): string {
  return join(stateDir, "plugins", "troupe");
}
