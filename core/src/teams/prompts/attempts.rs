//! A task's attempts, for a person. The briefings come last, since they are long.

use super::board::{explain_status, status_of};
use super::costs;
use crate::base::money::Money;
use crate::base::text::count;
use crate::protocol::view::{Attempts, GateKind, GateVerdict, TurnDetail, TurnEnd, TurnRecord};
use crate::protocol::{ToolCall, WakeReason};
use crate::teams::context::World;
use crate::teams::runs::Run;
use crate::teams::tasks::{Kind, Task};
use crate::teams::terms::{Charge, Usage};

pub(crate) fn attempts_text(world: &World<'_>, run: &Run, task: Option<&Task>, all: &Attempts) -> String {
    let mut parts = vec![heading(world, run, task, all)];
    let (mut briefings, mut system) = (Vec::new(), "");
    for (attempt, number) in all.attempts.iter().zip(1..) {
        let elsewhere =
            if attempt.run == run.id.to_string() { String::new() } else { format!(", in {}", attempt.run) };
        parts.push(format!("Attempt {number}, by {}{elsewhere}", attempt.member));
        for (detail, turn) in attempt.turns.iter().zip(1..) {
            parts.push(turn_text(world, detail, turn));
            let Some(briefing) = &detail.briefing else { continue };
            briefings
                .push(format!("Briefing of attempt {number}, turn {turn}:\n{}", quote(&briefing.message)));
            if system != briefing.system {
                system = &briefing.system;
                briefings.push(format!("Its system prompt:\n{}", quote(system)));
            }
        }
    }
    parts.extend(all.verdicts.iter().map(verdict_text));
    parts.extend(briefings);
    parts.join("\n\n")
}

fn heading(world: &World<'_>, run: &Run, task: Option<&Task>, all: &Attempts) -> String {
    let Some(task) = task else {
        let what = if all.attempts.is_empty() {
            "Every turn in it was for a task"
        } else {
            "These turns were for no task"
        };
        return format!(
            "{} {} is {}. {what}. /team show with a task's id shows that task's.",
            run.team,
            run.id,
            run.status()
        );
    };
    let none = match task.flow.kind {
        Kind::FanOut => " Its items have the attempts.",
        Kind::Member if all.attempts.is_empty() => " It has had no turn.",
        Kind::Member | Kind::Command => "",
    };
    format!(
        "{} {}: {} is {}. {}{none}",
        run.team,
        run.id,
        task.id_and_name(),
        status_of(task),
        explain_status(world, task)
    )
}

fn turn_text(world: &World<'_>, detail: &TurnDetail, number: usize) -> String {
    let TurnDetail { turn, briefing, calls, calls_left_out, last_words, verdicts } = detail;
    let began = world.config.teams.budget.zone.show(turn.started_at);
    let mut lines =
        vec![format!("Turn {number}, {}, began on {began}. {}", purpose(turn.reason), outcome(turn))];
    match calls.as_deref() {
        _ if briefing.is_none() => lines.push(
            "Its briefing, calls and last words are not shown. They are from before Troupe kept them, or are for the owner alone.".to_owned(),
        ),
        None => {}
        Some([]) => lines.push("It called no tools.".to_owned()),
        Some(calls) => {
            lines.push(format!("It made {}:", count(calls.len() + calls_left_out, "tool call")));
            let (first, last) = calls.split_at(calls.len() / 2);
            let gap = (*calls_left_out > 0).then(|| format!("- ({calls_left_out} more)"));
            lines.extend(first.iter().map(call_line).chain(gap).chain(last.iter().map(call_line)));
        }
    }
    let label = if turn.end == Some(TurnEnd::Ok) { "Last words" } else { "The host reported" };
    lines.extend(last_words.iter().map(|words| format!("{label}:\n{}\n", quote(words))));
    lines.extend(verdicts.iter().map(|verdict| verdict_text(verdict) + "\n"));
    lines.join("\n").trim_end().to_owned()
}

fn purpose(reason: WakeReason) -> &'static str {
    match reason {
        WakeReason::Plan => "to plan",
        WakeReason::Decide => "to decide",
        WakeReason::WrapUp => "to sum up",
        WakeReason::Task => "to do the task",
        WakeReason::Revision => "to revise",
        WakeReason::Review => "to review",
        WakeReason::Question => "to answer a question",
        WakeReason::Answer => "after an answer",
        WakeReason::Unanswered => "after a question got no answer",
        WakeReason::WaitOver => "after a wait",
        WakeReason::Nudge => "after a reminder",
        WakeReason::Message | WakeReason::Handoff => "for a message",
    }
}

fn outcome(turn: &TurnRecord) -> String {
    let Some((end, at)) = turn.end.zip(turn.ended_at) else { return "It is under way.".to_owned() };
    let how = match end {
        TurnEnd::Ok => "It took",
        TurnEnd::Error => "It failed after",
        TurnEnd::Aborted => "It was stopped after",
    };
    let (cost, is_partial) = (turn.usd.and_then(Money::from_usd), turn.is_partial == Some(true));
    let used =
        Usage::ONE_TURN.plus(Charge { tokens: turn.tokens, cached_tokens: 0, cost, is_partial }.into());
    format!(
        "{how} {} s and {} tokens. Cost: {}.",
        at.since(turn.started_at).div_ceil(1000),
        turn.tokens,
        costs::price(used)
    )
}

fn call_line(ToolCall { tool, detail, failed }: &ToolCall) -> String {
    format!("- {tool}{} {detail}", if *failed { " (failed)" } else { "" }).trim_end().to_owned()
}

fn verdict_text(GateVerdict { gate, by, passed, words, .. }: &GateVerdict) -> String {
    let by = by.as_deref().unwrap_or_default();
    let what = match (gate, passed) {
        (GateKind::Approver, true) => format!("{by} approved it"),
        (GateKind::Approver, false) => format!("{by} sent it back"),
        (GateKind::Verify, true) => "verify passed".to_owned(),
        (GateKind::Verify, false) => "verify failed".to_owned(),
        (GateKind::Command, true) => "its command succeeded".to_owned(),
        (GateKind::Command, false) => "its command failed".to_owned(),
        (GateKind::FailIf, true) => "its fail_if was false".to_owned(),
        (GateKind::FailIf, false) => "its fail_if failed it".to_owned(),
        (GateKind::Merge, _) => "it could not be merged".to_owned(),
    };
    if words.is_empty() { format!("Verdict: {what}.") } else { format!("Verdict: {what}.\n{}", quote(words)) }
}

/// So that a model's words cannot pass for a verdict, or for another attempt.
fn quote(text: &str) -> String {
    let lines = text.trim().split(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']);
    Vec::from_iter(lines.map(|line| format!("> {line}"))).join("\n")
}
