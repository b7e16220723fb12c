//! The message that wakes a member. It is rebuilt from state each time and stands on its own, since
//! the host may have compacted or archived the session.

use std::collections::BTreeSet;

use super::notices;
use crate::protocol::WakeReason;
use crate::teams::config::{Member, Team};
use crate::teams::ids::{RunId, TaskId};
use crate::teams::state::{Event, Job, Learning, LearningSource, Task, Waiting};
use crate::teams::status::Status;
use crate::teams::tx::Tx;
use crate::text::{Text, clip, is_longer_than, list, one_line};

/// What the results in one briefing may take in all, and how many of them it shows.
const RESULTS_CHARS: usize = 24_000;
const RESULTS_SHOWN: usize = 60;
/// What the goal, the task, its feedback and its answers may each take.
const INPUT_CHARS: usize = 24_000;
const ROSTER_CHARS: usize = 800;
const MESSAGES_SHOWN: usize = 20;
const MESSAGE_CHARS: usize = 2000;
const LEARNINGS_SHOWN: usize = 3;
const NEW_LEARNINGS_SHOWN: usize = 5;
const EVENTS_SHOWN: usize = 3;

#[derive(Default)]
struct Sections(Vec<String>);

impl Sections {
    fn add(&mut self, title: &str, body: &str) {
        if !body.is_empty() {
            self.0.push(format!("## {title}\n{body}"));
        }
    }

    fn add_lines(&mut self, title: &str, lines: impl IntoIterator<Item = String>) {
        self.add(title, &lines.into_iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n"));
    }
}

impl Tx<'_> {
    /// The turn's message and system prompt. It marks the mail and learnings in them as shown.
    pub(in crate::teams) fn brief(
        &mut self,
        team: &Team,
        member: &Member,
        job: &Job,
        reason: WakeReason,
    ) -> (String, String) {
        let run = self.state.duties[job].run;
        let goal = self.state.runs[&run].goal.clone();
        let who = format!("You are {} in team {}, run {run}.", member.name, team.name);
        let agenda = if matches!(job, Job::Lead(_)) { self.agenda(run).unwrap_or(reason) } else { reason };
        let instructions = self.instructions(team, member, job, agenda);

        let mut message = Sections(vec![format!("{who} {}", headline(member, reason))]);
        message.add("Your role", &clip(&member.role, 2000));
        message.add("Goal", &bounded(&goal, INPUT_CHARS, "team_run status"));
        // Whoever plans needs to know everyone.
        let room = if matches!(job, Job::Lead(_)) { usize::MAX } else { ROSTER_CHARS };
        message.add_lines("Team", roster_lines(team, &self.state.roster(team, run), room));
        match job {
            Job::Work(id) => self.brief_work(&mut message, self.task(*id)),
            Job::Review(id) => self.brief_review(&mut message, self.task(*id)),
            Job::Reply(id) => self.brief_question(&mut message, self.task(*id)),
            Job::Lead(_) => self.brief_lead(&mut message, run, agenda),
            Job::Mail(..) => {}
        }
        if member.cli().is_some() {
            self.brief_new_process(&mut message, job, agenda);
        }
        self.brief_mail(&mut message, job);
        self.brief_learnings(&mut message, team, job);
        message.add("What to do", &instructions);

        let mut system = Sections(vec![who]);
        system.add("Your role", &member.role);
        system.add("Goal", &clip(&goal, 500));
        if let Some(id) = job.task() {
            system.add(
                &format!("Task {id} (team_task query gives it in full)"),
                &clip(&self.task(id).description, 500),
            );
        }
        system.add("What to do", &instructions);
        (message.0.join("\n\n"), system.0.join("\n\n"))
    }

    fn describe_task(&self, task: &Task) -> String {
        let goal = &self.state.runs[&task.run].goal;
        match &task.stage {
            Some(stage) => {
                let all = self
                    .state
                    .tasks
                    .by()
                    .stage
                    .iter(&task.run)
                    .filter_map(|id| self.task(*id).stage.as_ref());
                format!("[{stage}] Do only the {stage} stage of the goal. The stages are: {}.", list(all))
            }
            None if task.description == *goal => "The goal, as given above.".to_owned(),
            None => from_task(task, &task.description, INPUT_CHARS),
        }
    }

    fn brief_work(&self, message: &mut Sections, task: &Task) {
        message.add(&format!("Your task: {}", task.id), &self.describe_task(task));
        // A stage needs more than the last one's word: what to ship is in the build, not the review.
        let stages = self.state.tasks.by().stage.iter(&task.run).copied();
        let inputs = if task.stage.is_some() {
            stages.take_while(|id| *id < task.id).collect()
        } else {
            task.depends_on.clone()
        };
        self.add_results(message, "Results that it builds on", &inputs);
        if task.result.is_some() {
            message.add("The result so far", &notices::output(task, 4000));
        }
        message.add(
            "Feedback to act on",
            &from_task(task, task.feedback.as_deref().unwrap_or_default(), INPUT_CHARS),
        );
        let exchange = |(question, answer): &(Text, Text)| {
            format!(
                "Question: {}\n  Answer: {}",
                one_line(question, 500),
                from_task(task, answer, INPUT_CHARS / task.answers.len())
            )
        };
        message.add_lines("Questions and answers", task.answers.iter().map(exchange));
        message.add("Latest note on the task", &clip(task.message.as_deref().unwrap_or_default(), 2000));
    }

