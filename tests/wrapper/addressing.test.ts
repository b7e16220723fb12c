// The contexts here have the fields that each channel's plugin sets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { noteNames } from "../../ts-wrapper/src/host/chat/known-names.ts";
import { uncoverCommand } from "../../ts-wrapper/src/host/hooks/mentioned-commands.ts";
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
  assert.deepEqual(read("feishu", { RawBody: '<at user_id="ou_7">Nova</at> hi' }).mentions, ["ou_7", "Nova"]);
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
  assert.ok(!mentioned({ MentionSource: "mention_pattern" }));
  assert.ok(!mentioned({ MentionSource: "command_bypass" }));
  assert.ok(!mentioned({ ImplicitMentionKinds: ["bot_thread_participant"] }));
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

const AGENTS = {
  agents: {
    entries: {
      dog: { identity: { name: "Rex" } },
      nova: { identity: { name: "Nova", emoji: "🌟" } },
      main: { groupChat: { mentionPatterns: ["\\bboss\\b"] } },
    },
  },
};
noteNames("discord", "dog", ["Good Boy (v2)", "900"]);
noteNames("discord", "other", ["Rex Two", "901"]);
const onDiscord = (RawBody, rest) => ({
  OriginatingChannel: "discord",
  ChatType: "channel",
  AccountId: "dog",
  AgentId: "dog",
  WasMentioned: true,
  RawBody,
  CommandBody: RawBody,
  ...rest,
});

test("on Discord a name, or a mention of the room, is no mention of the bot", () => {
  const mentioned = (text, rest) => addressing(onDiscord(text, rest), AGENTS).mentioned;
  for (const text of ["Nova, is Rex right?", "@here lunch?", "@everyone lunch?", "@Rex Two hi"])
    assert.ok(!mentioned(text), text);
  for (const text of ["@Good Boy (v2) is Rex you?", "@here and @good boy (v2)", "@Rex hi", "@Unheard-of hi"])
    assert.ok(mentioned(text), text);
  assert.ok(mentioned("Thanks, Rex", { ReplyToId: "7", ReplyToSender: "Good Boy (v2)#1234" }));
  assert.ok(!mentioned("@Rex hi", { WasMentioned: false }));
  const shared = { messages: { groupChat: { mentionPatterns: ["bots"] } } };
  assert.ok(!addressing(onDiscord("@bots hi"), shared).mentioned);
});

test("every bot's copy tells what the agents' own patterns and emoji match", () => {
  const { nicknames } = addressing(onDiscord("Boss, is 🌟 right?"), AGENTS);
  assert.deepEqual(nicknames, { main: ["Boss"], nova: ["🌟"] });
});

test("on Slack a thread under a bot's post has it for its author, and does not mention it", () => {
  const footer = (id) => `[slack message id: ${id} channel: C1 thread_ts: 1.1 parent_user_id: U9]`;
  const inThread = (Body) =>
    read("slack", {
      Body,
      MessageSid: "1.2",
      ExplicitlyMentionedBot: false,
      ImplicitMentionKinds: ["reply_to_bot"],
    });
  assert.equal(inThread(`why?\n${footer("1.2")}`).thread_author, "U9");
  assert.equal(inThread(`why?\n${footer("1.2")}`).mentioned, false);
  assert.equal(inThread(footer("0.5")).thread_author, undefined);
});

test("a command after a mention is uncovered for the bot that is mentioned, and kept from the others", async () => {
  const slack = (ExplicitlyMentionedBot) => ({ OriginatingChannel: "slack", ExplicitlyMentionedBot });
  for (const [text, fields, outcome, command] of [
    ["@Good Boy (v2) /team status", {}, "uncovered", "/team status"],
    ["@dog_bot, /agent coder", {}, "uncovered", "/agent coder"],
    ["@Rex Two @Good Boy (v2) /agent", {}, "uncovered", "/agent"],
    ["@Good Boy (v2) /team", { ChatType: "direct", WasMentioned: false }, "uncovered", "/team"],
    ["@here /team", {}, "uncovered", "/team"],
    ["<@U1> (Aria (dev)) /team", slack(true), "uncovered", "/team"],
    ["<@U1> (aria_bot) /team", slack(false), "for another"],
    ["@Rex Two /agent Rex", {}, "for another"],
    ["@Bob /team approve once checked", { ReplyToId: "7", ReplyToSender: "dog_bot" }, "for another"],
    ["@dog_bot /team", { ReplyToId: "7", ReplyToSender: "dog_bot" }, "uncovered", "/team"],
    [
      "@bob /team approve",
      {
        ...slack(false),
        OriginatingChannel: "telegram",
        ReplyToId: "7",
        ImplicitMentionKinds: ["reply_to_bot"],
      },
      "for another",
    ],
    ["@dog_bot /stop", {}, "uncovered", "/stop"],
    ["@Rex Two /stop", {}, "for another"],
    ["@dog_bot /stop what?", {}, "none"],
    ["@types/team", {}, "none"],
    [
      '<at user_id="ou_1">Nova</at> /team',
      { OriginatingChannel: "feishu", WasMentioned: false },
      "for another",
    ],
    ["@dog_bot what does /team do?", {}, "none"],
    ["@dog_bot /teams", {}, "none"],
    ["@dog_bot /team", { CommandInterpretationSuppressed: true }, "none"],
  ]) {
    const context = onDiscord(text, fields);
    assert.deepEqual([await uncoverCommand(context, AGENTS), context.commandText], [outcome, command], text);
  }
});
