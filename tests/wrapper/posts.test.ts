import assert from "node:assert/strict";
import { test } from "node:test";
import { EffectRunner } from "../../ts-wrapper/src/effects.ts";
import { isRateLimit, isRefusal } from "../../ts-wrapper/src/refusals.ts";

test("each post's outcome is reported, and a slow one holds up no other chain's", async () => {
  const [slow, allReported] = [Promise.withResolvers(), Promise.withResolvers()];
  const reports = [];
  const outcomes = {
    a1: () => slow.promise,
    b1: () => Promise.reject(new Error("down")),
    c1: async () => "refused",
  };
  const host = { log: { warn() {} }, post: ({ id }) => outcomes[id]() };
  const runner = new EffectRunner(host, async ({ id, outcome }) => {
    const count = reports.push(`${id} ${outcome}`);
    if (count === 2) slow.resolve("sent");
    if (count === 3) allReported.resolve();
  });
  for (const id of Object.keys(outcomes)) runner.run({ type: "post", id, chain: id[0] });
  await allReported.promise;
  assert.equal(reports.pop(), "a1 sent");
  assert.deepEqual(reports.sort(), ["b1 failed", "c1 refused"]);
});

test("only an error that another bot could get past is a refusal", () => {
  const refusals = [
    "Call to 'sendMessage' failed! (400: Bad Request: chat not found)",
    "403: Forbidden: bot is not a member of the supergroup chat",
    "Missing Access",
    "An API error occurred: not_in_channel",
    'IRC is not configured for account "rex" (need host and nick in channels.irc).',
  ];
  const faults = ["", "429: Too Many Requests", "502: Bad Gateway", "400: message is too long", "ETIMEDOUT"];
  assert.deepEqual([...refusals, ...faults].filter(isRefusal), refusals);
});

test("a rate limit is told from other errors that hold its number", () => {
  const limit = "Call to 'sendMessage' failed! (429: Too Many Requests: retry after 5)";
  const others = ["400: Bad Request: message 429 not found", "502: Bad Gateway", ""];
  assert.deepEqual([limit, ...others].filter(isRateLimit), [limit]);
});
