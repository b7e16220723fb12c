// The probes here have the fields that each channel's plugin gives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { BotNames } from "../../ts-wrapper/src/host/chat/bot-names.ts";

const channel = (id, probeAccount) => ({
  id,
  status: { probeAccount },
  config: {
    listAccountIds: (cfg) => Object.keys(cfg.channels[id].accounts),
    resolveAccount: (cfg, account) => cfg.channels[id].accounts[account],
  },
});
const config = (ids, account = {}) => ({
  channels: Object.fromEntries(ids.map((id) => [id, { accounts: { rex: account } }])),
});

function listening() {
  const [told, warnings] = [[], []];
  const names = new BotNames({
    tell: async ({ channel, account, handles }) => told.push([channel, account, ...handles].join(" ")) > 0,
    warn: (line) => warnings.push(line),
  });
  return { names, told, warnings };
}

test("each platform's probe gives the handles, and IRC is not probed", async () => {
  const { names, told, warnings } = listening();
  const channels = [
    channel("telegram", async () => ({ ok: true, bot: { id: 1002, username: "rex_bot" } })),
    channel("discord", async () => ({ ok: true, bot: { id: "123", username: null } })),
    channel("slack", async () => ({ ok: true, bot: { id: "U1", name: "Rex" } })),
    channel("feishu", async () => ({ ok: true, botName: "Rex", botOpenId: "ou_1" })),
    channel("irc", assert.fail),
    channel("signal", assert.fail),
  ];
  const ids = channels.map(({ id }) => id);
  await names.refresh(channels, config(ids, { nick: "rexy" }));
  assert.deepEqual(told.sort(), [
    "discord rex 123",
    "feishu rex ou_1 Rex",
    "irc rex rexy",
    "slack rex U1",
    "telegram rex rex_bot 1002",
  ]);
  assert.deepEqual(warnings, []);
});

test("a bot is asked for again only when its config changes, and not while it is turned off", async () => {
  const { names, told } = listening();
  const channels = [channel("telegram", async ({ account }) => ({ ok: true, bot: { id: account.token } }))];
  for (const account of [{ token: 1 }, { token: 1 }, { token: 2 }, { token: 3, enabled: false }])
    await names.refresh(channels, config(["telegram"], account));
  assert.deepEqual(told, ["telegram rex 1", "telegram rex 2"]);
});

test("a failed probe is repeated after a minute, with one warning that holds no token", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const { names, told, warnings } = listening();
  const probe = t.mock.fn(() => Promise.reject(new Error("GET /bot1002:secret/getMe failed")));
  async function refreshAfter(ms) {
    t.mock.timers.tick(ms);
    await names.refresh([channel("telegram", probe)], config(["telegram"]));
  }
  for (const ms of [0, 59_000, 1_000]) await refreshAfter(ms);
  assert.deepEqual([probe.mock.callCount(), told, warnings.length], [2, [], 1]);
  assert.doesNotMatch(warnings[0], /secret/);
  probe.mock.mockImplementation(async () => ({ ok: true, bot: { id: 1002 } }));
  await refreshAfter(60_000);
  assert.deepEqual(told, ["telegram rex 1002"]);
});
