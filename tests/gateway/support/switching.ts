// The chats that the switching suites use, and what they check of each answer.
import assert from "node:assert/strict";
import { ROOM } from "../../../sandbox/irc.ts";
import { FORUM } from "../../../sandbox/telegram.ts";
import { about, heard, steer } from "./echo.ts";
import { called, calls, markerIn, model, modelOf, onIrc, onTelegram, rpc, telegram } from "./rooms.ts";

/** Where only Aria's bot listens. */
export const inGroup = (chat, rest) => ({ chat, accounts: ["aria"], ...rest });
export const inTopic = (topic) => inGroup(FORUM, { topic });

function chatOn(channel, origin) {
  return { origin, say: (text, pattern) => channel.say(text, pattern, origin) };
}

export const telegramChat = (origin = {}) => chatOn(onTelegram, origin);
export const ircChat = (chat = ROOM) => chatOn(onIrc, { chat });

export function webchat(name) {
  const session = `agent:main:${name}`;
  async function say(text, pattern) {
    const reply = await rpc.chat(session, text);
    assert.match(reply, pattern);
    return reply;
  }
  return { session, say };
}

export const echoOf = (text) => new RegExp(`heard: ${RegExp.escape(text)}$`);

/** Checks that `agent`, and no other, was asked about `text`, in its own workspace. Gives the call. */
export async function answeredBy(agent, text) {
  const call = await called({ text });
  assert.deepEqual(
    calls({ text }).map((each) => [each.model, markerIn(each)]),
    [[modelOf(agent), agent]],
  );
  return call;
}

/** Says `text`, which must be new, and checks that `agent` answers it in the chat. */
export async function ask(chat, text, agent) {
  assert.equal(await chat.say(text, echoOf(text)), `${modelOf(agent)} heard: ${text}`);
  return answeredBy(agent, text);
}

/** Says three things without a pause, for coder, the host's agent and coder again. */
export async function burst(t, channel, say, word) {
  const agents = { [`code ${word} one`]: "coder", [`${word} two`]: "main", [`code ${word} three`]: "coder" };
  const texts = Object.keys(agents);
  // If coder has not begun by the time its second message comes, the host gives it both in one call.
  const newIn = ({ messages }) => {
    const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
    return texts.filter((text) => unanswered.some((message) => heard({ prompt: message.text }) === text));
  };
  const asked = (call) => [...new Set([...newIn(call), heard(call)])];
  steer(t, { text: word }, (call) => ({
    say: asked(call)
      .map((text) => `heard: ${text}`)
      .join(", "),
  }));
  texts.forEach((text) => say(text));
  for (const text of texts) await channel.posted(new RegExp(`heard: ${text}`));
  for (const [text, agent] of Object.entries(agents)) {
    const answering = calls({ text: word }).filter((call) => asked(call).includes(text));
    assert.deepEqual(
      answering.map((call) => [call.model, markerIn(call)]),
      [[modelOf(agent), agent]],
      text,
    );
  }
}

export const switchTo = (chat, name) => chat.say(`/agent ${name}`, /answers here from now on/);
export const switchOff = (chat) => chat.say("/agent off", /The switch has ended/);
export const stopped = (text) => model.waitFor((call) => about({ text })(call) && call.aborted);
export const everythingIn = ({ messages }) => messages.map(({ text }) => text).join("\n");
export const postsIn = (chat, since = 0) => telegram.log.slice(since).filter((post) => post.chat === chat);
