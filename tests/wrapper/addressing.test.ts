// The contexts here have the fields that each channel's plugin sets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addressing } from "../../ts-wrapper/src/host/chat/addressing.ts";

const DISCORD_ID = "123456789012345678";
const CONFIG = {
  channels: {
    telegram: { accounts: { Rex: { botToken: "1002:secret" } } },
    discord: { token: `${btoa(DISCORD_ID)}.made.up` },
    irc: { accounts: { rex: { nick: "Rex[1]" }, nova: { nick: "nova" } } },
  },
};
const read = (OriginatingChannel, context, config = CONFIG) =>
  addressing({ OriginatingChannel, AccountId: "rex", RawBody: "hi", ...context }, config);

test("a bot's handles come from the message and the config, and hold no secret", () => {
  assert.deepEqual(read("telegram", { BotUsername: "rex_bot" }).handles, ["rex_bot", "1002"]);
  assert.deepEqual(read("discord").handles, [DISCORD_ID]);
  assert.deepEqual(read("irc").handles, ["Rex[1]"]);
  assert.deepEqual(read("slack").handles, []);
  for (const token of ["made.up.token", { source: "env", id: "TOKEN" }])
    assert.deepEqual(read("discord", {}, { channels: { discord: { token } } }).handles, []);
});

test("mentions are found in the text, but not in e-mail addresses", () => {
  const { mentions } = read("slack", { RawBody: "@nova_bot, <@U1> <@!22> and a@b.org: ask @Zoë." });
  assert.deepEqual(mentions, ["nova_bot", "U1", "22", "Zoë"]);
  assert.deepEqual(read("feishu", { RawBody: '<at user_id="ou_7">Nova</at> hi' }).mentions, ["ou_7"]);
});

test("on IRC a nick counts as a whole word, and the host's own flag does not", () => {
  const irc = (RawBody) => read("irc", { RawBody, WasMentioned: true });
  assert.deepEqual(irc("rex[1]: hi"), { handles: ["Rex[1]"], mentioned: true, mentions: ["Rex[1]"] });
  assert.deepEqual(irc("NOVA, rex[1]2"), { handles: ["Rex[1]"], mentioned: false, mentions: ["nova"] });
});

test("an IRC bot whose nick was taken is known by the one that it got", () => {
  const config = { channels: { irc: { accounts: { rex: { nick: "rex" }, nova: { nick: "nova" } } } } };
  const irc = (RawBody, WasMentioned, rest) => read("irc", { RawBody, WasMentioned, ...rest }, config);
  assert.deepEqual(irc("hello", false, { SenderName: "Rex" }).handles, ["rex_"]);
  assert.deepEqual(irc("rex_3: hi", true), { handles: ["rex_3"], mentioned: true, mentions: ["rex_3"] });
  assert.deepEqual(irc("rex: hi", false), { handles: ["rex_3"], mentioned: false, mentions: [] });
  assert.deepEqual(irc("rex_3: hi", false, { AccountId: "nova" }).mentions, ["rex_3"]);
  assert.deepEqual(irc("rex: back?", true), { handles: ["rex"], mentioned: true, mentions: ["rex"] });
});

test("only a person's mention or reply counts as one", () => {
  const mentioned = (context, config) =>
    read("telegram", { WasMentioned: true, ExplicitlyMentionedBot: false, ...context }, config).mentioned;
  assert.ok(mentioned({ ExplicitlyMentionedBot: true }));
  assert.ok(mentioned({ ImplicitMentionKinds: ["reply_to_bot"] }));
  assert.ok(mentioned({ MentionSource: "mention_pattern" }));
  assert.ok(!mentioned({ MentionSource: "command_bypass" }));
  assert.ok(!mentioned({ ImplicitMentionKinds: ["bot_thread_participant"] }));
  const shared = { messages: { groupChat: { mentionPatterns: ["bots"] } } };
  assert.ok(!mentioned({ MentionSource: "mention_pattern" }, shared));
});

test("a reply names its author, unless it is only a message in a topic", () => {
  const reply = {
    ReplyToId: "7",
    ReplyChain: [{ messageId: "7", senderId: "1", senderUsername: "aria_bot" }],
  };
  assert.equal(read("telegram", reply).reply_to, "aria_bot");
  assert.equal(read("telegram", { ...reply, MessageThreadId: 7 }).reply_to, undefined);
  assert.equal(read("discord", { ReplyToId: "7", ReplyToSender: "Aria#1234" }).reply_to, "Aria");
});
