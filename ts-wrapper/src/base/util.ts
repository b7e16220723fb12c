import { join } from "node:path";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where Troupe keeps everything of its own. */
export function troupeFolder(stateDir: string): string {
  return join(stateDir, "plugins", "troupe");
}

/** Sets an entry, and forgets the one that was set longest ago if there are too many. */
export function remember<T>(map: Map<string, T>, key: string, value: T, capacity: number): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = key] = map.keys();
  if (map.size > capacity) map.delete(oldest);
}
