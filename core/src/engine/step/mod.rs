//! One transaction of the engine. This is the only place where the features meet.

mod commands;
mod posts;

use crate::base::chat_text::as_chat_text;
use crate::base::refusal::Result;
use crate::base::time::{Timestamp, Uptime};
use crate::chat::{Bots, Inbound, Place};
use crate::engine::config::Config;
use crate::handoff::{self, Voice};
use crate::protocol::view::{Chats, Query};
use crate::protocol::{
    Effect, Message, Origin, PostOutcome, Pruned, Reply, Request, Role, SaidOutcome, Turn, Verdict,
};
use crate::store::ledger::Ledger;
use crate::store::outbox::{Outbox, Report};
use crate::store::saves::Saves;
use crate::store::storage::{Archive, Change};
use crate::store::table::AnyTable;
use crate::{rooms, switching, teams};

const PRUNED_AT_ONCE: u64 = 100;

/// All that the engine holds in memory, besides its ledger.
#[derive(Default)]
pub(crate) struct State {
    outbox: Outbox,
    pub teams: teams::State,
    switching: switching::State,
    turns: rooms::State,
    pub handoff: handoff::State,
    bots: Bots,
}

impl State {
    pub fn tables(&mut self) -> impl Iterator<Item = &mut dyn AnyTable> {
        let own: [&mut dyn AnyTable; 3] = [self.outbox.table(), &mut self.switching.switches, &mut self.bots];
        self.teams.tables().into_iter().chain(own).chain(self.turns.tables()).chain(self.handoff.tables())
    }

    pub fn table_of(&mut self, kind: &str) -> Option<&mut dyn AnyTable> {
        self.tables().find(|table| table.kinds().contains(&kind))
    }

    pub fn commit(&mut self, changes: &mut Vec<Change>) {
        self.tables().for_each(|table| table.commit(changes));
        self.switching.routed.commit();
    }

    pub fn roll_back(&mut self) {
        self.tables().for_each(AnyTable::roll_back);
        self.switching.routed.roll_back();
    }

    pub fn next_deadline(&self) -> Option<Uptime> {
        let of_teams = teams::next_timer(&self.teams).map(|(at, _)| at);
        let deadlines =
            [of_teams, self.turns.next_deadline(), self.handoff.next_deadline(), self.outbox.next_deadline()];
        deadlines.into_iter().flatten().min()
    }
}

pub(crate) struct Step<'a> {
    pub config: &'a Config,
    pub state: &'a mut State,
    pub ledger: &'a mut Ledger,
    pub archive: &'a dyn Archive,
    pub saves: &'a Saves,
    /// Changes to the archive and the log. Those to live tables are tracked by the tables.
    pub changes: Vec<Change>,
    pub effects: Vec<Effect>,
}

