//! What schedules need from the host: a bot to post with, and their `only_if`.

use std::path::Path;

use super::programs::absent;
use super::{Case, Finding, Need, error};
use crate::base::text::{list, quoted};
use crate::engine::config::Config;

/// It is an error if a schedule's `to` or `account` has no bot, or if the program or the folder of its
/// `only_if` is missing.
pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let missing =
        wants(case.config, case.path()).into_iter().filter(|(need, _)| case.facts.missing.contains(need));
    without_a_bot(case).chain(missing.map(|(_, finding)| finding)).collect()
}

fn without_a_bot(case: &Case<'_>) -> impl Iterator<Item = Finding> {
    case.config.teams.schedules.valid.values().filter_map(|schedule| {
        let (name, channel, account) =
            (&schedule.name, schedule.to.channel.as_ref()?, schedule.to.account.as_ref()?);
        let bots =
            Vec::from_iter(case.accounts.iter().filter(|bot| bot.channel == *channel).map(|bot| &bot.id));
        if bots.is_empty() {
            let message = format!("Schedule {name} posts on {channel}, which has no bot that is turned on.");
            return Some(error(
                message,
                format!("Run `openclaw channels add`, or correct schedules.{name}.to."),
            ));
        }
        (!bots.contains(&account)).then(|| {
            let message =
                format!("Schedule {name} posts as {}, which is no bot on {channel}.", quoted(account));
            error(message, format!("Set schedules.{name}.account to one of: {}.", list(bots)))
        })
    })
}

/// Each need of a schedule, with what to say if it is not met.
pub(super) fn wants(config: &Config, path: &str) -> Vec<(Need, Finding)> {
    let mut wants = Vec::new();
    for schedule in config.teams.schedules.valid.values() {
        let Some(only_if) = &schedule.only_if else { continue };
        let (name, folder) = (&schedule.name, only_if.cwd.as_deref().unwrap_or("."));
        let message =
            format!("Schedule {name} runs its only_if in {}, which is not a folder.", quoted(folder));
        let fix = format!("Make it, or correct schedules.{name}.only_if_cwd.");
        wants.push((Need::Folder(folder.to_owned()), error(message, fix)));
        wants.extend(only_if.command.first().map(|program| {
            let program = match program.contains('/') {
                true => {
                    Path::new(folder).join(program.trim_start_matches("./")).to_string_lossy().into_owned()
                }
                false => program.clone(),
            };
            let message = format!("Schedule {name} asks {}.", absent(&program, path));
            (
                Need::Program(program),
                error(message, format!("Install it, or correct schedules.{name}.only_if.")),
            )
        }));
    }
    wants
}
