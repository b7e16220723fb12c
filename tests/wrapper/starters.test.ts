// Each starter, the triage example and the skill's teams, as `init` writes them, played by `troupe simulate`.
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
  return { turns: turns.join(" ") };
}

/** Each member gives its replies in order, and the run must ask for exactly those. */
async function runStages(t, host, replies, inputs = {}) {
  const { play, effects } = simulate(t, host);
  const wakes = () => effects.filter(({ type }) => type === "wake");
  const turns = [];
  await play({ as: "requester", tool: "team_run", args: { action: "start", goal: "The goal", inputs } });
  for (const { type, to, attempt, message } of effects) {
    if (type !== "wake") continue;
    const member = to.split("/")[1];
    const reply = replies[member].shift() ?? assert.fail(`${member} has one turn too many:\n${message}`);
    turns.push({ member, message, running: wakes().length - turns.length });
    const text = typeof reply === "string" ? reply : JSON.stringify(reply);
    await play({ turn_ended: to, attempt, text, tokens: 50_000 });
  }
  assert.deepEqual(Object.values(replies).flat(), []);
  return { turns, result: effects.find(({ kind }) => kind === "result").text };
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

test("research: the questions are researched at once, checked, and joined into the answer", async (t) => {
  const questions = ["Who?", "When?", "Where?"];
  const { turns, result } = await runStages(t, await started(t, "research"), {
    lead: [{ questions: ["Only one?"] }, { questions }, "The answer"],
    researcher: ["Ada", "In 1843", "In London"],
    checker: ["All confirmed"],
  });
  const [, again, ...rest] = turns;
  const [answer, check, finds] = [rest.pop(), rest.pop(), rest];
  assert.match(again.message, /output\.questions: .*less than 2 items/);
  assert.deepEqual(
    finds.map(({ message, running }) => [questions.filter((it) => message.includes(it)), running]),
    [
      [["Who?"], 3],
      [["When?"], 2],
      [["Where?"], 1],
    ],
  );
  assert.match(check.message, /Ada[^]*In 1843[^]*In London/);
  assert.match(answer.message, /Ada[^]*In 1843[^]*In London[^]*All confirmed/);
  assert.equal(result, "research r0001 is complete.\n\nThe answer");
});

test("writing: a draft is written again until the editor finds it ready", async (t) => {
  const { turns, result } = await runStages(t, await started(t, "writing"), {
    planner: ["The outline"],
    writer: ["First draft", "Second draft"],
    editor: [
      { changes: ["Add an example"], ready: false },
      { changes: ["Drop a comma"], ready: true },
    ],
    proofreader: ["The piece"],
  });
  assert.equal(
    turns.map(({ member }) => member).join(" "),
    "planner writer editor writer editor proofreader",
  );
  assert.match(turns[3].message, /First draft[^]*Add an example/);
  assert.match(turns[5].message, /Second draft[^]*Drop a comma/);
  assert.doesNotMatch(turns[5].message, /First draft|Add an example/);
  assert.equal(result, "writing r0001 is complete.\n\nThe piece");
});

test("triage: each report is sorted, and an alert is written only if one is urgent", async (t) => {
  const host = fakeHost(t);
  await host.init(undefined, { yes: true, from: "examples/triage.json" });
  const inputs = { reports: ["Add a dark mode", "Checkout crashes"] };
  const sorted = (urgent) => [
    { summary: "Wants it dark", kind: "idea", urgent: false },
    { summary: "Cannot pay", kind: "bug", urgent },
  ];
  const busy = await runStages(
    t,
    host,
    { sorter: sorted(true), writer: ["The alert", "The digest"] },
    inputs,
  );
  assert.match(busy.turns[0].message, /JSON object with these keys: "summary", "kind", "urgent"\.$/);
  assert.match(busy.turns[2].message, /urgent reports:\s+- Checkout crashes\n\n/);
  assert.match(busy.turns[3].message, /Wants it dark[^]*Cannot pay/);
  assert.match(busy.result, /is complete[^]*The alert[^]*The digest$/);
  const calm = await runStages(t, host, { sorter: sorted(false), writer: ["The digest"] }, inputs);
  assert.equal(calm.result, "triage r0001 is complete.\n\nThe digest");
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
