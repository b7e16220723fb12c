//! One transaction of the engine. This is the only place where the features meet.

mod chat;
mod commands;
mod features;
mod posts;
mod presses;
mod pruning;
mod upkeep;
mod views;

use self::presses::{Person, Response};
use crate::base::chat_text::as_chat_text;
use crate::base::money::Money;
use crate::base::refusal::Result;
use crate::engine::config::Config;
use crate::engine::state::State;
use crate::protocol::{Effect, Origin, PostOutcome, Reply, Request, Role};
use crate::store::ledger::Ledger;
use crate::store::outbox::Report;
use crate::store::saves::Saves;
use crate::store::storage::{Archive, Change};
use crate::teams;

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
            Request::Tool { origin, tool, args, attachments } => {
                return self.call_tool(origin, &tool, args, attachments);
            }
            Request::Built { origin, command } => {
                return self.carry_out(origin, Role::Agent, command.within_limits()?);
            }
            Request::Command { name, origin, authorized, args, attachments } => {
                return self.slash_command(
                    &name,
                    Origin { authorized: Some(authorized), ..origin },
                    &args,
                    &attachments,
                );
            }
            Request::Press { origin, authorized, value, name } => {
                return Ok(Reply::Pressed(self.press(&Person::new(origin, authorized, name), &value)));
            }
            Request::Replied { origin, authorized, to, text, id, mentioned, name, attachments } => {
                let person = Person::new(origin, authorized, name).with_files(attachments);
                let reply = Response { to: &to, id: id.as_deref(), words: &text, mentioned };
                return Ok(Reply::Heard(self.hear_reply(&person, &reply)));
            }
            Request::Context { origin } => {
                let of_teams = self.try_teams(|step| Ok(teams::prompt_context(step, &origin)))?;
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
            Request::Said { origin, ids, outcome, text } => self.said(&origin, ids, outcome, &text),
            Request::TurnEnded {
                id,
                outcome,
                text,
                tokens,
                cached_tokens,
                usd,
                is_partial,
                folder,
                calls,
            } => {
                let charge = teams::Charge {
                    tokens,
                    cached_tokens: cached_tokens.unwrap_or(0).min(tokens),
                    cost: usd.and_then(Money::from_usd),
                    is_partial: is_partial == Some(true),
                };
                self.teams(|step| {
                    teams::end_turn(
                        step,
                        &id,
                        &teams::TurnReport {
                            outcome,
                            text: &text,
                            charge,
                            folder: folder.as_deref(),
                            calls: calls.as_deref(),
                        },
                    )
                });
                self.handoff().end_turn(&id, outcome, &text);
            }
            Request::CheckEnded { id, outcome, output } => {
                self.teams(|step| {
                    teams::end_check(step, &id, outcome, &output);
                    teams::end_project_check(step, &id, (outcome, &output));
                    teams::end_poll(step, &id, outcome, &output);
                });
            }
            Request::GitEnded { id, report } => self.try_teams(|step| teams::end_git(step, &id, *report))?,
            Request::NoticeEnded { id, error, outcome, parts_sent, messages } => {
                let outcome =
                    outcome.unwrap_or(if error.is_some() { PostOutcome::Failed } else { PostOutcome::Sent });
                self.end_post(&id, Report { outcome, error, parts_sent, messages })
            }
            Request::PostEnded { id, outcome, error, parts_sent } => {
                self.end_post(&id, Report { outcome, error, parts_sent, messages: Vec::new() })
            }
            Request::Notice { origin, about, text } => self.tell_chat(origin, about, &text),
            Request::Bot { channel, account, handles } => {
                self.state.bots.learn(&channel, &account, None, &handles)
            }
            Request::Relay { origin, args, attachments } => {
                return Ok(Reply::words(self.handoff().relay(&origin, &args, &attachments)?));
            }
            Request::Outgoing { origin, text } => {
                return Ok(Reply::words(
                    self.handoff().shorten(&origin, &text).map(|short| as_chat_text(&short)),
                ));
            }
            Request::Import { memory } => {
                return self.try_teams(|step| teams::import(step, memory)).map(Reply::Imported);
            }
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
}
