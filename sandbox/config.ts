// The sandbox's openclaw.json: what a new user has (one implicit `main` agent, no bindings), made quiet.
import type { OpenClawConfig } from "openclaw/plugin-sdk/config-contracts";
import { USER, type Telegram } from "./telegram.ts";

export type Config = OpenClawConfig;

/** The provider's id, so a model is named `sandbox/<id>`. */
export const PROVIDER = "sandbox";

export interface ConfigOptions {
  /** An OpenAI-compatible endpoint. The first of `ids` (default `["default"]`) is the default model. */
  model: { url: string; apiKey?: string; ids?: string[]; contextWindow?: number };
  telegram?: Pick<Telegram, "url" | "bots" | "hearLog">;
  /** Merged over the rest: objects key by key, anything else replaced. */
  config?: Config;
}

export function baseConfig(
  options: ConfigOptions,
  own: { port: number; token: string; log: string },
): Config {
  const { url, apiKey = "none", ids = ["default"], contextWindow = 200_000 } = options.model;
  const provider = {
    baseUrl: url,
    apiKey,
    api: "openai-completions",
    // The host asks an endpoint that it does not know for token counts only when told that it may.
    models: ids.map((id) => ({
      id,
      name: id,
      input: ["text", "image"],
      contextWindow,
      maxTokens: 4096,
      compat: { supportsUsageInStreaming: true },
    })),
  };
  const base = {
    gateway: {
      mode: "local",
      bind: "loopback",
      port: own.port,
      auth: { mode: "token", token: own.token },
      controlUi: { enabled: false },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    },
    discovery: { mdns: { mode: "off" } },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    logging: { file: own.log },
    cron: { enabled: false },
    skills: { workshop: { autonomous: { mode: "off" } } },
    models: { mode: "replace", catalogRefresh: { enabled: false }, providers: { [PROVIDER]: provider } },
    agents: {
      defaults: {
        model: { primary: `${PROVIDER}/${ids[0]}` },
        skipBootstrap: true,
        heartbeat: { every: "0m" },
      },
    },
    // An allowlist keeps the other bundled plugins from loading. `plugins install` extends it.
    plugins: { allow: ["telegram"], slots: { memory: "none" } },
    ...(options.telegram && telegramConfig(options.telegram)),
  };
  return merge(base, options.config ?? {}) as Config;
}

function telegramConfig({ url, bots }: Pick<Telegram, "url" | "bots">): object {
  const [first] = bots;
  const accounts = Object.fromEntries(bots.map((bot) => [bot.account, { botToken: bot.token }]));
  const lone = bots.length === 1 && first?.account === "default";
  return {
    commands: { ownerAllowFrom: [`telegram:${USER}`] },
    channels: {
      telegram: {
        enabled: true,
        apiRoot: url,
        // Its check can restart the channel during a plugin reload, and the host then restarts altogether.
        healthMonitor: { enabled: false },
        // The host would otherwise refuse to download a photo from loopback.
        network: { dangerouslyAllowPrivateNetwork: true },
        dmPolicy: "allowlist",
        allowFrom: [`${USER}`],
        groupPolicy: "allowlist",
        groupAllowFrom: [`${USER}`],
        groups: { "*": { requireMention: false } },
        // Without previews each reply is one post, which a test can count.
        streaming: { mode: "off" },
        ...(lone ? { botToken: first.token } : { accounts, defaultAccount: first?.account }),
      },
    },
  };
}

function merge(base: unknown, over: unknown): unknown {
  if (!isRecord(base) || !isRecord(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, merge(base[key], value)] as const);
  return { ...base, ...Object.fromEntries(merged) };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
