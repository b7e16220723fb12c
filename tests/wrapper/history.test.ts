import assert from "node:assert/strict";
import { test } from "node:test";
import { sendJson, serve } from "../../sandbox/serve.ts";
import { readHistory } from "../../ts-wrapper/src/host/rooms/history.ts";

test("history is read once a round from DISCORD_API_URL, with the most specific token", async (t) => {
  const tokens = [];
  const server = await serve(async (request, response) => {
    tokens.push(request.headers.authorization);
    sendJson(response, 200, [
      { type: 0, author: { id: "7" }, content: "hi", timestamp: "2026-01-01T12:00:00Z" },
    ]);
  });
  t.after(server.close);
  process.env.DISCORD_API_URL = `${server.url}/api/v10`;
  process.env.DISCORD_BOT_TOKEN = "from-env";

  const warnings = [];
  const log = { warn: (line) => warnings.push(line) };
  const read = (round, config, account) =>
    readHistory({ round, chat: "1", limit: 5 }, { config, account, log });
  const channels = { discord: { token: "of-channel", accounts: { rex: { token: "Bot of-account" } } } };
  const plugins = { entries: { troupe: { config: { turns: { discordBotToken: "of-troupe" } } } } };

  await read("a", { channels, plugins }, "rex");
  await Promise.all([read("b", { channels }, "rex"), read("b", { channels }, "nova")]);
  await read("c", { channels }, "nova");
  await read("d", {});
  assert.deepEqual(warnings, []);
  assert.deepEqual(await read("e", {}, "nova"), [], "the environment is for the default account alone");
  assert.deepEqual(tokens, ["Bot of-troupe", "Bot of-account", "Bot of-channel", "Bot from-env"]);
  assert.match(warnings.join(), /discordBotToken/);
});
