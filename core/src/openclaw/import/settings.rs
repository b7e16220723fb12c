//! Converts the old plugins' config, one team or section at a time. A part with an error is left out
//! whole, since in Troupe's config it would keep setup from running.

use serde_json::{Value, json};

use super::environment::Environment;
use super::part::Part;
use super::{
    AGENT_SWITCHER, AGENT_TEAMS, Note, Plan, RESPONSE_FRAMEWORK, differences, fields, keys, leftovers,
};
use crate::base::json::is_comment;
use crate::base::problem::{Problem, Severity, is_within};
use crate::base::refusal::{Refusal, refuse};
use crate::base::shape::join;
use crate::base::text::fold;
use crate::chat::host::{PLUGIN_ID, plugin_config};
use crate::engine::config::Config;
use crate::feature::ConfigFiles;

/// Where Agent Teams looks for a relative `role_file`, wherever the host's state folder is.
const OLD_BASE: &str = "~/.openclaw";

/// The old plugins' config, as Troupe's.
pub struct Conversion {
    /// The host's config with the new parts. Unlike the plan, it may hold secrets.
    pub host: Value,
    pub(super) plan: Plan,
    pub(super) config: Config,
    /// The teams that failed, whose memory must not go to another of nearly the same name.
    pub(super) refused: Vec<String>,
}

impl Conversion {
    /// `host` is `openclaw.json` as the host understands it, and `authored` still has its `${NAME}`s.
    ///
    /// # Errors
    /// Troupe's own config has no place for the new parts.
    pub fn new(host: &Value, authored: &Value, files: &dyn ConfigFiles) -> Result<Self, Refusal> {
        let own = plugin_config(host);
        let entries = &host["plugins"]["entries"];
        let way_in = [host, &host["plugins"], entries, &entries[PLUGIN_ID], own, &own["teams"]];
        if way_in.iter().any(|value| !value.is_object() && !value.is_null()) {
            refuse!(
                Config,
                "plugins.entries.troupe.config, what holds it and its teams must be objects, written {{…}}. Fix that first."
            );
        }
        let old = &authored["plugins"]["entries"];
        let mut draft = Draft::new(host, files);
        for id in [AGENT_TEAMS, AGENT_SWITCHER, RESPONSE_FRAMEWORK] {
            draft.environment.learn(&old[id], &host["plugins"]["entries"][id]);
            draft.note_entry(id, &old[id]);
        }
        draft.teams(&old[AGENT_TEAMS]["config"]);
        draft.switching(&old[AGENT_SWITCHER]);
        draft.turns(&old[RESPONSE_FRAMEWORK]["config"]);
        let config = draft.load(&draft.environment.resolve(&draft.settings));
        if draft.plan.added.iter().any(|path| is_within(path, "teams")) {
            draft.plan.differences.extend(differences::of_all_teams());
            draft.plan.differences.extend(leftovers::in_host(host, &config));
        }
        let host =
            if draft.plan.added.is_empty() { host.clone() } else { with_settings(host, &draft.settings) };
        Ok(Self { host, plan: draft.plan, config, refused: draft.refused })
    }
}

struct Draft<'a> {
    host: &'a Value,
    files: &'a dyn ConfigFiles,
    environment: Environment,
    /// Troupe's config so far.
    settings: Value,
    plan: Plan,
    refused: Vec<String>,
}

impl<'a> Draft<'a> {
    fn new(host: &'a Value, files: &'a dyn ConfigFiles) -> Self {
        let (environment, plan, refused) = Default::default();
        Self { host, files, environment, settings: plugin_config(host).clone(), plan, refused }
    }

    fn load(&self, settings: &Value) -> Config {
        Config::load(&with_settings(self.host, settings), self.files)
    }

    fn note_entry(&mut self, id: &str, entry: &Value) {
        if entry.is_object() && entry["enabled"] != false {
            self.plan.disable.push(id.to_owned());
        }
        for (key, _) in fields(entry).filter(|(key, _)| !["enabled", "config"].contains(&key.as_str())) {
            let why = "It grants something to that plugin. Setup writes the grants that Troupe needs.";
            self.plan.dropped.push(Note::new(format!("plugins.entries.{id}.{key}"), why));
        }
    }

    fn teams(&mut self, old: &Value) {
        let path = format!("plugins.entries.{AGENT_TEAMS}.config");
        let mut top = old.clone();
        self.plan.dropped.extend(keys::drop_unknown(&mut top, &json!({ "teams": true }), &path));
        if !old["teams"].is_object() && !old["teams"].is_null() {
            self.plan.failed.push(Note::new(join(&path, "teams"), "Expected an object, written {…}."));
        }
        let existing = self.load(&self.settings);
        for (name, team) in fields(&old["teams"]).filter(|(name, team)| team.is_object() || !is_comment(name))
        {
            if existing.teams.knows(name) {
                self.plan.kept.push(Note::new(join("teams", name), "Troupe has a team of that name."));
            } else if !self.team(name, team) {
                self.refused.push(name.clone());
            }
        }
    }