impl Step<'_> {
    pub fn dispatch(&mut self, request: Request) -> Result<Reply> {
        match request {
            Request::Tool { origin, tool, args } => return self.call_tool(origin, &tool, args),
            Request::Built { origin, command } => {
                return self.carry_out(origin, Role::Agent, command.within_limits()?);
            }
            Request::Command { name, origin, authorized, args } => {
                return self.slash_command(&name, Origin { authorized: Some(authorized), ..origin }, &args);
            }
            Request::Context { origin } => {
                let of_teams = self.try_teams(|tx| Ok(tx.prompt_context(&origin)))?;
                let parts = [of_teams, self.handoff().guidance(&origin)].into_iter().flatten();
                return Ok(Reply::words(parts.reduce(|first, second| format!("{first}\n\n{second}"))));
            }
            Request::Chat { origin, message } => {
                let origin =
                    Origin { group: Some(message.group), authorized: Some(message.authorized), ..origin };
                return Ok(Reply::Verdict(self.chat(&origin, &message)));
            }
            Request::Briefing { id, history } => {
                return Ok(Reply::words(self.turns().briefing(&id, &history)));
            }
            Request::Said { origin, ids, outcome, text } => {
                if let Some(notice) = self.turns().said(&origin, &ids, outcome, &text) {
                    self.tell_chat(origin.clone(), ids.into_iter().next().unwrap_or_default(), &notice);
                }
                if let Some(place) = Place::of(&origin).filter(|_| outcome == SaidOutcome::Ok) {
                    self.switching().note_given(&place.room, &origin.agent);
                }
            }
            Request::TurnEnded { id, outcome, text, tokens, folder } => {
                self.teams(|tx| tx.end_turn(&id, outcome, &text, tokens, folder.as_deref()));
                self.handoff().end_turn(&id, outcome, &text);
            }
            Request::CheckEnded { id, outcome, output } => {
                self.teams(|tx| tx.end_check(&id, outcome, &output))
            }
            Request::NoticeEnded { id, error, outcome, parts_sent } => {
                let outcome =
                    outcome.unwrap_or(if error.is_some() { PostOutcome::Failed } else { PostOutcome::Sent });
                self.end_post(&id, Report { outcome, error, parts_sent })
            }
            Request::PostEnded { id, outcome, error, parts_sent } => {
                self.end_post(&id, Report { outcome, error, parts_sent })
            }
            Request::Notice { origin, about, text } => self.tell_chat(origin, about, &text),
            Request::Bot { channel, account, handles } => {
                self.state.bots.learn(&channel, &account, None, &handles)
            }
            Request::Relay { origin, args } => {
                return Ok(Reply::words(self.handoff().relay(&origin, &args)?));
            }
            Request::Outgoing { origin, text } => {
                return Ok(Reply::words(
                    self.handoff().shorten(&origin, &text).map(|short| as_chat_text(&short)),
                ));
            }
            Request::Import { memory } => return self.try_teams(|tx| tx.import(memory)).map(Reply::Imported),
            Request::View { query } => return self.view(query),
            Request::Prune { before, dry_run, cursor } => {
                return Ok(Reply::Pruned(self.prune(before, dry_run, cursor.unwrap_or(0))?));
            }
            Request::Tick => {}
        }
        Ok(Reply::DONE)
    }

    /// Whether anything has to be stored or done.
    pub fn has_output(&mut self) -> bool {
        !self.changes.is_empty()
            || !self.effects.is_empty()
            || self.state.tables().any(|table| table.is_touched())
    }

    pub fn recover(&mut self) {
        self.courier().recover();
        self.teams(|tx| tx.recover());
        self.turns().recover();
        self.handoff().recover();
    }

    pub fn fit_to_config(&mut self) {
        self.teams(|tx| tx.fit_to_config());
        self.turns().fit_to_config();
        self.handoff().fit_to_config();
    }

    pub fn fire_next_timer(&mut self) {
        match self.state.next_deadline() {
            due if due == self.state.turns.next_deadline() => self.turns().fire_next_timer(),
            due if due == self.state.handoff.next_deadline() => self.handoff().fire_next_timer(),
            due if due == teams::next_timer(&self.state.teams).map(|(at, _)| at) => {
                self.teams(|tx| tx.fire_next_timer())
            }
            _ => self.courier().fire_next_timer(),
        }
    }

    fn view(&mut self, query: Query) -> Result<Reply> {
        let mut teams = |view: &dyn Fn(&teams::Tx<'_>) -> Result<Reply>| self.try_teams(|tx| view(tx));
        match query {
            Query::Teams {} => teams(&|tx| Ok(Reply::Teams(tx.view_teams()))),
            Query::Runs { team, status, before, limit } => teams(&|tx| {
                tx.view_runs(team.as_deref(), status, before.as_deref(), limit.unwrap_or(50)).map(Reply::Runs)
            }),
            Query::Run { run } => teams(&|tx| tx.view_run(&run).map(Reply::Run)),
            Query::Tasks { run, max_chars } => {
                teams(&|tx| tx.view_tasks(&run, max_chars.unwrap_or(usize::MAX).max(1)).map(Reply::Tasks))
            }
            Query::Task { task } => teams(&|tx| tx.view_task(&task).map(Reply::Task)),
            Query::Turns { run } => teams(&|tx| tx.view_turns(&run).map(Reply::Turns)),
            Query::Activity { run, after, limit } => {
                teams(&|tx| tx.view_activity(&run, after, limit.unwrap_or(200)).map(Reply::Activity))
            }
            Query::Chats {} => Ok(Reply::Chats(Chats {
                switches: self.state.switching.view(),
                chains: self.state.handoff.view(),
                unposted: self.state.stuck_posts().into_iter().map(|post| post.view).collect(),
            })),
        }
    }

    /// Runs and chains are both numbered from 1, so one cursor walks both.
    fn prune(&mut self, before: Timestamp, dry_run: bool, done: u64) -> Result<Pruned> {
        let last = self.ledger.runs.last().max(self.ledger.chains.last());
        let until = done.saturating_add(PRUNED_AT_ONCE).min(last);
        let mut pruned = Pruned { cursor: (until < last).then_some(until), ..Pruned::default() };
        for number in (done..until).map(|earlier| earlier + 1) {
            if number <= self.ledger.runs.last() {
                pruned.runs += usize::from(self.try_teams(|tx| tx.prune_run(number, before, dry_run))?);
            }
            pruned.chains += usize::from(self.handoff().prune_chain(number, before, dry_run)?);
        }
        Ok(pruned)
    }

    fn chat(&mut self, origin: &Origin, message: &Message) -> Verdict {
        let Some(inbound) = Inbound::new(origin, message) else { return Verdict::go(&origin.agent) };
        let (voice, room) = (self.handoff().hear(&inbound), &inbound.place.room);
        if let Voice::Unheard { notice } = voice {
            return Verdict { turn: Turn::Skip, notice, ..Verdict::go(&origin.agent) };
        }
        let routed = self.switching().route(&inbound);
        let verdict = self.turns().admit(&inbound, routed);
        if voice == Voice::Call && verdict.turn != Turn::Skip {
            self.handoff().count_call(room);
        }
        if verdict.turn == Turn::Go && verdict.note.is_some() {
            self.switching().note_given(room, &verdict.agent);
        }
        verdict
    }

    fn try_teams<T>(&mut self, work: impl FnOnce(&mut teams::Tx<'_>) -> Result<T>) -> Result<T> {
        let State { teams, outbox, .. } = &mut *self.state;
        let mut tx = teams::Tx::new(self.config.for_teams(), teams, outbox, self.ledger, self.archive);
        let reply = work(&mut tx)?;
        let (changes, effects) = tx.finish();
        self.changes.extend(changes);
        self.effects.extend(effects);
        Ok(reply)
    }

    fn teams(&mut self, work: impl FnOnce(&mut teams::Tx<'_>)) {
        let infallible = |tx: &mut teams::Tx<'_>| {
            work(tx);
            Ok(())
        };
        self.try_teams(infallible).unwrap_or_default();
    }

    fn switching(&mut self) -> switching::Tx<'_> {
        switching::Tx {
            config: self.config.for_switching(),
            state: &mut self.state.switching,
            now: self.ledger.now,
        }
    }

    fn handoff(&mut self) -> handoff::Tx<'_> {
        handoff::Tx {
            config: self.config.for_handoff(),
            state: &mut self.state.handoff,
            outbox: &mut self.state.outbox,
            bots: &mut self.state.bots,
            ledger: self.ledger,
            archive: self.archive,
            saves: self.saves,
            changes: &mut self.changes,
            effects: &mut self.effects,
        }
    }

    fn turns(&mut self) -> rooms::Tx<'_> {
        rooms::Tx {
            turns: self.config.turns.valid(),
            state: &mut self.state.turns,
            bots: &mut self.state.bots,
            ledger: self.ledger,
            effects: &mut self.effects,
        }
    }
}
