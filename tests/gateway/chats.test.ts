// dist/ in a real gateway with the host's Telegram, Discord, Slack and Feishu plugins, against their fakes.
import { after, afterEach, before, describe } from "node:test";
import { chatHandoffsSuite } from "./suites/chats-handoffs.ts";
import { chatPostsSuite, rateLimitSuite } from "./suites/chats-posts.ts";
import { chatRestartSuite } from "./suites/chats-restart.ts";
import { chatSwitchingSuite } from "./suites/chats-switching.ts";
import { chatTeamsSuite, warmUp } from "./suites/chats-teams.ts";
import { chatTurnsSuite } from "./suites/chats-turns.ts";
import { newRoom } from "./support/chats-room.ts";
import { chats, close, gateway, open } from "./support/chats.ts";

before(async () => {
  await open();
  await warmUp(newRoom(chats[0]));
});
after(close);
afterEach((t) => {
  if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
});

describe("side by side", { concurrency: true }, () => {
  for (const chat of chats) {
    // One at a time on each platform, since they share its direct chat.
    describe(chat.platform, { concurrency: 1 }, () => {
      chatTeamsSuite(chat);
      chatPostsSuite(chat);
      chatSwitchingSuite(chat);
      chatTurnsSuite(chat);
      chatHandoffsSuite(chat);
    });
    if (["discord", "slack"].includes(chat.platform)) rateLimitSuite(chat);
  }
});
chatRestartSuite();
