// Runs the turn of a member that has no tools: one completion, with no session and none of the host's prompt.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { allFailed, withResetTime, withStatus, type Failure } from "../../service/failures.ts";
import type { EffectOf, Report } from "../../service/ports.ts";
import { NOTHING, total, UNRECORDED, type Usage } from "../../service/usage.ts";
import { writtenConfig } from "../gateway/config.ts";
import { fallbacksOf, hasOwnRuntime, mayChoose, primaryOf } from "./models.ts";
import { usageOf } from "../gateway/prices.ts";

type Turn = EffectOf<"wake">;
type Completion = Awaited<ReturnType<OpenClawPluginApi["runtime"]["llm"]["complete"]>>;
type Ending = Pick<Report<"turn_ended">, "outcome" | "text"> & { isFromProvider?: boolean };

/** The last of an isolated completion's causes, when its provider gave an error. */
interface ProviderError {
  provider?: string;
  status?: number;
  message?: string;
  retryAfterMs?: number;
  cause?: unknown;
}

/** The host's own limit is 30 seconds. Troupe's deadline for the attempt takes its place. */
const ISOLATED = { execution: { mode: "isolated-agent-runtime", timeoutMs: 2 ** 30 } } as const;
/** The least that every provider accepts. */
const PROBE_TOKENS = 16;
/** The host's codes for what only its operator can mend. */
const LASTING = ["LLM_COMPLETION_NOT_AUTHORIZED", "LLM_ISOLATED_UNSUPPORTED"];
const ABORTED: Ending = { outcome: "error", text: "aborted" };
const UNEXPLAINED: Ending = {
  outcome: "error",
  text: "the model's reply broke off with an error, whose words the host does not pass on",
};

export async function complete(
  api: OpenClawPluginApi,
  turn: Turn,
  signal: AbortSignal,
): Promise<Report<"turn_ended">> {
  const asking = new Asking(api, turn, signal);
  const { outcome, text } = await asking.inTurn().catch(failureOf);
  return { outcome, text, ...total(asking.used) };
}

class Asking {
  readonly used: Usage[] = [];
  readonly #api: OpenClawPluginApi;
  readonly #turn: Turn;
  readonly #signal: AbortSignal;

  constructor(api: OpenClawPluginApi, turn: Turn, signal: AbortSignal) {
    this.#api = api;
    this.#turn = turn;
    this.#signal = signal;
  }

  /** The host tries no fallback for a completion. */
  async inTurn(): Promise<Ending> {
    const primary = primaryOf(this.#api, this.#turn.agent);
    const failures: Failure[] = [];
    for (const model of [primary, ...fallbacksOf(this.#api, this.#turn.agent, primary)]) {
      const isFallback = model !== primary;
      if (isFallback && !mayChoose(this.#api, "llm", model)) continue;
      const ending = await this.#ask(model, isFallback ? { model } : {});
      const isPassedOver = ending.outcome === "error" || (isFallback && ending.outcome === "not_started");
      if (!isPassedOver || ending === ABORTED) return ending;
      failures.push({ model, cause: ending.text });
    }
    return { outcome: "error", text: allFailed(failures) };
  }

  /** Only a direct call says that a reply was cut off, and only an isolated one gives a provider's words. */
  async #ask(model: string, choice: { model?: string }): Promise<Ending> {
    if (hasOwnRuntime(this.#api, this.#turn.agent, model)) return this.#send({ ...choice, ...ISOLATED });
    const direct = await this.#send(choice);
    if (direct !== UNEXPLAINED) return direct;
    const probe = await this.#send({ ...choice, ...ISOLATED, maxTokens: PROBE_TOKENS });
    return probe.isFromProvider ? probe : this.#send(choice);
  }

  async #send(options: { model?: string; maxTokens?: number } & (typeof ISOLATED | object)): Promise<Ending> {
    const { agent: agentId, system: systemPrompt, message } = this.#turn;
    if (this.#signal.aborted) return ABORTED;
    const messages: [{ role: "user"; content: string }] = [{ role: "user", content: message }];
    const request = { agentId, purpose: "troupe.member", systemPrompt, messages, signal: this.#signal };
    try {
      return await this.#read(await this.#api.runtime.llm.complete({ ...request, ...options }));
    } catch (error) {
      const failure = this.#signal.aborted ? ABORTED : failureOf(error);
      const wasAnswered = codeOf(error) === "LLM_COMPLETION_OUTPUT_REJECTED" && !failure.isFromProvider;
      this.used.push(failure === ABORTED || wasAnswered ? UNRECORDED : NOTHING);
      return failure;
    }
  }

  async #read({ text, stopReason, usage, provider, model }: Completion): Promise<Ending> {
    const { system, message } = this.#turn;
    const { inputTokens: input, outputTokens: output, costUsd: usd } = usage;
    const { cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite } = usage;
    const characters = stopReason === "error" && !text ? 0 : system.length + message.length + text.length;
    const request = { provider, model, input, output, cacheRead, cacheWrite, usd };
    this.used.push(usageOf(request, stopReason === "aborted" ? 0 : characters, await writtenConfig()));
    // The host does not throw for these, and the text may be half an answer.
    if (stopReason === "error") return UNEXPLAINED;
    if (stopReason !== "aborted") return { outcome: stopReason === "length" ? "cut_off" : "ok", text };
    this.used.push(UNRECORDED);
    return ABORTED;
  }
}

function failureOf(error: unknown): Ending {
  const { status, message, retryAfterMs } = providerErrorIn(error) ?? {};
  if (message === undefined)
    return {
      outcome: LASTING.includes(codeOf(error)) ? "not_started" : "error",
      text: formatErrorMessage(error),
    };
  // The host's formatting takes keys out of the words.
  const words = withStatus(formatErrorMessage(message), status);
  const text = withResetTime(words, retryAfterMs ? Date.now() + retryAfterMs : undefined);
  return { outcome: "error", text, isFromProvider: true };
}

function providerErrorIn(error: unknown): ProviderError | undefined {
  if (typeof error !== "object" || !error) return undefined;
  const { provider, message, cause } = error as ProviderError;
  return provider && typeof message === "string" ? error : providerErrorIn(cause);
}

function codeOf(error: unknown): string {
  return (error as { code?: string } | undefined)?.code ?? "";
}
