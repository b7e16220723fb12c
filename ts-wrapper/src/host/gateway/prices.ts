// What the host's figure for a request means. It records 0 for a free model, and also for one whose price
// it does not know.
import { BlockList, isIPv6 } from "node:net";
import type { OpenClawConfig } from "openclaw/plugin-sdk/plugin-entry";
import type { Usage } from "../../service/usage.ts";

export interface Metered {
  provider?: string;
  model?: string;
  input?: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
  usd?: number;
  /** The provider itself named the amount. */
  isBilled?: boolean;
}

const CHARS_PER_TOKEN = 4;
const PRIVATE = new BlockList();
for (const range of ["127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1/128", "fc00::/7"]) {
  const [address = "", bits] = range.split("/");
  PRIVATE.addSubnet(address, Number(bits), isIPv6(address) ? "ipv6" : "ipv4");
}

/**
 * `written` is the config as its file has it. `characters` is all that was sent and received, so that an
 * endpoint that reports nothing does not make a budget count nothing.
 */
export function usageOf(request: Metered, characters: number, written: OpenClawConfig): Usage {
  const {
    provider = "",
    model = "",
    input = 0,
    output = 0,
    cacheRead = 0,
    cacheWrite = 0,
    usd = 0,
  } = request;
  const tokens = input + output + cacheRead + cacheWrite || Math.ceil(characters / CHARS_PER_TOKEN);
  const isKnown = usd > 0 || request.isBilled || tokens === 0 || isFree(written, provider, model);
  return { tokens, cached_tokens: cacheRead, ...(isKnown && { usd }) };
}

/**
 * Zeros in the config are not enough, since the host's onboarding writes them for subscriptions and for any
 * endpoint whose prices it lacks. They count for a server on the operator's own network.
 */
export function isFree({ models }: OpenClawConfig, provider: string, id: string): boolean {
  if (provider === "openrouter" && id.endsWith(":free")) return true;
  const [, settings] =
    Object.entries(models?.providers ?? {}).find(([name]) => name.toLowerCase() === provider.toLowerCase()) ??
    [];
  const model = settings?.models?.find((listed) => listed.id === id);
  const isZero = model?.cost?.input === 0 && model.cost.output === 0;
  return isZero && isPrivate(model.baseUrl ?? settings?.baseUrl ?? "");
}

function isPrivate(url: string): boolean {
  const name = URL.parse(url)?.hostname.replace(/^\[|\]$/g, "");
  if (!name) return false;
  if (isIPv6(name)) return PRIVATE.check(name, "ipv6");
  return PRIVATE.check(name) || /^[^.]+$|\.(localhost|local|internal|lan)$/.test(name);
}
