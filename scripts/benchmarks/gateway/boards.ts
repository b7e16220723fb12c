// Troupe's tasks against the cards of the host's Workboard plugin, both through `POST /tools/invoke`.
// Troupe syncs each write to disk. Workboard, with WAL and `synchronous=NORMAL`, syncs only at checkpoints.
import assert from "node:assert/strict";
import type { Config } from "../../../sandbox/config.ts";
import type { Figure } from "../figure.ts";
import { interleave, ratioOf } from "./pairs.ts";
import { enablePlugin, type Rig } from "./rig.ts";

interface Board {
  /** Gives the new item's id. */
  create(): Promise<string>;
  annotate(id: string): Promise<unknown>;
  close(id: string): Promise<unknown>;
  /** Adds open items by the quickest way that there is. */
  fill(count: number): Promise<void>;
  read(): Promise<{ note?: string | null; isClosed: boolean }[]>;
}

interface Times {
  create: number;
  update: number;
}

interface Card {
  status: string;
  metadata?: { comments?: { body: string }[] };
}

const WARM_UP = 20;
const ROUNDS = 60;
const ITEMS_A_ROUND = 2;
const SMALL = ITEMS_A_ROUND * WARM_UP;
const GROWTH = ITEMS_A_ROUND * ROUNDS;
/** Workboard reads every card to create one, so filling it takes the square of this. */
const LARGE = 1_000;
const TITLE = "Check the figures in the third chapter";
const NOTE = "The second table has been checked.";

export const BOARD_TEAMS = {
  desk: { description: "Holds tasks", coordination: "peer", members: { clerk: { role: "Is stopped" } } },
};

/** The host makes all of an agent's tools for each call, so each side has an agent without the other's. */
export function addWorkboard(config: Config): void {
  enablePlugin(config, "workboard");
  const agents = (config.agents ??= {});
  agents.entries = {
    ...agents.entries,
    tasks: { tools: { deny: ["workboard", "direct"] } },
    cards: { tools: { deny: ["troupe", "direct"], alsoAllow: ["workboard"] } },
  };
}

export async function measureBoards(rig: Rig): Promise<Figure[]> {
  const since = rig.model.log.length;
  const boards = [await troupeBoard(rig), workboard(rig)] as const;
  const sides = { troupe: () => timeRound(boards[0]), workboard: () => timeRound(boards[1]) };
  await interleave(WARM_UP, sides);
  const small = await interleave(ROUNDS, sides);
  for (const board of boards) await board.fill(LARGE - SMALL - GROWTH);
  const large = await interleave(ROUNDS, sides);

  for (const board of boards) await checkStored(board);
  assert.equal(rig.model.log.length, since, "A turn ran meanwhile.");
  return [...figures(SMALL, small), ...figures(LARGE, large)];
}

function figures(size: number, { troupe, workboard }: Record<"troupe" | "workboard", Times[]>): Figure[] {
  const among = `among ${size.toLocaleString("en")} to ${(size + GROWTH).toLocaleString("en")}`;
  const figure = (verb: string, time: (times: Times) => number): Figure => ({
    measure: `${verb} a task through the gateway, ${among}, against Workboard`,
    target: { atMost: 1 },
    ...ratioOf(troupe.map(time), workboard.map(time)),
  });
  return [figure("Creating", ({ create }) => create), figure("Updating", ({ update }) => update)];
}

/** Creates two items, puts a note on one and closes the other. Gives the mean time of a call. */
async function timeRound(board: Board): Promise<Times> {
  const began = performance.now();
  const [first, second] = [await board.create(), await board.create()];
  const created = performance.now();
  await board.annotate(first);
  await board.close(second);
  return { create: (created - began) / ITEMS_A_ROUND, update: (performance.now() - created) / ITEMS_A_ROUND };
}

async function checkStored(board: Board): Promise<void> {
  const items = await board.read();
  const rounds = WARM_UP + 2 * ROUNDS;
  assert.equal(items.length, LARGE + GROWTH, "Not every item was stored.");
  assert.equal(items.filter(({ note }) => note === NOTE).length, rounds, "Not every note was stored.");
  assert.equal(items.filter(({ isClosed }) => isClosed).length, rounds, "Not every status was stored.");
}

async function troupeBoard(rig: Rig): Promise<Board> {
  // Workboard starts no turn for a new card either.
  await rig.operate("troupe.team", { words: "stop-agent desk/clerk" });
  const run = (await rig.operate("troupe.run", { team: "desk", goal: "Keep the run open." }))
    .run_id as string;
  const call = (args: object): Promise<{ task_id: string }> => invoke(rig, "tasks", "team_task", args);
  return {
    create: async () => (await call({ action: "create", run_id: run, description: TITLE })).task_id,
    annotate: (task_id) => call({ action: "update", task_id, message: NOTE }),
    close: (task_id) => call({ action: "update", task_id, status: "CANCELED" }),
    async fill(count) {
      await call({ action: "create", run_id: run, tasks: Array(count).fill({ description: TITLE }) });
    },
    read() {
      const tasks = rig.stored().view({ of: "tasks", run }).tasks;
      const items = tasks.filter(({ description }) => description === TITLE);
      return Promise.resolve(
        items.map(({ status, message }) => ({ note: message, isClosed: status === "CANCELED" })),
      );
    },
  };
}

function workboard(rig: Rig): Board {
  const call = (tool: string, args: object): Promise<{ card: { id: string } }> =>
    invoke(rig, "cards", `workboard_${tool}`, args);
  return {
    create: async () => (await call("create", { title: TITLE })).card.id,
    annotate: (id) => call("comment", { id, body: NOTE }),
    close: (id) => call("move", { id, status: "done" }),
    async fill(count) {
      for (let made = 0; made < count; made++) await rig.rpc.call("workboard.cards.create", { title: TITLE });
    },
    async read() {
      const { cards } = await rig.rpc.call<{ cards: Card[] }>("workboard.cards.list");
      return cards.map(({ status, metadata }) => ({
        note: metadata?.comments?.[0]?.body,
        isClosed: status === "done",
      }));
    },
  };
}

/** Throws a refusal. */
async function invoke<T>({ gateway }: Rig, agent: string, tool: string, args: object): Promise<T> {
  const response = await fetch(`${gateway.url}/tools/invoke`, {
    method: "POST",
    headers: { authorization: `Bearer ${gateway.token}`, "content-type": "application/json" },
    body: JSON.stringify({ tool, args, sessionKey: `agent:${agent}:main` }),
  });
  if (!response.ok) throw gateway.failure(`${tool} failed: ${await response.text()}`);
  const { result } = (await response.json()) as { result: { content: [{ text: string }] } };
  const reply = JSON.parse(result.content[0].text) as T & { error?: string };
  if (reply.error) throw new Error(`${tool} was refused: ${reply.error}`);
  return reply;
}
