import { NEUTRAL, type Dialect } from "./dialect.ts";
import { DISCORD } from "./discord.ts";
import { FEISHU } from "./feishu.ts";
import { SLACK } from "./slack.ts";

const DIALECTS = new Map<string, Partial<Dialect>>([
  ["discord", DISCORD],
  ["feishu", FEISHU],
  ["slack", SLACK],
]);

export function dialectOf(channel: string): Dialect {
  return { ...NEUTRAL, ...DIALECTS.get(channel) };
}
