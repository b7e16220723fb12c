//! What Agent Teams wrote into the host's config. Import leaves it there, and says what comes of it.

use serde_json::Value;

use super::Note;
use crate::base::text::list;
use crate::chat::host::{self, is_generated_agent};
use crate::engine::config::Config;

pub(super) fn in_host(host: &Value, config: &Config) -> Vec<Note> {
    let is_member = |id: &&str| {
        config
            .teams
            .valid
            .iter()
            .flat_map(|team| &team.members)
            .any(|member| member.agent.eq_ignore_ascii_case(id))
    };
    let agents = host::agents(host);
    let generated = agents.iter().filter(|(id, _)| is_generated_agent(id));
    let is_troupes = |entry: &Value| {
        entry["workspace"].as_str().is_some_and(|path| path.replace('\\', "/").contains("/plugins/troupe/"))
    };
    let left = generated.clone().filter(|(_, entry)| !is_troupes(entry)).map(|(id, _)| *id);
    let (adopted, unused): (Vec<_>, Vec<_>) = left.partition(is_member);
    let mut notes = Vec::new();
    let mut note = |subject: &str, text: String| notes.push(Note::new(subject, text));
    if !adopted.is_empty() {
        let fate = "with their settings and workspaces, so do not delete plugins/agent-teams/workspaces";
        note("agents", format!("These go on playing their members, {fate}: {}.", list(adopted)));
    }
    if !unused.is_empty() {
        let fix = "Delete them from agents.entries once Agent Teams is disabled";
        note("agents", format!("No member of a valid team has these ids. {fix}: {}.", list(unused)));
    }
    if !agents.is_empty() && generated.count() == agents.len() {
        note(
            "agents",
            "All of them are team members, and none can start a run. Add your own, such as main.".into(),
        );
    }
    let mut allowed = host["tools"]["agentToAgent"]["allow"].as_array().into_iter().flatten();
    if allowed.any(|id| id.as_str().is_some_and(is_generated_agent)) {
        let text = "Teams no longer need their members here, and the list blocks hand-offs between agents that it lacks.";
        note("tools.agentToAgent.allow", text.into());
    }
    notes
}
