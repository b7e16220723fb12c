//! `team_member`: the orchestrator of a dynamic team adds, removes, interrupts and lists members.

use serde_json::{Value, json};

use super::args::{MemberAction, MemberArgs};
use super::{MEMBER_TOOL, required};
use crate::base::name::Name;
use crate::base::page::{Cursor, page};
use crate::base::reading::is_nothing;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{clip, one_line};
use crate::protocol::Origin;
use crate::teams::access::{Seated, TeamHints};
use crate::teams::config::{Member, Player, Spawning, Team, name_problem};
use crate::teams::grants::grant;
use crate::teams::ids::RunId;
use crate::teams::state::Spawned;
use crate::teams::tx::Tx;

/// How many tasks a reply lists.
const TASKS_SHOWN: usize = 25;

/// Rewrites the arguments that Planck's prompts teach, which the schema has no room for.
pub(crate) fn from_planck(tool: &str, args: &mut Value) {
    let Some(fields) = args.as_object_mut().filter(|_| tool == MEMBER_TOOL) else { return };
    // A spawned member has its orchestrator's skills, and is known by its name alone.
    fields.retain(|key, value| {
        !["skills", "identifier_type", "verbose"].contains(&key.as_str()) && *value != ""
    });
    let mut take = |key: &str| {
        let text = fields.get(key)?.as_str()?.trim().to_owned();
        fields.shift_remove(key);
        Some(text).filter(|text| !text.is_empty())
    };
    let name = ["name", "identifier", "agent_id"].map(&mut take).into_iter().flatten().next();
    let role = ["description", "system_prompt"]
        .map(&mut take)
        .into_iter()
        .flatten()
        .reduce(|first, rest| format!("{first}\n\n{rest}"));
    let model = match (take("provider"), take("model_id")) {
        (Some(provider), Some(id)) if !id.starts_with(&format!("{provider}/")) => {
            Some(format!("{provider}/{id}"))
        }
        (_, id) => id,
    };
    for (key, text) in [("name", name), ("system_prompt", role), ("model_id", model)] {
        fields.extend(text.map(|text| (key.to_owned(), text.into())));
    }
}

