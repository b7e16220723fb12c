// One simulation that uses every tool, line and command. Its replies are facts of the surfaces, and the state
// that it ends in is a release's database. So a new feature belongs here, and is left under way if it can be.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { basename } from "node:path";
import "../wrapper/support/staged.ts";
import { Simulation } from "../../ts-wrapper/src/harness.ts";
import { troupeFolder } from "../../ts-wrapper/src/base/util.ts";

const member = (rest) => ({ role: "Works", max_parallel: 20, ...rest });
const peers = (workflow, members = { hand: member(), eye: member() }) => ({
  description: "Works",
  coordination: "peer",
  members,
  workflow,
});
const stages = ["hand", "eye"].map((role, index) => ({ name: ["build", "review"][index], role }));
const BOTS = ["main", "rex", "nova"];

const teams = {
  dev: {
    description: "Builds features",
    coordination: "orchestrator",
    orchestrator: "lead",
    members: { lead: member(), web: member({ skills: ["css"] }), api: member({ skills: ["sql"] }) },
    dynamic: { models: ["acme/small"] },
    notify: "all",
    shared_memory: { stores: { events: { max_backlog: 2 } } },
  },
  開発: peers({}, { 一郎: member({ max_parallel: 1 }), Zoë: member({ max_parallel: 1 }) }),
  checked: peers({ gates: { COMPLETED: { verify: ["make"], verify_cwd: "src", approver: "human" } } }),
  approved: peers({ gates: { COMPLETED: { approver: "eye" } } }),
  staged: peers({ template: { stages, fail_handlers: { review: "build" } }, max_rounds: 1 }),
  single: peers({ gates: { COMPLETED: { verify: ["make"] } } }, { hand: member({ max_parallel: 1 }) }),
  bounded: peers({ timeout: 120, budget: { max_turns: 2 } }),
  coders: peers(
    {},
    {
      coder: member({
        cli: "codex",
        model: "small",
        cli_options: { cwd: "src", env: ["CI"], extra_args: ["-v"] },
      }),
    },
  ),
  held: peers({ gates: { COMPLETED: { approver: "eye" } } }),
};

export const HOST = {
  agents: { entries: Object.fromEntries([...BOTS, "counsel"].map((id) => [id, {}])) },
  bindings: BOTS.flatMap((id) =>
    ["telegram", "irc"].map((channel) => ({ agentId: id, match: { channel, accountId: id } })),
  ),
  plugins: {
    entries: {
      troupe: {
        config: {
          teams,
          switching: { rules: [{ id: "law", agent: "counsel", sticky: ["case review"] }] },
          turns: {
            mode: "ordered",
            companions: { main: "Aria", rex: "Rex", nova: "Nova", far: { botId: "900" } },
            rooms: { "-2": "single", "-3": "advise" },
          },
          handoff: { maxChatWords: 20, maxHops: 3, spillLongReplies: true },
        },
      },
    },
  },
};

const PERSON = {
  channel: "telegram",
  account: "main",
  conversation: "-1",
  thread: "7",
  sender: "42",
  group: true,
};
const LONG = "Sales rose in each quarter, and so did the costs. ".repeat(6);

/** Gives each line with its reply and effects, and the runs. The state is left in `stateDir`. */
export function takeTour(stateDir) {
  mkdirSync(stateDir, { recursive: true });
  const guide = new Guide(() => new Simulation(HOST, { base: stateDir, state: troupeFolder(stateDir) }));
  try {
    const ended = [aWholeRun, memory, stagesAndLimits, steering, handoffsThatEnd];
    const underWay = [aRestart, haltedRuns, runsUnderWay, waitingRuns, handoffsUnderWay, switches, rooms];
    for (const part of [...ended, ...underWay]) part(guide);
    return { stateDir, steps: guide.steps, runs: guide.play({ view: { of: "runs" } }).runs };
  } finally {
    guide.close();
  }
}

class Guide {
  steps = [];
  #open;
  #simulation;

  constructor(open) {
    this.#open = open;
    this.#simulation = open();
  }

  close() {
    this.#simulation.close();
  }

  /** Among the steps it is an empty line. */
  restart() {
    this.close();
    this.#simulation = this.#open();
    this.steps.push({ line: {}, reply: {}, effects: [] });
  }

  play(line, { mayBeRefused = false } = {}) {
    const { reply, effects } = this.#simulation.play(line);
    assert.ok(mayBeRefused || !reply.error, `${JSON.stringify(line)} was refused: ${reply.error}`);
    this.steps.push({ line: JSON.parse(JSON.stringify(line)), reply, effects });
    return reply;
  }

