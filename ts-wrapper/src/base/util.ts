import { join } from "node:path";

const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|PATHEXT|SYSTEMROOT|USERPROFILE)$/i;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where Troupe keeps everything of its own. */
export function troupeFolder(stateDir: string): string {
  return join(stateDir, "plugins", "troupe");
}

/** A child may run code that a model wrote, so the gateway's keys and tokens stay out unless it needs them. */
export function childEnvironment(isNeeded?: (name: string) => boolean): NodeJS.ProcessEnv {
  const passed = Object.entries(process.env).filter(([name]) => INHERITED.test(name) || isNeeded?.(name));
  // The host marks an agent's shell so, and the operator's commands refuse to run in one.
  return { ...Object.fromEntries(passed), OPENCLAW_SHELL: "exec" };
}

/** Sets an entry, and forgets the one that was set longest ago if there are too many. */
export function remember<T>(map: Map<string, T>, key: string, value: T, capacity: number): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = key] = map.keys();
  if (map.size > capacity) map.delete(oldest);
}
