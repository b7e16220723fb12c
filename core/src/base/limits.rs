//! Hard limits. Input past one is refused before it costs memory or time.

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

/// The largest config file that is read, in bytes.
pub const CONFIG_BYTES: usize = 4 * MIB;
/// The largest request, in bytes: room for the largest document with every character escaped.
pub const REQUEST_BYTES: usize = 100 * MIB;
pub(crate) const JSON_DEPTH: usize = 64;
/// A value takes two bytes to write, and many times that to hold.
pub(crate) const JSON_VALUES: usize = 1_000_000;
/// Of any list or map, in a config or in a tool's arguments.
pub(crate) const LIST_ENTRIES: usize = 10_000;
/// Input with this many mistakes is not read to its end.
pub(crate) const MISTAKES: usize = 1000;
pub(crate) const TEXT_BYTES: usize = 256 * KIB;
pub(crate) const KV_VALUE_BYTES: usize = MIB;
pub(crate) const DOCUMENT_BYTES: usize = 16 * MIB;
pub(crate) const NAME_CHARS: usize = 100;
pub(crate) const KEY_CHARS: usize = 200;
pub(crate) const MEMBERS: usize = 64;
pub(crate) const GRANTED_TOOLS: usize = 100;
pub(crate) const TASKS_PER_RUN: usize = 10_000;
pub(crate) const ITEMS_PER_STAGE: usize = 1000;
pub(crate) const INPUTS_PER_TEAM: usize = 100;
/// A stage's instructions with their values put in, and those of all its items together.
pub(crate) const RENDERED_BYTES: usize = MIB;
pub(crate) const RENDERED_BYTES_PER_STAGE: usize = 32 * MIB;
/// The most that the command of a stage may print, in bytes.
pub const COMMAND_OUTPUT_BYTES: usize = TEXT_BYTES;
pub(crate) const DELIVERABLES_PER_TASK: usize = 100;
/// Of one run, or one chain of hand-offs.
pub(crate) const ATTACHMENTS: usize = 20;
pub(crate) const ATTACHMENTS_BYTES: u64 = 100 * MIB as u64;
/// What is copied of one hand-in. Other requests wait for that.
pub(crate) const KEPT_FILES_PER_TASK: usize = 300;
/// A folder also has what earlier runs left there.
pub(crate) const SURVEYED_PER_TASK: usize = 10_000;
pub(crate) const KEPT_BYTES_PER_FILE: u64 = 100_000_000;
pub(crate) const KEPT_BYTES_PER_TASK: u64 = 250_000_000;
/// Each is a post of its own.
pub(crate) const FILES_PER_NOTICE: usize = 10;
pub(crate) const QUESTIONS_PER_TASK: usize = 10;
pub(crate) const CHOICES_PER_QUESTION: usize = 10;
pub(crate) const CHOICE_CHARS: usize = 200;
pub(crate) const NOTES_PER_TASK: usize = 20;
pub(crate) const INSTRUCTIONS_PER_RUN: usize = 20;
pub(crate) const INSTRUCTION_CHARS: usize = 4000;
pub(crate) const UNREAD_MESSAGES: usize = 10_000;
pub(crate) const MESSAGE_WAKES_PER_RUN: u32 = 50;
/// What a run may spend before it asks a person, for each key of its budget that is not set.
pub(crate) const ALLOWED_TURNS: u64 = 200;
pub(crate) const ALLOWED_TOKENS: u64 = 20_000_000;
pub(crate) const LIVE_RUNS_PER_TEAM: usize = 5000;
pub(crate) const WAIT_SECONDS: u64 = 90 * 24 * 3600;
pub(crate) const SCHEDULES: usize = 1000;
/// The times of one schedule that may wait for its live run.
pub(crate) const QUEUED_TIMES: usize = 10;
pub(crate) const LAST_RESULT_CHARS: usize = 24_000;
pub(crate) const LEARNINGS: usize = 200;
pub(crate) const REPLY_CHARS: usize = 12_000;
/// So many restarts with nothing finished in between suggest that the work itself brings the gateway down.
pub(crate) const RESTARTS_IN_A_ROW: u32 = 8;
