//! One request's work on the teams. It lends each rule the parts that the rule's signature names, and passes
//! each event to those who react to it. It has no rule of its own.

use std::ops::Deref;

use crate::base::ids::{RunId, TaskId};
use crate::protocol::Effect;
use crate::store::ledger::Ledger;
use crate::store::outbox::{Draft, Outbox, Terms};
use crate::store::storage::{Archive, Change};
use crate::teams::branches::{Branches, Operations, Worktrees};
use crate::teams::config::Settings;
use crate::teams::context::{
    Context, DirectsHost, Event, Journal, State, World, WritesBranches, WritesCosts, WritesLearnings,
    WritesMail, WritesMembers, WritesRuns, WritesSchedules, WritesShelves, WritesTasks, WritesTeams,
    WritesTurns,
};
use crate::teams::costs::{Totals, UnreportedTurns};
use crate::teams::members::{Members, TeamRecords};
use crate::teams::memory::{Documents, Learnings, Mail, Topics, Values};
use crate::teams::notifying::{self, Notifies, Progress};
use crate::teams::runs::Runs;
use crate::teams::schedules::{Reports, Timetable};
use crate::teams::tasks::{Edit, Route, Task, TaskEvent, Transition};
use crate::teams::turns::{Duties, Outages, Rotations, Sessions};
use crate::teams::{
    accounting, lifecycle, outgoing, projects, recurring, remembering, scheduling, staffing, workflow,
};

pub(crate) struct Step<'a> {
    world: World<'a>,
    outbox: &'a mut Outbox,
    progress: Progress,
    effects: Vec<Effect>,
}

impl<'a> Step<'a> {
    pub fn new(
        config: Settings<'a>,
        state: &'a mut State,
        outbox: &'a mut Outbox,
        ledger: &'a mut Ledger,
        archive: &'a dyn Archive,
    ) -> Self {
        let world = World { config, state, archive, journal: Journal::new(ledger) };
        Self { world, outbox, progress: Progress::default(), effects: Vec::new() }
    }

    /// Lets the scheduler act on what changed, and hands over the output.
    pub fn finish(mut self) -> (Vec<Change>, Vec<Effect>) {
        scheduling::settle(&mut self);
        projects::close_ended_runs(&mut self);
        lifecycle::post_costed_results(&mut self);
        lifecycle::archive_drained_runs(&mut self);
        notifying::withdraw_settled_offers(&mut self);
        notifying::post_progress(&mut self);
        (self.world.journal.into_changes(), self.effects)
    }

    fn with_outbox(&mut self, work: impl FnOnce(&mut Outbox, &mut Ledger, &mut Vec<Effect>)) {
        let ledger = self.world.journal.ledger_for(self.outbox);
        work(self.outbox, ledger, &mut self.effects);
    }

    fn announce_all(&mut self, events: impl IntoIterator<Item = TaskEvent>) {
        events.into_iter().for_each(|event| self.announce(Event::Task(event)));
    }
}

impl<'a> Deref for Step<'a> {
    type Target = World<'a>;

    fn deref(&self) -> &World<'a> {
        &self.world
    }
}

impl<'a> Context<'a> for Step<'a> {
    fn journal_mut(&mut self) -> &mut Journal<'a> {
        &mut self.world.journal
    }

    /// Every reaction there is, in its order. Each is done, with all that follows from it, before the next.
    fn announce(&mut self, event: Event) {
        let event = &event;
        outgoing::keep_handed_in_files(self, event);
        staffing::reroute_reopened_task(self, event);
        workflow::keep_checks_in_step(self, event);
        projects::keep_repository_in_step(self, event);
        lifecycle::report_ended_run(self, event);
        notifying::notify(self, event);
        accounting::book_stopped_turn(self, event);
        scheduling::keep_duties_in_step(self, event);
        lifecycle::withdraw_outdated_result(self, event);
        lifecycle::keep_run_in_step(self, event);
        remembering::log_task_event(self, event);
        remembering::learn_from(self, event);
        workflow::keep_items_in_step(self, event);
        workflow::free_dependents(self, event);
        remembering::keep_mail_in_step(self, event);
        staffing::forget_drained_members(self, event);
        lifecycle::note_last_run(self, event);
        recurring::note_scheduled_end(self, event);
    }
}

