// The one gateway that the team suites share, with its fakes, and the things that a user does to it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Gateway } from "../../../sandbox/gateway.ts";
import { startModel } from "../../../sandbox/model.ts";
import { poll } from "../../../sandbox/poll.ts";
import { connect } from "../../../sandbox/rpc.ts";
import { startTelegram, USER } from "../../../sandbox/telegram.ts";
import { chatIn, shown } from "./chat.ts";
import { configEditor, installTroupe } from "./operator.ts";
import { github, PROJECT_ENV, PROJECTS } from "./projects.ts";
import { order, script, seat } from "./script.ts";
import { TEAMS } from "./teams.ts";
import { meteredProviders, SCHEDULES } from "./unattended.ts";

/** May chat with the bot, but is not authorised for commands. */
export const GUEST = 43;

export const model = await startModel(script);
export const telegram = await startTelegram();
export const gateway = await Gateway.create({
  model: { url: model.url, ids: ["default", "planner", "front", "back", "own"] },
  telegram,
  env: PROJECT_ENV,
  config: {
    channels: { telegram: { allowFrom: [`${USER}`, `${GUEST}`] } },
    models: { providers: meteredProviders(model.url) },
    commands: { allowFrom: { telegram: [`${USER}`] } },
  },
});
export const folder = join(gateway.stateDir, "plugins", "troupe");
export const { reconfigure, editConfig } = configEditor(gateway);
export const { posted, say } = chatIn(telegram, shown);
export let rpc;

export async function open() {
  await installTroupe(gateway);
  gateway.editConfig(
    (config) =>
      (config.plugins.entries.troupe.config = {
        projects: PROJECTS,
        teams: TEAMS,
        teamDirs: ["teams"],
        schedules: SCHEDULES,
      }),
  );
  await boot();
  await steerSchedule("pause");
}

export async function steerSchedule(action) {
  assert.match(await rpc.chat("agent:main:board", `/team schedules ${action} nightly`), /nightly/);
}

export async function boot() {
  await gateway.start();
  rpc = await connect(gateway);
}

export async function close() {
  rpc?.close();
  await gateway.dispose();
  await Promise.all([model.close(), telegram.close(), github.close()]);
}

/** Lets a suite run by itself, under --test-name-pattern. */
export async function ensureSetUp() {
  if (!gateway.readConfig().agents.entries?.["at--solo--hand"])
    await reconfigure(() => gateway.cli("troupe", "setup", "--yes"));
}

/** Edits the config and runs setup on it, for the length of the test. */
export async function setUpWith(t, edit) {
  const receipt = readFileSync(join(folder, "setup.json"));
  t.after(() => writeFileSync(join(folder, "setup.json"), receipt));
  await editConfig(t, edit);
  return reconfigure(() => gateway.cli("troupe", "setup", "--yes"));
}

/** Starts a run from Telegram, and gives its id. */
export async function start(team, goal, origin) {
  return runIn(await say(order(team, goal), /^(Started|Refused)/, origin));
}

export function runIn(reply) {
  assert.match(reply, /^Started \w+\./);
  return /^Started (\w+)/.exec(reply)[1];
}

const endingOf = (run) => new RegExp(`^\\S+ ${run} (is complete|failed|was canceled)`);
export const withoutCost = (text) => text.replace(/\nCost: .*/, "");
export const ending = (run) => posted(endingOf(run));
export const callsOf = (run) => model.log.filter((call) => seat(call).run === run);
export const turnsOf = (run) => callsOf(run).filter(({ step }) => step === 0);

/** The run's board, once no turn is under way. A notice is posted while the turn that caused it goes on. */
export async function settled(run) {
  const status = async () => {
    const board = await rpc.chat("agent:main:board", `/team status ${run}`);
    assert.match(board, /^Used:/m);
    return board;
  };
  return poll(status, (board) => !board.includes("In a turn"));
}

/** Waits for the run to complete, and gives the post with its result. */
export async function completed(run) {
  const post = await ending(run);
  assert.match(post.text, /is complete/);
  await settled(run);
  return post;
}

export function timesEnded(run) {
  return telegram.log.filter((post) => endingOf(run).test(shown(post))).length;
}

export function broadcast() {
  const lines = readFileSync(join(folder, "broadcast.jsonl"), "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}
