//! What members are told while they work: the requester's instructions, notes on a task, and teammates'
//! corrections. Nothing is handed in before its author has seen them.

use serde_json::{Value, json};

use crate::base::ids::{AttemptId, TaskId};
use crate::base::limits::INSTRUCTION_CHARS;
use crate::base::page::leading;
use crate::base::text::{clip, is_longer_than};
use crate::protocol::Attached;
use crate::teams::context::{Event, World, WritesTasks, WritesTurns};
use crate::teams::memory::{Message, Tray};
use crate::teams::tasks::{Edit, Note};

/// The room for them in a reply. The longest instruction fits, even if each character takes two.
const UNSEEN_CHARS: usize = 2 * INSTRUCTION_CHARS + 800;
/// More room, for the folder and the names of as many attachments as an instruction can bring.
const ATTACHED_CHARS: usize = 2400;
/// A longer note or message is cut to this, with the call that gives the rest.
const PREVIEW_CHARS: usize = 1200;

enum Unseen<'s> {
    Instruction(&'s str, Option<Attached>),
    Note(TaskId, &'s Note),
    Mail(&'s Message, &'s str),
}

fn unseen<'s>(
    world: &'s World<'_>,
    attempt: AttemptId,
    task: Option<TaskId>,
) -> impl Iterator<Item = Unseen<'s>> {
    let session = &world.sessions[&attempt];
    let run = &world.runs[&session.run];
    let instructions =
        run.instructions.iter().enumerate().skip(session.instructions_seen).map(|(place, text)| {
            Unseen::Instruction(text, run.attachments.of_instruction(place).on_disk(world.archive))
        });
    let notes = task.into_iter().flat_map(|id| {
        world.task(id).notes.iter().filter(|note| !note.is_seen).map(move |note| Unseen::Note(id, note))
    });
    let mail = world.mail.inbox_in(session.run, &session.member).read(Tray::Corrections, 0);
    let mail = mail.map(|mail| Unseen::Mail(mail, world.mail.text(&mail.text)));
    instructions.chain(notes).chain(mail)
}

pub(crate) fn has_unseen(
    world: &World<'_>,
    attempt: AttemptId,
    task: Option<TaskId>,
    counts_mail: bool,
) -> bool {
    unseen(world, attempt, task).next().is_some_and(|first| counts_mail || !matches!(first, Unseen::Mail(..)))
}

/// What an attempt has yet to see, as far as a reply holds it. It then counts as seen.
pub(crate) fn show_unseen<'a>(
    cx: &mut (impl WritesTasks<'a> + WritesTurns<'a>),
    attempt: AttemptId,
    task: Option<TaskId>,
) -> Option<Value> {
    let has_files = !cx.runs[&cx.sessions[&attempt].run].attachments.is_empty();
    let room = UNSEEN_CHARS + if has_files { ATTACHED_CHARS } else { 0 };
    let shown = leading(unseen(cx, attempt, task).map(|item| item.describe()), room);
    let (mut instructions, mut notes, mut whole, mut in_part) = (0, 0, Vec::new(), Vec::new());
    for item in unseen(cx, attempt, task).take(shown.len()) {
        match item {
            Unseen::Instruction(..) => instructions += 1,
            Unseen::Note(..) => notes += 1,
            Unseen::Mail(mail, text) if is_longer_than(text, PREVIEW_CHARS) => in_part.push(mail.serial),
            Unseen::Mail(mail, _) => whole.push(mail.serial),
        }
    }
    shown.first()?;
    let seen = cx.sessions[&attempt].instructions_seen + instructions;
    cx.sessions_mut().set_instructions_seen(attempt, seen);
    task.into_iter().for_each(|id| cx.edit_task(id, Edit::NotesSeen(notes)));
    cx.announce(Event::MailShown { attempt, whole, in_part });
    Some(shown.into())
}

impl Unseen<'_> {
    fn describe(&self) -> Value {
        let (from, text, source) = match self {
            Self::Instruction(text, None) => return json!({ "from": "the requester", "message": text }),
            Self::Instruction(text, Some(files)) => {
                return json!({ "from": "the requester", "message": text, "attached": files });
            }
            Self::Note(id, note) => {
                (note.from.in_words(), &*note.text, format!("team_task query with task_id {id}"))
            }
            Self::Mail(mail, text) => (mail.from.as_str(), *text, "team_inbox".to_owned()),
        };
        let mut item = json!({ "from": from, "message": clip(text, PREVIEW_CHARS) });
        if is_longer_than(text, PREVIEW_CHARS) {
            item["shortened"] = format!("Read the rest first, with {source}.").into();
        }
        item
    }
}
