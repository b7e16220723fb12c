//! The person behind a call: how they stand with the host, and what is theirs.

use super::{Home, Rights, written_ids};
use crate::chat::host::account_at;
use crate::chat::{Place, Senders, WEBCHAT};
use crate::protocol::Origin;

#[derive(Clone, Copy)]
pub(crate) struct Asker<'a> {
    pub origin: &'a Origin,
    pub(super) rights: &'a Rights,
}

/// How much of a run or a hand-off is someone's.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Claim {
    None,
    /// It is their chat's, but the host does not authorise them there. They see how it stands.
    Look,
    Full,
}

impl Rights {
    pub fn asker<'a>(&'a self, origin: &'a Origin) -> Asker<'a> {
        Asker { origin, rights: self }
    }
}

impl Asker<'_> {
    pub fn is_owner(self) -> bool {
        self.origin.owner == Some(true) || self.origin.is_operator() || self.rights.owners.lists(self.origin)
    }

    /// Whether no person caused the call, as with a cron job. One whom the host did not name still did.
    pub fn is_nobody(self) -> bool {
        let Origin { sender, owner, authorized, .. } = self.origin;
        sender.is_none() && *owner != Some(false) && *authorized != Some(false)
    }

    pub fn sees_all(self) -> bool {
        self.is_owner() || self.is_nobody()
    }

    /// Whether what no chat made is theirs.
    pub fn keeps_gateway(self) -> bool {
        self.sees_all() || (!self.rights.has_owner() && self.origin.sender.is_some() && self.is_authorized())
    }

    /// Whether the host lets them run commands. It does not say so with a tool call, and its config then tells.
    pub fn is_authorized(self) -> bool {
        self.origin.authorized.unwrap_or_else(|| self.sees_all() || self.is_authorized_by_config())
    }

    fn is_authorized_by_config(self) -> bool {
        let Some(place) = Place::of(self.origin).filter(|_| self.origin.sender.is_some()) else {
            return false;
        };
        let lists = |list| Senders::new(&written_ids(list)).lists(self.origin);
        let commanders = &self.rights.host["commands"]["allowFrom"];
        if let Some(commanders) = commanders.get(&place.room.channel).or(commanders.get("*")) {
            return lists(commanders);
        }
        let account = account_at(&self.rights.host, &place);
        let is_admitted = ["allowFrom", "groupAllowFrom"].iter().any(|key| lists(account.setting(key)));
        !self.rights.has_owner() && (is_admitted || self.origin.group == Some(false))
    }

    /// Whom a run or a file from this origin belongs to.
    pub fn home(self) -> Home {
        let origin = self.origin;
        let is_webchat = Place::of(origin).is_some_and(|place| place.room.channel == WEBCHAT);
        match Home::of_chat(origin) {
            Some(chat) if !is_webchat => {
                Home::of_person(origin).filter(|_| origin.group == Some(false)).unwrap_or(chat)
            }
            _ if self.sees_all() => Home::GATEWAY,
            chat => chat.or_else(|| Home::of_person(origin)).unwrap_or_else(|| Home::of_session(origin)),
        }
    }

    /// The home that they speak from. An unnamed sender in a direct chat need not be that chat's person:
    /// another bot may have written to its session.
    pub fn here(self) -> Home {
        let is_unnamed = self.origin.sender.is_none() && !self.sees_all();
        if is_unnamed && self.origin.group == Some(false) {
            Home::of_session(self.origin)
        } else {
            self.home()
        }
    }

    /// The memory that a run of theirs reads. It writes to the first. One who may only look at a group's runs
    /// has memory of their own there, or they would read those runs' work in it.
    pub fn homes(self) -> Vec<Home> {
        let only_looks = self.origin.group != Some(false) && !self.sees_all() && !self.is_authorized();
        let person = || Home::of_person(self.origin).unwrap_or_else(|| Home::of_session(self.origin));
        let mut homes = vec![if only_looks { self.here().corner_of(person()) } else { self.here() }];
        homes.extend(self.keeps_gateway().then_some(Home::GATEWAY));
        homes.dedup();
        homes
    }

    /// What they may read by asking for it: also their own, from whichever chat.
    pub fn readable(self) -> Vec<Home> {
        self.homes().into_iter().chain(Home::of_person(self.origin)).collect()
    }

    /// Whether a list in their chat may show what is kept there. An authorised sender has a say in all of that
    /// chat's runs, and the terminal is no chat.
    pub fn may_list(self, home: &Home) -> bool {
        self.origin.is_operator()
            || self.readable().contains(home)
            || (self.is_authorized() && home.is_corner_in(&self.here()))
    }

    /// Whether they are who made a record with this origin.
    pub fn is_behind(self, made: &Origin) -> bool {
        match Home::of_person(self.origin) {
            Some(person) => Home::of_person(made) == Some(person),
            None => made.sender.is_none() && made.owner == Some(false) && made.session == self.origin.session,
        }
    }

    pub fn claim_to(self, made: &Origin) -> Claim {
        if self.sees_all() || self.is_behind(made) {
            return Claim::Full;
        }
        match (Asker { origin: made, ..self }).home() {
            home if home.is_gateways() && self.keeps_gateway() => Claim::Full,
            home if home != self.here() => Claim::None,
            _ if self.origin.group == Some(false) || self.is_authorized() => Claim::Full,
            _ => Claim::Look,
        }
    }

    /// How an operator lists them.
    pub fn as_entry(self) -> String {
        let (channel, id) = (self.origin.channel.as_deref(), self.origin.sender.as_deref());
        format!("{}:{}", channel.unwrap_or("<channel>"), id.unwrap_or("<id>"))
    }
}
