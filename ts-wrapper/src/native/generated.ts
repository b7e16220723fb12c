// Generated from troupe-core by scripts/generate. Do not edit.

export const TOOL_NAMES = ["team_run","team_task","team_memory","team_send","team_inbox","team_member","team_files","team_handoff"];
export const SPAWNED_SESSION_SUFFIX = "-spawned";

export type Activity = { 
/**
 * Its place in the log: 1, 2, 3 and so on, over all teams.
 */
id: number, 
/**
 * When it happened.
 */
timestamp: Timestamp, 
/**
 * The team.
 */
team: string, 
/**
 * The run that it happened in, if any.
 */
run: string | null, 
/**
 * The member who acted, or `__leader__` for the requester, `__command__` for a person, or `__system__` for
 * Troupe.
 */
agent: string, 
/**
 * What sort of thing happened. Later releases may add kinds.
 *
 * For runs: `run_started`, `run_instructed`, `run_completed`, `run_failed`, `run_canceled`, `run_timeout`,
 * `run_max_rounds_exceeded`, `run_budget_exceeded`.
 *
 * For runs that wait: `budget_warning`, `budget_paused`, `budget_renewed`, `budget_has_room`,
 * `person_paused`, `restarts_paused`, `pause_lifted`, `place_given`, `provider_unavailable`,
 * `approval_requested`, `approval_given`, `approval_refused`, `config_awaited`, `config_restored`.
 *
 * For tasks: `task_created`, `task_updated`, `task_waits`, `task_completed`, `task_failed`,
 * `task_canceled`, `task_skipped`, `task_revision_requested`, `task_revision_restarted`,
 * `deliverable_added`, `dependency_resolved`, `dependency_blocked`, `dependency_cascaded`,
 * `workflow_stage_advanced`, `workflow_fail_loopback`.
 *
 * For projects: `task_merged`, `git_blocked`, `stash_entry_lost`, `run_shipped`.
 *
 * For members: `member_spawned`, `member_destroyed`, `member_interrupted`, `member_stopped`,
 * `member_started`, `member_unavailable`.
 *
 * For the rest: `schedule_paused`, `schedule_resumed`, `schedule_skipped`, `message_sent`,
 * `memory_updated`, `learning_captured`, `requester_notified`, `requester_unreachable`.
 */
kind: string, 
/**
 * What happened, on one line.
 */
description: string, 
/**
 * The run, task or key that it happened to.
 */
target_id: string | null, 
/**
 * Details that depend on the kind.
 */
metadata: { [key in string]: JsonValue }, };

export type ActivityPage = { 
/**
 * Oldest first.
 */
entries: Array<Activity>, };

export type Attached = { 
/**
 * Their folder. For a member that cannot read it, copy them, and replace this text in what it is told.
 */
folder: string, 
/**
 * Their names in it.
 */
files: Array<string>, };

export type Attachment = { 
/**
 * Where it is. It is copied before the request is answered, and may then be deleted.
 */
path: string, 
/**
 * What the person calls it, if not the last part of its path.
 */
name?: string, };

export type AttemptView = { 
/**
 * The member.
 */
member: string, 
/**
 * The run that it was in.
 */
run: string, 
/**
 * Its turns, oldest first.
 */
turns: Array<TurnDetail>, };

export type AttemptsView = { 
/**
 * Oldest first, with those in the runs that its own goes on from.
 */
attempts: Array<AttemptView>, 
/**
 * The verdicts that follow no turn of the task's, such as those on a command.
 */
verdicts: Array<GateVerdict>, };

export type BranchView = { 
/**
 * The project's name in the config.
 */
project: string, 
/**
 * Such as `troupe/r0007`.
 */
name: string, 
/**
 * The branch that it was cut from. None until it has been made.
 */
base: string | null, 
/**
 * How many files it has changed so far.
 */
files_changed: number, 
/**
 * The files, what `verify` said and where unmerged work is, in words. It comes a moment after the run's
 * end, once the worktrees are gone.
 */
hand_over: string | null, 
/**
 * Whether it is being pushed now.
 */
is_shipping: boolean, 
/**
 * How the last `/team ship` ended.
 */
shipment: ShipmentView | null, };

export type BriefingView = { 
/**
 * The part for the system prompt: role, team, rules and goal.
 */
system: string, 
/**
 * The part that is new in each turn.
 */
message: string, };

export type Button = { 
/**
 * One line of plain text, of at most 60 characters.
 */
label: string, 
/**
 * At most 48 ASCII letters, digits, dots and hyphens.
 */
value: string, 
/**
 * How it stands out, if it does.
 */
style?: ButtonStyle, };

export type ButtonStyle = "primary" | "danger";

export type ChainView = { 
/**
 * Such as `h0007`.
 */
id: string, 
/**
 * The chat, in the form of [`Switch::room`].
 */
room: string, 
/**
 * The agent that began it.
 */
initiator: string, 
/**
 * When that was.
 */
started_at: Timestamp, 
/**
 * Its hand-offs, oldest first.
 */
handoffs: Array<HandoffView>, };

export type ChatsView = { 
/**
 * The conversations that have been switched to an agent.
 */
switches: Array<SwitchView>, 
/**
 * The chains of hand-offs that have not ended.
 */
chains: Array<ChainView>, 
/**
 * The posts that have failed to reach their chat, oldest first.
 */
unposted: Array<UnpostedView>, };

export type CheckOutcome = "passed" | "failed" | "not_started" | "unclear";

export type CliKind = "claude" | "codex" | "gemini";