    fn team(&mut self, name: &str, old: &Value) -> bool {
        if let Some(clash) = self.name_clash(name, old) {
            self.plan.failed.push(clash);
            return false;
        }
        let mut part = Part::team(name, old);
        let path = join(&part.path(), "members");
        for (name, member) in
            part.value.get_mut("members").and_then(Value::as_object_mut).into_iter().flatten()
        {
            part.dropped.extend(self.fit_member(&join(&path, name), member));
        }
        self.add(part, differences::of_team)
    }

    /// A name that Agent Teams takes, and under which Troupe would lose a team or a member.
    fn name_clash(&self, name: &str, team: &Value) -> Option<Note> {
        let (path, comment) =
            (join("teams", name), "In Troupe a name that starts with _, $ or // is a comment. Rename it.");
        let hidden = fields(&team["members"]).find(|(name, member)| is_comment(name) && member.is_object());
        let twin = fields(&self.settings["teams"]).find(|(other, _)| fold(other) == fold(name));
        match (hidden, twin) {
            _ if is_comment(name) => Some(Note::new(path, comment)),
            (Some((member, _)), _) => Some(Note::new(join(&join(&path, "members"), member), comment)),
            (_, Some((twin, _))) => Some(Note::new(
                path,
                format!("The same name as \"{twin}\", since case is ignored. Rename one."),
            )),
            _ => None,
        }
    }

    fn fit_member(&mut self, path: &str, member: &mut Value) -> Option<Note> {
        if let Some(moved) = self.moved_role_file(&member["role_file"]) {
            member["role_file"] = moved;
        }
        let ignored = if member["cli"].is_null() { "cli_options" } else { "tools" };
        member.as_object_mut()?.shift_remove(ignored)?;
        Some(Note::new(join(path, ignored), "Agent Teams ignored it for this kind of member."))
    }

    /// The path by which Troupe finds the file that Agent Teams read, if that is another.
    fn moved_role_file(&mut self, written: &Value) -> Option<Value> {
        let file = self.environment.resolve(written).as_str()?.to_owned();
        let old = format!("{OLD_BASE}/{file}");
        let is_elsewhere = std::path::Path::new(&file).is_relative()
            && self.files.locate(&old) != self.files.locate(&file)
            && self.files.read(&old).is_ok();
        let moved = is_elsewhere.then_some(json!(format!("{OLD_BASE}/{}", written.as_str()?)))?;
        self.environment.learn(&moved, &old.into());
        Some(moved)
    }

    fn switching(&mut self, entry: &Value) {
        // All that uninstalling leaves is {"enabled": false}, and /agent should not open unasked.
        let is_in_use = entry.is_object() && entry["enabled"] != false;
        let old = entry.get("config").filter(|old| !old.is_null()).cloned().or(is_in_use.then(|| json!({})));
        if let Some(old) = old.filter(|_| self.lacks("switching")) {
            self.add(Part::switching(&old), differences::of_switching);
        }
    }

    fn turns(&mut self, old: &Value) {
        if !old.is_null() && self.lacks("turns") {
            self.add(Part::turns(old), differences::of_turns);
        }
    }

    fn lacks(&mut self, section: &str) -> bool {
        let is_absent = self.settings[section].is_null();
        self.plan.kept.extend((!is_absent).then(|| Note::new(section, "Troupe has that section.")));
        is_absent
    }

    fn add(&mut self, mut part: Part, differences: fn(&str, &Value) -> Vec<Note>) -> bool {
        let (path, found) = (part.path(), self.problems(&part));
        let fault = |at: &str| {
            let error =
                found.iter().find(|problem| problem.severity == Severity::Error && problem.path == at);
            error.map(|error| error.message.clone())
        };
        part.drop_faulty(fault);
        let (errors, warnings): (Vec<_>, _) =
            self.problems(&part).into_iter().partition(|problem| problem.severity == Severity::Error);
        let note = |problem: Problem| Note::new(problem.path, problem.message);
        if !errors.is_empty() {
            self.plan.failed.extend(errors.into_iter().map(note));
            return false;
        }
        part.put_in(&mut self.settings);
        self.plan.differences.extend(differences(&path, &part.value));
        self.plan.differences.extend(warnings.into_iter().map(note));
        self.plan.dropped.append(&mut part.dropped);
        self.plan.added.push(path);
        true
    }

    /// What Troupe finds in the part, in words that quote neither the environment nor a misplaced secret.
    fn problems(&self, part: &Part) -> Vec<Problem> {
        let mut alone = Value::Null;
        part.put_in(&mut alone);
        let (resolved, authored) = (self.load(&self.environment.resolve(&alone)), self.load(&alone));
        let discreet = |problem: &Problem| {
            let same = authored
                .problems()
                .iter()
                .find(|other| (&other.path, other.severity) == (&problem.path, problem.severity));
            let message = "The value that the environment gives it is not valid.".to_owned();
            same.map_or(Problem { message, discreet: None, ..problem.clone() }, Problem::without_value)
        };
        resolved
            .problems()
            .iter()
            .filter(|problem| is_within(&problem.path, &part.path()))
            .map(discreet)
            .collect()
    }
}

fn with_settings(host: &Value, settings: &Value) -> Value {
    let mut host = host.clone();
    host["plugins"]["entries"][PLUGIN_ID]["config"] = settings.clone();
    host
}
