//! Members that no task can reach. That the plays missed one is not enough: the config must rule it out.

use std::collections::BTreeSet;

use serde_json::json;
use troupe_core::rehearsal::{Member, Outline};

use super::{Finding, Judgement, Kind};
use crate::rehearse::play::Record;
use crate::rehearse::script::Script;

/// `dead` are the stages that no run can do.
pub(super) fn judge(
    script: &Script<'_>,
    calm: &Record,
    all: &[&Record],
    dead: &BTreeSet<usize>,
    judgement: &mut Judgement,
) {
    let team = &script.team;
    let reached = BTreeSet::from_iter(all.iter().flat_map(|record| &record.members).copied());
    for (place, member) in team.members.iter().enumerate().filter(|(place, _)| !reached.contains(place)) {
        let verdict = match (team.stages.is_empty(), team.orchestrator) {
            (false, _) => in_workflow(team, place, calm, dead),
            (true, None) => among_peers(team, place, &reached),
            (true, Some(_)) => Verdict::Reachable,
        };
        let doubt = match verdict {
            Verdict::Required => continue,
            Verdict::Reachable => "No play had work for it, but a real run can.".to_owned(),
            Verdict::AtTheWishOf(name) => {
                format!("No stage or gate goes to it. It works only if {name} turns to it.")
            }
            Verdict::Unreachable { key, why, advice, value } => {
                let problem = format!("Routing gives {} no task: {why}.", member.name);
                let (kind, seed) = (Kind::UnreachableMember, calm.seed);
                judgement.findings.push(Finding { kind, key, problem, advice, value, seed });
                continue;
            }
        };
        judgement.doubt(Some(&member.key), doubt, None);
    }
}

enum Verdict<'t> {
    /// A team needs a member, even if all its stages are commands.
    Required,
    Reachable,
    AtTheWishOf(&'t str),
    Unreachable {
        key: String,
        why: String,
        advice: String,
        value: Option<serde_json::Value>,
    },
}

fn in_workflow<'t>(team: &'t Outline, place: usize, calm: &Record, dead: &BTreeSet<usize>) -> Verdict<'t> {
    let live = || (0..team.stages.len()).filter(|stage| !dead.contains(stage));
    let has_part = |member: usize| {
        team.orchestrator == Some(member) || live().any(|stage| takes_part(team, stage, member, calm))
    };
    if has_part(place) {
        return Verdict::Reachable;
    }
    if place == 0 && team.stages.iter().all(|stage| stage.is_command) {
        return Verdict::Required;
    }
    let may_turn_to_it = |(other, member): &(usize, &Member)| {
        let is_told_to = |stage: usize| {
            team.stages[stage].mentions.contains(&place) && takes_part(team, stage, *other, calm)
        };
        // An orchestrator may always delegate, so there the key shows no intent.
        let delegates = member.can_delegate && team.orchestrator != Some(*other);
        let has_cause = delegates || member.mentions.contains(&place) || live().any(is_told_to);
        member.has_tools && has_cause && has_part(*other)
    };
    if let Some((_, other)) = team.members.iter().enumerate().find(may_turn_to_it) {
        return Verdict::AtTheWishOf(&other.name);
    }
    let member = &team.members[place];
    let mut advice = format!(
        "Give a stage \"role\": {}, or remove the member. If it is there to be asked, or to take over a failed stage, name it in the role of whoever is to turn to it.",
        json!(member.name)
    );
    let of_dead = dead.iter().find(|stage| takes_part(team, **stage, place, calm));
    let lost = live().find(|stage| team.stages[*stage].candidates.contains(&place));
    let why = match (of_dead, lost.and_then(|stage| Some((stage, calm.routes.get(&stage)?)))) {
        (Some(stage), _) => {
            advice = format!("Mend {}.when, or remove the member.", team.stages[*stage].key);
            format!("its stage {} is always skipped", team.stages[*stage].name)
        }
        (_, Some((stage, winner))) => {
            let (stage, winner) = (&team.stages[stage].name, &team.members[*winner].name);
            format!("it has the skills for stage {stage}, but that always goes to {winner}")
        }
        _ if team.orchestrator.is_some() => {
            "no stage goes to it, it approves none, and with stages the orchestrator makes no plan".to_owned()
        }
        _ => "no stage goes to it, and it approves none".to_owned(),
    };
    Verdict::Unreachable { key: member.key.clone(), why, advice, value: None }
}

fn takes_part(team: &Outline, place: usize, member: usize, calm: &Record) -> bool {
    let stage = &team.stages[place];
    let does_it = match calm.routes.get(&place) {
        Some(routed) => *routed == member,
        // Items and commands are routed as they begin, so any member that fits may get one.
        None if !stage.candidates.is_empty() => stage.candidates.contains(&member),
        None => !stage.is_command && team.fallback.is_none_or(|fallback| fallback == member),
    };
    does_it || stage.approver == Some(member)
}

/// The goal is the first task. Its member may add more, which go by skills or to the fallback.
fn among_peers<'t>(team: &'t Outline, place: usize, reached: &BTreeSet<usize>) -> Verdict<'t> {
    let (member, first) = (&team.members[place], &team.members[team.fallback.unwrap_or(0)]);
    let is_routed_to = |other: usize| {
        team.falls_back_by_load || reached.contains(&other) || !team.members[other].skills.is_empty()
    };
    let mut others = team.members.iter().enumerate().filter(|(other, _)| is_routed_to(*other));
    let is_named_by =
        |other: &Member| other.has_tools && (other.can_delegate || other.mentions.contains(&place));
    if team.approver == Some(place) {
        Verdict::Reachable
    } else if !first.has_tools {
        Verdict::Unreachable {
            key: format!("{}.tools", first.key),
            why: format!("the goal always goes to {}, who has no tools and so cannot add a task", first.name),
            advice: "Set it to {\"allow\": []}, which gives only the team tools, or give the team stages."
                .to_owned(),
            value: Some(json!({ "allow": [] })),
        }
    } else if is_routed_to(place) || others.any(|(_, other)| is_named_by(other)) {
        Verdict::Reachable
    } else {
        Verdict::Unreachable {
            key: format!("{}.skills", member.key),
            why: "it has no skills, it is not the fallback, and no peer may name an assignee".to_owned(),
            advice: format!(
                "Give it a skill, such as {}, or give {} \"can_delegate\": true.",
                json!([member.name]),
                first.name
            ),
            value: Some(json!([member.name])),
        }
    }
}
