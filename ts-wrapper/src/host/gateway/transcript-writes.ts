// A write to a session's transcript while the host prepares a turn there fails that turn, with "Persisted user
// turn changed before replay admission". So each waits for the other.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { processWide } from "../../base/shared.ts";
import { onceBegun } from "./startup.ts";

type Pending = Set<{ session: string; done: Promise<unknown> }>;

/** Some runs fail with no event. */
const PATIENCE_MS = 30_000;

const { starts, writes } = processWide("transcript-writes", (): { starts: Pending; writes: Pending } => ({
  starts: new Set(),
  writes: new Set(),
}));

function track<T>(pending: Pending, session: string, done: Promise<T>): Promise<T> {
  const entry = { session, done };
  pending.add(entry);
  return done.finally(() => pending.delete(entry));
}

function pendingIn(pending: Pending, session: string): Promise<unknown>[] {
  return [...pending].filter((entry) => entry.session === session).map(({ done }) => done);
}

export function watchTurnStarts(api: OpenClawPluginApi): void {
  // The last hook before the host reads the transcript.
  api.on("before_model_resolve", async (_, { sessionKey, runId }) => {
    if (!sessionKey || !runId) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, PATIENCE_MS).unref();
    const unsubscribe = onceBegun(api, runId, resolve);
    void track(starts, sessionKey, promise).then(() => (clearTimeout(timer), unsubscribe()));
    await Promise.allSettled(pendingIn(writes, sessionKey));
  });
}

export async function whenNoTurnStarts<T>(session: string, write: () => Promise<T>): Promise<T> {
  while (pendingIn(starts, session).length > 0) await Promise.all(pendingIn(starts, session));
  return track(writes, session, write());
}