export type CliLaunch = { 
/**
 * Which agent it is.
 */
kind: CliKind, 
/**
 * The program: the operator's own path to it, or else its usual name.
 */
command: string, 
/**
 * The model, as the program names it.
 */
model?: string, 
/**
 * The models that the program is to fall back to, in order.
 */
fallbacks?: Array<string>, 
/**
 * `team/member` in a form that is safe as a relative path, for the member's own files.
 */
folder: string, 
/**
 * The folder to run in, as the operator wrote it. Absent, it is the member's own workspace.
 */
cwd?: string, 
/**
 * Whether to ask for extended thinking.
 */
thinking: boolean, 
/**
 * Whether to log in detail.
 */
verbose: boolean, 
/**
 * Whether it may change files in its folder.
 */
edit: boolean, 
/**
 * Whether the folder's own settings and hooks for the program may take effect.
 */
trust_folder: boolean, 
/**
 * The operator's own arguments.
 */
extra_args: Array<string>, 
/**
 * The names of further variables that it gets from the gateway's environment.
 */
env: Array<string>, };

export type CommandReply = { text: string, 
/**
 * What the host is to add below the text, since only it knows of processes and their logs.
 */
processes?: Array<ProcessQuery>, buttons?: Array<Button>, 
/**
 * The attachments of the run, if the command passed any on to it.
 */
attached?: Array<string>, };

export type CostView = { 
/**
 * How many turns.
 */
turns: number, 
/**
 * Their tokens, the cached ones included.
 */
tokens: number, 
/**
 * The tokens that were read from a provider's cache.
 */
cached_tokens: number, 
/**
 * In US dollars, as far as it is known. None if nothing is known.
 */
usd: number | null, 
/**
 * The turns whose price is unknown, in whole or in part.
 */
unpriced_turns: number, 
/**
 * The price in words: `$0.42`, `at least $0.42` or `unknown`.
 */
text: string, };

export type CostsView = { 
/**
 * Such as `2027-01`.
 */
month: string, 
/**
 * The time zone in which days and months turn.
 */
timezone: string, 
/**
 * All teams together.
 */
gateway: SpendingView, 
/**
 * The configured teams, and any other that has had a turn in the month.
 */
teams: Array<TeamCosts>, 
/**
 * The months that have had a turn, oldest first.
 */
months: Array<string>, };

export type DelayKind = "queued" | "limit" | "down" | "no_credit" | "bad_key";

export type DeliverableKind = "file" | "url" | "artifact" | "doc";

export type DeliverableView = { 
/**
 * What sort of thing it is.
 */
kind: DeliverableKind, 
/**
 * Its path, URL, document key or description.
 */
location: string, };

export type DiffView = { 
/**
 * The commit before.
 */
from: string, 
/**
 * The commit after.
 */
to: string, 
/**
 * How many files differ.
 */
files_changed: number, 
/**
 * How many lines were added.
 */
added: number, 
/**
 * How many lines were removed.
 */
removed: number, 
/**
 * The first 500 of the files.
 */
files: Array<FileChange>, 
/**
 * The first 512 KiB of git's patch.
 */
patch: string, 
/**
 * Whether the patch is longer than that.
 */
is_cut: boolean, };

export type DoctorCheck = { 
/**
 * Its name for programs.
 */
id: string, 
/**
 * Its name for people.
 */
title: string, 
/**
 * Empty if all is well.
 */
problems: Array<DoctorFinding>, };

export type DoctorFinding = { 
/**
 * Either `error` or `warning`.
 */
severity: Severity, 
/**
 * What is wrong.
 */
message: string, 
/**
 * What to do about it.
 */
fix: string, };

export type DoctorReport = { 
/**
 * How many problems keep something from working.
 */
errors: number, 
/**
 * How many other problems there are.
 */
warnings: number, 
/**
 * Every check that was made.
 */
checks: Array<DoctorCheck>, 
/**
 * What is worth knowing, and needs no fix.
 */
notes: Array<string>, };

