// The chats in which bots hand work over, and what the suites see of it.
import { FORUM } from "../../../sandbox/telegram.ts";
import { shown } from "./chat.ts";
import { steer } from "./echo.ts";
import { calls, model, modelOf, telegram } from "./rooms.ts";

const TAG = /^\[[A-Z]+\]/;

export const handoff = (action, args) => ({ call: "team_handoff", args: { action, ...args } });
export const send = (to, task, rest) => handoff("send", { to, task, ...rest });
export const viaHost = (id, args) => ({ call: "tool_call", args: { id, args } });

/** A turn that takes these steps. One that is a string is its last words, and a function gets the call. */
export const steps =
  (...all) =>
  (call) => {
    const step = all[call.step] ?? "Done.";
    if (typeof step === "function") return step(call);
    return typeof step === "string" ? { say: step } : step;
  };

/** Picks the calls of `agent`'s turn on a hand-off whose envelope or task has `words`. */
export const handed = (agent, words) => ({
  model: modelOf(agent),
  prompt: new RegExp(`\\[ROUTING ENVELOPE\\].*${RegExp.escape(words)}`, "s"),
});

/** Has the agents pass `task` round for ever. */
export function ring(t, task, ...agents) {
  for (const [index, agent] of agents.entries())
    steer(t, handed(agent, task), steps(send(agents[(index + 1) % agents.length], task)));
}

/** A group or a topic, from now on. Only Aria's bot hears people there, as under mention gating. */
export function watch(place) {
  const origin = { chat: FORUM, accounts: ["aria"], ...place };
  const [postsBefore, callsBefore] = [telegram.log.length, model.log.length];
  const isHere = ({ chat, topic }) => chat === origin.chat && topic === origin.topic;
  const posts = () =>
    telegram.log
      .slice(postsBefore)
      .filter(isHere)
      .map((post) => ({ ...post, text: shown(post) }));
  const say = (text, rest) => telegram.say(text, { ...origin, ...rest });

  async function posted(words, account) {
    const matches = (post) =>
      isHere(post) && shown(post).includes(words) && post.account === (account ?? post.account);
    const post = await telegram.waitFor(Object.assign(matches, { toString: () => words }), {
      since: postsBefore,
    });
    return { ...post, text: shown(post) };
  }

  return {
    say,
    posts,
    posted,
    /** Such as "rex [ACK]", oldest first. */
    receipts: () => receiptsIn(posts()),
    /** The model of each turn since, in any chat. */
    turns: () => turnsSince(callsBefore),
    /** A person asks Aria, who makes `call` and says so. */
    begin(t, text, call, agent = "main") {
      steer(t, { model: modelOf(agent), text }, steps(call, "Passed on."));
      say(text);
    },
    /** Has Aria answer once more, so that a turn or a post that was still to come would show. Gives her call. */
    async drain(rest) {
      const text = `Anything new in ${origin.topic ?? origin.chat}?`;
      say(text, rest);
      await posted(`heard: ${text}`);
      return calls({ text }).at(-1);
    },
  };
}

export const receiptsIn = (posts) =>
  posts.flatMap(({ account, text }) => (TAG.test(text) ? `${account} ${TAG.exec(text)}` : []));

export const turnsSince = (since) =>
  model.log.slice(since).flatMap((call) => (call.step === 0 ? call.model : []));
