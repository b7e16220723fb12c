//! The order in which companions may answer a message.
//!
//! Bots that are mentioned or replied to come first, and each of those answers even in `single` mode. Then come
//! those whose name is in the text, the earliest first. In `single` mode the most topics count next, and then
//! the bot that the sender is talking with. Then comes the bot that began a Slack thread, and then `order`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::config::{Companion, Cue, Likeness, Mode, Turns};
use super::round::{Address, Seat, SeatState};
use super::tx::Tx;
use crate::base::limits::NAME_CHARS;
use crate::base::text::clip;
use crate::chat::{Inbound, Phrases, Platform, as_handle, is_crowd};

const NICKNAMES: usize = 8;

/// What puts a companion ahead, the strongest first. Less is earlier.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    named_at: usize,
    /// Of two names that begin in one place, "Rex Junior" is meant rather than "Rex".
    likeness: Option<Likeness>,
    topics: Reverse<usize>,
    is_partner: Reverse<bool>,
    began_thread: Reverse<bool>,
}

impl Tx<'_> {
    /// The seats in their order, and the companions whom a mention of an unknown handle may mean.
    pub(super) fn seats(
        &self,
        turns: &Turns,
        mode: Mode,
        inbound: &Inbound<'_>,
        cues: &BTreeMap<Cue, usize>,
    ) -> (Vec<Seat>, BTreeSet<String>) {
        let Inbound { place, message, mentions, .. } = inbound;
        let mut strangers: BTreeSet<_> = mentions.iter().filter(|handle| !is_crowd(handle)).collect();
        let is_single = mode == Mode::Single;
        let partner = is_single.then(|| self.partner_of(turns, inbound)).flatten();
        let thread_author = message.thread_author.as_deref().map(as_handle);
        let hides_who = Platform::of(&place.room.channel).hides_who_is_mentioned;
        let (mut ranked, mut unknown) = (Vec::new(), BTreeSet::new());
        for (order, companion) in turns.companions.iter().enumerate() {
            let handles = self.handles_of(companion, &place.room);
            unknown.extend((hides_who || handles.is_empty()).then(|| companion.agent.clone()));
            let names = [&companion.agent, &companion.name].into_iter().chain(&companion.other_names);
            let aliases: Vec<_> = names.map(|name| as_handle(name)).chain(handles.clone()).collect();
            strangers.retain(|id| !aliases.contains(id));
            let by_name = cues.range(Cue::Name(order, Likeness::BEST)..Cue::Name(order + 1, Likeness::BEST));
            let by_name = by_name.filter_map(|(cue, at)| match cue {
                Cue::Name(_, likeness) => Some((*at, *likeness)),
                _ => None,
            });
            let named = by_name.chain(nicknamed(inbound, companion, &handles)).min();
            let address = match named {
                _ if aliases.iter().any(|alias| mentions.contains(alias)) => Address::Mentioned,
                Some(_) => Address::Named,
                None => Address::None,
            };
            let topics = cues.range(Cue::Topic(order, 0)..=Cue::Topic(order, usize::MAX)).count();
            let rank = Rank {
                named_at: named.map_or(usize::MAX, |(at, _)| at),
                likeness: named.map(|(_, likeness)| likeness),
                topics: Reverse(if is_single { topics } else { 0 }),
                is_partner: Reverse(partner.as_ref() == Some(&companion.agent)),
                began_thread: Reverse(thread_author.as_ref().is_some_and(|author| aliases.contains(author))),
            };
            let state = if companion.is_remote { SeatState::Remote } else { SeatState::Expected(None) };
            ranked
                .push((rank, Seat { agent: companion.agent.clone(), order, address, stand_in: None, state }));
        }
        ranked.sort_by(|(one, _), (other, _)| one.cmp(other));
        unknown.retain(|_| !strangers.is_empty());
        (ranked.into_iter().map(|(_, seat)| seat).collect(), unknown)
    }
}

/// Where the text first has one of a companion's handles, or a word that the host takes for its name.
fn nicknamed(inbound: &Inbound<'_>, companion: &Companion, handles: &[String]) -> Option<(usize, Likeness)> {
    let told =
        inbound.message.nicknames.iter().filter(|(agent, _)| agent.eq_ignore_ascii_case(&companion.agent));
    let told = told.flat_map(|(_, words)| words).take(NICKNAMES);
    // A number in a message is hardly ever a bot's id.
    let nicks = handles.iter().filter(|handle| handle.parse::<u128>().is_err()).chain(told);
    let nicks: Vec<_> = nicks.map(|nick| clip(nick, NAME_CHARS)).collect();
    let nicks = Phrases::new(nicks.iter().map(|nick| (&**nick, Likeness::of(nick, 1))));
    nicks.find(&inbound.text).map(|(at, likeness)| (at, *likeness)).min()
}