    fn brief_review(&self, message: &mut Sections, task: &Task) {
        message.add(&format!("To review: {}, by {}", task.id, task.assignee), &self.describe_task(task));
        message.add("What was handed in", &with_pointer(task, RESULTS_CHARS));
    }

    fn brief_question(&self, message: &mut Sections, task: &Task) {
        let question = from_task(task, task.message.as_deref().unwrap_or_default(), INPUT_CHARS);
        message.add(&format!("{} asks you", task.assignee), &question);
        message.add(&format!("The task that waits for it: {}", task.id), &clip(&task.description, 2000));
    }

    fn brief_lead(&self, message: &mut Sections, run: RunId, agenda: WakeReason) {
        let tasks = self.state.tasks.by();
        if agenda == WakeReason::WrapUp {
            let mut ids = tasks.run.all(&run);
            // The end of the list is what a long digest keeps.
            ids.sort_by_key(|id| self.task(*id).is_unrepaired_failure());
            return self.add_results(message, "How the tasks ended", &ids);
        }
        let told = tasks.for_orchestrator.iter(&run).map(|id| self.task(*id));
        let decisions =
            told.filter(|task| task.waiting == Some(Waiting::Orchestrator { told: true })).map(|task| {
                let what = if task.status == Status::Failed { "FAILED" } else { "asks" };
                let words = clip(task.message.as_deref().unwrap_or_default(), 2000);
                format!(
                    "{} ({}), with {}, {what}: {words}",
                    task.id,
                    one_line(&task.description, 300),
                    task.assignee
                )
            });
        message.add_lines("To decide", decisions);
        let counts = tasks.counts(run);
        message.add_lines("Tasks now", counts.iter().map(|(status, count)| format!("{status}: {count}")));
    }

    /// What a host session would remember, and a new process does not.
    fn brief_new_process(&self, message: &mut Sections, job: &Job, agenda: WakeReason) {
        let duty = &self.state.duties[job];
        if agenda == WakeReason::Decide {
            let line = |task: &Task| {
                format!("{} {} {}: {}", task.id, task.status, task.assignee, one_line(&task.description, 200))
            };
            message.add_lines(
                "The plan (team_task query has all)",
                self.tasks_of(duty.run).take(RESULTS_SHOWN).map(line),
            );
        }
        let words = duty.attempt.and_then(|attempt| self.state.sessions[&attempt].last_words.as_deref());
        message.add("The last words of your earlier turn", words.unwrap_or_default());
    }

    fn add_results(&self, message: &mut Sections, title: &str, ids: &[TaskId]) {
        // The last tasks are the ones that build on the rest.
        let shown = &ids[ids.len().saturating_sub(RESULTS_SHOWN)..];
        let share = RESULTS_CHARS / shown.len().max(1);
        let mut entries: Vec<_> = shown
            .iter()
            .map(|id| self.task(*id))
            .map(|task| {
                let status = if task.is_unrepaired_failure() { Status::Failed } else { task.status };
                let body = match status {
                    Status::Completed => with_pointer(task, share),
                    _ => clip(task.failure.as_deref().or(task.message.as_deref()).unwrap_or_default(), share)
                        .into_owned(),
                };
                format!(
                    "### {} ({}), by {}: {status}\n{body}",
                    task.id,
                    one_line(&task.description, 100),
                    task.assignee
                )
            })
            .collect();
        if ids.len() > shown.len() {
            entries.insert(
                0,
                format!("{} tasks are left out. team_task query lists them.", ids.len() - shown.len()),
            );
        }
        message.add(title, &entries.join("\n"));
    }

    fn brief_mail(&mut self, message: &mut Sections, job: &Job) {
        let duty = self.state.duties[job].clone();
        let unseen = || self.unread(duty.run, &duty.member).filter(|mail| mail.shown_in.is_none());
        let fresh = |own: bool| unseen().filter(move |mail| !mail.previewed && (mail.run == duty.run) == own);
        let shown: Vec<_> = fresh(true).chain(fresh(false)).take(MESSAGES_SHOWN).cloned().collect();
        let mut waiting = unseen().count() - shown.len();
        let mut lines = Vec::new();
        for mail in shown {
            let text = clip(&mail.text, MESSAGE_CHARS);
            if *text == *mail.text {
                self.state.messages.update(&mail.serial, |mail| mail.shown_in = duty.attempt);
            } else {
                self.state.messages.update(&mail.serial, |mail| mail.previewed = true);
                waiting += 1;
            }
            lines.push(format!("From {}: {text}", mail.from));
        }
        lines.extend(
            (waiting > 0).then(|| format!("{waiting} more, or cut short: read them with team_inbox.")),
        );
        message.add_lines("Unread messages", lines);

        let events = self
            .events_of(&duty.team)
            .rev()
            .filter(|event| event.run == duty.run && event.from != duty.member);
        let line =
            |event: &Event| format!("[{}] {}: {}", event.topic, event.from, one_line(&event.text, 160));
        message.add_lines("Latest events (team_inbox has all)", events.take(EVENTS_SHOWN).map(line));
    }

