//! Reads a folder's `TEAM.json` and the prompts that it names.
//!
//! A `TEAM.json` describes an orchestrator's team in Planck's format. It takes the keys below, and all other
//! keys of a team but `coordination` and `orchestrator`. An invalid member, an unknown key, or a prompt file
//! that is missing, empty or outside the folder disables the team. Of two folders with one name, the one in the
//! later entry of `teamDirs` is used, with a warning. A team in `teams` wins over both, with an error.
//!
//! The folders are read when the gateway starts, when its agents or Troupe's config change, and every ten
//! seconds while the config has an error. After any other edit, run `openclaw plugins reload troupe`.

use std::path::Path;

use serde_json::{Value, json};

use super::pools::Pools;
use super::{AgentSpec, TeamDefinition};
use crate::base::json::parse_document;
use crate::base::limits::MEMBERS;
use crate::base::problem::Problem;
use crate::base::refusal::Refusal;
use crate::base::shape::{Fitter, Writer, schema_of};
use crate::base::text::fold;
use crate::feature::{ConfigFiles, Findings};
use crate::teams::config::TeamSpec;

const FILE_NAME: &str = "TEAM.json";

/// Planck's keys for a member that the host has no place for, and what to do about each.
const UNUSED_KEYS: [(&str, &str); 3] = [
    ("base_url", "Set it for the provider, under models.providers."),
    ("opts", "Set a model's options under agents.defaults.models."),
    ("compactor", "The host compacts sessions by itself."),
];

/// Planck's keys, and those of an ordinary team that its members do not already settle.
pub(crate) fn schema() -> Value {
    let mut member = schema_of::<AgentSpec>();
    for (key, instead) in UNUSED_KEYS {
        member["properties"][key] =
            json!({ "description": format!("It is ignored, with a warning. {instead}") });
    }
    let mut schema = schema_of::<TeamSpec>();
    let keys = schema["properties"].as_object_mut().expect("a team is an object");
    keys.retain(|key, _| !["coordination", "orchestrator"].contains(&key.as_str()));
    keys["description"]["description"] =
        "What the team is for. Default: `name`, or the folder's name.".into();
    keys.insert(
        "name".to_owned(),
        json!({ "type": "string", "description": "It stands in for `description`." }),
    );
    keys.insert(
        "members".to_owned(),
        json!({ "type": "array", "items": member, "description": "The members. Required." }),
    );
    schema
}

/// The path of the folder's `TEAM.json`, in whatever letter case it has.
pub(super) fn find(folder: &str, files: &dyn ConfigFiles) -> Result<Option<String>, String> {
    let names = files.list(folder)?.unwrap_or_default();
    Ok(names.iter().find(|name| name.eq_ignore_ascii_case(FILE_NAME)).map(|name| format!("{folder}/{name}")))
}

impl TeamDefinition {
    /// Loads the team in a folder.
    ///
    /// # Errors
    /// Every error in it, each with its file and field.
    pub fn from_folder(folder: &str, files: &dyn ConfigFiles) -> Result<Self, Refusal> {
        read(folder, &Pools::new(None, files), files).checked()
    }
}

pub(super) fn read(folder: &str, pools: &Pools<'_>, files: &dyn ConfigFiles) -> TeamDefinition {
    let (folder, real) = (folder.trim_end_matches('/'), files.locate(folder));
    // A link to a team's folder gives it the link's name.
    let alias = [folder, &real].into_iter().find_map(|path| Path::new(path).file_name()?.to_str());
    let file = find(folder, files).ok().flatten().unwrap_or_else(|| format!("{folder}/{FILE_NAME}"));
    let mut team = TeamDefinition::empty(alias.unwrap_or_default(), Some(real.clone()), &file);
    let text = files.read(&file).map_err(|why| format!("It cannot be read: {why}."));
    match text.and_then(|text| parse_document(&text).map_err(|why| why.to_string())) {
        Ok(document) => fill(&mut team, document, pools, files),
        Err(why) => team.problems.push(Problem::error("", why)),
    }
    team
}

