// The rooms where bots take turns, and what the suites see of them.
import assert from "node:assert/strict";
import { shown } from "./chat.ts";
import { about } from "./echo.ts";
import { irc, model, modelOf, telegram } from "./rooms.ts";
import { TURN_ROOMS } from "./turns-config.ts";

export const [ARIA, REX, NOVA] = ["main", "rex", "nova"].map(modelOf);

/** The block before a model call's prompt, or an empty string. */
export const blockOf = ({ prompt }) =>
  /<response-framework>.*<\/response-framework>/s.exec(prompt)?.[0] ?? "";

function room(name, channel, chat, textOf) {
  let barriers = 0;
  /** The posts that contain `text`, oldest first. */
  const posts = (text) => channel.log.filter((post) => post.chat === chat && textOf(post).includes(text));
  const say = (text, origin) => channel.say(text, { chat, ...origin });

  /** Waits for `count` posts that contain `text`, and gives the accounts that made them. */
  async function answers(text, count) {
    const enough = Object.assign(() => posts(text).length >= count, {
      toString: () => `${count} posts with "${text}" in ${chat}`,
    });
    await channel.waitFor(enough);
    return posts(text).map(({ account }) => account);
  }

  /** Each bot takes a room's messages in order. So once all have answered this, none has more to say. */
  async function drain() {
    const text = `roll call ${++barriers} in ${chat}.`;
    say(`Everyone: ${text}`);
    assert.deepEqual((await answers(text, 3)).sort(), ["aria", "nova", "rex"]);
    return text;
  }

  return { name, chat, say, posts, answers, drain };
}

const onTelegram = (chat) => room("Telegram", telegram, chat, shown);
const onIrc = (chat) => room("IRC", irc, chat, ({ text }) => text);
const { ordered, single, advise, switched } = TURN_ROOMS;

export const ORDERED = { telegram: onTelegram(ordered.telegram), irc: onIrc(ordered.irc) };
export const SINGLE = { telegram: onTelegram(single.telegram), irc: onIrc(single.irc) };
export const ADVISE = onTelegram(advise.telegram);
export const SWITCHED = onTelegram(switched.telegram);

/** The models that were given a message, once for each turn. */
export function askedAbout(text) {
  return model.log.filter(about({ text })).flatMap((call) => (call.step === 0 ? call.model : []));
}
