// Each starter, and each team in the skill, as `init` writes it, played to its end by `troupe simulate`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { parseArgs } from "node:util";
import { fakeHost, TWO_BOTS } from "./support/onboarding.ts";
import { newRepository } from "./support/repository.ts";
import { DIST } from "./support/staged.ts";

const SKILL = readFileSync(join(DIST, "skills/troupe-setup/SKILL.md"), "utf8");
const blocks = (language) =>
  [...SKILL.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, "gs"))].map(([, text]) => text);

/** Gives a function that plays a line, and the effects so far. */
function simulate(t, host) {
  const file = join(host.stateDir, "openclaw.json");
  writeFileSync(file, JSON.stringify(host.config));
  const child = spawn(join(DIST, "bin/troupe"), ["simulate", file], { stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => child.stdin.end());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const effects = [];
  async function play(line) {
    child.stdin.write(`${JSON.stringify(line)}\n`);
    const answer = JSON.parse((await lines.next()).value);
    assert.equal(answer.reply.error, undefined);
    effects.push(...answer.effects);
    return answer.reply;
  }
  return { play, effects };
}

/** Plays each turn in the order of its wake. `objects` may give the status with which a turn sends work back. */
async function runTeam(t, host, { tasks, objects = () => undefined }) {
  const { play, effects } = simulate(t, host);
  const turns = [];
  await play({ as: "requester", tool: "team_run", args: { action: "start", goal: "The goal" } });
  for (const { type, to, reason, task, attempt } of effects) {
    if (type !== "wake") continue;
    const member = to.split("/")[1];
    const objection = turns.includes(member) ? undefined : objects(member);
    const call = (tool, args) => play({ as: to, attempt, tool, args });
    const verdict = objection
      ? { status: objection, message: "Not yet" }
      : { status: "COMPLETED", result: `By ${member}` };
    if (reason === "plan") await call("team_task", { action: "create", tasks });
    else if (reason === "wrap_up") await call("team_run", { action: "complete", result: `By ${member}` });
    else await call("team_task", { action: "update", task_id: task, ...verdict });
    await play({ turn_ended: to, attempt, tokens: 50_000 });
    turns.push(member);
  }
  const [result, ...more] = effects.filter(({ kind }) => kind === "result");
  assert.deepEqual(more, []);
  assert.match(result.text, new RegExp(`is complete[^]*By ${turns.at(-1)}`));
  return { turns: turns.join(" "), effects };
}

async function started(t, starter, config) {
  const host = fakeHost(t, config);
  await host.init(starter);
  return host;
}

test("software: no task is done until the reviewer approves it", async (t) => {
  const { turns } = await runTeam(t, await started(t, "software"), {
    tasks: [
      { name: "a", description: "First" },
      { description: "Second", depends_on: ["a"] },
    ],
    objects: (member) => (member === "reviewer" ? "REVISION_REQUESTED" : undefined),
  });
  assert.equal(turns, `lead ${"developer reviewer ".repeat(3)}lead`);
});

test("research: the parts run at once, and the checker sees them all", async (t) => {
  const parts = ["a", "b", "c"];
  const check = { description: "Check", assign_to: "checker", depends_on: parts };
  const tasks = [...parts.map((name) => ({ name, description: `Part ${name}` })), check];
  const { turns, effects } = await runTeam(t, await started(t, "research"), { tasks });
  assert.equal(turns, "lead researcher researcher researcher checker lead");
  assert.equal(effects.find(({ to }) => to === "research/checker").message.match(/By researcher/g).length, 3);
});

test("writing: a draft that the editor fails is written again", async (t) => {
  const objects = (member) => (member === "editor" ? "FAILED" : undefined);
  const { turns } = await runTeam(t, await started(t, "writing"), { objects });
  assert.equal(turns, "planner writer editor writer editor proofreader");
});

test("room: the bots answer in order, and a hand-off between them finishes", async (t) => {
  const { play, effects } = simulate(t, await started(t, "room", TWO_BOTS));
  const room = (account) => ({ channel: "telegram", conversation: "-100", account });
  const hear = (account) => play({ chat: { ...room(account), group: true, sender: "42", text: "Hello" } });
  assert.deepEqual([(await hear("aria")).turn, (await hear("bo")).turn], ["go", "hold"]);
  await play({ said: { ...room("aria"), agent: "aria", text: "Good morning" } });
  assert.match(effects.find(({ type }) => type === "release").context, /Aria.*Good morning/);
  await play({ said: { ...room("bo"), agent: "bo", text: "Likewise" } });
  const handoff = (agent, args) =>
    play({ as: `agent:${agent}`, room: room(agent), tool: "team_handoff", args });
  await handoff("aria", { action: "send", to: "bo", task: "Count them" });
  await handoff("bo", { action: "finish", result: "Seven" });
  assert.match(effects.findLast(({ type }) => type === "post").text, /^\[FINISH\][^]*Seven/);
});

/** Runs one of the skill's commands, with its blanks filled. */
async function follow(host, command, blanks) {
  const [program, group, verb, ...args] = command
    .replace(/^sleep \d+; /, "")
    .split(" ")
    .map((word) => blanks[word] ?? word);
  assert.deepEqual([program, group], ["openclaw", "troupe"]);
  if (command === "openclaw troupe doctor") return assert.equal((await host.doctor()).code, 0);
  const [flag, text] = [{ type: "boolean" }, { type: "string" }];
  const options = { yes: flag, "dry-run": flag, name: text, from: text, project: text };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const writes = host.writes;
  await host[verb](positionals[0], { ...values, dryRun: values["dry-run"] });
  assert.equal(host.writes - writes, values.yes ? 1 : 0, command);
}

const commands = blocks("sh").flatMap((block) => block.split("\n"));

test("the skill's commands work for each starter that it names", async (t) => {
  const starters = [...SKILL.matchAll(/\| `(\w+)` \|$/gm)].map(([, name]) => name);
  assert.deepEqual(starters, (await fakeHost(t).init(undefined, {})).match(/(?<=\d\. )\w+/g));
  for (const starter of starters) {
    const host = fakeHost(t);
    const applies = (command) =>
      !command.includes("--from") && !(starter === "room" && command.includes("--name"));
    for (const command of commands.filter(applies))
      await follow(host, command, {
        "<starter>": starter,
        "<team>": "second",
        "<folder>": newRepository().path,
      });
  }
});

test("each team in the skill is added by its commands, and finishes a run", async (t) => {
  assert.equal(blocks("json").length, 2);
  for (const config of blocks("json")) {
    const host = fakeHost(t);
    const file = join(host.stateDir, "team.json");
    writeFileSync(file, config);
    for (const command of commands.filter((command) => command.includes("--from")))
      await follow(host, command, { "<file>": file });
    assert.equal((await host.doctor()).code, 0);
    await runTeam(t, host, { tasks: [{ description: "Find it", required_skills: ["search"] }] });
  }
});
