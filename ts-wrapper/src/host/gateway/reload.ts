// Lets work that outlives a reload of the plugins reach a chat. The host ties a turn to the plugins that were
// loaded when it began, and refuses to send through those once they are replaced.
import { AsyncLocalStorage } from "node:async_hooks";
import { EventEmitter, once } from "node:events";
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { processWide } from "../../base/shared.ts";

type Work = (api: OpenClawPluginApi) => Promise<unknown>;

const REPLACED = /was reloaded or disabled/;
const RELOAD_WAIT_MS = 120_000;
const loads = processWide<{ latest?: (work: Work) => Promise<unknown>; events: EventEmitter }>(
  "loads",
  () => ({
    events: new EventEmitter().setMaxListeners(0),
  }),
);

/** Call this from the service's start, which runs among the plugins that are current. */
export function announceLoad(api: OpenClawPluginApi): void {
  const inScope = AsyncLocalStorage.snapshot();
  loads.latest = (work) => inScope(work, api);
  loads.events.emit("load");
}

/** Does `work` here, or else among the latest plugins, or else among those that are being loaded. */
export async function acrossReloads(api: OpenClawPluginApi, work: Work): Promise<void> {
  if (await unlessReplaced(work(api))) return;
  const tried = loads.latest;
  if (tried && (await unlessReplaced(tried(work)))) return;
  if (loads.latest === tried)
    await once(loads.events, "load", { signal: AbortSignal.timeout(RELOAD_WAIT_MS) });
  await loads.latest?.(work);
}

async function unlessReplaced(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    if (REPLACED.test(formatErrorMessage(error))) return false;
    throw error;
  }
}