export type Effect = { "type": "wake", 
/**
 * The turn's id and idempotency key.
 */
id: string, 
/**
 * `team/member`, or `agent:<id>` in a hand-off.
 */
to: string, 
/**
 * Why the member is woken.
 */
reason: WakeReason, 
/**
 * The run, or the chain of hand-offs.
 */
run: string, 
/**
 * The task to work on or to review, or the hand-off.
 */
task: string | null, 
/**
 * The attempt that the turn belongs to.
 */
attempt: string, 
/**
 * The host's id of the member's agent.
 */
agent: string, 
/**
 * The attempt's session key.
 */
session: string, 
/**
 * The turn's message.
 */
message: string, 
/**
 * An addition to the system prompt, which outlasts compaction of the conversation.
 */
system: string, 
/**
 * How to run it, if it is not a plain turn of `agent`.
 */
launch?: Launch, } | { "type": "abort", 
/**
 * The turn's id.
 */
id: string, 
/**
 * `team/member`, or `agent:<id>` in a hand-off.
 */
to: string, 
/**
 * The attempt that the turn belonged to.
 */
attempt: string, 
/**
 * The attempt's session key.
 */
session: string, } | { "type": "notify", 
/**
 * The notice's id and idempotency key.
 */
id: string, 
/**
 * What sort of notice it is.
 */
kind: NoticeKind, 
/**
 * The run, or for [`NoticeKind::Chat`], a key for the message.
 */
run: string, 
/**
 * What to post.
 */
text: string, 
/**
 * Where to post it.
 */
to: Origin, 
/**
 * What goes under the text. When one is pressed, send a `press` request with its value. The text also
 * gives the commands that do the same.
 */
buttons?: Array<Button>, 
/**
 * The files to send after the text, each as a further part.
 */
files?: Array<OutFile>, 
/**
 * A message to edit instead, as the host reported it. The text replaces its text and its buttons. If
 * it cannot be edited, report the outcome `refused`.
 */
edits?: string, 
/**
 * How often it has been reported as failed, if ever. A try that a restart repeats has the same count.
 */
failures?: number, 
/**
 * How many of its parts an earlier try has posted, as the host reported.
 */
parts_sent?: number, } | { "type": "post", 
/**
 * The post's id and idempotency key.
 */
id: string, 
/**
 * The chain.
 */
chain: string, 
/**
 * What to post, with mentions in the platform's own form.
 */
text: string, 
/**
 * The agent that it is from, the account to post with, and the chat. The session is
 * always the initiator's, which shows the post where there is no chat.
 */
to: Origin, 
/**
 * The initiator, if it should know of this post in later turns. It is not woken.
 */
inform: Origin | null, 
/**
 * How often it has been reported as failed, if ever. A try that a restart repeats has the same count.
 */
failures?: number, 
/**
 * How many of its parts an earlier try has posted, as the host reported.
 */
parts_sent?: number, } | { "type": "check", 
/**
 * The check's id.
 */
id: string, 
/**
 * The task under review, or the stage's. For an `only_if`, `schedule:<name>`.
 */
task: string, 
/**
 * The program and its arguments.
 */
command: Array<string>, 
/**
 * The folder to run in. Absent or relative, it starts from the agent's workspace.
 */
cwd: string | null, 
/**
 * The host's id of the assignee's agent.
 */
agent: string, 
/**
 * The session that handed the work in. If the host keeps that in a sandbox, the command runs there.
 * Absent for a command-line member.
 */
session?: string, 
/**
 * If true, the operator has asked for it to run outside any sandbox.
 */
on_host?: boolean, 
/**
 * When to kill the command.
 */
timeout_ms: number, 
/**
 * What a stage's command or an `only_if` is given. Absent for `verify`.
 */
given?: Given, 
/**
 * The command-line member whose own folder takes the place of the workspace, before its first hand-in.
 */
cli?: CliLaunch, } | { "type": "cancel_check", 
/**
 * The check's id.
 */
id: string, } | { "type": "git", 
/**
 * The id of this try.
 */
id: string, 
/**
 * The run.
 */
run: string, 
/**
 * What to do. Its fields may change in any release.
 */
job: JsonValue, } | { "type": "cancel_git", 
/**
 * The id of the [`Effect::Git`].
 */
id: string, } | { "type": "release", 
/**
 * The verdict's id.
 */
id: string, 
/**
 * The agent that was held.
 */
agent: string, 
/**
 * Whether it answers or drops the message. Never [`Turn::Hold`].
 */
turn: Turn, };

export type FileChange = { 
/**
 * Its path in the repository.
 */
path: string, 
/**
 * How many lines were added and removed. None for a binary file.
 */
lines: [number, number] | null, };

export type FileView = { 
/**
 * A relative path that is safe to save it under, and that no other of them has.
 */
name: string, 
/**
 * Troupe's copy, as it was handed in.
 */
path: string | null, 
/**
 * The document, as it is now.
 */
text: string | null, };

export type FilesView = { 
/**
 * In the order of their tasks.
 */
files: Array<FileView>, 
/**
 * A sentence for each that may not leave, with why and where it is.
 */
left_out: Array<string>, };

export type GateKind = "approver" | "verify" | "merge" | "fail_if" | "command";

export type GateVerdict = { 
/**
 * What judged it.
 */
gate: GateKind, 
/**
 * For an approver: the member, "a person" or "the requester".
 */
by: string | null, 
/**
 * Whether the work passed.
 */
passed: boolean, 
/**
 * The feedback, the note, or the end of a command's output. Long ones are cut.
 */
words: string, 
/**
 * When.
 */
at: Timestamp, };

export type Given = { 
/**
 * Variables to add to its environment.
 */
env: { [key in string]: string }, 
/**
 * Texts to write to files that last as long as the command. Each key is a variable, to be set to the path.
 */
files: { [key in string]: string }, 
/**
 * The files that it must be able to read. Their folder is in `TROUPE_ATTACHMENTS`.
 */
attached?: Attached, };

export type Grant = { 
/**
 * Its tools, by their exact names. One that the agent lacks stays out.
 */
tools: Array<string>, 
/**
 * `provider/model`, if it is not the agent's own.
 */
model?: string, };

export type HandoffStatus = "working" | "asking" | "handed_on" | "finished" | "failed";

export type HandoffView = { 
/**
 * Such as `h0007-2`.
 */
id: string, 
/**
 * The sender.
 */
from: string, 
/**
 * The receiver.
 */
to: string, 
/**
 * What was asked for.
 */
task: string, 
/**
 * How far it has got.
 */
status: HandoffStatus, 
/**
 * Its question, its result, or why it failed.
 */
text: string | null, };

export type Heard = { 
/**
 * If true, it was for a team, and no model is to answer it.
 */
is_taken: boolean, 
/**
 * What to say in the chat.
 */
text?: string, };

export type HistoryPost = { 
/**
 * The platform's id of its author.
 */
author: string, 
/**
 * What it says.
 */
text: string, 
/**
 * When it was posted.
 */
at: Timestamp, };

export type HistoryQuery = { 
/**
 * The same for every bot's copy of one message, so that one read can serve them all.
 */
round: string, 
/**
 * The channel's or thread's id.
 */
chat: string, 
/**
 * How many posts to read.
 */
limit: number, };

export type ImportNote = { 
/**
 * Its path or name.
 */
subject: string, 
/**
 * What happens to it, and what to do.
 */
text: string, };

