//! These limits are built in. Input past one is refused with the cause, before it costs memory or time, unless
//! the limit says otherwise. Sizes are in bytes of UTF-8, or for a file, on disk.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// A config file or a `TEAM.json`.
pub const CONFIG_BYTES: usize = 4 * MIB;
/// A request, or a line of `troupe simulate`. That leaves room for the largest document with every character
/// escaped.
pub const REQUEST_BYTES: usize = 100 * MIB;
/// The levels of nesting in a config or in a tool's arguments.
pub(crate) const JSON_DEPTH: usize = 64;
/// The values in one JSON text. A value takes two bytes to write, and many times that to hold.
pub(crate) const JSON_VALUES: usize = 1_000_000;
/// The entries of any list or map, in a config or in a tool's arguments.
pub(crate) const LIST_ENTRIES: usize = 10_000;
/// Unknown keys and wrong types. A config with this many is not read to its end, and none of it runs.
pub(crate) const MISTAKES: usize = 1000;
/// A role, a stage's instructions as written, an input, a text argument, a reply that is handed in, or a
/// `/team` command.
pub(crate) const TEXT_BYTES: usize = 256 * KIB;
/// A value in the key-value store.
pub(crate) const KV_VALUE_BYTES: usize = MIB;
/// A document in `team_memory`.
pub(crate) const DOCUMENT_BYTES: usize = 16 * MIB;
/// A name, such as a team's or a member's.
pub(crate) const NAME_CHARS: usize = 100;
/// A key in `team_memory`, which must be on one line.
pub(crate) const KEY_CHARS: usize = 200;
/// The members of a team or a run, and the companions in `turns`.
pub(crate) const MEMBERS: usize = 64;
/// The tools that are granted to a spawned member.
pub(crate) const GRANTED_TOOLS: usize = 100;
/// The tasks in a run.
pub(crate) const TASKS_PER_RUN: usize = 10_000;
/// The items in the list of a stage's `for_each`.
pub(crate) const ITEMS_PER_STAGE: usize = 1000;
/// The inputs of a workflow.
pub(crate) const INPUTS_PER_TEAM: usize = 100;
/// A stage's instructions, with their values put in.
pub(crate) const RENDERED_BYTES: usize = MIB;
/// The same, for all of a stage's items together.
pub(crate) const RENDERED_BYTES_PER_STAGE: usize = 32 * MIB;
/// What a stage's `run` or a schedule's `only_if` may print. More is a failure.
pub const COMMAND_OUTPUT_BYTES: usize = TEXT_BYTES;
/// The deliverables of a task.
pub(crate) const DELIVERABLES_PER_TASK: usize = 100;
/// The files that are attached to one run, or to one chain of hand-offs.
pub(crate) const ATTACHMENTS: usize = 20;
/// Those attachments together.
pub(crate) const ATTACHMENTS_BYTES: u64 = 100 * MIB as u64;
/// The files that are copied from one hand-in, since other requests wait for the copying. Past this or the next
/// three limits no copy is made, and the post says where the original is.
pub(crate) const KEPT_FILES_PER_TASK: usize = 300;
/// The entries that are looked at in the folders of one hand-in, which also hold what earlier runs left there.
pub(crate) const SURVEYED_PER_TASK: usize = 10_000;
/// One file that is handed in.
pub(crate) const KEPT_BYTES_PER_FILE: u64 = 100_000_000;
/// All the files of one hand-in.
pub(crate) const KEPT_BYTES_PER_TASK: u64 = 250_000_000;
/// The files that are sent with a result, each as a post of its own. The last tasks' files go first, and
/// `--out` saves the others too.
pub(crate) const FILES_PER_NOTICE: usize = 10;
/// The questions that one task or one hand-off may ask, those to teammates included.
pub(crate) const QUESTIONS_PER_TASK: usize = 10;
/// The choices that a question offers.
pub(crate) const CHOICES_PER_QUESTION: usize = 10;
/// One such choice.
pub(crate) const CHOICE_CHARS: usize = 200;
/// The notes on a task that its assignee has yet to see. This many progress notes are also kept for the next
/// attempt.
pub(crate) const NOTES_PER_TASK: usize = 20;
/// The instructions that are added to one run with `tell`.
pub(crate) const INSTRUCTIONS_PER_RUN: usize = 20;
/// One such instruction.
pub(crate) const INSTRUCTION_CHARS: usize = 4000;
/// The unread messages of a member.
pub(crate) const UNREAD_MESSAGES: usize = 10_000;
/// How often direct messages wake members in one run. Later ones wait for the member's next turn.
pub(crate) const MESSAGE_WAKES_PER_RUN: u32 = 50;
/// The turns after which a run pauses and asks a person, if `max_turns` is not set.
pub(crate) const ALLOWED_TURNS: u64 = 200;
/// The tokens after which it does so, if `max_tokens` is not set.
pub(crate) const ALLOWED_TOKENS: u64 = 20_000_000;
/// A team's runs that are under way or queued, if `max_live_runs` is not set.
pub(crate) const LIVE_RUNS_PER_TEAM: usize = 5000;
/// A wait that a member asks for with `wait_seconds`.
pub(crate) const WAIT_SECONDS: u64 = 90 * 24 * 3600;
/// The schedules of a gateway.
pub(crate) const SCHEDULES: usize = 1000;
/// The times of one schedule that may wait for its last run to end. Later ones are skipped.
pub(crate) const QUEUED_TIMES: usize = 10;
/// How much of a schedule's last result its next run is shown.
pub(crate) const LAST_RESULT_CHARS: usize = 24_000;
/// The learnings that a team keeps. Past that, the chat that has the most loses its least trusted one.
pub(crate) const LEARNINGS: usize = 200;
/// A reply to a tool call, which has a `cursor` for the rest, or to `/team`.
pub(crate) const REPLY_CHARS: usize = 12_000;
/// Restarts with no turn or task of a run ending in between. The run then pauses and asks, since its own work
/// may be what brings the gateway down.
pub(crate) const RESTARTS_IN_A_ROW: u32 = 8;
