// The gateway that the room suites share: five agents, three of them with a bot on Telegram and on IRC.
import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PROVIDER } from "../../../sandbox/config.ts";
import { Gateway } from "../../../sandbox/gateway.ts";
import { maskOf, ROOM, startIrc } from "../../../sandbox/irc.ts";
import { startModel } from "../../../sandbox/model.ts";
import { installPinned } from "../../../sandbox/registry.ts";
import { connect } from "../../../sandbox/rpc.ts";
import { startTelegram, USER } from "../../../sandbox/telegram.ts";
import { chatIn, shown } from "./chat.ts";
import { about, script } from "./echo.ts";
import { configEditor, installTroupe } from "./operator.ts";
import { TROUPE } from "./rooms-config.ts";
import { TURN_ROOMS } from "./turns-config.ts";

const NAMES = { main: "Aria", rex: "Rex", nova: "Nova", coder: "Coder", counsel: "Counsel" };
/** The agent behind each bot's account, on both channels. */
const BOTS = { aria: "main", rex: "rex", nova: "nova" };
const IRC_ROOMS = [ROOM, "#turns", "#other"];

// On each channel two people are authorised for commands, and a guest may only chat.
export const FRIEND = 44;
export const GUEST = 43;
export const NICKS = { user: "alice", friend: "bob", guest: "guest" };

export const modelOf = (agent) => `${agent}-model`;
export const workspaceOf = (agent) => join(gateway.dir, "workspaces", agent);
/** The agent whose workspace a model call was made from. */
export const markerIn = ({ system }) => /This is the workspace of (\w+)\./.exec(system)?.[1];

const accounts = Object.keys(BOTS);
export const model = await startModel(script);
export const telegram = await startTelegram(accounts);
export const irc = await startIrc({ accounts, people: Object.values(NICKS), rooms: IRC_ROOMS });
const admitted = [USER, FRIEND, GUEST].map(String);
export const gateway = await Gateway.create({
  model: { url: model.url, ids: Object.keys(NAMES).map(modelOf) },
  telegram,
  config: {
    gateway: { controlUi: { enabled: true } },
    channels: { telegram: { allowFrom: admitted, groupAllowFrom: admitted } },
    tools: { toolsBySender: { [`id:${GUEST}`]: { deny: ["exec"] } } },
    commands: {
      allowFrom: { telegram: [USER, FRIEND].map(String), irc: [NICKS.user, NICKS.friend].map(maskOf) },
    },
  },
});
export const { reconfigure, editConfig } = configEditor(gateway);
export const onTelegram = chatIn(telegram, shown);
export const onIrc = chatIn(irc);
export let rpc;

/** The first model call that matches, past or future. */
export const called = (which, options) => model.waitFor(about(which), options);
export const calls = (which) => model.log.filter(about(which));

export async function open() {
  // The host goes looking on the internet for a channel that is configured before it is installed.
  await installPinned(gateway, "@openclaw/irc");
  await installTroupe(gateway);
  gateway.editConfig((config) => {
    config.channels.irc = ircChannel();
    config.agents.ownership = "explicit";
    config.agents.entries = Object.fromEntries(Object.keys(NAMES).map((id) => [id, createAgent(id)]));
    config.bindings = ["telegram", "irc"].flatMap((channel) =>
      Object.entries(BOTS).map(([accountId, agentId]) => ({ agentId, match: { channel, accountId } })),
    );
    config.plugins.entries.troupe.config = TROUPE;
  });
  if (Object.keys(TROUPE).length > 0) {
    const { code, stdout, stderr } = await gateway.cli("troupe", "setup", "--yes");
    assert.equal(code, 0, stdout + stderr);
  }
  await boot();
}

export async function boot() {
  await gateway.start();
  rpc = await connect(gateway);
  await Promise.all([telegram.waitForBots(), irc.waitForBots()]);
}

export async function close() {
  rpc?.close();
  await gateway.dispose();
  await Promise.all([model.close(), telegram.close(), irc.close()]);
}

/** Puts a file in the place of its workspace, for the length of the test. */
export function keepFromStarting(t, agent) {
  const [workspace, aside] = [workspaceOf(agent), join(gateway.dir, "aside")];
  renameSync(workspace, aside);
  writeFileSync(workspace, "not a folder");
  t.after(() => {
    rmSync(workspace);
    renameSync(aside, workspace);
  });
}

function createAgent(id) {
  const workspace = workspaceOf(id);
  mkdirSync(workspace, { recursive: true });
  writeFileSync(join(workspace, "AGENTS.md"), `This is the workspace of ${id}.\n`);
  return { name: NAMES[id], workspace, model: `${PROVIDER}/${modelOf(id)}` };
}

function ircChannel() {
  // The bots would answer each other for ever, so they hear each other only where Troupe must prevent that.
  const people = Object.values(NICKS).map(maskOf);
  const open = { requireMention: false, allowFrom: ["*"] };
  return {
    enabled: true,
    host: "127.0.0.1",
    port: irc.port,
    tls: false,
    healthMonitor: { enabled: false },
    channels: irc.rooms,
    dmPolicy: "allowlist",
    allowFrom: people,
    groupPolicy: "allowlist",
    groupAllowFrom: people,
    groups: { "*": { requireMention: false }, [TURN_ROOMS.single.irc]: open },
    defaultAccount: accounts[0],
    accounts: Object.fromEntries(irc.bots.map(({ account, nick }) => [account, { nick }])),
  };
}