impl<'a> DirectsHost<'a> for Step<'a> {
    fn add_effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }
}

impl<'a> WritesTasks<'a> for Step<'a> {
    fn add_task(&mut self, task: Task) -> TaskId {
        let id = task.id;
        let events = self.world.state.tasks.add(task);
        self.announce_all(events);
        id
    }

    fn move_task(&mut self, id: TaskId, transition: Transition<'_>) {
        let now = self.now();
        let events = self.world.state.tasks.transition(id, &transition, now);
        self.announce_all(events);
    }

    fn edit_task(&mut self, id: TaskId, edit: Edit<'_>) {
        let now = self.now();
        let event = self.world.state.tasks.edit(id, edit, now);
        self.announce_all(event);
    }

    fn reassign_task(&mut self, id: TaskId, route: Route) {
        let now = self.now();
        let events = self.world.state.tasks.reassign(id, route, now);
        self.announce_all(events);
    }

    fn archive_tasks(&mut self, run: RunId) {
        self.world.journal.store(self.world.state.tasks.archive(run));
    }
}

impl<'a> Notifies<'a> for Step<'a> {
    fn outbox(&self) -> &Outbox {
        self.outbox
    }

    fn post(&mut self, draft: Draft) {
        self.with_outbox(|outbox, ledger, effects| outbox.put(draft, ledger, effects));
    }

    fn offer(&mut self, terms: Terms, posts: Vec<Draft>) {
        self.with_outbox(|outbox, ledger, effects| outbox.offer(terms, posts, ledger, effects));
    }

    fn withdraw_offer(&mut self, subject: &str, news: Option<&str>) {
        self.with_outbox(|outbox, ledger, effects| outbox.withdraw_offer(subject, news, ledger, effects));
    }

    fn open_card(&mut self, draft: Draft) {
        self.with_outbox(|outbox, ledger, effects| outbox.open_card(draft, ledger, effects));
    }

    fn stir_card(&mut self, run: RunId) {
        self.outbox.stir_card(&run.to_string(), self.world.uptime());
    }

    fn close_card(&mut self, run: RunId, text: String) {
        self.outbox.close_card(&run.to_string(), self.world.uptime(), text);
    }

    fn withdraw_question(&mut self, run: RunId, subject: &str) {
        self.outbox.withdraw_question(&run.to_string(), subject, self.world.uptime());
    }

    fn progress_mut(&mut self) -> &mut Progress {
        &mut self.progress
    }
}

/// Implements a trait whose methods each lend one part of the state.
macro_rules! lends {
    ($name:ident: $($method:ident -> $part:ident: $owner:ty),+) => {
        impl<'a> $name<'a> for Step<'a> {
            $(fn $method(&mut self) -> &mut $owner {
                &mut self.world.state.$part
            })+
        }
    };
}

lends!(WritesRuns: runs_mut -> runs: Runs);
lends!(WritesMembers: members_mut -> members: Members);
lends!(WritesTeams: teams_mut -> teams: TeamRecords);
lends!(WritesTurns: duties_mut -> duties: Duties, sessions_mut -> sessions: Sessions,
    rotations_mut -> rotations: Rotations, outages_mut -> outages: Outages);
lends!(WritesCosts: totals_mut -> totals: Totals, unreported_mut -> unreported: UnreportedTurns);
lends!(WritesSchedules: timetable_mut -> timetable: Timetable, reports_mut -> reports: Reports);
lends!(WritesBranches:
    branches_mut -> branches: Branches, worktrees_mut -> worktrees: Worktrees, operations_mut -> operations: Operations);
lends!(WritesMail: mail_mut -> mail: Mail, topics_mut -> topics: Topics);
lends!(WritesShelves: values_mut -> values: Values, documents_mut -> documents: Documents);
lends!(WritesLearnings: learnings_mut -> learnings: Learnings);