  /** A tool call of an agent in its own session. */
  ask(tool, args, room = PERSON) {
    return this.play({ as: "requester", tool, args, room, workspace: "/srv/main" });
  }

  start(team, tasks) {
    return this.ask("team_run", { action: "start", team, goal: `A goal for ${team}`, tasks }).run_id;
  }

  write(text, room = PERSON) {
    return this.play({ chat: { ...room, authorized: true, text } });
  }

  latest(wanted) {
    const fits = (effect) => Object.entries(wanted).every(([key, value]) => effect[key] === value);
    const effect = this.steps.flatMap(({ effects }) => effects).findLast(fits);
    assert.ok(effect, `No effect has ${JSON.stringify(wanted)}.`);
    return effect;
  }

  /** The latest turn of a member, or of an agent in a hand-off. */
  turn(to, wanted) {
    const { task, attempt } = this.latest({ type: "wake", to, ...wanted });
    const call = (tool, args, options) =>
      this.play({ as: to, tool, args, attempt, workspace: "/srv/desk" }, options);
    const end = (ending) =>
      this.play({ turn_ended: to, attempt, text: "That is all.", tokens: 120, ...ending });
    const update = (status, rest) => call("team_task", { action: "update", task_id: task, status, ...rest });
    const report = (status, rest) => {
      update(status, rest);
      if (!this.steps.at(-1).effects.some(({ type, attempt: own }) => type === "abort" && own === attempt))
        end();
    };
    const hand = (action, rest, options) => call("team_handoff", { action, ...rest }, options);
    return { task, call, end, update, report, hand };
  }

  /** Starts a run of `dev`, whose orchestrator makes these tasks and ends its turn. */
  plan(...tasks) {
    const run = this.start("dev");
    const lead = this.turn("dev/lead");
    lead.call("team_task", { action: "create", tasks });
    lead.end();
    return run;
  }
}

const job = (assign_to, rest) => ({ description: `Work for ${assign_to}`, assign_to, ...rest });
const DONE = { result: "Done." };
const DELIVERABLES = [
  { type: "file", path: "form.css", description: "The style" },
  { type: "url", url: "https://example.org/form" },
  { type: "doc", doc_key: "notes" },
  { type: "artifact", description: "A sketch" },
];
const EXPERT = {
  action: "spawn_agent",
  name: "ann",
  type: "expert",
  system_prompt: "Knows",
  tools: ["read"],
  model_id: "acme/small",
};

function aWholeRun(guide) {
  const many = guide.start("held", Array(30).fill(job("hand")));
  guide.ask("team_run", { action: "cancel", run_id: many, reason: "It is there to be pruned." });
  guide.play({ advance_ms: 1_000 });
  const run = guide.plan(
    { name: "form", description: "Build the form", required_skills: ["css"] },
    { name: "table", description: "Add the table", required_skills: ["sql", "go"], depends_on: ["form"] },
  );
  let web = guide.turn("dev/web");
  web.call("team_memory", {
    action: "set",
    store: "docs",
    key: "notes",
    value: "# Notes\r\n\u0000 é 🦦",
    content_type: "text/markdown",
  });
  web.report("INPUT_REQUIRED", { message: "Which colour?" });
  decide(guide, web.task, "WORKING", "Blue.");
  web = guide.turn("dev/web");
  const learning = { content: "Labels go above their fields.", confidence: 0.9, category: "pattern" };
  web.report("COMPLETED", { ...DONE, deliverables: DELIVERABLES, learning });

  let api = guide.turn("dev/api");
  api.report("FAILED", { message: "The database is locked." });
  decide(guide, api.task, "PENDING", "Try again.");
  guide.turn("dev/api").report("COMPLETED", { result: LONG });
  decide(guide, api.task, "REVISION_REQUESTED", "Add an index.");
  api = guide.turn("dev/api");
  talk(api);
  api.call("team_send", { to: "web", message: "A word, while you are idle." });
  guide.turn("dev/web", { reason: "message" }).end();
  api.report("COMPLETED", { ...DONE, learning: { content: "Close the connection first.", category: "fix" } });

  const lead = guide.turn("dev/lead");
  for (const args of [{ task_id: web.task }, { task_id: api.task }, { limit: 1 }, {}])
    lead.call("team_task", { action: "query", ...args });
  manageMembers(guide, lead);
  lead.call("team_run", { action: "complete", result: "The form works." });
  lead.end();
  for (const args of [{ run_id: run }, { team: "dev" }, { run_id: "r0999", team: "dev" }])
    guide.ask("team_run", { action: "status", ...args });
  guide.ask("team_run", { action: "complete", run_id: run, result: "Again." });
  guide.write(`/team why ${web.task}`);
}

