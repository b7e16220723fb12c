import assert from "node:assert/strict";
import { test } from "node:test";
import { channelRules } from "../../ts-wrapper/src/host/gateway/channel-rules.ts";

test("the core is told a channel's bots and rules, and none of its secrets", () => {
  const groups = { "-1": { tools: { deny: ["exec"] } } };
  const accounts = { rex: { botToken: "secret", enabled: false, allowFrom: [1] }, bo: {} };
  assert.deepEqual(
    channelRules({ telegram: { botToken: "secret", webhookSecret: "secret", groups, accounts } }),
    {
      telegram: {
        botToken: true,
        groups,
        accounts: { rex: { botToken: true, enabled: false, allowFrom: [1] }, bo: {} },
      },
    },
  );
  assert.deepEqual(channelRules(undefined), {});
});
