// `openclaw troupe status`: everything, one team, or one run.
import type {
  BranchView,
  ChatsView,
  MemberView,
  RunView,
  TeamView,
  UnpostedView,
} from "../native/generated.ts";
import type { StateFolder } from "../native/state-folder.ts";
import { describeDelay, describeNeed, remedy } from "./needs.ts";
import { runTable, statusOf } from "./run-list.ts";
import { clip, table } from "./table.ts";
import { taskTable } from "./task-table.ts";
import { print, printJson } from "./terminal.ts";
import { folded, oneLine, quoted } from "./text.ts";
import { bill, count, dateTime, duration, inTerminalWords, price, tally, TROUPE } from "./wording.ts";

/** What a script gets, and the paragraphs that a person gets. */
interface Status {
  data: object;
  paragraphs(): (string | false | null)[];
}

const RECENT_RUNS = 5;
const ALL = Number.MAX_SAFE_INTEGER;
const LINE_CHARS = 200;

export function status(folder: StateFolder, name: string | undefined, { json }: { json?: boolean }): void {
  const owner = folder.owner();
  const shown = choose(folder, name, json);
  if (json)
    return printJson({ gateway: { running: owner !== null, pid: owner?.pid ?? null }, ...shown.data });
  const gateway = owner
    ? !name && `Troupe is running${owner.pid ? ` in process ${owner.pid}` : ""}.`
    : "No gateway is running Troupe, so no work moves. This is the stored state.";
  print([gateway, ...shown.paragraphs()].filter(Boolean).join("\n\n"));
}

function choose(folder: StateFolder, name: string | undefined, json?: boolean): Status {
  const { teams } = folder.view({ of: "teams" });
  if (name === undefined) return overview(folder, teams);
  const team = teams.find((known) => folded(known.name) === folded(name));
  if (!team && /^[rt]\d+$/i.test(name)) return ofRun(folder, name, json ? undefined : LINE_CHARS);
  return ofTeam(folder, name, team);
}

function overview(folder: StateFolder, teams: TeamView[]): Status {
  const { runs } = folder.view({ of: "runs", status: "WORKING", limit: ALL });
  const chats = folder.view({ of: "chats" });
  return {
    data: { teams, runs, ...chats },
    paragraphs: () => [
      teams.length > 0 ? teamTable(teams) : `No team is configured. \`${TROUPE} init\` writes one.`,
      ...teams.map(({ name, obstacle }) => obstacle && `${name}: ${obstacle}`),
      runs.length > 0 && runTable(runs),
      ...waitsOf(folder, runs),
      ...chatTables(chats),
      ...aboutUnposted(chats.unposted),
    ],
  };
}

function ofTeam(folder: StateFolder, name: string, team: TeamView | undefined): Status {
  const working = folder.view({ of: "runs", team: name, status: "WORKING", limit: ALL }).runs;
  const recent = folder.view({ of: "runs", team: name, limit: working.length + RECENT_RUNS }).runs;
  const ended = recent.filter(({ id }) => !working.some((run) => run.id === id)).slice(0, RECENT_RUNS);
  const runs = [...working, ...ended];
  const unposted = unpostedOf(folder, runs);
  return {
    data: { team: team ?? null, runs, unposted },
    paragraphs: () => [
      ...(team ? aboutTeam(team) : [`${name} is no longer in the config.`]),
      runs.length > 0 ? runTable(runs) : "No runs.",
      ...waitsOf(folder, working),
      ...aboutUnposted(unposted),
    ],
  };
}

function ofRun(folder: StateFolder, id: string, maxChars: number | undefined): Status {
  const run = folder.view({ of: "run", run: id });
  const { tasks } = folder.view({ of: "tasks", run: id, max_chars: maxChars });
  const unposted = unpostedOf(folder, [run]);
  return {
    data: { run, tasks, unposted },
    paragraphs: () => [
      aboutRun(run),
      tasks.length > 0 && taskTable(tasks),
      run.usage.length > 0 && usageTable(run),
      ...waitsOf(folder, [run]),
      ...aboutUnposted(unposted),
      run.result && `Result:\n${quoted(run.result)}`,
      ...(run.branch ? aboutBranch(run.id, run.branch) : []),
    ],
  };
}

function needsOf(folder: StateFolder, run: RunView): string[] {
  return run.needs.map((need) => [describeNeed(folder, run, need), ...remedy(run, need)].join("\n"));
}

/** An outage or a queue may hold thousands of runs, so only a team's oldest with each kind of delay says why. */
function waitsOf(folder: StateFolder, runs: RunView[]): (string | null)[] {
  const oldest = new Map(runs.map((run) => [`${run.delay_kind} ${run.team}`, run])).values();
  return [...runs.flatMap((run) => needsOf(folder, run)), ...oldest.map(describeDelay)];
}

