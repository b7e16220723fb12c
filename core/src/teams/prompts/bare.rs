//! The prompt of a member with no tools. It can look nothing up, so it gets its inputs whole, and it cannot
//! use ids, teammates or rules for reporting, so it gets none.

use super::attachments::add_contents;
use super::news::add_instructions;
use super::results::{results_built_on, title_of, with_remarks};
use super::schedules::add_occasion;
use super::sections::{Briefing, Sections, Shown, fair_share};
use super::stage::{add_inputs, add_item, add_schema, ask_for_json, instructions_of, notes_for};
use super::worktree::add_diff_so_far;
use crate::base::text::{clip, is_longer_than};
use crate::teams::config::Member;
use crate::teams::context::World;
use crate::teams::memory::{Learning, LearningSource, Message, Tray};
use crate::teams::tasks::Task;
use crate::teams::terms::Job;

/// What they may take together for a member with no tools, which cannot look the rest up. It is about what the
/// largest models can read. Past it, the longest results are cut, and say so.
const RESULTS_CHARS: usize = 600_000;
const MESSAGES_SHOWN: usize = 20;
const LEARNINGS_SHOWN: usize = 3;

pub(super) fn brief_bare(world: &World<'_>, member: &Member, job: &Job) -> Briefing {
    let duty = &world.duties[job];
    let mut message = Sections::default();
    message.quote("Goal", &world.runs[&duty.run].goal);
    add_contents(world, &mut message, duty.run);
    add_inputs(world, &mut message, job, usize::MAX);
    add_occasion(world, &mut message, job, usize::MAX);
    if let Job::Work(id) = job {
        add_results(world, &mut message, world.task(*id));
        add_diff_so_far(world, &mut message, member, world.task(*id));
        let is_stated = |learning: &Learning| learning.source == LearningSource::Stated;
        let lessons = world.learnings.relevant(
            &world.runs[&duty.run],
            &world.task(*id).description,
            LEARNINGS_SHOWN,
            is_stated,
        );
        message.add_lines("Learned earlier", lessons.iter().map(|lesson| lesson.content.to_string()));
    }
    let unseen = world.inbox(duty.run, &duty.member).read(Tray::Unshown, 0);
    let mail: Vec<_> = unseen.take(MESSAGES_SHOWN).collect();
    let line = |mail: &&Message| format!("From {}: {}", mail.from, world.mail.text(&mail.text));
    message.add_lines("Messages", mail.iter().map(line));
    let shown = Shown { whole_mail: mail.iter().map(|mail| mail.serial).collect(), ..Shown::default() };
    add_instructions(world, &mut message, duty.run);
    match job {
        Job::Work(id) => add_bare_task(world, &mut message, world.task(*id)),
        Job::Reply(id) => {
            let task = world.task(*id);
            message
                .quote(&format!("{} asks you", task.assignee), task.message.as_deref().unwrap_or_default());
            message.say("Reply with only your answer.");
        }
        Job::Lead(_) | Job::Review(_) | Job::Mail(..) => {}
    }
    Briefing { message: message.finish(), system: member.role.to_string(), shown }
}

fn add_results(world: &World<'_>, message: &mut Sections, task: &Task) {
    let inputs = results_built_on(world, task);
    let share = fair_share(inputs.iter().map(|(_, text)| text.chars().count()), RESULTS_CHARS);
    for (input, text) in inputs {
        let cut = if is_longer_than(&text, share) { "\n(Cut short.)" } else { "" };
        let title = format!("Result of {}", title_of(world, input, 100));
        message.add(&title, &with_remarks(&format!("{}{cut}", clip(&text, share)), input, usize::MAX));
    }
}

fn add_bare_task(world: &World<'_>, message: &mut Sections, task: &Task) {
    if task.stage.is_none() && task.description != world.runs[&task.run].goal {
        message.quote("Your task", &task.description);
    }
    message.quote("Your task", &instructions_of(world, task).unwrap_or_default());
    add_item(world, message, task);
    message.add_lines("Notes on the task", notes_for(world, task).map(|note| note.text.to_string()));
    message.quote("Your last reply", task.result.as_deref().unwrap_or_default());
    message.quote("An earlier reply, which could not be used", &task.said.joined().unwrap_or_default());
    message.quote("Feedback to act on", task.feedback.as_deref().unwrap_or_default());
    add_schema(world, message, task);
    let stage = task.stage.as_ref().filter(|_| task.flow.instructions.is_none());
    let (lead, as_text) = match (stage, &task.result) {
        (_, Some(_)) => ("Revise your last reply. ".to_owned(), "Reply with only the whole new result."),
        (Some(stage), None) => (format!("Do the {stage} stage. "), "Reply with only its result."),
        (None, None) => (String::new(), "Reply with only the result."),
    };
    message.say(lead + ask_for_json(world, task).as_deref().unwrap_or(as_text));
}