function decide(guide, task_id, status, message) {
  const lead = guide.turn("dev/lead");
  lead.call("team_task", { action: "update", task_id, status, message });
  lead.end();
}

function talk(turn) {
  turn.call("team_send", { to: "all", message: "The table is there." });
  for (const data of ['{"rows":1}', "not JSON", '{"rows":3}'])
    turn.call("team_send", { topic: "schema", message: "It grew.", data });
  turn.call("team_inbox", { action: "list_topics" });
  turn.call("team_inbox", { source: "events", since: "2025-01-01" });
  turn.call("team_inbox", { source: "activity", limit: 0 });
}

function manageMembers(guide, lead) {
  lead.call("team_member", EXPERT);
  const { task_id } = lead.call("team_task", { action: "create", ...job("ann") });
  lead.call("team_task", { action: "create", description: "Use what ann finds", depends_on: [task_id] });
  lead.call("team_member", { action: "list_team" });
  lead.call("team_member", { action: "interrupt_agent", name: "ann" });
  lead.call("team_member", { action: "destroy_agent", name: "ann" });
  lead.call("team_task", { action: "update", task_id, status: "CANCELED", message: "Not needed." });
}

function memory(guide) {
  const call = (args) => guide.ask("team_memory", { team: "dev", ...args });
  call({ action: "set", key: "colour", value: "blue" });
  for (const store of ["kv", "docs"]) {
    for (const key of ["gone", "設定"])
      call({ action: "set", store, key, value: '{"size":12}', ttl: store === "kv" ? 1e6 : null });
    for (const action of ["get", "delete", "get", "list"]) call({ action, store, key: "gone" });
  }
  call({ action: "set", store: "docs", key: "long", value: LONG.repeat(41) });
  call({ action: "get", store: "docs", key: "long" });
  const owner = { ...PERSON, conversation: "-9", sender: "1", owner: true, authorized: true };
  assert.ok(guide.ask("team_memory", { team: "dev", action: "get", key: "colour" }, owner).found);
}

function stagesAndLimits(guide) {
  const failed = guide.start("staged");
  for (let round = 0; round < 2; round++) {
    guide.play({ finish: "staged/hand", result: "A draft." });
    guide.turn("staged/eye").report("FAILED", { message: "It is too dark." });
    guide.ask("team_task", { action: "query", run_id: failed });
  }
  guide.ask("team_run", { action: "status", run_id: failed });
  guide.write(`/team resume ${failed}`);

  guide.start("bounded");
  guide.play({ advance_ms: 120_000 });
  guide.start("bounded", [
    job("hand", { name: "a" }),
    job("hand", { name: "b", depends_on: ["a"] }),
    job("eye", { depends_on: ["b"] }),
  ]);
  for (let turn = 0; turn < 2; turn++) guide.turn("bounded/hand").report("COMPLETED", DONE);
  guide.start("coders");
  guide.turn("coders/coder").end({ outcome: "not_started", text: "There is no such program." });
}

function steering(guide) {
  guide.start("checked");
  for (const [exit_code, words] of [[1], [0, "/team reject It needs tests."], [0, "/team approve"]]) {
    guide.turn("checked/hand").report("COMPLETED", DONE);
    guide.play({
      effect_done: guide.latest({ type: "check" }).id,
      ok: exit_code === 0,
      exit_code,
      output: "1 test",
    });
    if (words) guide.write(words);
  }
  guide.start("checked");
  guide.turn("checked/hand").report("INPUT_REQUIRED", { message: "Which version?" });
  guide.write("/team answer 2.4");
  guide.turn("checked/hand").report("COMPLETED", DONE);
  guide.write("/team stop checked");

  const run = guide.start("dev");
  guide.turn("dev/lead").call("team_member", EXPERT);
  guide.ask("team_run", { action: "cancel", run_id: run, reason: "Later." });
  const words = [
    "",
    "list",
    "status",
    "agents",
    "logs coders/coder",
    "stop-agent held/eye",
    "start held/eye",
  ];
  for (const rest of words) guide.write(`/team ${rest}`);
}