impl Tx<'_> {
    pub(super) fn team_member_tool(&mut self, origin: &Origin, args: &MemberArgs) -> Result<Value> {
        let caller = self.identify(origin, &TeamHints::default())?;
        let spawner = caller.seat().and_then(|seat| Some((seat, seat.member.spawning.as_ref()?)));
        let (seat, rules) = spawner.ok_or_else(|| {
            refusal!(Forbidden, "Only the orchestrator of a dynamic team has team_member. Work with the members that there are.")
        })?;
        self.require_live(&caller, &self.state.runs[&seat.run])?;
        match args.action {
            MemberAction::SpawnAgent => self.spawn_agent(caller.team, seat, rules, args),
            MemberAction::DestroyAgent => self.destroy_agent(caller.team, seat.run, args),
            MemberAction::InterruptAgent => self.interrupt_agent(caller.team, seat, args),
            MemberAction::ListTeam => self.list_team(caller.team, seat.run, rules, args),
        }
    }

    fn spawn_agent(
        &mut self,
        team: &Team,
        seat: &Seated<'_>,
        rules: &Spawning,
        args: &MemberArgs,
    ) -> Result<Value> {
        if let Some(obstacle) = &team.not_ready {
            refuse!(
                Config,
                "No member can be spawned now, since the host may not hold it to its limits. {obstacle}"
            );
        }
        let name = self.new_name(team, seat.run, args)?;
        let places = rules.max_members.saturating_sub(self.state.roster(team, seat.run).len());
        if places == 0 {
            refuse!(
                Limit,
                "The run has its {} members (dynamic.max_members). Use those, or remove one with destroy_agent.",
                rules.max_members
            );
        }
        let tools = Vec::from_iter(args.tools.iter().filter(|tool| !is_nothing(tool)).cloned());
        let spawned = Spawned {
            run: seat.run,
            name,
            serial: self.ledger.serial.next(),
            kind: args.kind.as_deref().map(Name::new),
            role: required(args.system_prompt.as_ref(), "system_prompt", "what the member does")?.into(),
            agent: seat.member.agent.clone(),
            grant: grant(&seat.member, rules, &tools, args.model_id.as_deref())?,
        };
        let reply = json!({ "name": spawned.name, "type": spawned.kind, "model": spawned.grant.model, "places_left": places - 1 });
        self.spawn(team, spawned);
        Ok(reply)
    }

    fn new_name(&self, team: &Team, run: RunId, args: &MemberArgs) -> Result<Name> {
        let text = required(args.name.as_ref().or(args.kind.as_ref()), "name", "what to call the member")?;
        for (field, text) in [("type", args.kind.as_deref()), ("name", Some(text))] {
            if let Some(problem) = text.and_then(name_problem) {
                refuse!(Invalid, "{field}: {problem}");
            }
        }
        let name = Name::new(text);
        if name.folded() == "all" || self.state.member(team, run, &name).is_some() {
            refuse!(Conflict, "The name {name} is taken. Give another in \"name\".");
        }
        Ok(name)
    }

    fn target(&self, team: &Team, run: RunId, args: &MemberArgs) -> Result<Name> {
        self.state.find_member(team, run, required(args.name.as_ref(), "name", "the member")?)
    }

    fn destroy_agent(&mut self, team: &Team, run: RunId, args: &MemberArgs) -> Result<Value> {
        let name = self.target(team, run, args)?;
        if !self.state.is_spawned(run, &name) {
            refuse!(
                Forbidden,
                "{name} is one of the team's configured members. Only those that you spawned can be destroyed."
            );
        }
        let open = self.state.tasks.by().load.all(&(run, name.clone()));
        self.destroy(team, run, &name);
        let moved = open
            .iter()
            .take(TASKS_SHOWN)
            .map(|id| json!({ "task_id": id, "assigned_to": self.task(*id).assignee }));
        Ok(
            json!({ "name": name, "destroyed": true, "rerouted_count": open.len(), "rerouted": moved.collect::<Vec<_>>() }),
        )
    }

    fn interrupt_agent(&mut self, team: &Team, seat: &Seated<'_>, args: &MemberArgs) -> Result<Value> {
        let (run, lead) = (seat.run, &seat.member.name);
        let name = self.target(team, run, args)?;
        if name == *lead {
            refuse!(Invalid, "You cannot interrupt yourself. End your turn instead.");
        }
        let turns = self.turns_of(run, &name);
        if turns.is_empty() {
            return Ok(json!({ "name": name, "interrupted": false, "note": "It is not in a turn." }));
        }
        // Starting again costs as much as a revision.
        self.spend_round(run)?;
        for attempt in turns {
            self.interrupt(
                attempt,
                &format!("{lead} interrupted the last turn, so part of the work may already be done"),
            );
        }
        self.pause(run, &name, seat.attempt);
        self.log(
            &team.name,
            "member_interrupted",
            &name,
            &format!("{name} was interrupted"),
            json!({ "run_id": run }),
        );
        let note = "Its work starts again when your turn ends. Before that you can message it, or cancel or reassign its task.";
        Ok(json!({ "name": name, "interrupted": true, "note": note }))
    }

    fn list_team(&self, team: &Team, run: RunId, rules: &Spawning, args: &MemberArgs) -> Result<Value> {
        let (roster, from) = (self.state.roster(team, run), Cursor::parse(args.cursor.as_ref())?);
        let rest = roster.iter().enumerate().skip(from.number().unwrap_or(0) as usize);
        let found =
            page(rest.map(|(index, member)| Ok((index, self.describe_member(team, run, member)))), &from, 0)?;
        Ok(
            json!({ "count": roster.len(), "max_members": rules.max_members, "members": found.items, "cursor": found.cursor }),
        )
    }

    fn describe_member(&self, team: &Team, run: RunId, member: &Member) -> Value {
        let name = &member.name;
        let status = if !self.turns_of(run, name).is_empty() {
            "working"
        } else if self.is_held(&team.name, name) {
            "stopped"
        } else {
            "idle"
        };
        let grant = if let Player::Spawned(grant) = &member.player { Some(grant) } else { None };
        json!({
            "name": name,
            "description": one_line(&member.role, 120),
            "skills": member.skills.iter().map(|skill| clip(skill.as_str(), 100)).collect::<Vec<_>>(),
            "status": status,
            "open_tasks": self.state.tasks.by().load.iter(&(run, name.clone())).take(TASKS_SHOWN).collect::<Vec<_>>(),
            "usage": self.state.runs[&run].usage.get(name),
            "spawned": grant.is_some(),
            "tools": grant.map(|grant| &grant.tools),
            "model": grant.and_then(|grant| grant.model.as_ref()),
        })
    }
}
