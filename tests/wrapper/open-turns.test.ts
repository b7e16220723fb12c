// The orders of events here are those that the real host produces.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { OpenTurns } from "../../ts-wrapper/src/host/rooms/open-turns.ts";

const SESSION = "agent:rex:room";
const RUN = { id: "r1", session: SESSION };
const NEXT = { id: "r2", session: SESSION };
const ok = (text) => ({ outcome: "ok", text });

function world(t) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const reports = [];
  const turns = new OpenTurns(({ ids, outcome, text }) => reports.push(`${ids} ${outcome} ${text}`.trim()));
  /** The turn's id, its message's id and its text are all `name`. */
  const add = (name, rest) =>
    turns.add({
      id: name,
      origin: { agent: "rex", account: "rex" },
      message: name,
      text: name,
      receivedIn: SESSION,
      answeredIn: SESSION,
      privateFinal: false,
      history: Promise.resolve([]),
      posted: async () => {},
      ...rest,
    });
  function start(run, prompt) {
    const turn = turns.claim(run, prompt);
    turns.runStarted(run);
    return turn?.id;
  }
  const dispatched = (...names) => names.forEach((name) => turns.dispatchEnded(SESSION, name));
  async function after(ms) {
    await settle();
    t.mock.timers.tick(ms);
    await settle();
    return reports;
  }
  return { turns, add, start, dispatched, after };
}

test("a turn is reported once, when its reply has been posted", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  const posting = Promise.withResolvers();
  add("one", { posted: () => posting.promise });
  start(RUN, "one");
  turns.runEnded(RUN, ok("Hello"));
  dispatched("one");
  assert.deepEqual(await after(5_000), []);
  posting.resolve();
  assert.deepEqual(await after(0), ["one ok Hello"]);
  turns.runEnded(RUN, ok("Hello"));
  assert.deepEqual(await after(600_000), ["one ok Hello"]);
});

test("posting that hangs or fails does not keep the report back", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one", { posted: () => Promise.reject(new Error("down")) });
  add("two", { posted: () => new Promise(() => {}) });
  for (const [run, name] of [
    [RUN, "one"],
    [NEXT, "two"],
  ]) {
    start(run, name);
    turns.runEnded(run, ok("Hello"));
    dispatched(name);
  }
  assert.deepEqual(await after(15_000), ["one ok Hello", "two ok Hello"]);
});

test("a retry keeps its turn, and leaves the next one alone", (t) => {
  const { add, start } = world(t);
  add("one");
  assert.equal(start(RUN, "one"), "one");
  add("two");
  assert.equal(start(RUN, "Continue."), "one");
});

test("a steered message has its own answer, if the run had finished the first", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one");
  start(RUN, "one");
  add("two");
  turns.runRead(RUN, () => [
    { message: "old", after: "Old" },
    { message: "two", after: "First" },
  ]);
  turns.runEnded(RUN, ok(""));
  dispatched("one", "two");
  assert.deepEqual(await after(0), ["one ok First", "two ok"]);
});

test("a finished answer that says nothing is a pass, though the run goes on to say more", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one", { isSilence: (answer) => answer === "NO_REPLY" });
  start(RUN, "one");
  add("two");
  turns.runRead(RUN, () => [{ message: "two", after: "NO_REPLY" }]);
  turns.runEnded(RUN, ok("Second"));
  dispatched("one", "two");
  assert.deepEqual(await after(0), ["one ok", "two ok Second"]);
});

test("a message steered in before the answer shares it", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one");
  start(RUN, "one");
  add("two");
  turns.runRead(RUN, () => [{ message: "two" }]);
  turns.runEnded(RUN, ok("Both"));
  dispatched("one", "two");
  assert.deepEqual(await after(0), ["one,two ok Both"]);
});

test("a queued message waits for its own run, however long the one before takes", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  start(RUN, "not from the room");
  add("two");
  dispatched("two");
  assert.deepEqual(await after(600_000), []);
  turns.runEnded(RUN, ok("Other"));
  assert.equal(start(NEXT, "two"), "two");
  assert.deepEqual(await after(600_000), []);
  turns.runEnded(NEXT, ok("Second"));
  assert.deepEqual(await after(1_500), ["two ok Second"]);
});

