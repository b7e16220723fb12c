// Which models an agent uses, for the turns in which the host tries no fallback by itself.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { liveConfig } from "../gateway/config.ts";

/** `provider/model` */
export function primaryOf(api: OpenClawPluginApi, agentId: string): string {
  const { provider, model } = api.runtime.modelConfig.resolveDefaultModelForAgent({
    cfg: liveConfig(api),
    agentId,
  });
  return `${provider}/${model}`;
}

/** Those to try after `first`, by the host's rule: an agent that names a model has only its own. */
export function fallbacksOf(api: OpenClawPluginApi, agentId: string, first: string): string[] {
  const { entries, defaults } = liveConfig(api).agents ?? {};
  const own = entries?.[agentId]?.model;
  const model = typeof own === "string" || own?.primary || own?.fallbacks ? own : defaults?.model;
  const named = typeof model === "object" ? (model.fallbacks ?? []) : [];
  const aliases = Object.entries({ ...defaults?.models, ...entries?.[agentId]?.models });
  const resolved = named.map(
    (name) => aliases.find(([, { alias }]) => alias?.toLowerCase() === name.toLowerCase())?.[0] ?? name,
  );
  return [...new Set(resolved)].filter((name) => name !== first);
}

export function split(ref: string): { provider: string; model: string } {
  const [provider = "", ...id] = ref.split("/");
  return { provider, model: id.join("/") };
}

/** Such as Claude's CLI. */
export function hasOwnRuntime(api: OpenClawPluginApi, agentId: string, ref: string): boolean {
  const [config, { provider, model: modelId }] = [liveConfig(api), split(ref)];
  const { policy } = api.runtime.modelConfig.resolveModelRuntimePolicy({
    config,
    provider,
    modelId,
    agentId,
  });
  return !["auto", "openclaw"].includes(policy?.id ?? "auto");
}

/** Whether setup has given Troupe leave to choose this model. Without it, the host would refuse the request. */
export function mayChoose(api: OpenClawPluginApi, use: "llm" | "subagent", ref: string): boolean {
  const { allowModelOverride, allowedModels } = liveConfig(api).plugins?.entries?.troupe?.[use] ?? {};
  const isListed = allowedModels?.some((listed) => listed === "*" || listed === ref) ?? true;
  if (allowModelOverride && isListed) return true;
  api.logger.warn(`Troupe may not use the fallback model ${ref}. Run: openclaw troupe doctor`);
  return false;
}
