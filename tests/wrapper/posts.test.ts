import assert from "node:assert/strict";
import { test } from "node:test";
import { EffectRunner } from "../../ts-wrapper/src/effects.ts";
import { isRefusal } from "../../ts-wrapper/src/refusals.ts";

test("a chain's posts wait for each other, and for no other chain's", async () => {
  const [slow, allReported] = [Promise.withResolvers(), Promise.withResolvers()];
  const reports = [];
  const outcomes = {
    a1: () => slow.promise,
    a2: () => Promise.reject(new Error("down")),
    a3: async () => "sent",
    b1: async () => "refused",
  };
  const host = { log: { warn() {} }, post: ({ id }) => outcomes[id]() };
  const runner = new EffectRunner(host, async ({ id, outcome }) => {
    if (id === "b1") setImmediate(slow.resolve, "sent");
    if (reports.push(`${id} ${outcome}`) === 4) allReported.resolve();
  });
  for (const id of Object.keys(outcomes)) runner.run({ type: "post", id, chain: id[0] });
  await allReported.promise;
  assert.deepEqual(reports, ["b1 refused", "a1 sent", "a2 failed", "a3 sent"]);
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
