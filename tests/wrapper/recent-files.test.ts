// Which of a person's files go with a request.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { filesOfMessage, filesOfTurn, noteFileNames } from "../../ts-wrapper/src/host/chat/attachments.ts";
import { noteTurnStart, passingOn, registerAttachments } from "../../ts-wrapper/src/host/chat/attachments.ts";

const UUID = "0f8fad5b-d9cb-469f-a165-70867728950e";
const MINUTE = 60_000;
const IN_TURNS = { messages: { queue: { mode: "followup" } } };
const stored = (name) => ({ path: `/state/media/inbound/${name}---${UUID}.csv` });
let chats = 0;

/** One chat, as the host's hooks and a turn's tools tell of it. */
function openChat(t, config = {}) {
  let [hear, now, ids] = [undefined, 0, 0];
  t.mock.method(performance, "now", () => now);
  registerAttachments({
    on: (_, hook) => (hear = hook),
    runtime: { state: { resolveStateDir: () => "/state" } },
  });
  const here = {
    agent: "main",
    channel: "slack",
    account: "aria",
    conversation: `channel:C${++chats}`,
    sender: "ann",
  };
  async function names(offer, reply = { attached: [] }) {
    let given;
    await passingOn(offer, async (attachments = []) => ((given = attachments), reply));
    return given.map(({ name }) => name.replace(/\.csv$/, "")).join();
  }
  return {
    wait: (ms) => (now += ms),
    /** Gives the message's id. */
    say(content, files = [], { replyToId, thread, ...place } = {}) {
      const { channel, account, conversation, sender } = { ...here, ...place };
      const media = files.map((file) => (typeof file === "string" ? stored(file) : file));
      const event = { content, media, senderId: sender, messageId: `m${++ids}`, replyToId, threadId: thread };
      hear(event, { channelId: channel, accountId: account, conversationId: conversation });
      return event.messageId;
    },
    /** Begins a turn, and gives a function that makes a call in it. */
    turn(place) {
      const origin = { ...here, ...place };
      noteTurnStart(origin, config);
      return (reply) => names(filesOfTurn(origin), reply);
    },
    command: (place) => names(filesOfMessage({ ...here, ...place })),
    offered: () => filesOfMessage(here)?.files,
  };
}

describe("a person's files", () => {
  test("go with every call of their request's turn, and with no later request", async (t) => {
    const chat = openChat(t);
    chat.say("sum these", ["a", "b"]);
    const call = chat.turn();
    assert.deepEqual([await call(), await call()], ["a,b", "a,b"]);
    chat.say("now something else");
    assert.equal(await chat.turn()(), "");
  });

  test("go with a command, which has its sender's id in another case", async (t) => {
    const chat = openChat(t);
    chat.say("/team answer t0001 here", ["a"], { sender: "U01ANN" });
    assert.equal(await chat.command({ sender: "u01ann" }), "a");
  });

  test("wait for a request and for the answer to a question, but not for long", async (t) => {
    for (const [messages, minutes, expected] of [
      [3, 30, "a,b"],
      [4, 0, ""],
      [1, 31, ""],
    ]) {
      const chat = openChat(t);
      chat.say("", ["a"]);
      chat.say("", ["b"]);
      chat.wait(minutes * MINUTE);
      for (let said = 0; said < messages; said++) chat.say("words");
      assert.equal(await chat.turn()(), expected);
      t.mock.restoreAll();
    }
  });

  test("never go with a request from another sender, chat, bot or thread", async (t) => {
    const chat = openChat(t);
    const id = chat.say("", ["a"], { thread: "7" });
    const others = [
      { sender: "bob" },
      { sender: undefined },
      { conversation: "channel:X" },
      { account: "rex" },
    ];
    for (const other of [...others, { channel: "discord" }, { thread: "8" }, { thread: undefined }]) {
      const place = { thread: "7", ...other };
      chat.say("sum it", [], { ...place, replyToId: "thread" in other ? undefined : id });
      assert.equal(await chat.turn(place)(), "", JSON.stringify(other));
    }
    chat.say("sum it", [], { thread: "7" });
    assert.equal(await chat.turn({ thread: "7", agent: "switched", session: "another" })(), "a");
  });

  test("follow their request into the thread that its answer opens", async (t) => {
    const chat = openChat(t);
    chat.say("", ["a"], { thread: "m1" });
    const thread = chat.say("sum it", [], { thread: "m2" });
    chat.say("another matter", ["b"], { thread: "m3" });
    chat.say("in euros", [], { thread });
    assert.equal(await chat.turn({ thread })(), "a");
  });

  test("go again with a reply to their message, however old", async (t) => {
    const chat = openChat(t);
    const replyToId = chat.say("sum it", ["a"]);
    await chat.turn()();
    chat.wait(600 * MINUTE);
    chat.say("now chart it", [], { replyToId });
    assert.equal(await chat.turn()(), "a");
  });

  test("that come during a turn go with it if the host passes their message into it", async (t) => {
    for (const [config, expected] of [
      [{}, "a,b,c"],
      [IN_TURNS, "a,b"],
    ]) {
      const chat = openChat(t, config);
      chat.say("sum it", ["a"]);
      const call = chat.turn();
      chat.say("", ["b"]);
      chat.say("translate it", ["c"]);
      assert.equal(await call(), expected);
      t.mock.restoreAll();
    }
  });

  test("are not lost to the turn before when requests queue up", async (t) => {
    const chat = openChat(t, IN_TURNS);
    chat.say("one", ["a"]);
    const first = chat.turn();
    chat.say("two", ["b"]);
    chat.say("three", ["c"]);
    assert.deepEqual([await first(), await chat.turn()(), await chat.turn()()], ["a", "b,c", "c"]);
  });

  test("stay after a call that did not take them, unless they were why it was refused", async (t) => {
    for (const [reply, expected] of [
      [{}, "a"],
      [{ error: "e", code: "limit" }, "a"],
      [{ error: "e", code: "attachment" }, ""],
    ]) {
      const chat = openChat(t);
      chat.say("sum it", ["a"]);
      await chat.turn()(reply);
      chat.say("try again");
      assert.equal(await chat.turn()(), expected);
      t.mock.restoreAll();
    }
  });

  test("go with a command once", async (t) => {
    const chat = openChat(t);
    chat.say("/team tell use this", ["a"]);
    assert.deepEqual([await chat.command(), await chat.command()], ["a", ""]);
  });

  test("are the host's own, by their senders' names, without stickers or speech", async (t) => {
    const chat = openChat(t);
    const [photo, unnamed] = ["jpg", "bin"].map((ending) => `/state/media/inbound/${UUID}.${ending}`);
    noteFileNames({ media: [{ path: unnamed, fileName: "sales" }] });
    chat.say("look", [
      { path: photo, kind: "image" },
      { path: unnamed },
      { path: `media/inbound/staged/input-web---${UUID}.csv`, workspaceDir: "/sandbox" },
      { ...stored("sticker"), kind: "sticker" },
      { ...stored("voice"), transcribed: true },
      { kind: "document" },
    ]);
    assert.equal(chat.offered()[2].path, stored("web").path);
    assert.equal(await chat.command(), "image.jpg,sales,web");
  });
});
