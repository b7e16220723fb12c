// A gateway with Feishu as it comes: replies are streamed, and only the channel says who may give commands.
import assert from "node:assert/strict";
import { ACCOUNTS } from "../../../sandbox/chat.ts";
import { PROVIDER } from "../../../sandbox/config.ts";
import { openId } from "../../../sandbox/feishu-tenant.ts";
import { startFeishu } from "../../../sandbox/feishu.ts";
import { Gateway } from "../../../sandbox/gateway.ts";
import { startModel } from "../../../sandbox/model.ts";
import { installPinned } from "../../../sandbox/registry.ts";
import { script as echo } from "./echo.ts";
import { installTroupe } from "./operator.ts";
import { script as teams, seat } from "./script.ts";

const AGENTS = [...ACCOUNTS, "coder"];
const solo = (role, rest) => ({
  description: role,
  coordination: "peer",
  members: { hand: { role } },
  ...rest,
});

export const model = await startModel((call) =>
  seat(call).team || /Have team/.test(call.prompt) ? teams(call) : echo(call),
);
export const feishu = await startFeishu();
/** Its threads are one conversation with it, as by default. */
export const group = feishu.channel();
/** Each of its threads is a conversation of its own. */
export const topics = feishu.channel();
/** Every bot hears every message here, and one answers. */
export const lounge = feishu.channel({ isOpen: true });
export const gateway = await Gateway.create({ model: { url: model.url, ids: AGENTS }, env: feishu.env });

const STAGES = Array.from({ length: 25 }, (_, index) => ({
  name: `step${index}`,
  role: "hand",
  depends_on: index > 0 ? [`step${index - 1}`] : [],
}));

const TROUPE = {
  switching: { rules: [{ id: "code", agent: "coder", prefix: ["code"] }] },
  turns: {
    channels: [lounge.id],
    mode: "single",
    companions: { aria: {}, rex: {}, nova: {} },
    arrivalMs: 10_000,
    maxHoldMs: 240_000,
  },
  handoff: {},
  teams: {
    solo: solo("Works alone"),
    long: solo("Has many stages", { workflow: { template: { stages: STAGES } } }),
    gated: solo("Needs approval", { workflow: { gates: { COMPLETED: { approver: "human" } } } }),
  },
};

export async function open() {
  await installPinned(gateway, feishu.plugin);
  await installTroupe(gateway);
  gateway.editConfig((config) => {
    config.channels = { feishu: channel() };
    config.agents.ownership = "explicit";
    config.agents.entries = Object.fromEntries(AGENTS.map((id) => [id, { model: `${PROVIDER}/${id}` }]));
    config.bindings = ACCOUNTS.map((id) => ({ agentId: id, match: { channel: "feishu", accountId: id } }));
    config.plugins.entries.troupe.config = TROUPE;
  });
  const { code, stdout, stderr } = await gateway.cli("troupe", "setup", "--yes");
  assert.equal(code, 0, stdout + stderr);
  await gateway.start();
  await feishu.connect(gateway.url);
}

export async function close() {
  await gateway.dispose();
  await Promise.all([model.close(), feishu.close()]);
}

/** The guest may chat in the groups, and is on no allowlist. */
function channel() {
  const config = feishu.config();
  delete config.streaming;
  delete config.groupSessionScope;
  config.groups[topics.id].groupSessionScope = "group_topic";
  for (const app of ACCOUNTS) config.accounts[app].allowFrom = [openId("owner", app), openId("friend", app)];
  return config;
}
