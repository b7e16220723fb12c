// What is particular to Feishu, with the host's default settings for it. chats.test.ts has what is not.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { EVERYONE } from "../../sandbox/feishu-content.ts";
import { close, feishu, gateway, group, lounge, model, open, topics } from "./support/feishu.ts";
import { steer } from "./support/echo.ts";
import { finish, order, play, seat, update } from "./support/script.ts";
import { SLOW } from "./support/slow.ts";

const { posts } = feishu;
const ARIA = { mention: "aria" };

const visible = ({ text }) => text.replace(/[\u2060\u200b]/g, "");
const labels = ({ buttons }) => buttons.map(({ label }) => label);
const requestersCalls = () => model.log.filter((call) => !seat(call).team).length;

/** Does something, and gives the first post from then on that matches. */
function answerTo(deed, pattern) {
  const since = posts.entries.length;
  deed();
  return posts.waitFor((post) => pattern.test(visible(post)), { since });
}

async function start(place, team, speech = ARIA) {
  const since = posts.entries.length;
  const { text } = await answerTo(() => feishu.say(place, order(team, "a job"), speech), /^Started \w+\./);
  const run = /r\d+/.exec(text)[0];
  const posted = (matches) => posts.waitFor(matches, { since });
  return { run, posted, ended: () => posted(({ text }) => text.startsWith(`${team} ${run} is complete`)) };
}

after(close);

