//! `team_run`: start, status, complete and cancel.

use serde_json::{Map, Value, json};

use super::args::{RunAction, RunArgs};
use super::page::single;
use super::required;
use super::update::NOT_HANDED_IN;
use crate::base::refusal::{Result, refuse};
use crate::base::text::{clip, list, list_of, one_line, quoted};
use crate::chat::rights::Claim;
use crate::feature::tools::ENDS_TURN;
use crate::protocol::Origin;
use crate::teams::access::{Caller, TeamHints};
use crate::teams::config::Team;
use crate::teams::state::{Job, Run, RunStatus};
use crate::teams::status::Status;
use crate::teams::tx::Tx;

impl Tx<'_> {
    pub(super) fn team_run_tool(&mut self, origin: &Origin, args: &RunArgs) -> Result<Value> {
        let hints = TeamHints { team: args.team.as_deref(), run: args.run_id.as_deref(), task: None };
        let caller = self.identify(origin, &hints)?;
        match args.action {
            RunAction::Start => self.start(&caller, args),
            RunAction::Status => self.status(&caller, args),
            RunAction::Complete => self.complete(&caller, args),
            RunAction::Cancel => self.cancel(&caller, args),
            RunAction::Tell => self.pass_on(&caller, args),
        }
    }

    fn start(&mut self, caller: &Caller<'_>, args: &RunArgs) -> Result<Value> {
        if caller.seat().is_some() {
            refuse!(Forbidden, "Members cannot start runs. Add work to this run with team_task create.");
        }
        let goal =
            required(args.goal.as_ref().or(args.message.as_ref()), "goal", "what the team should achieve")?;
        let run = self.start_run(caller, goal, &args.tasks)?;
        self.settle();
        let team = caller.team;
        let mut reply = json!({
            "run_id": run,
            "status": self.state.runs[&run].status(),
            "orchestrator": team.orchestrator,
            "team_agents": team.members.iter().map(|member| clip(member.name.as_str(), 40)).collect::<Vec<_>>(),
            "note": "The result will be posted to this conversation. Tell the user that the team has started, and end your turn.",
        });
        let ids = self.state.tasks.by().run.all(&run);
        let field = if team.workflow.stages.is_empty() { "tasks" } else { "workflow_tasks" };
        if !ids.is_empty() {
            self.list_created(&mut reply, field, &ids, &args.tasks);
        }
        Ok(reply)
    }

    fn status(&self, caller: &Caller<'_>, args: &RunArgs) -> Result<Value> {
        let team = caller.team;
        let working = self.working_for(caller);
        let run = match (&args.run_id, caller.seat(), working.len()) {
            (Some(id), ..) => match self.team_run(caller, id)? {
                Some(run) => run,
                None => {
                    let message = format!(
                        "Team {} has no run {}. Working now: {}.",
                        team.name,
                        quoted(id),
                        list(&working)
                    );
                    return Ok(json!({ "status": "not_found", "message": message }));
                }
            },
            (None, None, 0) => {
                let last = self.last_ended_run(caller.asker, &team.name)?;
                let message = format!(
                    "Team {} has no run under way. Give run_id to see one that has ended.",
                    team.name
                );
                return Ok(json!({ "status": "no_active_run", "message": message, "last_run_id": last }));
            }
            (None, None, 2..) => {
                let brief = |run: &Run| json!({ "run_id": run.id, "status": run.status(), "goal": one_line(&run.goal, 100) });
                let runs: Vec<_> = working.iter().map(|id| brief(&self.state.runs[id])).collect();
                return single(json!({ "active_runs": runs }), args.cursor.as_ref());
            }
            _ => self.select_run(caller, None)?,
        };
        let mut described = self.describe_run(team, &run);
        if self.claim(caller, &run) < Claim::Full {
            (described["result"], described["instructions"]) = (Value::Null, Value::Null);
        }
        single(described, args.cursor.as_ref())
    }

    fn describe_run(&self, team: &Team, run: &Run) -> Value {
        let counts = self.task_counts(run);
        let count = |status: Status| (status.to_string(), counts.get(&status).copied().unwrap_or(0).into());
        let waiting: Vec<_> = self.needs_from_person(run).take(10).collect();
        let end = run.end.as_ref();
        json!({
            "run_id": run.id,
            "status": run.status(),
            "goal": run.goal,
            "instructions": Some(&run.instructions).filter(|given| !given.is_empty()),
            "orchestrator": team.orchestrator,
            "started_at": run.started_at.iso(),
            "tasks": Map::from_iter(Status::ALL.map(count)),
            "round_count": run.rounds,
            "usage": run.total_usage(),
            "waiting_for_user": Some(waiting).filter(|waiting| !waiting.is_empty()),
            "completed_at": end.map(|end| end.at.iso()),
            "reason": end.and_then(|end| end.reason.as_ref()),
            "result": end.and_then(|end| end.result.as_ref()),
        })
    }

    fn complete(&mut self, caller: &Caller<'_>, args: &RunArgs) -> Result<Value> {
        let run = self.select_run(caller, args.run_id.as_deref())?;
        if run.status() == RunStatus::Completed {
            return Ok(json!({ "run_id": run.id, "status": "already_completed" }));
        }
        let run = self.require_open(caller, &run)?;
        if let Some(lead) = caller.team.orchestrator.as_ref().filter(|_| !caller.is_in_charge()) {
            refuse!(
                Forbidden,
                "Only {lead} completes the run. Report on your own task with team_task update."
            );
        }
        let tasks = self.state.tasks.by();
        if tasks.active(run).next().is_some() {
            let open = tasks.active(run).map(|id| format!("{id} ({})", self.task(id).status));
            let open = list_of(tasks.active_count(run), open);
            refuse!(
                Conflict,
                "These tasks have not ended: {open}. End your turn and let them finish, or cancel them first."
            );
        }
        if let Some(id) = tasks.awaiting_words.iter(&run).next() {
            let assignee = &self.task(*id).assignee;
            refuse!(
                Conflict,
                "{id} has no result yet: that comes as {assignee}'s reply. End your turn, and let it finish."
            );
        }
        let result = args.result.as_deref().or(args.message.as_deref());
        let team = caller.team;
        if !tasks.run.any(&run)
            && team.workflow.needs_a_task(team.orchestrator.as_ref().filter(|_| caller.seat().is_some()))
        {
            refuse!(
                Conflict,
                "This team's work must pass its gate, and only a task can. Create one with team_task; it may be for yourself."
            );
        }
        if !tasks.run.any(&run) && result.is_none() {
            refuse!(
                Conflict,
                "This run has no tasks. Create some with team_task, or give the answer in \"result\"."
            );
        }
        self.require_referent(&Job::Lead(run), args.result.as_ref().filter(|_| caller.seat().is_some()))?;
        if let Some(unseen) = caller.seat().and_then(|seat| self.show_unseen(seat.attempt, None)) {
            return Ok(
                json!({ "run_id": run, "status": RunStatus::Working, "unread": unseen, "note": NOT_HANDED_IN }),
            );
        }
        // An orchestrator that was woken again may point to what it has said.
        match result {
            Some(result) => self.close_run(run, Some(&self.with_said(&Job::Lead(run), result))),
            None => self.close_without_result(run),
        }
        let ends_turn = caller.seat().map(|_| true);
        let learnings = self.best_learnings(run, 10).into_iter().map(|learning| {
            let value = clip(&learning.content, 120);
            json!({ "key": learning.memory_key(), "value": value, "confidence": learning.confidence, "category": learning.category })
        });
        let ended = &self.state.runs[&run];
        let reason = ended.end.as_ref().and_then(|end| Some(one_line(end.reason.as_ref()?, 500)));
        let mut reply = json!({ "run_id": run, "status": ended.status(), "reason": reason, ENDS_TURN: ends_turn, "learnings": learnings.collect::<Vec<_>>() });
        if caller.team.knowledge.consolidate {
            let kept = || self.learnings_at(run);
            let categories: std::collections::BTreeSet<_> =
                kept().map(|kept| kept.category.as_str()).collect();
            reply["consolidation"] = json!({ "count": kept().count(), "categories": categories });
        }
        Ok(reply)
    }

    fn pass_on(&mut self, caller: &Caller<'_>, args: &RunArgs) -> Result<Value> {
        if caller.seat().is_some() {
            refuse!(Forbidden, "Only the requester adds to the goal. Write to a teammate with team_send.");
        }
        let text =
            required(args.message.as_ref().or(args.goal.as_ref()), "message", "what the team must know")?;
        let run = self.require_open(caller, &self.select_run(caller, args.run_id.as_deref())?)?;
        self.tell(run, text)?;
        let note = "Members see it before they hand in. Work that is already completed is not redone.";
        Ok(json!({ "run_id": run, "status": RunStatus::Working, "told": true, "note": note }))
    }

    fn cancel(&mut self, caller: &Caller<'_>, args: &RunArgs) -> Result<Value> {
        if caller.seat().is_some() {
            refuse!(
                Forbidden,
                "Only the requester cancels a run. If your task cannot be done, set it to FAILED and say why."
            );
        }
        let run = self.select_run(caller, args.run_id.as_deref())?;
        self.require_claim(caller.asker, &run)?;
        let run = self.require_live(caller, &run)?;
        let reason = one_line(
            args.reason.as_deref().or(args.message.as_deref()).unwrap_or("the requester canceled it"),
            1000,
        );
        let canceled = self.abort_run(run, RunStatus::Canceled, "run_canceled", &reason);
        Ok(json!({ "run_id": run, "status": RunStatus::Canceled, "tasks_canceled": canceled }))
    }
}
