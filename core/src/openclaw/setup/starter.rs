//! Plans `openclaw troupe init`: a starter joins the operator's config, and setup follows in the same write.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::edits::{Edit, describe};
use super::paths::path;
use super::projects::{Repository, StarterProject, key_of};
use super::{Plan, Receipt, listed_errors, plan, undone, without_a_bot};
use crate::base::json::{is_comment, parse_document};
use crate::base::limits::MEMBERS;
use crate::base::name::Name;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{list, quoted};
use crate::chat::host::{self, PLUGIN_ID, accounts};
use crate::engine::config::Config;
use crate::feature::ConfigFiles;
use crate::teams::Player;

type Sections = Map<String, Value>;

/// Sections to add to Troupe's config.
#[derive(Debug, Deserialize)]
#[non_exhaustive]
pub struct Starter {
    /// The sections, as JSON or JSON5.
    pub text: String,
    /// Another name for its one team.
    pub name: Option<String>,
    /// Its companions are only an illustration, and the host's own agents take their place.
    #[serde(default)]
    pub fits_room: bool,
    /// Where its teams are to work.
    pub repository: Option<Repository>,
}

/// The change that adds a starter.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Starting {
    /// It covers the starter and its setup.
    pub plan: Plan,
    /// The starter's teams.
    pub teams: Vec<String>,
    /// For each of those, the inputs that a run must be given.
    pub required_inputs: BTreeMap<String, Vec<String>>,
    /// None if no team got the starter's repository.
    pub project: Option<StarterProject>,
}

/// Plans to add what the config lacks of a starter. A team or section that is there already stays as it is.
///
/// # Errors
/// The config or the starter has errors, or a new member's agent id is taken.
pub fn plan_starter(
    starter: &Starter,
    host: &Value,
    files: &dyn ConfigFiles,
    receipt: &Receipt,
    workspaces: &str,
) -> Result<Starting> {
    let mut merged = host.clone();
    // A new installation's file may have none of the keys that mark it as the host's.
    if let Some(edit) = addition(&merged, &[], json!({})) {
        edit.apply(&mut merged);
    }
    let before = Config::load(&merged, files);
    if let Some(errors) = listed_errors(&before) {
        refuse!(Config, "Fix these in plugins.entries.troupe.config, then run init again:{errors}");
    }
    let mut sections = starter.sections()?;
    let mut notes = if starter.fits_room { fit_room(&mut sections, &before, host) } else { Vec::new() };
    let teams = starter.teams(&mut sections)?;
    let repository = starter.repository.as_ref();
    let is_named = repository.is_some_and(|repository| repository.is_named);
    if is_named && teams.is_empty() {
        refuse!(Invalid, "--project gives a team a repository to work in, and this adds no team.");
    }
    let mut workers = Vec::new();
    for (name, team) in &teams {
        match addition(&merged, &["teams", name], team.clone()).filter(|_| !before.teams.knows(name)) {
            Some(edit) => {
                edit.apply(&mut merged);
                workers.push(name.clone());
            }
            None if is_named => workers.push(key_of(name, &merged).ok_or_else(|| {
                refusal!(Conflict, "Your team {name} is in a folder. List the project in its own \"projects\", or add a new team with --name.")
            })?),
            None => notes.push(format!("You have a team named {name}, which stays as it is. To add this one beside it, give it another with --name.")),
        }
    }
    for (key, section) in sections {
        match addition(&merged, &[&key], section) {
            Some(edit) => edit.apply(&mut merged),
            None => notes.push(format!("Your config has \"{key}\" already, which stays as it is.")),
        }
    }
    let project = repository
        .filter(|_| !workers.is_empty())
        .map(|repository| repository.add(&workers, &Config::load(&merged, files), &mut merged));
    let after = Config::load(&merged, files);
    if let Some(errors) = listed_errors(&after) {
        refuse!(Config, "Nothing was written, because what was to be added has errors:{errors}");
    }
    refuse_taken_agents(&before, &after, &undone(host, &receipt.edits))?;
    let mut plan = plan(&after, &merged, receipt, workspaces)?;
    plan.changes = describe(host, &plan.config);
    plan.notes.splice(0..0, notes);
    let teams = Vec::from_iter(teams.into_iter().map(|(name, _)| name));
    let required_inputs = teams.iter().map(|team| (team.clone(), required_inputs(&after, team))).collect();
    Ok(Starting { plan, teams, required_inputs, project })
}

fn required_inputs(config: &Config, team: &str) -> Vec<String> {
    let inputs = config.teams.get(&Name::new(team)).into_iter().flat_map(|team| &team.workflow.inputs);
    inputs.filter(|input| input.default.is_none()).map(|input| input.name.clone()).collect()
}

