//! A sender reaches no tool that the host would not give them in their own chat.

use super::host_tools::{MACHINE, covers, plugin_tool};
use super::policy::{Policy, Seat};
use super::range::Range;
use super::{AllowLists, Asker};
use crate::base::text::list_of;
use crate::protocol::Origin;

const TOOLS_NAMED: usize = 4;

/// What would act on a sender's words.
#[derive(Clone, Copy)]
pub(crate) enum Target<'t> {
    /// An agent in their own chat, where the host's policy for them holds.
    Answering(&'t str),
    /// An agent in a session that Troupe wakes, which has no sender.
    Woken(&'t str),
    /// A member's agent, which its own lists narrow.
    Narrowed { agent: &'t str, allow: Option<&'t [String]>, deny: &'t [String] },
    /// An agent in the session that they wrote to, but in a turn that has no sender.
    Recalled(&'t str),
    /// A program on the gateway's machine.
    Command,
}

/// Why an agent is closed to a sender.
pub(crate) enum Barrier {
    Unlisted,
    /// The errors for which `switching.allow` cannot be read.
    Unknown(String),
    Lacks(String),
}

impl Asker<'_> {
    /// Whether the agent that works for them can read files on the gateway's machine by itself.
    pub fn may_read_files(self) -> bool {
        let own = Policy::of(&self.rights.host, &self.origin.agent);
        let range = |tool| self.own_range(&own, tool, Seat::Chat(self.origin));
        range("read").is_some() || range("exec") == Some(Range::FREE)
    }

    /// A receiver of a hand-off, or a helper, has no more than the host gives a subagent.
    fn own_range<'h>(self, own: &Policy<'h>, tool: &str, seat: Seat<'_>) -> Option<Range<'h>> {
        let is_subagent = self.origin.session.as_deref().is_some_and(|key| key.contains(":subagent:"));
        own.range(tool, seat).filter(|_| !is_subagent || own.range(tool, Seat::Subagent).is_some())
    }

    /// The tools of the target that they lack with the agent `own`, in words.
    pub fn lacks(self, own: &str, target: Target<'_>) -> Option<String> {
        let lacked = self.lacked(own, target);
        let (named, more) = lacked.split_at(lacked.len().min(TOOLS_NAMED));
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        (!named.is_empty()).then(|| list_of(named.len(), named) + &more)
    }

    /// Whether any of those reaches into the gateway's machine.
    pub fn lacks_machine(self, own: &str, target: Target<'_>) -> bool {
        self.lacked(own, target).iter().any(|tool| MACHINE.contains(&tool.as_str()))
    }

    fn lacked(self, own: &str, target: Target<'_>) -> Vec<String> {
        let (host, origin) = (&self.rights.host, self.origin);
        if self.sees_all() {
            return Vec::new();
        }
        let own = Policy::of(host, own);
        // Whoever can run any command can do all the rest.
        if self.own_range(&own, "exec", Seat::Chat(origin)) == Some(Range::FREE) {
            return Vec::new();
        }
        let unsent = Origin { sender: Some(String::new()), ..origin.clone() };
        let (agent, their_seat, allow, deny) = match target {
            Target::Command => return vec!["exec".to_owned()],
            Target::Answering(agent) => (agent, Seat::Surely(origin), None, &[][..]),
            Target::Woken(agent) => (agent, Seat::Subagent, None, &[][..]),
            Target::Narrowed { agent, allow, deny } => (agent, Seat::Subagent, allow, deny),
            Target::Recalled(agent) => (agent, Seat::Surely(&unsent), None, &[][..]),
        };
        let theirs = Policy::of(host, agent);
        // A doubt counts against the sender, unless it would narrow both agents alike.
        let are_alike = matches!(target, Target::Answering(_))
            && !own.has_own_sender_policies()
            && !theirs.has_own_sender_policies();
        let seat = if are_alike { their_seat } else { Seat::Chat(origin) };
        let lists = |list: &[String], tool: &str| list.iter().any(|entry| covers(entry, tool));
        let declared = allow.into_iter().flatten().filter_map(|entry| plugin_tool(entry));
        let declared: Vec<_> = declared.filter(|tool| !self.rights.tools.contains(tool)).collect();
        let is_lacked = |tool: &&String| {
            allow.is_none_or(|allow| lists(allow, tool) || (*tool == "apply_patch" && lists(allow, "write")))
                && !lists(deny, tool)
                && theirs.range(tool, their_seat).is_some_and(|wanted| {
                    !self.own_range(&own, tool, seat).is_some_and(|had| had.covers(wanted))
                })
        };
        self.rights.tools.iter().chain(&declared).filter(is_lacked).cloned().collect()
    }
}

impl Asker<'_> {
    /// What `switching.allow` says of an agent: that it is open to them, or closed, or nothing.
    pub fn listing(self, agent: &str) -> Option<Result<(), Barrier>> {
        match &self.rights.allow_lists {
            _ if self.is_owner() => Some(Ok(())),
            AllowLists::Unknown(errors) => Some(Err(Barrier::Unknown(errors.clone()))),
            AllowLists::Known(lists) => {
                Some(lists.get(agent)?.lists(self.origin).then_some(()).ok_or(Barrier::Unlisted))
            }
        }
    }

    /// Whether they, who have the agent `own`, may reach another, which would act as `target`.
    pub fn reach(self, own: &str, agent: &str, target: Target<'_>) -> Result<(), Barrier> {
        let by_tools = || self.lacks(own, target).map_or(Ok(()), |tools| Err(Barrier::Lacks(tools)));
        self.listing(agent).unwrap_or_else(by_tools)
    }
}

impl Barrier {
    /// For the sender, and for the owner who reads over their shoulder.
    pub fn explain(&self, agent: &str, asker: Asker<'_>) -> String {
        let fix = format!("The owner can add \"{}\" to switching.allow.{agent}.", asker.as_entry());
        match self {
            Self::Unlisted => format!("{agent} answers only the senders in switching.allow. {fix}"),
            Self::Unknown(errors) => {
                format!("Who may reach {agent} is unknown until the operator fixes the config: {errors}")
            }
            Self::Lacks(tools) => {
                format!("{agent} has {tools}, which this sender's own bot does not give them. {fix}")
            }
        }
    }
}