test("collected messages share a run, and the same text twice needs two mentions", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one");
  add("two");
  add("again", { text: "two" });
  dispatched("one", "two", "again");
  assert.equal(start(RUN, "Queued #1\none\n\nQueued #2\ntwo"), "two");
  turns.runEnded(RUN, ok("Both"));
  assert.equal(start(NEXT, "two"), "again");
  assert.deepEqual(await after(1_500), ["one,two ok Both"]);
});

test("a prompt that quotes no message is the oldest one's, of the same account", (t) => {
  const { add, start } = world(t);
  add("other", { origin: { agent: "rex", account: "nova" } });
  add("voice", { text: "" });
  add("later");
  assert.equal(start({ ...RUN, account: "rex" }, "a transcript"), "voice");
});

test("a message that gets no run is a pass, and one that the host gives up is reported at once", async (t) => {
  const { turns, add, dispatched, after } = world(t);
  for (const name of ["none", "broken", "stopped"]) add(name);
  dispatched("none");
  turns.dispatchEnded(SESSION, "broken", "error");
  turns.dispatchEnded(SESSION, "stopped", "stopped");
  assert.deepEqual(await after(0), ["broken error", "stopped stopped"]);
  assert.deepEqual((await after(10_000)).slice(2), ["none ok"]);
});

test("a stop is reported once, though both the dispatch and the run tell of it", async (t) => {
  const { turns, add, start, after } = world(t);
  add("one");
  start(RUN, "one");
  turns.dispatchEnded(SESSION, "one", "stopped");
  turns.runEnded(RUN, { outcome: "stopped", text: "" });
  assert.deepEqual(await after(600_000), ["one stopped"]);
});

test("a message that vanishes into a run is taken to share its end", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  start(RUN, "not from the room");
  add("two");
  turns.runEnded(RUN, ok("Both"));
  dispatched("two");
  assert.deepEqual(await after(10_000), ["two ok Both"]);
});

test("a switched turn is answered in one session and posted by the other", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  const inner = { id: "inner", session: "agent:coder:room" };
  add("one", { answeredIn: inner.session });
  turns.runEnded(RUN, ok(""));
  assert.equal(start(inner, "one"), "one");
  turns.runEnded(inner, ok("Code"));
  turns.dispatchEnded(inner.session, "one");
  assert.deepEqual(await after(5_000), []);
  dispatched("one");
  assert.deepEqual(await after(0), ["one ok Code"]);
});

test("what a tool posted is the answer, and private last words never are", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one");
  start(RUN, "one");
  turns.runSent(RUN.id, "By tool");
  turns.runEnded(RUN, { outcome: "error", text: "" });
  add("two", { privateFinal: true });
  start(NEXT, "two");
  turns.runEnded(NEXT, ok("Notes to self"));
  dispatched("one", "two");
  assert.deepEqual(await after(0), ["one ok By tool", "two ok"]);
});

test("without news of dispatches, timers stand in", async (t) => {
  const { turns, add, start, after } = world(t);
  add("one", { posted: undefined });
  start(RUN, "one");
  turns.runEnded(RUN, ok("Hello"));
  add("none", { posted: undefined });
  assert.deepEqual(await after(1_500), ["one ok Hello"]);
  assert.deepEqual(await after(120_000), ["one ok Hello", "none ok"]);
});

test("a switched turn that cannot start stays open for a retry, and for the host's agent", async (t) => {
  const { turns, add, start, dispatched, after } = world(t);
  add("one", { answeredIn: "agent:coder:room" });
  turns.dispatchEnded("agent:coder:room", "one", "error");
  assert.deepEqual(await after(3_000), []);
  turns.handBack("one");
  assert.equal(start(RUN, "one"), "one");
  turns.runEnded(RUN, ok("Hello"));
  dispatched("one");
  assert.deepEqual(await after(0), ["one ok Hello"]);
});