export type ImportPlan = { 
/**
 * The new parts of Troupe's config, such as `teams.dev`.
 */
added: Array<string>, 
/**
 * What each team's memory gains.
 */
memory: Array<ImportTally>, 
/**
 * What Troupe has already, and keeps as it is.
 */
kept: Array<ImportNote>, 
/**
 * What has no place in Troupe.
 */
dropped: Array<ImportNote>, 
/**
 * What could be imported once its fault is mended.
 */
failed: Array<ImportNote>, 
/**
 * What works otherwise from now on.
 */
differences: Array<ImportNote>, 
/**
 * The ids of the old plugins that are not disabled.
 */
disable: Array<string>, };

export type ImportTally = { 
/**
 * The team's name.
 */
team: string, 
/**
 * New entries of the key-value store.
 */
entries: number, 
/**
 * New documents.
 */
documents: number, 
/**
 * New learnings.
 */
learnings: number, 
/**
 * How many of all three an earlier import brought.
 */
imported_before: number, };

export type ImportedCapacity = { max_entries: number, pool_bytes: number, document_types: Array<string>, };

export type ImportedContent = { "type": "entry", expires_at: Timestamp | null, } | { "type": "document", content_type: string, } | { "type": "learning", category: string, confidence: number, };

export type ImportedItem = { key: string, text: string, written_by: string, updated_at: Timestamp, content: ImportedContent, };