function handoffsThatEnd(guide) {
  const { file } = guide.ask("team_handoff", {
    action: "send",
    to: "rex",
    task: "Check the figures",
    content: LONG,
  });
  guide.turn("agent:rex").hand("read", { file: basename(file) });
  guide.turn("agent:rex").hand("ask", { message: "Of which year?" });
  guide.turn("agent:rex").end();
  guide.turn("agent:main").hand("answer", { message: "2025" });
  guide.turn("agent:main").end();
  guide.turn("agent:rex").hand("send", { to: "nova", task: "Chart them" });
  guide.turn("agent:rex").end();
  const nova = guide.turn("agent:nova");
  for (const action of ["context", "status"]) nova.hand(action);
  nova.hand("send", { to: "counsel", task: "Approve the chart", content: "A line, rising." });
  nova.end();
  const counsel = guide.turn("agent:counsel");
  counsel.hand("read");
  counsel.hand("finish", { result: "Up 7%." });
  counsel.end();
  guide.play({
    as: "agent:main",
    tool: "sessions_send",
    args: { agentId: "rex", message: "Now the costs" },
    room: PERSON,
    attempt: "chat",
  });
  guide.turn("agent:rex").hand("error", { message: "There are none." });
  guide.turn("agent:rex").end();
  guide.play({
    as: "agent:main",
    tool: "team_handoff",
    args: { action: "status" },
    room: PERSON,
    attempt: "chat",
  });
}

function aRestart(guide) {
  handToRex(guide, { conversation: "-11" });
  guide.restart();
}

function handToRex(guide, room) {
  const args = { action: "send", to: "rex", task: "Check the costs", content: "Q3: 41" };
  guide.play({ as: "agent:main", tool: "team_handoff", args, room: { ...PERSON, ...room }, attempt: "chat" });
  return guide.turn("agent:rex");
}

function runsUnderWay(guide) {
  guide.plan(job("web", { name: "a" }), job("api", { depends_on: ["a"] }), job("api"));
  const web = guide.turn("dev/web");
  guide.turn("dev/api").report("FAILED", { message: "The disk is full." });
  web.report("INPUT_REQUIRED", { message: "Which font?" });

  guide.start("dev", [job("web")]);
  guide.turn("dev/web").report("COMPLETED", DONE);
  const lead = guide.turn("dev/lead");
  lead.call("team_member", EXPERT);
  lead.call("team_task", { action: "create", ...job("ann") });
  lead.call("team_member", { action: "interrupt_agent", name: "ann" });

  guide.start("dev", [job("web")]);
  guide.turn("dev/web").report("COMPLETED", DONE);
  guide.plan(job("web"));
  guide.turn("dev/web").report("COMPLETED", DONE);
  guide.turn("dev/lead").call("team_run", { action: "complete", result: "Its last turn goes on." });
  guide.ask("team_run", { action: "status", team: "dev" });

  guide.start("開発", [job("一郎"), job("一郎"), job("Zoë")]);
  const [ichiro, zoe] = [guide.turn("開発/一郎"), guide.turn("開発/Zoë")];
  zoe.call("team_send", { to: "一郎", message: "Ready?", expect_reply: true });
  ichiro.call("team_inbox", {});
  ichiro.call("team_send", { to: "Zoë", message: "Yes." });
  zoe.call("team_send", { to: "一郎", message: "A short note." });
  zoe.call("team_send", { to: "一郎", message: LONG.repeat(100) });
  ichiro.call("team_inbox", { ack: false });
  ichiro.report("COMPLETED", DONE);
  zoe.end();
  guide.turn("開発/Zoë").call("team_send", { to: "一郎", message: "And now?", expect_reply: true });

  guide.start("coders", [job("coder"), job("coder")]);
  guide.turn("coders/coder").report("COMPLETED", DONE);
  guide.start("coders");
  guide.turn("coders/coder").end({ outcome: "error", text: "HTTP 503" });
  guide.start("coders");
  guide.turn("coders/coder").end();
  guide.turn("coders/coder").call("team_task", { action: "create", description: "More for a peer" });
  guide.start("bounded");
}

function haltedRuns(guide) {
  const [, second] = guide.ask("team_run", {
    action: "start",
    team: "single",
    goal: "Two",
    tasks: [job("hand"), job("hand")],
  }).tasks;
  const busy = guide.turn("single/hand");
  busy.call("team_task", { action: "update", task_id: second.task_id, status: "WORKING" });
  busy.update("COMPLETED", DONE);

  const paused = guide.start("staged");
  const spend = () => guide.turn("staged/hand").end({ tokens: 20_000_000 });
  spend();
  guide.write(`/team resume ${paused}`);
  spend();
  guide.play({ view: { of: "run", run: paused } });
}

