// A turn that is cancelled while the host opens its agent's database leaves that agent failing with "Agent
// database execution admission is closed" until the gateway restarts. So a stop waits for the turn to have begun.
import { onInternalDiagnosticEvent } from "openclaw/plugin-sdk/diagnostic-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { liveConfig } from "./config.ts";

const PATIENCE_MS = 60_000;

/** Calls back when the run has begun, or has ended without. Gives a function that stops listening. */
export function onceBegun(api: OpenClawPluginApi, runId: string, callback: () => void): () => unknown {
  return api.runtime.events.onAgentEvent(({ runId: id, stream, data }) => {
    if (id === runId && stream === "lifecycle" && data.phase !== "model") callback();
  });
}

export class Startup {
  readonly #over = Promise.withResolvers<void>();
  #isPreparing: boolean;

  /** Call `end` once the turn is over. */
  constructor(api: OpenClawPluginApi, runId: string) {
    // Only diagnostics tell a turn that is being prepared from one in the queue, which is safe to cancel.
    this.#isPreparing = liveConfig(api).diagnostics?.enabled === false;
    const subscriptions = [
      onInternalDiagnosticEvent(
        (event) => (this.#isPreparing ||= event.type === "run.execution_phase" && event.runId === runId),
        { include: ["run.execution_phase"] },
      ),
      onceBegun(api, runId, () => this.end()),
    ];
    void this.#over.promise.then(() => subscriptions.forEach((unsubscribe) => unsubscribe()));
  }

  async untilSafeToStop(): Promise<void> {
    if (!this.#isPreparing) return;
    const timer = setTimeout(() => this.end(), PATIENCE_MS).unref();
    await this.#over.promise;
    clearTimeout(timer);
  }

  end(): void {
    this.#over.resolve();
  }
}
