//! What works otherwise in Troupe, as far as it touches the settings at hand.

use serde_json::Value;

use super::{Note, fields};
use crate::base::json::is_comment;
use crate::base::shape::join;
use crate::base::text::list;

pub(super) fn of_all_teams() -> impl Iterator<Item = Note> {
    [
        "Troupe wakes members itself, and they have no sessions_send. Take such orders out of their roles.",
        "A task is tried up to 3 times (workflow.max_attempts), for up to 1800 s each (workflow.task_timeout).",
        "A team may have several runs at once, and a run with a failure that nobody repaired ends as FAILED.",
        "A full store refuses a new entry, where it evicted the oldest. New entries expire only if a ttl is set.",
        "Names and skills match without regard to case, and depends_on takes only exact ids.",
    ]
    .into_iter()
    .map(|text| Note::new("teams", text))
}

pub(super) fn of_team(path: &str, team: &Value) -> Vec<Note> {
    let workflow = &team["workflow"];
    let gates = || fields(&workflow["gates"]);
    let cases = [
        (
            workflow["timeout"].is_null(),
            "workflow.timeout",
            "Unset, it no longer bounds a run that is working. Set it, or workflow.budget, to have a limit.",
        ),
        (
            gates().any(|(status, gate)| {
                status == "COMPLETED" && !(gate["approver"].is_null() && gate["reviewer"].is_null())
            }),
            "workflow.gates.COMPLETED",
            "Work that is handed in waits as IN_REVIEW for the approver, or else the reviewer, who is woken for it.",
        ),
        (
            gates().any(|(status, _)| !is_comment(status) && *status != status.to_uppercase()),
            "workflow.gates",
            "A gate whose status is not in capitals did nothing, and now holds.",
        ),
        (
            fields(&workflow["template"]["fail_handlers"]).next().is_some(),
            "workflow.template.fail_handlers",
            "Later stages wait for the rework and then run, where they were canceled.",
        ),
        (!team["routing"]["fallback"].is_null(), "routing.fallback", "It did nothing, and now applies."),
        (
            team["shared_memory"]["stores"]["events"]["retention"] == "current-task",
            "shared_memory.stores.events.retention",
            "It did nothing, and now clears the events when an idle team starts a run.",
        ),
    ];
    let mut notes = applying(path, cases);
    let members = || fields(&team["members"]).filter(|(name, _)| !is_comment(name));
    let leader = team["orchestrator"].as_str().filter(|_| team["coordination"] != "peer");
    let bound =
        members().filter(|(name, member)| member["can_delegate"] != true && Some(name.as_str()) != leader);
    let bound: Vec<_> = bound.map(|(name, _)| name).collect();
    if !bound.is_empty() && members().count() > 1 {
        let text = format!("Without can_delegate, these cannot assign tasks to others: {}.", list(bound));
        notes.push(Note::new(join(path, "members"), text));
    }
    for (name, member) in members().filter(|(_, member)| !member["cli"].is_null()) {
        notes.extend(of_cli_member(&join(&join(path, "members"), name), &member["cli_options"]));
    }
    notes
}

fn of_cli_member(path: &str, options: &Value) -> Vec<Note> {
    let is_anchored = |cwd: &str| cwd.starts_with(['/', '~', '$']) || std::path::Path::new(cwd).is_absolute();
    let cases = [
        (
            true,
            "cli",
            "It no longer skips permissions, or gets the gateway's whole environment. Allow what it needs with \
             edit, extra_args and env in cli_options. Gemini also needs trust_folder.",
        ),
        (
            !options["cwd"].as_str().is_some_and(is_anchored),
            "cli_options.cwd",
            "It no longer starts at the gateway's working folder. Unset, the member has a folder of its own, and a \
             relative path starts at the state folder.",
        ),
    ];
    applying(path, cases)
}

pub(super) fn of_switching(path: &str, switching: &Value) -> Vec<Note> {
    let cases = [
        (
            switching["rules"].as_array().is_some_and(|rules| !rules.is_empty()),
            "rules",
            "Prefixes, keywords and sticky phrases match whole words: \"legal\" does not match \"illegal\".",
        ),
        (
            switching["allow"].is_null(),
            "allow",
            "Whoever reaches an agent gets its tools. List here who may reach each agent that should not be open.",
        ),
    ];
    let fresh = "Switches are not carried over. Only an authorised sender can make one, with /agent or a sticky phrase.";
    [vec![Note::new(path, fresh)], applying(path, cases)].concat()
}

pub(super) fn of_turns(path: &str, turns: &Value) -> Vec<Note> {
    let cases = [
        (
            turns["channels"].is_null() || turns["channels"].as_array().is_some_and(Vec::is_empty),
            "channels",
            "Empty, it covers the group chats of every platform. For Discord alone, write [\"discord:*\"].",
        ),
        (true, "emergencyKeywords", "They match whole words: \"help\" does not match \"helpful\"."),
        (true, "companions", "One that is mentioned or named goes first. Direct messages take no turns."),
        (true, "mode", "Bots are only advised, as before. \"ordered\" and \"single\" enforce the turns."),
    ];
    applying(path, cases)
}

fn applying<const N: usize>(path: &str, cases: [(bool, &str, &str); N]) -> Vec<Note> {
    let cases = cases.into_iter().filter(|(applies, ..)| *applies);
    cases.map(|(_, key, text)| Note::new(format!("{path}.{key}"), text)).collect()
}
