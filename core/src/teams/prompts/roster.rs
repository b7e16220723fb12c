//! Who is in the team, as a member is told.

use std::collections::BTreeSet;

use crate::base::text::{clip, list, one_line};
use crate::teams::config::{Member, Team};

/// A line for each member. Where that is too long, the roles are left out, and then who has which skill.
pub(super) fn roster_lines(team: &Team, roster: &[Member], reader: &Member, room: usize) -> Vec<String> {
    if roster.len() == 1 {
        return Vec::new();
    }
    let name = |member: &Member| {
        let alias = member
            .agent_names
            .first()
            .filter(|alias| **alias != member.name && alias.folded() != member.agent);
        let marks = [
            alias.map(|alias| alias.as_str()),
            team.is_led_by(&member.name).then_some("orchestrator"),
            member.is_bare().then_some("no tools"),
            (member.name == reader.name).then_some("you"),
        ];
        match Vec::from_iter(marks.into_iter().flatten()) {
            none if none.is_empty() => member.name.to_string(),
            marks => format!("{} ({})", member.name, marks.join(", ")),
        }
    };
    let skills = |member: &Member| match &member.skills[..] {
        [] => String::new(),
        skills => format!(" [skills: {}]", list(skills)),
    };
    let in_short = |member: &Member| name(member) + &skills(member);
    let in_full = |member: &Member| match &member.summary {
        _ if member.name == reader.name || *member.role == *member.name.as_str() => in_short(member),
        Some(summary) => format!("{}: {}{}", name(member), one_line(summary, 200), skills(member)),
        None => format!("{}: {}{}", name(member), one_line(&member.role, 80), skills(member)),
    };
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
