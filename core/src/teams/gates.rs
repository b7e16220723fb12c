//! What stands between "I am done" and COMPLETED: required output, then `verify`, then the approver.

use std::path::Path;

use super::access::Caller;
use super::config::{Approver, Gate, Team};
use super::ids::{RunId, TaskId};
use super::prose::notices;
use super::shelf::Shelf;
use super::state::{Deliverable, DeliverableKind, Job, Note, RunStatus, Task, Waiting};
use super::status::Status;
use super::tx::Tx;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{one_line, tail};
use crate::protocol::{CheckOutcome, Effect, WakeReason};

/// The host kills a check at its timeout and reports the output. This covers a host that does not.
const CHECK_GRACE_MS: u64 = 5000;
const OUTPUT_TAIL_CHARS: usize = 3000;

impl Tx<'_> {
    /// Refuses a caller's move that the gate on its target status does not allow.
    pub(super) fn check_gate(&self, caller: &Caller<'_>, id: TaskId, to: Status) -> Result<()> {
        let Some(gate) = caller.team.workflow.gates.get(&to) else { return Ok(()) };
        self.check_output(caller.team, self.task(id), to)?;
        // These two have an approver and a reviewer of their own in the table of moves.
        let has_own_party = matches!(to, Status::Completed | Status::RevisionRequested);
        if let Some(Approver::Member(keeper)) = gate.keeper().filter(|_| !has_own_party)
            && caller.seat().is_none_or(|seat| seat.member.name != keeper)
        {
            refuse!(
                Forbidden,
                "In this team only {keeper} may set a task to {to}. Tell them with team_send."
            );
        }
        Ok(())
    }

    pub(super) fn check_output(&self, team: &Team, task: &Task, to: Status) -> Result<()> {
        let (Some(gate), id) = (team.workflow.gates.get(&to), task.id) else { return Ok(()) };
        if gate.require_result && task.result.is_none() {
            refuse!(Invalid, "{id} needs a result before it is {to}. Call again with \"result\".");
        }
        if gate.require_deliverables {
            if task.deliverables.is_empty() {
                refuse!(
                    Invalid,
                    "{id} needs a deliverable before it is {to}. Call again with \"deliverables\"."
                );
            }
            if let Some(gone) = task.deliverables.iter().find(|item| !self.deliverable_exists(task.run, item))
            {
                refuse!(
                    NotFound,
                    "The deliverable {} of {id} does not exist. Create it, then call again.",
                    gone.location
                );
            }
        }
        Ok(())
    }

    pub(super) fn deliverable_exists(&self, run: RunId, item: &Deliverable) -> bool {
        match item.kind {
            DeliverableKind::File => self.archive.file_exists(&item.location),
            DeliverableKind::Doc => {
                let shelf = Shelf::of_members(&self.state.runs[&run]);
                self.document(&shelf, &item.location)
                    .is_some_and(|found| self.other_live_run(&shelf, &found.slot).is_none())
            }
            DeliverableKind::Url | DeliverableKind::Artifact => true,
        }
    }

    /// The assignee hands in a WORKING task. `folder` is where it worked, if the host does not know that.
    pub(super) fn submit(&mut self, id: TaskId, folder: Option<&str>) {
        self.drop_superseded_words(id);
        let attempt = self.state.duties.get(&Job::Work(id)).and_then(|duty| duty.attempt);
        let session = attempt.and_then(|attempt| self.state.sessions.get(&attempt));
        let session = session.filter(|_| folder.is_none()).map(|session| session.host_key(self.ledger));
        self.state.tasks.update(&id, |task| {
            task.submitted_from = session.map(Into::into);
            (task.feedback, task.approval, task.submitted_by) = (None, None, Some(task.assignee.clone()));
            task.submitted_in = folder.map(Into::into);
        });
        let task = self.task(id);
        let gate = self.team_of(task.run).workflow.completion();
        if gate.is_none_or(|gate| gate.verify.is_none() && approver_of(gate, task).is_none()) {
            return self.complete_task(id, "handed in");
        }
        self.move_task(id, Status::InReview, "handed in");
        self.begin_review(id);
    }

    /// Takes an IN_REVIEW task through its gates from the start.
    pub(super) fn begin_review(&mut self, id: TaskId) {
        self.stop_waiting(id);
        let team = self.team_of(self.task(id).run);
        let Some(verify) = team.workflow.completion().and_then(|gate| gate.verify.as_ref()) else {
            return self.seek_approval(id);
        };
        if self.is_workspace_busy(team, id) {
            return self.state.tasks.update(&id, |task| task.waiting = Some(Waiting::Workspace));
        }
        let serial = self.ledger.serial.next();
        let deadline = self.ledger.uptime.plus(verify.timeout_ms + CHECK_GRACE_MS);
        self.state.tasks.update(&id, |task| task.waiting = Some(Waiting::Check { serial, deadline }));
        let (task, check) = (self.task(id), self.check_id(id, serial));
        let member = self.state.member(team, task.run, &task.assignee);
        let member = member.expect("an open task's assignee is a member");
        // 0.1.0 did not note the session. Any other of the agent's is sandboxed as that one was.
        let like_it = || format!("agent:{}:subagent:{check}", member.agent);
        let session = task.submitted_from.as_deref().map_or_else(like_it, str::to_owned);
        self.effects.push(Effect::Check {
            id: check,
            task: id.to_string(),
            command: verify.command.clone(),
            cwd: check_folder(task, verify.cwd.as_deref()),
            agent: member.agent.clone(),
            session: Some(session).filter(|_| member.cli().is_none() && task.submitted_in.is_none()),
            on_host: verify.on_host,
            timeout_ms: verify.timeout_ms,
        });
    }

    pub(super) fn check_id(&self, task: TaskId, serial: u64) -> String {
        self.ledger.host_key(format_args!("{task}-{serial}"))
    }

    pub fn end_check(&mut self, check: &str, outcome: CheckOutcome, output: &str) {
        let named = self.ledger.id_in(check).and_then(|id| TaskId::parse(id.split_once('-')?.0));
        let Some(task) = named.and_then(|id| self.state.tasks.get(&id)) else { return };
        let id = task.id;
        if matches!(task.waiting, Some(Waiting::Check { serial, .. }) if self.check_id(id, serial) == check) {
            self.state.tasks.update(&id, |task| task.waiting = None);
            self.apply_verdict(id, outcome, output);
        }
    }

    pub(super) fn apply_verdict(&mut self, id: TaskId, outcome: CheckOutcome, output: &str) {
        let run = self.task(id).run;
        match outcome {
            CheckOutcome::Passed => {
                self.log_task(id, "task_updated", "The verify command passed");
                self.seek_approval(id);
            }
            CheckOutcome::Failed => {
                let output = tail(output.trim_end(), OUTPUT_TAIL_CHARS);
                self.send_back(
                    id,
                    &format!("The team's verify command failed. Its output ended with:\n{output}"),
                );
            }
            CheckOutcome::NotStarted => {
                let why = format!(
                    "the verify command could not start ({}); fix it in the config",
                    one_line(output, 300)
                );
                self.abort_run(run, RunStatus::Failed, "run_failed", &why);
            }
        }
    }

    /// Passes a task that is IN_REVIEW. Whoever goes on from it is shown the note.
    pub(super) fn approve_task(&mut self, id: TaskId, note: Option<&str>, why: &str) {
        let note = note.map(|text| Note { from: self.author.clone(), text: text.into(), is_seen: false });
        self.state.tasks.update(&id, |task| {
            task.message = task.message.take().or_else(|| Some(note.as_ref()?.text.clone()));
            task.approval = note;
        });
        self.complete_task(id, why);
    }

    pub(super) fn seek_approval(&mut self, id: TaskId) {
        let task = self.task(id);
        let run = task.run;
        match self.team_of(run).workflow.completion().and_then(|gate| approver_of(gate, task)) {
            None => self.complete_task(id, "it passed its gates"),
            // The approver is asked once there is something to read.
            Some(_) if task.awaits_words.is_some() => {}
            Some(Approver::Human) => self.ask_person_to_approve(id, None),
            Some(Approver::Member(approver)) => {
                self.enqueue(Job::Review(id), run, &approver, WakeReason::Review);
                self.state.tasks.update(&id, |task| task.waiting = Some(Waiting::Approver(approver)));
            }
        }
    }

    /// `instead_of` says why, when the approver is a member who did not decide.
    pub(super) fn ask_person_to_approve(&mut self, id: TaskId, instead_of: Option<&str>) {
        let said = instead_of.and_then(|_| self.state.duties.get(&Job::Review(id))?.said.joined());
        self.stop_waiting(id);
        self.state.tasks.update(&id, |task| {
            (task.waiting, task.comment) = (Some(Waiting::Person), said.map(Into::into));
        });
        let task = self.task(id);
        let run = &self.state.runs[&task.run];
        for text in notices::approval(run, task, &self.account(run, task), instead_of) {
            self.post_question(id, &text);
        }
    }
}

fn check_folder(task: &Task, configured: Option<&str>) -> Option<String> {
    match (task.submitted_in.as_deref(), configured) {
        (Some(base), Some(folder)) => Some(Path::new(base).join(folder).to_string_lossy().into_owned()),
        (base, folder) => base.or(folder).map(str::to_owned),
    }
}

/// Who must approve this task. An approver's own work needs no second word from them.
pub(super) fn approver_of(gate: &Gate, task: &Task) -> Option<Approver> {
    gate.keeper().filter(|keeper| task.submitted_by.clone().map(Approver::Member).as_ref() != Some(keeper))
}
