// One test's view of one place: what is said there, and what the bots post from then on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { markOf, newMark } from "./chats-model.ts";
import { gateway, model, newChannel } from "./chats.ts";
import { SLOW } from "./slow.ts";

const PLACES = { channel: "a channel", thread: "a thread", direct: "a direct chat" };

/**
 * Has `check` test each kind of place, of which the usual run has only the one in `usual`,
 * and only on the platforms in `on`. `mode` is how the channel takes turns, if it does.
 */
export function testIn(chat, { usual, on, kinds = Object.keys(PLACES), mode }, name, check) {
  for (const kind of kinds) {
    const isUsual = kind === usual && (on?.includes(chat.platform) ?? true);
    test(`${name}, in ${PLACES[kind]}`, isUsual ? {} : SLOW, () =>
      withComplaints(() => check(newRoom(chat, kind, mode))),
    );
  }
}

/** Puts what the gateway complained of meanwhile into the error, which the run's summary repeats. */
async function withComplaints(work) {
  const since = gateway.log.length;
  try {
    await work();
  } catch (cause) {
    const complaints = gateway.log.slice(since).filter((line) => /error|fail|no queued reply/i.test(line));
    throw new Error(["The gateway's complaints meanwhile:", ...complaints.slice(-20)].join("\n"), { cause });
  }
}

/** On Feishu a file cannot mention a bot, so it is heard only where no mention is needed. */
export const modeForFiles = ({ platform }) => (platform === "feishu" ? "single" : undefined);

export function newRoom(chat, kind = "channel", mode) {
  if (kind === "direct") return new Room(chat, chat.direct("owner", "aria"));
  const channel = newChannel(chat, mode);
  return new Room(chat, kind === "thread" ? chat.thread(channel) : channel);
}

class Room {
  #since;
  #callsSince = model.log.length;

  constructor(chat, place) {
    Object.assign(this, { chat, place, isDirect: place.kind === "direct" });
    this.#since = chat.posts.entries.length;
  }

  /** With those in its threads, where some platforms put the answer to a reply. */
  get posts() {
    return this.chat.posts.entries.slice(this.#since).filter((post) => this.#has(post));
  }

  /** The model calls of this place's own sessions, which the host names in their first prompt. */
  get calls() {
    const peer = this.isDirect ? `:${this.chat.platform}:aria:direct:` : this.place.id.toLowerCase();
    const sessionOf = ({ messages }) =>
      /^Runtime: .*session=(\S+)/m.exec(messages.map(({ text }) => text).join("\n"))?.[1] ?? "";
    return model.log.slice(this.#callsSince).filter((call) => sessionOf(call).includes(peer));
  }

  /** The first post, past or future, that matches a pattern or a function. */
  posted(wanted, since = this.#since) {
    const isWanted = (post) => (wanted instanceof RegExp ? wanted.test(post.text) : wanted(post));
    const matches = (post) => this.#has(post) && isWanted(post);
    matches.toString = () => `${String(wanted)} in ${this.place.id}`;
    return this.chat.posts.waitFor(matches, { since });
  }

  /** Does something, and gives the first later post that matches. */
  after(act, wanted) {
    const since = this.chat.posts.entries.length;
    act();
    return this.posted(wanted, since);
  }

  /** To Aria, unless `speech` says otherwise. */
  say(text, speech) {
    this.chat.say(this.place, text, { mention: this.isDirect ? undefined : "aria", ...speech });
  }

  /** Says something with a mark, and waits for a model's answer. Gives the mark and that post. */
  async ask(text, { play, ...speech } = {}) {
    const mark = newMark(play);
    this.say(`${text} ${mark}`, speech);
    return { mark, answer: await this.posted(new RegExp(`answers ${mark}`)) };
  }

  command(text, wanted, speech) {
    return this.after(() => this.say(text, speech), wanted);
  }

  /** Presses the first button that matches, even if an edit has taken it away. */
  press(post, label, person) {
    const buttons = [post, ...post.earlier].flatMap((version) => version.buttons);
    const button = buttons.find((one) => label.test(one.label));
    this.chat.press(post, button ?? assert.fail(`No button ${label} under: ${post.text}`), person);
  }

  /** Resolves when an edit has given the post such a text, and has taken its buttons away. */
  async settled(post, text) {
    const isSettled = (one) => one === post && text.test(post.text);
    await this.posted(Object.assign(isSettled, { toString: () => `${text} in the post ${post.id}` }));
    assert.deepEqual(post.buttons, []);
  }

  #has({ place }) {
    return place === this.place || place.parent === this.place;
  }
}

/** The models that were asked about a mark, in order. */
export const askedAbout = (mark) =>
  model.log.filter((call) => markOf(call) === mark && call.step === 0).map((call) => call.model);

export const labelsOf = ({ buttons }) => buttons.map(({ label }) => label);
export const hasButtons = ({ buttons }) => buttons.length > 0;
export const isProgress = ({ text }) => /^\w+ r\d+ (is working|waits for a person|has finished)/.test(text);
