// Writes of every kind, each under a tag of its own, and what their callers were told.
import assert from "node:assert/strict";
import { REQUESTER } from "./config.ts";
import { Died } from "./owner.ts";

export const TASKS_AT_ONCE = 3;
export const tool = (tool, args, origin = REQUESTER) => ({ type: "tool", origin, tool, args });
export const textOf = ({ tag, size }) => tag.repeat(size);

const tasksOf = (tag, assign_to) =>
  Array.from({ length: TASKS_AT_ONCE }, () => ({ description: tag, assign_to }));

/** `member` is the origin of a turn of `writer`'s. */
const REQUESTS = {
  run: ({ tag }) => tool("team_run", { action: "start", goal: tag, tasks: tasksOf(tag, "writer") }),
  kv: (write) => tool("team_memory", { action: "set", key: write.tag, value: textOf(write) }),
  document: (write) =>
    tool("team_memory", { action: "set", store: "docs", key: write.tag, value: textOf(write) }),
  tasks: ({ tag }, member) => tool("team_task", { action: "create", tasks: tasksOf(tag, "reader") }, member),
  message: ({ tag }, member) => tool("team_send", { to: "reader", message: tag }, member),
  switch: ({ tag }) => {
    const origin = { agent: "main", channel: "irc", account: "bot", conversation: tag, sender: "42" };
    return { type: "command", name: "agent", origin, authorized: true, args: "worker" };
  },
};
const CONCURRENT = ["kv", "kv", "document", "document", "tasks", "message", "switch"];
const LARGEST = { kv: 200, document: 5_000 };

export class Writes {
  /** Each has an `outcome`: acknowledged, failed (with its `error`) or, with no answer, unknown. */
  all = [];
  #draw;

  constructor(draw) {
    this.#draw = draw;
  }

  count(outcome) {
    return this.all.filter((write) => write.outcome === outcome).length;
  }

  async write(engine, kind, member) {
    const size = 1 + this.#draw(LARGEST[kind] ?? 1);
    const write = { kind, tag: `w${this.all.length}x`, size, outcome: "unknown" };
    this.all.push(write);
    try {
      write.reply = await engine.call(REQUESTS[kind](write, member));
    } catch (error) {
      return error instanceof Died
        ? write
        : Object.assign(write, { outcome: "failed", error: error.message });
    }
    if (write.reply.error) return Object.assign(write, { outcome: "failed", error: write.reply.error });
    return Object.assign(write, { outcome: "acknowledged" });
  }

  /** Starts a run, and gives the origin of its member's turn. */
  async startRun(engine) {
    const { reply, outcome, error } = await this.write(engine, "run");
    if (outcome === "unknown") throw new Died();
    assert.equal(error, undefined);
    for (;;) {
      const wake = (await engine.poll()).find(({ type, run }) => type === "wake" && run === reply.run_id);
      if (wake) return { agent: wake.agent, session: wake.session };
    }
  }

  /** Several writers of each kind at once, until the process dies or `isEnough` says so after a write. */
  async flood(engine, member, isEnough) {
    let isOver = false;
    const keepWriting = async (kind) => {
      while (!isOver) {
        const write = await this.write(engine, kind, member);
        isOver ||= write.outcome === "unknown" || isEnough(write);
      }
    };
    await Promise.all(CONCURRENT.map(keepWriting));
  }

  /** A flood in which every write has to succeed. */
  floodWith(engine, member, count) {
    return this.flood(engine, member, ({ error }) => (assert.equal(error, undefined), --count <= 0));
  }
}
