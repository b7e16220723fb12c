// Runs the turn of a member that has no tools: one completion, with no session and none of the host's prompt.
import { formatErrorMessage } from "openclaw/plugin-sdk/error-runtime";
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import type { EffectOf, Report } from "../../service/ports.ts";
import { liveConfig } from "../gateway/config.ts";
import { tokensUsed } from "./tokens.ts";

type Turn = EffectOf<"wake">;
type Completion = Awaited<ReturnType<OpenClawPluginApi["runtime"]["llm"]["complete"]>>;

/** The host's own limit is 30 seconds. Troupe's deadline for the attempt takes its place. */
const NO_TIMEOUT_MS = 2 ** 30;
/** The host's codes for what only its operator can mend. */
const LASTING = ["LLM_COMPLETION_NOT_AUTHORIZED", "LLM_ISOLATED_UNSUPPORTED"];
const PROVIDER_FAILED =
  "the model's provider gave an error, whose words the host does not pass on. " +
  "Check its address, key and quota, and that the prompt fits the model's context";

export async function complete(
  api: OpenClawPluginApi,
  turn: Turn,
  signal: AbortSignal,
): Promise<Report<"turn_ended">> {
  try {
    const request = {
      agentId: turn.agent,
      purpose: "troupe.member",
      systemPrompt: turn.system,
      messages: [{ role: "user", content: turn.message }] as [{ role: "user"; content: string }],
      signal,
    };
    const execution = { mode: "isolated-agent-runtime", timeoutMs: NO_TIMEOUT_MS } as const;
    const { llm } = api.runtime;
    return reportOf(
      turn,
      await (hasOwnRuntime(api, turn) ? llm.complete({ ...request, execution }) : llm.complete(request)),
    );
  } catch (error) {
    const isLasting = LASTING.includes((error as { code?: string } | undefined)?.code ?? "");
    return { outcome: isLasting ? "not_started" : "error", text: formatErrorMessage(error), tokens: 0 };
  }
}

/** Such as Claude's CLI, which a direct call would bypass. Only the direct call says why a reply stopped. */
function hasOwnRuntime(api: OpenClawPluginApi, { agent: agentId }: Turn): boolean {
  const [config, { modelConfig }] = [liveConfig(api), api.runtime];
  const { provider, model: modelId } = modelConfig.resolveDefaultModelForAgent({ cfg: config, agentId });
  const { policy } = modelConfig.resolveModelRuntimePolicy({ config, provider, modelId, agentId });
  return !["auto", "openclaw"].includes(policy?.id ?? "auto");
}

function reportOf(turn: Turn, { text, stopReason, usage }: Completion): Report<"turn_ended"> {
  const counts = [usage.inputTokens, usage.outputTokens, usage.cacheReadTokens, usage.cacheWriteTokens];
  const tokens = tokensUsed(counts, text ? turn.system.length + turn.message.length + text.length : 0);
  // The host does not throw for these, and the text may be half an answer.
  if (stopReason === "error") return { outcome: "error", text: PROVIDER_FAILED, tokens };
  if (stopReason === "aborted") return { outcome: "error", text: "aborted", tokens };
  return { outcome: stopReason === "length" ? "cut_off" : "ok", text, tokens };
}