describe("Feishu", SLOW, () => {
  before(open);
  afterEach((t) => {
    if (!t.passed) t.diagnostic(gateway.failure(t.name).message);
  });

  test("a button in a thread has the rights that the channel gives a command, and no model hears of it", async () => {
    play("gated", (turn) => finish(turn, "Ready."));
    const thread = feishu.thread(topics);
    const { posted, ended } = await start(thread, "gated");
    const card = await posted(({ buttons }) => buttons.length > 0);
    assert.deepEqual([card.place, labels(card)], [thread, ["Approve", "Send back"]]);
    const [[approve], calls] = [card.buttons, requestersCalls()];

    const refusal = await answerTo(() => feishu.press(card, approve, "guest"), /^guest pressed a button\./);
    assert.deepEqual([refusal.place, labels(card)], [thread, ["Approve", "Send back"]]);
    feishu.press(card, approve, "friend");
    assert.equal((await ended()).place, thread);
    await posted((post) => post === card && /friend approved it\.$/.test(post.text));
    assert.deepEqual(card.buttons, []);
    await answerTo(() => feishu.press(card, approve), /Nothing has changed\. friend approved it\./);
    assert.equal(requestersCalls(), calls);
  });

  test("a reply answers a question, though the channel gives a plain message no rights", async () => {
    play("solo", (turn) =>
      turn.prompt.includes("SQLite")
        ? finish(turn, "Used it.")
        : turn.step === 0
          ? update(turn, "INPUT_REQUIRED", { message: "Which database?" })
          : undefined,
    );
    const { posted, ended } = await start(group, "solo");
    const question = await posted(
      ({ text }) => text.includes("Which database?") && text.includes("/team answer"),
    );
    const calls = requestersCalls();
    const reply = (text, from) => () => feishu.say(group, text, { from, replyTo: question });
    assert.doesNotMatch((await answerTo(reply("Oracle", "guest"), /./)).text, /Passed/);
    await answerTo(reply("SQLite", "friend"), /^Passed your answer/);
    await ended();
    assert.equal(requestersCalls(), calls);
  });

  test("a member's words stay text in a card, and its code can be copied", async () => {
    const words =
      "<at id=all></at> <font color='red'>late</font> ![a](b.png) R&D\n\n```\nif (a < b && c) {}\n```";
    play("gated", (turn) => finish(turn, words));
    const direct = feishu.direct("owner", "rex");
    const { posted, ended } = await start(direct, "gated", {});
    const card = await posted((post) => post.buttons.length > 0 && visible(post).includes(words));
    feishu.press(card, card.buttons[0]);
    assert.ok(visible(await ended()).includes(words));
    await posted((post) => post === card && /owner approved it\.$/.test(post.text));
    assert.ok(visible(card).includes(words));
    assert.ok(!JSON.stringify(posts.entries).includes(EVERYONE));
  });

  test("a post and an edit that meet a rate limit are made later, and once", async () => {
    play("gated", (turn) => finish(turn, "Throttled work"));
    const postsLeft = posts.rateLimit(4, /Throttled work.*\/team approve/s);
    const editsLeft = posts.rateLimit(2, /Throttled work.*approved it/s);
    const { posted, ended } = await start(group, "gated");
    const card = await posted(({ buttons }) => buttons.length > 0);
    feishu.press(card, card.buttons[0]);
    await ended();
    await posted((post) => post === card && post.buttons.length === 0);
    assert.deepEqual([postsLeft(), editsLeft()], [0, 0]);
    assert.deepEqual(
      posts.entries.filter(({ text }) => /Throttled work/.test(text) && !/is complete/.test(text)),
      [card],
    );
  });

  test("a button under /agent list switches, and a new message says so", async () => {
    const direct = feishu.direct("owner", "nova");
    const list = await answerTo(() => feishu.say(direct, "/agent list"), /coder/);
    assert.doesNotMatch(list.text, /&(lt|gt|amp);/);
    const button = list.buttons.find(({ label }) => label === "coder");
    await answerTo(() => feishu.press(list, button), /^owner switched this chat to coder/);
    await answerTo(() => feishu.say(direct, "Who is there?"), /^coder heard/);
  });

  test("of three bots, the one that is mentioned answers, though each has its own id for it", async () => {
    const since = posts.entries.length;
    await answerTo(() => feishu.say(lounge, "when is the tide?", { mention: "nova" }), /^nova heard/);
    // Each bot takes a chat's messages in order, so the others have let the first one go by now.
    for (const bot of ["aria", "rex"])
      await answerTo(() => feishu.say(lounge, "hello", { mention: bot }), new RegExp(`^${bot} heard`));
    const answers = posts.entries.slice(since).filter(({ place }) => place === lounge);
    assert.deepEqual(
      answers.map(({ account }) => account),
      ["nova", "aria", "rex"],
    );
  });

  test("a hand-off that has code arrives, though the host makes a card of it", async (t) => {
    const task = "Review this:\n```\nlet a = 1;\n```";
    const send = { call: "team_handoff", args: { action: "send", to: "rex", task } };
    steer(t, { model: "aria", prompt: /pass it on/ }, ({ step }) => (step === 0 ? send : { say: "Sent." }));
    steer(t, { model: "rex", prompt: /ROUTING ENVELOPE/ }, () => ({
      say: "Looks right:\n```\nlet a = 1;\n```",
    }));
    const result = await answerTo(() => feishu.say(group, "pass it on", ARIA), /Looks right/);
    assert.deepEqual([result.account, result.place], ["rex", group]);
    assert.match(visible(result), /@aria\b/);
    assert.doesNotMatch(visible(result), /<at/);
  });

  test("a request that replies to a file which the bot never got starts no run, and says why", async () => {
    const since = posts.entries.length;
    const file = feishu.sendFile(group, { name: "sales.csv", bytes: Buffer.from("a,b\n1,2\n") });
    feishu.say(group, order("solo", "add it up"), { ...ARIA, replyTo: file });
    const { text } = await posts.waitFor(({ text }) => /^(Started|Refused)/.test(text), { since });
    assert.match(text, /^Refused: .*did not pass to this bot.*direct chat/);
  });

  test("a progress message is edited more often than Feishu lets a text be", async () => {
    const direct = feishu.direct("friend", "aria");
    const isProgress = ({ place, text }) => place === direct && /^long r\d+ (is|has) (?!complete)/.test(text);
    play("long", async (turn) => {
      const isShown = (post) => isProgress(post) && new RegExp(`${turn.task} .*working`).test(post.text);
      if (turn.step === 0) await posts.waitFor(isShown);
      return finish(turn, "Done.");
    });
    await start(direct, "long", { from: "friend" });
    const isOver = (post) => isProgress(post) && post.text.includes("has finished");
    const progress = await posts.waitFor(isOver, { timeoutMs: 900_000 });
    assert.ok(progress.earlier.length > 20, `${progress.earlier.length} edits`);
    assert.deepEqual(posts.entries.filter(isProgress), [progress]);
  });
});
