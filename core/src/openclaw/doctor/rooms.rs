//! The bots that share rooms: who may reach whom, with which tools, and by what name.

use super::{Case, Finding, error, warning, warning_of};
use crate::base::text::list;
use crate::chat::host::Account;
use crate::chat::rights::{Policy, Seat};
use crate::chat::{Bots, as_handle, bare_handle, handle_form, mention};
use crate::handoff::Handoff;
use crate::openclaw::setup::without_a_bot;
use crate::store::table::AnyTable;

impl Case<'_> {
    /// The agents that take part in hand-offs.
    pub(super) fn participants(&self) -> impl Iterator<Item = &str> {
        let all = self.config.catalog.agents.iter().map(|agent| agent.id.as_str());
        all.filter(|agent| self.config.handoff.valid().is_some_and(|handoff| handoff.includes(agent)))
    }

    fn companions(&self) -> impl Iterator<Item = &str> {
        self.config.turns.valid().into_iter().flat_map(|turns| turns.local_agents())
    }

    fn known_bots(&self) -> Bots {
        let mut bots = Bots::default();
        let kinds = bots.kinds();
        for record in self.records.iter().filter(|record| kinds.contains(&record.kind.as_str())) {
            // The check of the database reports one that cannot be read.
            bots.load(&record.body).ok();
        }
        bots
    }
}

/// It is an error if `tools.agentToAgent` is off, or leaves out a participant in hand-offs. It is only a
/// warning if `handoff.agents` is unset and two participants remain.
pub(super) fn agent_to_agent(case: &Case<'_>) -> Vec<Finding> {
    let Some(handoff) = case.config.handoff.valid() else { return Vec::new() };
    if !handoff.policy.is_enabled {
        let fix = "Run `openclaw config set tools.agentToAgent.enabled true`.";
        return vec![error("tools.agentToAgent.enabled is false, so every hand-off is refused.", fix)];
    }
    let (listed, left_out): (Vec<_>, Vec<_>) =
        case.participants().partition(|agent| handoff.policy.lists(agent));
    if left_out.is_empty() {
        return Vec::new();
    }
    let left_out = list(left_out);
    let message = format!(
        "tools.agentToAgent.allow leaves out {left_out}, who can neither send nor receive a hand-off."
    );
    let fix = format!("Add {left_out} to it, in lower case, or list only the others in handoff.agents.");
    // Where the section names nobody, the host's list may be the way that the operator chose them.
    vec![if handoff.agents.is_none() && listed.len() > 1 {
        warning(message, fix)
    } else {
        error(message, fix)
    }]
}

/// It warns if a chat-only bot has `tools.profile: "full"`, which the host's onboarding sets for every agent. A
/// chat-only bot plays no member, and is a companion, takes part in hand-offs or is bound to a group. The
/// host's default agent is also its owner's assistant, so it counts only as a companion.
pub(super) fn profiles(case: &Case<'_>) -> Vec<Finding> {
    let config = case.config;
    let assistant = config.catalog.host_default().map(|agent| agent.id.as_str());
    let members = || config.teams.valid.iter().flat_map(|team| &team.members);
    let report = |agent: &str| {
        let policy = Policy::of(case.host, agent);
        let setting = policy.full_profile()?;
        let powers = Some(policy.powers(Seat::Group)).filter(|powers| !powers.is_empty())?;
        Some(warning(
            format!(
                "{agent} is a bot in rooms, and {setting} is \"full\", so whoever talks to it there can have it use {}.",
                list(powers)
            ),
            format!(
                "Run `openclaw config set agents.entries.{agent}.tools.profile messaging`, or choose coding if it works with files."
            ),
        ))
    };
    let others = case.participants().chain(agents_bound_to_groups(case));
    let bots = case.companions().chain(others.filter(|agent| Some(*agent) != assistant));
    bots.filter(|agent| members().all(|member| member.agent != *agent)).filter_map(report).collect()
}

fn agents_bound_to_groups<'c>(case: &'c Case<'_>) -> impl Iterator<Item = &'c str> {
    let bindings = case.host["bindings"].as_array().into_iter().flatten();
    let to_groups = bindings.filter(|binding| super::audience::is_group_peer(&binding["match"]["peer"]));
    to_groups.filter_map(|binding| Some(&*case.config.catalog.find(binding["agentId"].as_str()?).ok()?.id))
}

/// It warns if a companion has no bot, if a participant's handle is unknown, or if `handoff.identities`
/// contradicts the platform.
pub(super) fn bots(case: &Case<'_>) -> Vec<Finding> {
    let catalog = &case.config.catalog;
    let unheard = case.companions().filter_map(|agent| without_a_bot(agent, &case.accounts, catalog));
    let mut found: Vec<_> = unheard.map(warning_of).collect();
    let Some(handoff) = case.config.handoff.valid() else { return found };
    let known = case.known_bots();
    for account in &case.accounts {
        let bot = known.on(&account.channel).find(|bot| bot.account == account.id);
        let learned = bot.map_or(&[][..], |bot| &bot.handles);
        let agents = account.agents(catalog).into_iter().filter(|agent| handoff.includes(agent));
        found.extend(agents.filter_map(|agent| handle_problem(handoff, account, agent, learned)));
    }
    found
}

fn handle_problem(
    handoff: &Handoff,
    account: &Account<'_>,
    agent: &str,
    learned: &[String],
) -> Option<Finding> {
    let (channel, id) = (&account.channel, &account.id);
    let setting = format!("handoff.identities.{agent}.{channel}");
    let unknown = format!(
        "The handle of {agent}'s bot on {channel} (account {id}) is not known, so hand-offs cannot mention it."
    );
    let written = handoff.written_handles(channel, agent, id);
    let Some(form) = handle_form(channel) else {
        let fix = format!("Set {setting} to a mention of it, as that platform writes one.");
        return written.is_empty().then(|| warning(unknown, fix));
    };
    let is_usable = |handle: &&str| mention(channel, handle, "").is_some();
    let told: Vec<_> = learned.iter().map(String::as_str).filter(is_usable).collect();
    let is_told = |own: &str| told.iter().any(|handle| as_handle(handle) == as_handle(bare_handle(own)));
    match (written.into_iter().find(is_usable), told.first()) {
        (None, None) => Some(warning(
            unknown,
            format!(
                "Troupe asks the platform once the gateway runs, so see `openclaw channels status --probe`. Or set {setting} to {form}."
            ),
        )),
        (Some(own), Some(real)) if !is_told(own) => Some(warning(
            format!("handoff.identities calls {agent}'s bot {own}, but {channel} calls account {id} {real}."),
            "Correct or remove that entry.",
        )),
        _ => None,
    }
}
