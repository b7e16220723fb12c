import assert from "node:assert/strict";
import { test } from "node:test";
import { switchedSession } from "../../ts-wrapper/src/host/chat/switched-context.ts";

const sessionFor = (ChatType, origin) =>
  switchedSession("coder", { agent: "main", channel: "telegram", account: "a", ...origin }, { ChatType });

test("a group keeps its key with the new agent", () => {
  const session = "agent:main:telegram:group:-1:topic:7";
  assert.equal(sessionFor("group", { session }), "agent:coder:telegram:group:-1:topic:7");
});

test("chats that share the host agent's main session share nothing with the new agent", () => {
  const session = "agent:main:main";
  const sessions = [
    sessionFor("group", { session, conversation: "-1", sender: "42" }),
    sessionFor("group", { session, conversation: "-2", sender: "42" }),
    sessionFor("direct", { session, conversation: "42", sender: "42" }),
    sessionFor("direct", { session, conversation: "43", sender: "43" }),
  ];
  assert.equal(new Set([...sessions, "agent:coder:main"]).size, 5);
});
