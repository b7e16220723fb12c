//! Members whom an orchestrator adds to one run.

use serde_json::json;

use super::routing::route_anywhere;
use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::teams::config::Team;
use crate::teams::context::{Event, WritesMembers, WritesTasks};
use crate::teams::members::Spawned;

pub(crate) fn spawn<'a>(cx: &mut (impl WritesTasks<'a> + WritesMembers<'a>), team: &Team, spawned: Spawned) {
    let Spawned { run, name, kind, grant, .. } = spawned.clone();
    let details = json!({ "run_id": run, "tools": grant.tools, "model": grant.model });
    cx.journal_mut().log(&team.name, "member_spawned", &name, &format!("{name} joined the run"), details);
    cx.members_mut().add(spawned);
    cx.announce(Event::MemberJoined { run, name });
    for id in kind.map(|kind| cx.tasks.by().unmatched.all(&(run, kind))).unwrap_or_default() {
        cx.reassign_task(id, route_anywhere(cx, team, run, &cx.task(id).skills));
    }
}

/// Takes a spawned member out of its run. Its work is left for the caller to move.
pub(crate) fn retire<'a>(cx: &mut impl WritesMembers<'a>, team: &Team, run: RunId, name: &Name) {
    let description = format!("{name} left the run");
    cx.journal_mut().log(&team.name, "member_destroyed", name, &description, json!({ "run_id": run }));
    forget(cx, run, name);
}

/// Retires the spawned members that the present config would not let the orchestrator spawn.
pub(crate) fn retire_ungranted<'a>(cx: &mut impl WritesMembers<'a>, team: &Team, run: RunId) {
    let is_granted = |spawned: &Spawned| {
        team.spawner().is_some_and(|(lead, rules)| {
            lead.agent == spawned.agent
                && spawned.grant.model.as_ref().is_none_or(|model| rules.models.contains(model))
                && team.member(&spawned.name).is_none()
        })
    };
    let ungranted = cx.members.spawned_in(run).filter(|spawned| !is_granted(spawned));
    for name in Vec::from_iter(ungranted.map(|spawned| spawned.name.clone())) {
        retire(cx, team, run, &name);
    }
}

pub(crate) fn forget_drained_members<'a>(cx: &mut impl WritesMembers<'a>, event: &Event) {
    if let Event::RunDrained(run) = *event {
        cx.members.by().all(&run).iter().for_each(|(_, name)| forget(cx, run, name));
    }
}

fn forget<'a>(cx: &mut impl WritesMembers<'a>, run: RunId, name: &Name) {
    cx.announce(Event::MemberLeaving { run, name: name.clone() });
    cx.members_mut().remove(run, name);
}