function waitingRuns(guide) {
  const submit = (team) => (guide.start(team), guide.turn(`${team}/hand`).report("COMPLETED", DONE));
  submit("checked");
  guide.play({ effect_done: guide.latest({ type: "check" }).id });
  submit("checked");
  guide.start("checked");
  guide.turn("checked/hand").call("team_send", { to: "eye", message: "Are you there?", expect_reply: true });
  guide.turn("checked/hand").end();
  for (let silence = 0; silence < 2; silence++) guide.turn("checked/eye").end();
  submit("approved");
  guide.turn("approved/eye").update("REVISION_REQUESTED", { message: "Once more." });
  submit("approved");
  const asking = guide.start("approved");
  const hand = guide.turn("approved/hand");
  hand.call("team_send", { to: "eye", message: "A word, while you are busy." });
  hand.report("INPUT_REQUIRED", { message: "May I?" });
  guide.ask("team_run", { action: "status", run_id: asking });
  const held = guide.start("held", [job("hand", { name: "a" }), job("eye", { depends_on: ["a"] })]);
  guide.turn("held/hand").report("COMPLETED", DONE);
  guide.write("/team stop-agent held/hand");
  guide.turn("held/eye").report("REVISION_REQUESTED", { message: "Once more." });
  guide.play({ view: { of: "run", run: held } });
  guide.write(`/team result ${guide.turn("held/hand").task} 1`);
}

function handoffsUnderWay(guide) {
  const send = (conversation) => handToRex(guide, { conversation });
  send("-12").hand("ask", { message: "In which currency?" });

  const asking = send("-13");
  asking.hand("ask", { message: "Gross or net?" });
  asking.end();
  guide.turn("agent:main").hand("ask", { id: asking.task, message: "Do you want gross or net?" });

  const branching = send("-14");
  branching.hand("send", { to: "nova", task: "Chart them" });
  branching.hand("send", { to: "counsel", task: "Read them" });
  guide.turn("agent:nova").hand("finish", { result: "A chart." });
  guide.turn("agent:counsel").hand("send", { to: "nova", task: "One too many" }, { mayBeRefused: true });
}

function switches(guide) {
  const direct = (conversation) => ({
    channel: "telegram",
    account: "main",
    conversation,
    sender: "42",
    group: false,
  });
  for (const text of [
    "/agents",
    "/agent list",
    "/agent",
    ...["off", "reset", "clear", "Rex"].map((word) => `/agent ${word}`),
  ])
    guide.write(text, direct("42"));
  guide.write("Time for a case review", { ...PERSON, conversation: "-9" });
}

function rooms(guide) {
  let id = 0;
  const room = (conversation) => ({ channel: "telegram", conversation, thread: "7" });
  const hear = (conversation, text, bots, rest) => {
    for (const agent of bots) {
      const copy = {
        ...room(conversation),
        account: agent,
        agent,
        handle: `${agent}_bot`,
        message_id: `${++id}`,
      };
      guide.play({ chat: { ...copy, group: true, sender: "42", bot: false, text, ...rest } });
    }
  };
  const end = (conversation, agent, ending) =>
    guide.play({ turn_ended: `agent:${agent}`, room: room(conversation), ...ending });

  hear("-4", "Views, everyone?", ["main"], { mentions: ["stranger"] });
  guide.play({ advance_ms: 3_000 });
  guide.play({ said: { ...room("-4"), agent: "main", text: LONG } });
  hear("-2", "Is the server down?", BOTS);
  end("-2", "main", { outcome: "error" });
  guide.play({ said: { ...room("-2"), agent: "rex", text: "Restarting it." } });
  hear("-3", "Help, Nova!", BOTS, { reply_to: "rex_bot" });
  end("-3", "rex", { outcome: "ok" });
  hear("-5", "Count to a million.", BOTS);
  end("-5", "main", { outcome: "stopped" });
  hear("-6", "Who is first?", ["nova", "main"]);
  hear("-7", "Rex, over to you.", ["rex"], { sender: "main_bot", bot: true, mentions: ["rex_bot"] });
  handToRex(guide, { conversation: "-7", sender: "nova_bot" });
  hear("-9", "And the contract?", ["main"]);
}
