//! Which members a stage is for.

use super::stages::Stage;
use crate::base::name::Name;
use crate::base::shape::join;
use crate::base::text::{list, quoted, suggest};
use crate::teams::config::spec::StageSpec;
use crate::teams::config::validate::Validator;
use crate::teams::config::{Member, role_key};

impl Stage {
    /// Those whom it may be given to.
    pub fn candidates<'m>(&self, members: &'m [Member]) -> Vec<&'m Member> {
        match &self.role {
            Some((_, name)) => members.iter().filter(|member| member.name == *name).collect(),
            None => best_skilled(members, &self.skills),
        }
    }
}

fn best_skilled<'m>(members: &'m [Member], skills: &[Name]) -> Vec<&'m Member> {
    let fit = |member: &Member| skills.iter().filter(|skill| member.skills.contains(skill)).count();
    let best = members.iter().map(fit).max();
    members.iter().filter(|member| Some(fit(member)) == best).collect()
}

/// The members whose name or role is `role`; else whose name, then whose role, starts with it.
fn in_role<'m>(members: &'m [Member], role: &str) -> Vec<&'m Member> {
    let wanted = role_key(role);
    let rank = |member: &Member| {
        let (name, role) = (member.name.folded(), role_key(&member.role));
        let tests = [name == wanted || role == wanted, name.starts_with(&wanted), role.starts_with(&wanted)];
        tests.iter().position(|passes| *passes && !wanted.is_empty())
    };
    let best = members.iter().filter_map(rank).min();
    members.iter().filter(|member| best.is_some() && rank(member) == best).collect()
}

impl Validator<'_> {
    /// As in Agent Teams, the first member that fits has the role, and with none the stage is routed by skills.
    pub(super) fn stage_role(
        &mut self,
        at: &str,
        spec: &StageSpec,
        members: &[Member],
    ) -> Option<(String, Name)> {
        let (at, role) = (join(at, "role"), spec.role.as_ref()?);
        let found = in_role(members, role);
        let Some(first) = found.first() else {
            let known = suggest(role, members.iter().map(|member| member.name.as_str()));
            let unknown = format!("No member has the name or role {}", quoted(role));
            match spec.run {
                // It chooses a workspace and a sandbox, which is nothing to guess at.
                Some(_) => self.error(&at, format!("{unknown}. {known}")),
                None => {
                    self.warn(&at, format!("{unknown}, so {}. {known}", routed_without_role(spec, members)))
                }
            }
            return None;
        };
        if found.len() > 1 && first.name != Name::new(role) {
            let names = list(found.iter().map(|member| &member.name));
            self.warn(
                &at,
                format!("{} fits {names}, and the stage goes to the first. Name one.", quoted(role)),
            );
        }
        Some((role.clone(), first.name.clone()))
    }

    /// A member that sets no `max_parallel` takes as many turns as a stage of its own asks for.
    pub(in crate::teams::config) fn widen_members(
        &mut self,
        stages: &[Stage],
        members: &mut [Member],
        unset: &[Name],
    ) {
        for (stage, wanted) in
            stages.iter().filter_map(|it| Some((it, it.max_parallel.filter(|_| it.run.is_none())?)))
        {
            let names = Vec::from_iter(stage.candidates(members).iter().map(|member| member.name.clone()));
            let mut room = 0;
            for member in members.iter_mut().filter(|member| names.contains(&member.name)) {
                if unset.contains(&member.name) {
                    member.max_parallel = member.max_parallel.max(wanted.div_ceil(names.len()));
                }
                room += member.max_parallel;
            }
            if room < wanted && !names.is_empty() {
                let why = format!("The max_parallel of {} allows only {room} at once.", list(&names));
                self.warn(&join(&stage.path, "max_parallel"), why);
            }
        }
    }
}

fn routed_without_role(spec: &StageSpec, members: &[Member]) -> String {
    let skills = Vec::from_iter(spec.skills.iter().map(|skill| Name::new(skill)));
    let best = best_skilled(members, &skills);
    match best.iter().any(|member| member.skills.iter().any(|skill| skills.contains(skill))) {
        true => format!("the stage goes by its skills to {}", list(best.iter().map(|member| &member.name))),
        false => "the stage goes to the team's fallback".to_owned(),
    }
}
