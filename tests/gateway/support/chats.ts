// The gateway that has all four platforms: four agents, three of them with a bot on each.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PROVIDER } from "../../../sandbox/config.ts";
import { startDiscord } from "../../../sandbox/discord.ts";
import { startFeishu } from "../../../sandbox/feishu.ts";
import { Gateway } from "../../../sandbox/gateway.ts";
import { PATIENCE_MS } from "../../../sandbox/journal.ts";
import { startModel } from "../../../sandbox/model.ts";
import { installPinned } from "../../../sandbox/registry.ts";
import { startSlack } from "../../../sandbox/slack.ts";
import { startTelegramChat } from "../../../sandbox/telegram-chat.ts";
import { troupeConfig } from "./chats-config.ts";
import { script } from "./chats-model.ts";
import { installTroupe } from "./operator.ts";

const NAMES = { main: "Aria", rex: "Rex", nova: "Nova", coder: "Coder" };
/** The agent behind each bot's account. Each agent's model has the agent's id. */
const BOTS = { aria: "main", rex: "rex", nova: "nova" };
/** How many channels of each kind a platform has. The host's config must name them before it starts. */
const STOCK = { plain: 90, single: 30, ordered: 12 };

export const model = await startModel(script);
export const chats = await Promise.all([
  startTelegramChat(),
  // Three seconds would test how busy this machine is.
  startDiscord({ interactionDeadlineMs: PATIENCE_MS }),
  startSlack(),
  startFeishu(),
]);
const unused = new Map(chats.map((chat) => [chat, stockOf(chat)]));

export const gateway = await Gateway.create({
  model: { url: model.url, ids: Object.keys(NAMES) },
  env: Object.assign({}, ...chats.map(({ env }) => env), {
    NODE_OPTIONS: chats.flatMap(({ env }) => env.NODE_OPTIONS ?? []).join(" "),
  }),
  config: {
    // By default all direct chats share a session, where one platform's message would steer another's turn.
    session: { dmScope: "per-account-channel-peer" },
    agents: { defaults: { maxConcurrent: 64, subagents: { maxConcurrent: 64 } } },
    commands: {
      ownerAllowFrom: chats.flatMap((chat) => chat.idsOf("owner").map((id) => `${chat.platform}:${id}`)),
      allowFrom: byPlatform((chat) => [...chat.idsOf("owner"), ...chat.idsOf("friend")]),
    },
  },
});
for (const { hearLog } of chats) if (hearLog) gateway.watchLog(hearLog);

/** A channel that no other test has. In a `plain` one a bot must be mentioned; the others take turns. */
export function newChannel(chat, kind = "plain") {
  return unused.get(chat)[kind].shift() ?? assert.fail(`${chat.platform} has no ${kind} channel left`);
}

export async function open() {
  await installTroupe(gateway);
  // The host goes looking on the internet for a channel that is configured before it is installed.
  for (const { plugin } of chats) if (plugin) await installPinned(gateway, plugin);
  gateway.editConfig(configure);
  const { code, stdout, stderr } = await gateway.cli("troupe", "setup", "--yes");
  assert.equal(code, 0, stdout + stderr);
  await boot();
}

export async function boot() {
  await gateway.start();
  await Promise.all(chats.map((chat) => chat.connect(gateway.url)));
}

export async function close() {
  await gateway.dispose();
  await Promise.all([model, ...chats].map((server) => server.close()));
}

function configure(config) {
  const idsOf = (kind) => [...unused.values()].flatMap((stock) => stock[kind].map(({ id }) => id));
  config.channels = byPlatform((chat) => chat.config());
  config.agents.ownership = "explicit";
  config.agents.entries = Object.fromEntries(
    Object.entries(NAMES).map(([id, name]) => [
      id,
      { identity: { name }, workspace: join(gateway.dir, "workspaces", id), model: `${PROVIDER}/${id}` },
    ]),
  );
  config.bindings = chats.flatMap(({ platform: channel }) =>
    Object.entries(BOTS).map(([accountId, agentId]) => ({ agentId, match: { channel, accountId } })),
  );
  config.plugins.entries.troupe.config = troupeConfig({ single: idsOf("single"), ordered: idsOf("ordered") });
}

function byPlatform(valueOf) {
  return Object.fromEntries(chats.map((chat) => [chat.platform, valueOf(chat)]));
}

function stockOf(chat) {
  const channels = (kind) =>
    Array.from({ length: STOCK[kind] }, () => chat.channel({ isOpen: kind !== "plain" }));
  return Object.fromEntries(Object.keys(STOCK).map((kind) => [kind, channels(kind)]));
}
