/** One value for the whole process. The host loads the plugin many times, and runs hooks in any copy. */
export function processWide<T>(name: string, make: () => T): T {
  const slots = globalThis as unknown as Record<symbol, T | undefined>;
  return (slots[Symbol.for(`openclaw-troupe.${name}`)] ??= make());
}