fn fill(team: &mut TeamDefinition, document: Value, pools: &Pools<'_>, files: &dyn ConfigFiles) {
    let shape = match &document["members"] {
        _ if !document.is_object() => Some(("", "Expected an object with \"members\".".to_owned())),
        Value::Array(members) if members.len() > MEMBERS => {
            Some(("members", format!("A team has at most {MEMBERS} members.")))
        }
        Value::Array(_) | Value::Null => None,
        _ => Some(("members", "Expected a list, written […].".to_owned())),
    };
    if let Some((at, why)) = shape {
        return team.problems.push(Problem::error(at, why));
    }
    let mut fitter = Fitter { writer: Writer::Person, problems: &mut team.problems };
    let mut settings = fitter.fit(document, &schema(), "").unwrap_or_default();
    let folder = team.folder.as_deref().unwrap_or_default();
    for (index, entry) in settings["members"].as_array().into_iter().flatten().enumerate() {
        let mut findings = Findings::new(&mut team.problems);
        for (key, instead) in UNUSED_KEYS.iter().filter(|(key, _)| !entry[key].is_null()) {
            findings.warn(
                &format!("members[{index}].{key}"),
                format!("It has no equivalent for one agent, and is ignored. {instead}"),
            );
        }
        let mut spec: AgentSpec = serde_json::from_value(entry.clone()).expect("it was fitted to this type");
        spec.system_prompt =
            findings.check(&format!("members[{index}].system_prompt"), prompt(&spec, folder, files));
        spec.tools.get_or_insert_default();
        spec.skills.get_or_insert_default();
        team.members.push(spec);
    }
    read_instructions(&mut settings, folder, files, &mut Findings::new(&mut team.problems));
    let texts =
        [&settings["description"], &settings["name"]].map(|text| text.as_str().unwrap_or_default().trim());
    let description = texts.into_iter().find(|text| !text.is_empty()).unwrap_or(&team.name).to_owned();
    settings["description"] = description.into();
    settings.as_object_mut().map(|settings| settings.shift_remove("name"));
    team.translate(settings, pools);
}

/// Puts the text of each stage's `instructions_file` in its place.
fn read_instructions(
    settings: &mut Value,
    folder: &str,
    files: &dyn ConfigFiles,
    findings: &mut Findings<'_>,
) {
    let stages = settings.pointer_mut("/workflow/template/stages").and_then(Value::as_array_mut);
    for (index, stage) in stages.into_iter().flatten().enumerate() {
        if let Some(file) = stage["instructions_file"].as_str().filter(|_| stage["instructions"].is_null()) {
            let at = format!("workflow.template.stages[{index}].instructions_file");
            stage["instructions"] = findings.check(&at, prompt_file(file, folder, files).map(Some)).into();
            stage["instructions_file"].take();
        }
    }
}

/// Inline, in the file that it names, or else in `members/<name>.md` if there is one.
fn prompt(spec: &AgentSpec, folder: &str, files: &dyn ConfigFiles) -> Result<Option<String>, String> {
    let Some(given) = spec.system_prompt.as_deref().map(str::trim).filter(|text| !text.is_empty()) else {
        let wanted = fold(&format!("{}.md", spec.known_as()));
        let names = files.list(&format!("{folder}/members")).ok().flatten().unwrap_or_default();
        let usual = names.iter().find(|name| fold(name) == wanted);
        return usual.map(|name| prompt_file(&format!("members/{name}"), folder, files)).transpose();
    };
    let has_ending = |endings: &[&str]| endings.iter().any(|ending| fold(given).ends_with(ending));
    let is_one_word = !given.contains(char::is_whitespace);
    // "members/Bob Ross.md" is a file, and "Keep notes in NOTES.md" is not.
    let is_path =
        is_one_word || given.split_whitespace().next().is_some_and(|word| word.contains(['/', '\\']));
    match has_ending(&[".md", ".txt"]) && !given.contains('\n') {
        true if is_path => prompt_file(given, folder, files).map(Some),
        true => Ok(Some(prompt_file(given, folder, files).unwrap_or_else(|_| given.to_owned()))),
        false if is_one_word && given.is_ascii() && given.contains('/') => {
            Err(format!("{given} looks like a file, whose name must end in .md or .txt."))
        }
        false => Ok(Some(given.to_owned())),
    }
}

fn prompt_file(name: &str, folder: &str, files: &dyn ConfigFiles) -> Result<String, String> {
    let relative = name.replace('\\', "/");
    let path = files.locate(&if relative.starts_with(['/', '~']) {
        relative
    } else {
        format!("{folder}/{relative}")
    });
    if !Path::new(&path).starts_with(folder) {
        return Err(format!("{name} is outside the team's folder. Move it in."));
    }
    match files.read(&path) {
        Ok(text) if text.trim().is_empty() => Err(format!("Cannot use {name}: it is empty.")),
        Ok(text) => Ok(text.trim().to_owned()),
        Err(why) => Err(format!("Cannot use {name}: {why}.")),
    }
}