impl Starter {
    fn sections(&self) -> Result<Sections> {
        let document = parse_document(&self.text)?;
        let is_host = host::is_host_config(&document);
        let sections = if is_host { host::plugin_config(&document) } else { &document };
        let mut sections = sections.as_object().cloned().unwrap_or_default();
        sections.retain(|key, section| !is_comment(key) && !section.is_null());
        if sections.is_empty() {
            refuse!(
                Invalid,
                "There is nothing to add. Write Troupe's sections in the file, as in {{\"teams\": {{…}}}}."
            );
        }
        Ok(sections)
    }

    /// Takes them out of the sections.
    fn teams(&self, sections: &mut Sections) -> Result<Vec<(String, Value)>> {
        let mut teams: Vec<_> = match sections.shift_remove("teams") {
            Some(Value::Object(teams)) => teams.into_iter().collect(),
            Some(_) => refuse!(Invalid, "\"teams\" must be an object that maps names to teams."),
            None => Vec::new(),
        };
        teams.retain(|(name, team)| !is_comment(name) && !team.is_null());
        match (&self.name, &mut teams[..]) {
            (None, _) => {}
            (Some(name), _) if is_comment(name) => {
                refuse!(Invalid, "{} would be read as a comment. Begin the name with a letter.", quoted(name))
            }
            (Some(name), [(own, _)]) => own.clone_from(name),
            (Some(_), all) => refuse!(Invalid, "--name renames a single team, and this adds {}.", all.len()),
        }
        Ok(teams)
    }
}

/// None if Troupe's config has a value there.
fn addition(host: &Value, keys: &[&str], value: Value) -> Option<Edit> {
    let at = path(&[&["plugins", "entries", PLUGIN_ID, "config"], keys].concat());
    Edit::towards(host, at, value, false).filter(|edit| edit.previous.is_none())
}

/// Setup would write the new member's model and tools over that agent's.
fn refuse_taken_agents(before: &Config, after: &Config, operators_own: &Value) -> Result<()> {
    let is_new = |name: &Name| before.teams.get(name).is_none();
    let members = after.teams.valid.iter().filter(|team| is_new(&team.name)).flat_map(|team| &team.members);
    let mut generated = members.filter(|member| matches!(member.player, Player::Generated { .. }));
    generated.find_map(|member| host::agent(operators_own, &member.agent)).map_or(Ok(()), |(id, _)| {
        Err(refusal!(Conflict, "You have an agent {id}, which a new member would take over. Give the team another name with --name."))
    })
}

/// Seats the host's agents in the room, and says what the host still lacks for it.
fn fit_room(sections: &mut Sections, config: &Config, host: &Value) -> Vec<String> {
    let (accounts, catalog) = (accounts(host), &config.catalog);
    let lack = |agent: &str| without_a_bot(agent, &accounts, catalog);
    let all: Vec<_> = catalog.agents.iter().map(|agent| agent.id.as_str()).collect();
    let with_bots: Vec<_> = all.iter().copied().filter(|agent| lack(agent).is_none()).collect();
    // A companion that is not in the room delays those behind it on every message.
    let chosen = if with_bots.len() > 1 { &with_bots } else { &all };
    let seated: Vec<_> = match config.turns.valid() {
        Some(own) => own.local_agents().collect(),
        None => chosen.iter().copied().take(MEMBERS).collect(),
    };
    if let Some(Value::Object(turns)) = sections.get_mut("turns") {
        turns.insert("companions".into(), seated.iter().map(|agent| (*agent, json!({}))).collect());
    }
    if let Some(Value::Object(handoff)) = sections.get_mut("handoff") {
        match seated.len() {
            0 | 1 => handoff.shift_remove("agents"),
            _ => handoff.insert("agents".into(), json!(seated)),
        };
    }
    let seat = "`openclaw config set plugins.entries.troupe.config.turns.companions.<agent> '{}'`";
    let mut notes: Vec<_> = seated.iter().filter_map(|agent| Some(lack(agent)?.to_string())).collect();
    let left_out: Vec<_> = all.iter().filter(|agent| !seated.contains(agent)).collect();
    let also =
        if config.handoff.is_absent() && seated.len() > 1 { ", and add it to handoff.agents" } else { "" };
    if !left_out.is_empty() {
        notes.push(format!(
            "Not in the room: {}. Once one has a bot there, seat it with {seat}{also}.",
            list(left_out)
        ));
    } else if seated.len() < 2 {
        notes.push(format!(
            "A room takes two agents, and this gateway has one. Add another with `openclaw agents add <agent> --bind <channel>:<account>`, then seat it with {seat}."
        ));
    }
    notes
}
