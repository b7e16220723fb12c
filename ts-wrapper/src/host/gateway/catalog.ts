// Which models have a price, for the doctor. The host tells no plugin the prices in its catalog, so they are
// read from the manifests of the providers that it ships with.
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import { isFree } from "./prices.ts";

type Providers = Record<string, { models?: { id: string; cost?: { input?: number; output?: number } }[] }>;

/** As `provider/model`, the free ones included. `command` is the host's own script. */
export function pricedModels(written: OpenClawConfig, command = process.argv[1] ?? ""): string[] {
  const priced = new Set<string>();
  // A price in the config takes the place of the catalog's, even if it is 0.
  for (const providers of [...shippedProviders(command), (written.models?.providers ?? {}) as Providers])
    for (const [provider, { models = [] }] of Object.entries(providers))
      for (const { id, cost } of models) {
        const ref = `${provider}/${id}`;
        if (cost?.input || cost?.output || isFree(written, provider, id)) priced.add(ref);
        else if (cost?.input === 0) priced.delete(ref);
      }
  return [...priced];
}

function shippedProviders(command: string): Providers[] {
  // The script is openclaw.mjs, or one in dist.
  const folders = orNone(() =>
    ["dist/extensions", "extensions"].map((it) => join(dirname(realpathSync(command)), it)),
  );
  const plugins = folders.flatMap((folder) =>
    orNone(() => readdirSync(folder).map((id) => join(folder, id))),
  );
  return plugins.flatMap((plugin) =>
    orNone(() => {
      const manifest: unknown = JSON.parse(readFileSync(join(plugin, "openclaw.plugin.json"), "utf8"));
      return [(manifest as { modelCatalog?: { providers?: Providers } }).modelCatalog?.providers ?? {}];
    }),
  );
}

function orNone<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}