export type ImportedMemory = { team: string, 
/**
 * Memory is stored before the config is written, since writing that reloads the plugin. So the
 * engine may not know the team yet.
 */
capacity: ImportedCapacity, items: Array<ImportedItem>, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Launch = { 
/**
 * The turn is a new process of a command-line agent. The host has no such agent or session:
 * they only make up the origin of the process's tool calls.
 */
cli?: CliLaunch, 
/**
 * The turn is a spawned member's. It runs as a session of its orchestrator's agent, and the host
 * must narrow it to this, or not run it.
 */
grant?: Grant, 
/**
 * If true, the turn is one completion by the agent's model, of just the wake's `system` and `message`,
 * with no tools and no session.
 */
bare?: boolean, 
/**
 * The worktree that the turn runs in, in place of its agent's workspace or a command-line member's `cwd`.
 */
folder?: string, 
/**
 * If true, the turn's deadline moves while it makes progress, and no limit of the host's should end it.
 */
is_extensible?: boolean, 
/**
 * The files that the turn must be able to read.
 */
attached?: Attached, };

export type LearningView = { 
/**
 * What `/team learnings TEAM remove` takes.
 */
id: number, 
/**
 * Such as `failure` or `insight`.
 */
category: string, 
/**
 * What was learned.
 */
content: string, 
/**
 * The task that it came from. None if it was imported.
 */
task: string | null, };

export type LearningsView = { 
/**
 * Newest first.
 */
learnings: Array<LearningView>, };

export type MemberCost = { 
/**
 * Its name.
 */
member: string, 
/**
 * What it has used.
 */
cost: CostView, };

export type MemberUsage = { 
/**
 * The member.
 */
member: string, 
/**
 * The turns that it was woken for.
 */
turns: number, 
/**
 * The tokens of those that have ended.
 */
tokens: number, 
/**
 * What those have cost.
 */
cost: CostView, };

export type MemberView = { 
/**
 * Its name.
 */
name: string, 
/**
 * The host's id of its agent.
 */
agent: string, 
/**
 * How many turns it is in.
 */
running: number, 
/**
 * Whether a person has stopped it.
 */
stopped: boolean, };

export type Message = { 
/**
 * The platform's id for this account's copy, by which a second delivery is recognised.
 */
id?: string, 
/**
 * The sender's own words.
 */
text: string, 
/**
 * Whether the chat is a group.
 */
group: boolean, 
/**
 * Whether the host authorises this sender to run commands.
 */
authorized: boolean, 
/**
 * Whether it is a command that the host carries out, such as `/new`.
 */
command: boolean, 
/**
 * The names and ids that the receiving bot has on the platform.
 */
handles: Array<string>, 
/**
 * Whether the platform says that a bot wrote it.
 */
from_bot?: boolean, 
/**
 * Whether it mentions or replies to the receiving bot.
 */
mentioned: boolean, 
/**
 * The handles or agent ids that it mentions.
 */
mentions: Array<string>, 
/**
 * The handle or agent id of the author whom it replies to.
 */
reply_to?: string, 
/**
 * By agent id, the words in the text that the host takes for that agent's name.
 */
nicknames?: { [key in string]: Array<string> }, 
/**
 * The handle or agent id of the author of the first message in its thread.
 */
thread_author?: string, };

export type Need = { "type": "answer", 
/**
 * The task's id.
 */
task: string, 
/**
 * When the task last changed, which tells one question from the next.
 */
since: Timestamp, } | { "type": "approval", 
/**
 * The task's id.
 */
task: string, 
/**
 * When the task last changed, which tells one submission from the next.
 */
since: Timestamp, } | { "type": "plan", 
/**
 * When it asked, which tells one plan from the next.
 */
since: Timestamp, } | { "type": "result", 
/**
 * When it asked, which tells one result from the next.
 */
since: Timestamp, } | { "type": "start", 
/**
 * The member's name.
 */
member: string, } | { "type": "resume", 
/**
 * When it paused, which tells one pause from the next.
 */
since: Timestamp, 
/**
 * Why. The first of the run's [`waiting`](Run::waiting) says so in words.
 */
cause: PauseKind, } | { "type": "config", } | { "type": "git", 
/**
 * What that is.
 */
cause: string, };

export type NoticeKind = "progress" | "question" | "result" | "chat";

export type Origin = { 
/**
 * The host's id of the agent.
 */
agent: string, 
/**
 * The host's session key. It alone makes the caller a member of a team.
 */
session?: string, 
/**
 * The chat platform, such as `telegram`.
 */
channel?: string, 
/**
 * The bot account on that platform.
 */
account?: string, 
/**
 * The chat, as the platform addresses it.
 */
conversation?: string, 
/**
 * The thread or topic in that chat.
 */
thread?: string, 
/**
 * The chat that it is a thread of, where a thread has an address of its own, as on Discord.
 */
parent?: string, 
/**
 * Whether the chat is a group. Unsaid, any chat but webchat is taken for one.
 */
group?: boolean, 
/**
 * The platform's id of the person who wrote.
 */
sender?: string, 
/**
 * Whether the host takes that person for the gateway's owner. Unsaid, `commands.ownerAllowFrom` tells.
 * `false` with no sender means that someone caused the call, and that the host does not say who.
 */
owner?: boolean, 
/**
 * Whether the host authorises that person to run commands. Unsaid, its config tells.
 */
authorized?: boolean, 
/**
 * The folder against which the agent's relative paths resolve.
 */
workspace?: string, };

export type OutFile = { 
/**
 * What it is called in the chat. Its path ends in this too.
 */
name: string, 
/**
 * Its size, which is within the platform's limit, and never 0.
 */
bytes: number, 
/**
 * Troupe's own copy, which has passed every check.
 */
path?: string, 
/**
 * What to post in its place, since the copy is gone.
 */
instead?: string, };

export type PartView = { "type": "skipped", } | { "type": "command", } | { "type": "fan_out", } | { "type": "item", 
/**
 * The id of the stage's task.
 */
of: string, 
/**
 * Its place in the list, from 1. None once a new list has left it out.
 */
position: number | null, };

export type PauseKind = "allowance" | "run_budget" | "period_budget" | "restarts" | "person";

export type PostOutcome = "sent" | "failed" | "refused" | "abandoned";

export type Pressed = { "outcome": "decided", 
/**
 * Who decided what. For the reply to a command, put this in the place of its text and buttons.
 */
text: string, 
/**
 * Whether the message was the reply to a command, which only the host can edit.
 */
is_reply: boolean, } | { "outcome": "refused", 
/**
 * Why, for the person who pressed.
 */
text: string, };

export type Problem = { 
/**
 * How much it matters.
 */
severity: Severity, 
/**
 * Where it is, such as `teams.dev.members.alice.role`.
 */
path: string, 
/**
 * What is wrong, and how to fix it.
 */
message: string, };

export type ProcessFact = "status" | "log_path" | "log_tail";

export type ProcessQuery = { 
/**
 * `team/member`, as in its wakes.
 */
member: string, cli: CliLaunch, show: ProcessFact, };

export type Pruned = { 
/**
 * How many runs, each with its tasks, turns and activity.
 */
runs: number, 
/**
 * How many chains.
 */
chains: number, 
/**
 * Where the next request goes on, unless all is done.
 */
cursor: number | null, };

export type Query = { "of": "teams", } | { "of": "runs", 
/**
 * Only this team's.
 */
team?: string, 
/**
 * Only those with this status.
 */
status?: RunStatus, 
/**
 * If true, only those that wait for a person.
 */
needs_you?: boolean, 
/**
 * Only those that have each of these words in their id or goal, or in one task's id, name or description.
 */
search?: string, 
/**
 * Only those older than this run.
 */
before?: string, 
/**
 * How many to give. The default is 50.
 */
limit?: number, } | { "of": "run", 
/**
 * Its id.
 */
run: string, } | { "of": "tasks", 
/**
 * The run's id.
 */
run: string, 
/**
 * Cuts each text to this many characters.
 */
max_chars?: number, } | { "of": "task", 
/**
 * Its id.
 */
task: string, } | { "of": "attempts", 
/**
 * The id of the task or the run.
 */
id: string, } | { "of": "attempts_in_words", 
/**
 * The id of the task or the run.
 */
id: string, } | { "of": "learnings", 
/**
 * The team.
 */
team: string, } | { "of": "diff", 
/**
 * The id of the run or the task.
 */
id: string, } | { "of": "files", 
/**
 * The run's id.
 */
run: string, } | { "of": "turns", 
/**
 * The run's id.
 */
run: string, } | { "of": "activity", 
/**
 * The run's id.
 */
run: string, 
/**
 * Gives the first entries after the one with this id. Without it, the newest are given.
 */
after?: number, 
/**
 * How many to give. The default is 200.
 */
limit?: number, } | { "of": "chats", } | { "of": "schedules", } | { "of": "costs", 
/**
 * Such as `2027-01`. The default is this month.
 */
month?: string, 
/**
 * The time that says which day it is. The default is the engine's, which stands still while it is down.
 */
now?: Timestamp, };

export type Request = { "type": "tool", 
/**
 * The caller.
 */
origin: Origin, 
/**
 * The tool's name.
 */
tool: string, 
/**
 * The arguments, as the model wrote them.
 */
args: JsonValue, 
/**
 * The files that came with the caller's message. Only a call that passes work on takes them.
 */
attachments?: Array<Attachment>, } | { "type": "command", 
/**
 * The command, without its slash: `team`, `agent`, `agents`, or `stop` for the chat's hand-offs.
 */
name: string, 
/**
 * The person and the chat.
 */
origin: Origin, 
/**
 * Whether the host authorises this sender to run commands.
 */
authorized: boolean, 
/**
 * What follows the name.
 */
args: string, 
/**
 * The files that came with it.
 */
attachments?: Array<Attachment>, } | { "type": "press", 
/**
 * The person and the chat, as for a command.
 */
origin: Origin, 
/**
 * Whether the host authorises this sender to run commands.
 */
authorized: boolean, 
/**
 * The button's value.
 */
value: string, 
/**
 * What the person is called in the chat.
 */
name?: string, } | { "type": "replied", 
/**
 * The person and the chat, as for a command.
 */
origin: Origin, 
/**
 * Whether the host authorises this sender to run commands.
 */
authorized: boolean, 
/**
 * The platform's id of the message that they replied to.
 */
to: string, 
/**
 * Their own words.
 */
text: string, 
/**
 * The platform's id of the reply, where that is the same for each bot.
 */
id?: string, 
/**
 * True if it mentions this bot, and false if it opens with a mention of someone else.
 */
mentioned?: boolean, 
/**
 * The files that came with it.
 */
attachments?: Array<Attachment>, 
/**
 * What the person is called in the chat.
 */
name?: string, } | { "type": "context", 
/**
 * The agent and its session.
 */
origin: Origin, } | { "type": "chat", 
/**
 * The chat, the sender, and the agent that the host would have answer.
 */
origin: Origin, 
/**
 * The message.
 */
message: Message, } | { "type": "briefing", 
/**
 * The verdict's id.
 */
id: string, 
/**
 * What the verdict's `history` query found.
 */
history: Array<HistoryPost>, } | { "type": "said", 
/**
 * The agent and the room.
 */
origin: Origin, 
/**
 * The ids of the verdicts that the turn dealt with. With none, the agent's oldest open turn.
 */
ids: Array<string>, 
/**
 * How it ended.
 */
outcome: SaidOutcome, 
/**
 * What the agent posted.
 */
text: string, } | { "type": "turn_ended", 
/**
 * The wake's id.
 */
id: string, 
/**
 * How it ended.
 */
outcome: TurnOutcome, 
/**
 * The model's last words, whole. For an error, the provider's status and words, by which an outage is
 * recognised.
 */
text: string, 
/**
 * The tokens that the turn used.
 */
tokens: number, 
/**
 * How many of those were read from the provider's cache.
 */
cached_tokens?: number, 
/**
 * What it cost, in US dollars. Leave it out if the price is unknown: 0 means free.
 */
usd?: number, 
/**
 * If true, `usd` is for a part of the turn, and what the rest cost is unknown.
 */
is_partial?: boolean, 
/**
 * The folder that a command-line member worked in, from which `verify` starts.
 */
folder?: string, 
/**
 * The tools that it called, in their order, for people to see. Leave secrets out of them, and leave
 * this out if they are unknown.
 */
calls?: Array<ToolCall>, } | { "type": "check_ended", 
/**
 * The check's id.
 */
id: string, 
/**
 * How it ended.
 */
outcome: CheckOutcome, 
/**
 * What it printed, or why it could not start.
 */
output: string, } | { "type": "git_ended", 
/**
 * The effect's id.
 */
id: string, 
/**
 * How it ended.
 */
report: JsonValue, } | { "type": "notice_ended", 
/**
 * The notice's id.
 */
id: string, 
/**
 * Why it was not delivered, if it was not.
 */
error: string | null, 
/**
 * What became of it. Unsaid, it was sent, or with an `error`, is to be tried again.
 */
outcome?: PostOutcome, 
/**
 * If the host split it, how many of its parts have arrived. The next try is told.
 */
parts_sent?: number, 
/**
 * The platform's ids of the messages that this try posted with its text, in order.
 */
messages?: Array<string>, } | { "type": "post_ended", 
/**
 * The post's id.
 */
id: string, 
/**
 * What became of it.
 */
outcome: PostOutcome, 
/**
 * Why it was not delivered, if it was not.
 */
error?: string, 
/**
 * If the host split it, how many of its parts have arrived. The next try is told.
 */
parts_sent?: number, } | { "type": "notice", 
/**
 * The chat.
 */
origin: Origin, 
/**
 * The host's key for the message that they are about.
 */
about: string, 
/**
 * The words.
 */
text: string, } | { "type": "bot", 
/**
 * The platform.
 */
channel: string, 
/**
 * The bot's account.
 */
account: string, 
/**
 * Its names and ids there, as in [`Message::handles`].
 */
handles: Array<string>, } | { "type": "relay", 
/**
 * The caller.
 */
origin: Origin, 
/**
 * The call's arguments.
 */
args: JsonValue, 
/**
 * The files that came with the caller's message.
 */
attachments?: Array<Attachment>, } | { "type": "outgoing", 
/**
 * The agent and the room.
 */
origin: Origin, 
/**
 * The whole reply.
 */
text: string, } | { "type": "import", 
/**
 * What to add.
 */
memory: ImportedMemory, } | { "type": "view", 
/**
 * What to show.
 */
query: Query, } | { "type": "prune", 
/**
 * A run must have ended before this, and a chain begun.
 */
before: Timestamp, 
/**
 * Only says what would go.
 */
dry_run: boolean, 
/**
 * The last reply's `cursor`.
 */
cursor: number | null, } | { "type": "tick" };

export type RunPage = { 
/**
 * The runs.
 */
runs: Array<RunView>, 
/**
 * The `before` of the next page, if there is one.
 */
next: string | null, };

export type RunStatus = "WORKING" | "COMPLETED" | "FAILED" | "CANCELED";

export type RunView = { 
/**
 * Such as `r0007`.
 */
id: string, 
/**
 * The team.
 */
team: string, 
/**
 * What was asked for.
 */
goal: string, 
/**
 * Its inputs, defaults included, each as a template would show it. Absent if it has none.
 */
inputs?: { [key in string]: string }, 
/**
 * Whether and how it has ended.
 */
status: RunStatus, 
/**
 * When it started.
 */
started_at: Timestamp, 
/**
 * When it ended.
 */
ended_at: Timestamp | null, 
/**
 * How many of its tasks have each status. A status that none has is left out.
 */
tasks: { [key in TaskStatus]?: number }, 
/**
 * How many of the CANCELED ones had failed, if any.
 */
given_up?: number, 
/**
 * How often work was sent back or planned again.
 */
rounds: number, 
/**
 * What each member has used.
 */
usage: Array<MemberUsage>, 
/**
 * What it has cost so far.
 */
cost: CostView, 
/**
 * The schedule that started it.
 */
schedule?: string, 
/**
 * What it waits for by itself, in words: a place under `max_runs`, or a model's provider.
 */
delay?: string, 
/**
 * The same, for a program.
 */
delay_kind?: DelayKind, 
/**
 * How many turns are under way. One may outlast the run by a moment, and adds its tokens then.
 */
running: number, 
/**
 * What it waits for a person to do.
 */
waiting: Array<string>, 
/**
 * The same, for a program to act on.
 */
needs: Array<Need>, 
/**
 * Why it failed or was canceled.
 */
reason: string | null, 
/**
 * Its answer.
 */
result: string | null, 
/**
 * The plan in words, or the answer, that waits for a person's approval.
 */
proposed?: string, 
/**
 * The ids of the tasks that it has gone on without, since a person skipped them. They count as COMPLETED.
 */
missing?: Array<string>, 
/**
 * The run that took it up again.
 */
resumed_as: string | null, 
/**
 * Its branch, if it works in a project.
 */
branch?: BranchView, };

export type SaidOutcome = "ok" | "error" | "stopped";

export type ScheduleOutcome = "started" | "nothing_to_do" | "skipped" | "completed" | "failed" | "stopped";

export type ScheduleView = { 
/**
 * Its name.
 */
name: string, 
/**
 * Whether its config has an error.
 */
disabled: boolean, 
/**
 * The team that does it.
 */
team: string, 
/**
 * Its cron expression.
 */
cron: string, 
/**
 * The time zone of that.
 */
timezone: string, 
/**
 * The conversation that hears of it.
 */
to: string | null, 
/**
 * Whether a person or its failures have paused it.
 */
paused: boolean, 
/**
 * Its next time, which is past if the gateway was down then.
 */
next: Timestamp | null, 
/**
 * The same in words, in its time zone.
 */
next_text: string | null, 
/**
 * The id of its run that is under way.
 */
working: string | null, 
/**
 * The id of the last run that it started.
 */
last_run: string | null, 
/**
 * What last came of it.
 */
last: ScheduleOutcome | null, 
/**
 * How many times it has skipped, since a run was in the way.
 */
skips: number, 
/**
 * How often it has failed in a row.
 */
failures: number, 
/**
 * How it stands, in a few sentences.
 */
explanation: string, };

export type SchedulesView = { 
/**
 * The valid ones by name, then the disabled ones.
 */
schedules: Array<ScheduleView>, };

export type SetupPlan = { 
/**
 * The whole config after the change.
 */
config: JsonValue, 
/**
 * What to keep once it is written.
 */
receipt: JsonValue, 
/**
 * The difference, a line for each value. Empty if there is nothing to do.
 */
changes: Array<string>, 
/**
 * What else the operator should know.
 */
notes: Array<string>, 
/**
 * The agents that the change removes.
 */
removed_agents: Array<string>, };

export type Severity = "error" | "warning";

export type ShipmentView = { 
/**
 * Whether the branch was pushed.
 */
is_pushed: boolean, 
/**
 * The address of its pull request.
 */
pull_request: string | null, 
/**
 * The same in words, with the cause of any failure.
 */
text: string, };

export type SpendingView = { 
/**
 * In the month.
 */
month: CostView, 
/**
 * None unless the month is this one.
 */
today: CostView | null, 
/**
 * The budget for a day as it is now, in US dollars.
 */
per_day: number | null, 
/**
 * The same for a month.
 */
per_month: number | null, };

export type SwitchView = { 
/**
 * The chat, such as `telegram:-1002:topic:7`.
 */
room: string, 
/**
 * The bot account in it.
 */
account: string, 
/**
 * Who answers.
 */
agent: string, 
/**
 * The person who switched.
 */
sender: string | null, 
/**
 * The rule that switched, unless a command did.
 */
rule: string | null, 
/**
 * When that was.
 */
since: Timestamp, };

export type TaskStatus = "BLOCKED" | "PENDING" | "WORKING" | "INPUT_REQUIRED" | "IN_REVIEW" | "REVISION_REQUESTED" | "COMPLETED" | "FAILED" | "CANCELED";

export type TaskView = { 
/**
 * Such as `t0042`.
 */
id: string, 
/**
 * Its run.
 */
run: string, 
/**
 * A few words for it: its stage, the name that it was planned with, or the start of its description.
 */
name: string, 
/**
 * What is to be done.
 */
description: string, 
/**
 * True if a person has skipped it. Its status is COMPLETED once all before it is.
 */
skipped?: boolean, 
/**
 * Where it stands.
 */
status: TaskStatus, 
/**
 * True if it is CANCELED because it had failed. To a person, it has failed.
 */
given_up?: boolean, 
/**
 * What it waits for or how it ended, in a sentence.
 */
explanation: string, 
/**
 * The member who does it, or "Troupe" for a command and for a stage as the whole of its items.
 */
assignee: string, 
/**
 * Why that member, such as `skill_exact_match`.
 */
routing_reason: string, 
/**
 * The ids of the tasks that must be completed first.
 */
depends_on: Array<string>, 
/**
 * The workflow's stage that it stands for.
 */
stage: string | null, 
/**
 * What it is in its workflow. Absent for a member's ordinary task or stage.
 */
part?: PartView, 
/**
 * The name of the stage that is redone if this one fails.
 */
on_failure?: string, 
/**
 * Its stage's instructions with their values put in, once it has begun.
 */
instructions?: string, 
/**
 * What was handed in.
 */
result: string | null, 
/**
 * What its assignee said besides, and did not hand in.
 */
said: string | null, 
/**
 * What the orchestrator or the approver said when it left the decision to a person.
 */
comment: string | null, 
/**
 * The latest note: a question, the cause of a failure, or a word on progress.
 */
message: string | null, 
/**
 * What it was sent back with, until it is handed in again.
 */
feedback: string | null, 
/**
 * What was handed in besides the result.
 */
deliverables: Array<DeliverableView>, 
/**
 * How many files its latest hand-in changes, if it has a [`Diff`](super::Diff).
 */
files_changed?: number, 
/**
 * How often it was sent back.
 */
revisions: number, 
/**
 * When it was made.
 */
created_at: Timestamp, 
/**
 * When it last changed.
 */
updated_at: Timestamp, };

export type TasksView = { 
/**
 * Oldest first.
 */
tasks: Array<TaskView>, };

export type TeamCosts = { 
/**
 * Its name.
 */
team: string, 
/**
 * The whole team's.
 */
spending: SpendingView, 
/**
 * Each member's in the month. Spawned members are together, as `(spawned)`.
 */
members: Array<MemberCost>, };

export type TeamView = { 
/**
 * Its name.
 */
name: string, 
/**
 * What it is for.
 */
description: string, 
/**
 * None in a peer team.
 */
orchestrator: string | null, 
/**
 * Its declared members.
 */
members: Array<MemberView>, 
/**
 * Why it cannot start a run, with the fix.
 */
obstacle: string | null, 
/**
 * The ids of its runs that are under way.
 */
working: Array<string>, 
/**
 * The id of the last run that ended, unless that has been pruned.
 */
last_run: string | null, };

export type TeamsView = { 
/**
 * The valid ones in the config's order, then the disabled ones.
 */
teams: Array<TeamView>, };

export type Timestamp = number;

export type ToolCall = { 
/**
 * The tool's name.
 */
tool: string, 
/**
 * Its arguments. Troupe keeps one line of them.
 */
detail: string, 
/**
 * Whether the tool answered with an error.
 */
failed: boolean, };

export type ToolDefinition = { 
/**
 * The name to call it by.
 */
name: string, 
/**
 * What it does.
 */
description: string, 
/**
 * The JSON Schema of its arguments.
 */
parameters: JsonValue, };

export type Turn = "go" | "hold" | "skip";

export type TurnDetail = { 
/**
 * Its cause, times and cost.
 */
turn: TurnRecord, 
/**
 * What the member was told. None for a turn from a release that did not keep it.
 */
briefing: BriefingView | null, 
/**
 * Its tool calls in short. None while it runs, and if the host did not report them.
 */
calls: Array<ToolCall> | null, 
/**
 * How many calls from the middle of a long turn are not in `calls`.
 */
calls_left_out: number, 
/**
 * The model's last words, or the cause of the error. Long ones are cut.
 */
last_words: string | null, 
/**
 * What the gates said of the work that it handed in.
 */
verdicts: Array<GateVerdict>, };

export type TurnEnd = "ok" | "error" | "aborted";

export type TurnOutcome = "ok" | "error" | "not_started" | "cut_off";

export type TurnRecord = { 
/**
 * Its place among its run's turns, from 1.
 */
number: number, 
/**
 * The member.
 */
member: string, 
/**
 * Why it was woken.
 */
reason: WakeReason, 
/**
 * The task that it worked on or reviewed.
 */
task: string | null, 
/**
 * The tasks that it started besides, unasked.
 */
took_up?: Array<string>, 
/**
 * The attempt that it is part of.
 */
attempt?: string, 
/**
 * When it was woken.
 */
started_at: Timestamp, 
/**
 * None while it runs. A turn that a crash cut short ends at the next start.
 */
ended_at: Timestamp | null, 
/**
 * None while it runs.
 */
end: TurnEnd | null, 
/**
 * The tokens that it used.
 */
tokens: number, 
/**
 * How many of those were read from the provider's cache, if any.
 */
cached_tokens?: number, 
/**
 * What it cost, in US dollars. Absent if that is unknown.
 */
usd?: number, 
/**
 * If true, `usd` is for a part of the turn.
 */
is_partial?: boolean, };

export type TurnsView = { 
/**
 * In the order in which they started.
 */
turns: Array<TurnRecord>, };

export type UnpostedView = { 
/**
 * Its run or chain, if it has one.
 */
of: string | null, 
/**
 * The chat, in the form of [`Switch::room`], or else the session.
 */
room: string, 
/**
 * The start of its text.
 */
opening: string, 
/**
 * When it first failed.
 */
since: Timestamp, 
/**
 * How often it has.
 */
failures: number, 
/**
 * The last error.
 */
cause: string, 
/**
 * Whether it is no longer tried.
 */
given_up: boolean, };

export type Verdict = { 
/**
 * The agent that answers.
 */
agent: string, 
/**
 * Whether it may begin.
 */
turn: Turn, 
/**
 * The turn's id, in a room that takes turns.
 */
id?: string, 
/**
 * How long a hold can last.
 */
max_hold_ms?: number, 
/**
 * A line for the agent's prompt, when it takes over from another.
 */
note?: string, 
/**
 * Something to tell the person in the chat.
 */
notice?: string, 
/**
 * If true, the host's own agent has more rights than the sender's, and must not stand in for `agent`.
 */
confined?: boolean, 
/**
 * What to read from Discord for the briefing.
 */
history?: HistoryQuery, };

export type WakeReason = "plan" | "decide" | "wrap_up" | "task" | "revision" | "answer" | "unanswered" | "review" | "nudge" | "message" | "handoff" | "question" | "wait_over";
