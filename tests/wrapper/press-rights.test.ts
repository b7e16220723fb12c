import assert from "node:assert/strict";
import { test } from "node:test";
import { withRights } from "../../ts-wrapper/src/host/presses/standing.ts";
import { telegramPresser } from "../../ts-wrapper/src/host/presses/telegram.ts";

function standing(commands, sender, channelAllows, channel = "discord") {
  const chat = { agent: "main", channel, sender, group: true };
  const { origin, authorized } = withRights({ commands }, chat, channelAllows);
  return !authorized ? "guest" : origin.owner ? "owner" : "authorized";
}

test("commands.allowFrom decides, whatever the channel says of a press", () => {
  const commands = { native: true, ownerAllowFrom: ["1"], allowFrom: { discord: ["1", "2"] } };
  assert.equal(standing(commands, "1", false), "owner");
  assert.equal(standing(commands, "2", false), "authorized");
  assert.equal(standing(commands, "3", true), "guest");
});

test("without it, the channel's word counts only where a command from a menu would go by it", () => {
  const commands = { ownerAllowFrom: ["1"] };
  assert.equal(standing({ ...commands, native: true }, "2", true), "authorized");
  assert.equal(standing({ ...commands, native: true }, "2", false), "guest");
  assert.equal(standing({ ...commands, native: false }, "2", true), "guest");
  assert.equal(standing({ ...commands, native: true }, "2", true, "feishu"), "guest");
});

test("the owner needs no list of users to press", () => {
  assert.equal(standing({ ownerAllowFrom: ["1"], native: true }, "1", false), "owner");
});

test("a press in a Telegram topic goes to the topic's own agent", async () => {
  const cfg = {
    agents: { entries: { main: {}, rex: {} } },
    bindings: [{ agentId: "main", match: { channel: "telegram" } }],
    channels: { telegram: { groups: { "-1": { topics: { 7: { agentId: "rex" } } } } } },
  };
  const sessionIn = async (threadId) => {
    const chat = {
      conversationId: `-1:topic:${threadId}`,
      threadId,
      isGroup: true,
      callback: { chatId: "-1" },
    };
    return (await telegramPresser(cfg, { accountId: "default", senderId: "42", ...chat }).origin()).session;
  };
  assert.equal(await sessionIn(7), "agent:rex:telegram:group:-1:topic:7");
  assert.equal(await sessionIn(8), "agent:main:telegram:group:-1:topic:8");
});