    fn brief_learnings(&mut self, message: &mut Sections, team: &Team, job: &Job) {
        let run = self.state.duties[job].run;
        let line = |learning: &Learning| {
            format!("({}) {}", learning.category.as_str(), clip(&learning.content, 200))
        };
        let subject = job.task().map_or(&self.state.runs[&run].goal, |id| &self.task(id).description);
        // This run's results reach whoever needs them as results, and the orchestrator's news is below.
        let admit = |learning: &Learning| match job {
            Job::Mail(..) | Job::Reply(_) => false,
            _ if learning.run != run => true,
            Job::Lead(_) => false,
            Job::Work(id) | Job::Review(id) => {
                learning.source != LearningSource::Result && learning.task != *id
            }
        };
        let relevant = self.relevant_learnings(&team.name, subject, LEARNINGS_SHOWN, admit);
        message.add_lines("Learned earlier", relevant.into_iter().map(line));
        if matches!(job, Job::Lead(_)) && team.knowledge.notify_leader {
            let told = self.state.runs[&run].learnings_told;
            let is_news =
                |new: &&Learning| new.run == run && new.serial > told && new.source == LearningSource::Stated;
            let news = self.learnings_of(&team.name).rev().filter(is_news).take(NEW_LEARNINGS_SHOWN);
            message.add_lines("Newly learned", news.map(line));
            let now = self.ledger.serial.next();
            self.state.runs.update(&run, |run| run.learnings_told = now);
        }
    }
}

fn headline(member: &Member, reason: WakeReason) -> &'static str {
    match reason {
        WakeReason::Plan => "Plan the work.",
        WakeReason::Decide => "A decision is needed.",
        WakeReason::WrapUp => "All tasks have ended.",
        WakeReason::Task => "You have a task.",
        WakeReason::Revision => "Your task needs a revision.",
        WakeReason::Answer => "Your question has been answered.",
        WakeReason::Unanswered => "Your question got no answer. Go on without one.",
        WakeReason::Question => "A teammate waits for your answer.",
        WakeReason::Review => "A task needs your approval.",
        WakeReason::Nudge if member.cli().is_some() => {
            "An earlier turn of yours ended without the call described below. Finish what it left, and make that call."
        }
        WakeReason::Nudge => "Your last turn ended without the call described below. Make it now.",
        WakeReason::Message | WakeReason::Handoff => "You have a message.",
    }
}

/// A line for each member. Where that is too long, the roles are left out, and then who has which skill.
fn roster_lines(team: &Team, roster: &[Member], room: usize) -> Vec<String> {
    let name = |member: &Member| {
        format!("{}{}", member.name, if team.is_led_by(&member.name) { " (orchestrator)" } else { "" })
    };
    let skills = |member: &Member| match &member.skills[..] {
        [] => String::new(),
        skills => format!(" [skills: {}]", list(skills)),
    };
    let in_full =
        |member: &Member| format!("{}: {}{}", name(member), one_line(&member.role, 80), skills(member));
    let in_short = |member: &Member| name(member) + &skills(member);
    let fitting = |line: &dyn Fn(&Member) -> String| {
        let lines: Vec<_> = roster.iter().map(line).collect();
        (lines.iter().map(|line| line.chars().count() + 3).sum::<usize>() <= room).then_some(lines)
    };
    fitting(&in_full).or_else(|| fitting(&in_short)).unwrap_or_else(|| {
        let mut members: Vec<_> = roster.iter().collect();
        members.sort_by_key(|member| !team.is_led_by(&member.name));
        let skills: BTreeSet<_> = roster.iter().flat_map(|member| &member.skills).collect();
        [format!("Members: {}", list(members.into_iter().map(name))), format!("Skills: {}", list(skills))]
            .map(|line| clip(&line, room / 2 - 3).into_owned())
            .into()
    })
}

/// Where to find the rest of a text, if it has more than `most` characters.
fn pointer(text: &str, most: usize, call: &str) -> String {
    if is_longer_than(text, most) { format!("\n(Cut short. {call} has it all.)") } else { String::new() }
}

fn bounded(text: &str, most: usize, call: &str) -> String {
    clip(text, most).into_owned() + &pointer(text, most, call)
}

fn query_for(task: &Task) -> String {
    format!("team_task query with task_id {}", task.id)
}

fn from_task(task: &Task, text: &str, most: usize) -> String {
    bounded(text, most, &query_for(task))
}

fn with_pointer(task: &Task, most: usize) -> String {
    notices::output(task, most) + &pointer(task.result.as_deref().unwrap_or_default(), most, &query_for(task))
}