function teamTable(teams: TeamView[]): string {
  return table(teams, {
    TEAM: (team) => team.name,
    STATE: ({ working, obstacle }) =>
      working.length > 0 ? `working on ${count(working.length, "run")}` : obstacle ? "cannot start" : "idle",
    MEMBERS: (team) => team.members.length || null,
    "LAST RUN": (team) => team.last_run,
    DESCRIPTION: (team) => team.description,
  });
}

function aboutTeam({ name, description, obstacle, orchestrator, members }: TeamView): (string | null)[] {
  const stateOf = ({ stopped, running }: MemberView): string =>
    stopped ? "stopped" : running > 0 ? `in ${count(running, "turn")}` : "idle";
  const memberTable = table(members, {
    MEMBER: (member) => (member.name === orchestrator ? `${member.name} (orchestrator)` : member.name),
    STATE: stateOf,
    AGENT: (member) => member.agent,
  });
  return [description ? `${name}: ${description}` : name, obstacle, members.length > 0 ? memberTable : null];
}

function aboutRun(run: RunView): string {
  const starter = run.schedule ? ` by schedule ${oneLine(run.schedule)}` : "";
  const lines = [
    `${oneLine(run.team)} ${run.id} ${statusOf(run)}`,
    `Started ${dateTime(run.started_at)}${starter}; ${tally(run)} tasks done in ${duration(run)}.`,
    run.cost.turns > 0 && `Cost: ${bill(run.cost)}.`,
    run.reason && `Reason: ${inTerminalWords(oneLine(run.reason))}`,
    run.resumed_as && `Resumed as ${run.resumed_as}.`,
    `Goal:\n${quoted(run.goal)}`,
    ...Object.entries(run.inputs ?? {}).map(
      ([name, value]) => `Input ${oneLine(name)}: ${clip(oneLine(value), LINE_CHARS) || "(empty)"}`,
    ),
  ];
  return lines.filter(Boolean).join("\n");
}

function aboutBranch(run: string, branch: BranchView): (string | null)[] {
  const { name, project, base, files_changed, hand_over, is_shipping, shipment } = branch;
  const soFar =
    base === null
      ? `Branch ${name} has not been made in ${project} yet.`
      : `Branch ${name} in ${project}, from ${base}: ${count(files_changed, "file")} changed so far.`;
  const hint = files_changed > 0 ? `\nTo see the changes: ${TROUPE} diff ${run}` : "";
  return [
    hand_over === null ? soFar + hint : inTerminalWords(hand_over),
    is_shipping ? `${name} is being pushed.` : shipment && inTerminalWords(shipment.text),
  ];
}

function usageTable({ usage }: RunView): string {
  return table(usage, {
    MEMBER: ({ member }) => member,
    TURNS: ({ turns }) => turns,
    TOKENS: ({ tokens }) => tokens.toLocaleString("en"),
    CACHED: ({ cost }) => cost.cached_tokens.toLocaleString("en"),
    COST: ({ cost }) => price(cost),
  });
}

function chatTables({ switches, chains }: ChatsView): (string | false)[] {
  const handoffs = chains.flatMap(({ room, handoffs }) => handoffs.map((handoff) => ({ room, ...handoff })));
  const switchTable = table(switches, {
    "SWITCHED TO": ({ agent }) => agent,
    SINCE: ({ since }) => dateTime(since),
    ACCOUNT: ({ account }) => account,
    CHAT: ({ room }) => room,
  });
  const handoffTable = table(handoffs, {
    "HAND-OFF": ({ id }) => id,
    STATUS: ({ status }) => status,
    FROM: ({ from }) => from,
    TO: ({ to }) => to,
    CHAT: ({ room }) => room,
    TASK: ({ task }) => task,
  });
  return [switches.length > 0 && switchTable, handoffs.length > 0 && handoffTable];
}

function unpostedOf(folder: StateFolder, runs: RunView[]): UnpostedView[] {
  return folder.view({ of: "chats" }).unposted.filter((post) => runs.some(({ id }) => id === post.of));
}

function aboutUnposted(posts: UnpostedView[]): (string | false)[] {
  const describe = ({ of, room, since, failures, given_up, cause, opening }: UnpostedView): string =>
    `A post${of ? ` of ${of}` : ""} to ${oneLine(room)} has failed ${count(failures, "time")} since ${dateTime(since)}, ` +
    `and ${given_up ? "was given up" : "will be tried again"}: ${oneLine(cause)}\n${quoted(opening)}`;
  const advice =
    "In a chat, /team posts retry sends what was given up again, and /team posts drop deletes it.";
  return [...posts.map(describe), posts.some((post) => post.given_up) && advice];
}
