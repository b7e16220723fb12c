//! What a person reads about teams, runs and tasks.

use super::finding::live_runs_of;
use super::rights::Permit;
use crate::base::ids::TaskId;
use crate::base::refusal::{Refusal, Result, refusal};
use crate::base::text::list;
use crate::chat::rights::Claim;
use crate::protocol::teams::boards::{
    Board, ExplainTask, ListTeams, ShowAttempts, ShowOverview, ShowResult, ShowRun, ShowTeam,
};
use crate::teams::callers;
use crate::teams::context::World;
use crate::teams::prompts::{self, costs, hand_over, pages};
use crate::teams::recording::{Viewer, attempts_at};
use crate::teams::runs::Run;
use crate::teams::tasks::Status;

pub(super) fn teams(world: &World<'_>, permit: &Permit<'_>, _: ListTeams) -> Result<Board> {
    Ok(Board { text: prompts::list_teams(world, permit.asker) })
}

pub(super) fn overview(world: &World<'_>, permit: &Permit<'_>, _: ShowOverview) -> Result<Board> {
    let (person, all) = (permit.asker, &world.config.teams.valid);
    let teams = all.iter().filter(|team| team.admits_person(person));
    let working =
        teams.filter(|team| !callers::working_runs(world, person, &team.name).is_empty() || all.len() == 1);
    let runs = working.clone().flat_map(|team| callers::working_runs(world, person, &team.name));
    let mut boards =
        working.map(|team| prompts::team_board(world, person, team)).collect::<Result<Vec<_>>>()?;
    let halted: Vec<_> = live_runs_of(world, person).filter(|run| run.awaits_config).collect();
    for run in &halted {
        boards.push(prompts::run_board(world, run)?);
    }
    let costs = costs::period_lines(world, person, all.iter());
    if boards.is_empty() {
        return Ok(with_costs(prompts::list_teams(world, person), costs));
    }
    let runs = runs.chain(halted.iter().map(|run| run.id)).collect();
    Ok(with_costs(prompts::boards_or_lines(world, boards.join("\n\n"), runs), costs))
}

fn with_costs(mut text: String, costs: Vec<String>) -> Board {
    text.extend((!costs.is_empty()).then(|| format!("\n\n{}", costs.join("\n"))));
    Board { text }
}

pub(super) fn team(world: &World<'_>, permit: &Permit<'_>, _: ShowTeam) -> Result<Board> {
    let costs = costs::period_lines(world, permit.asker, [permit.team()].into_iter());
    Ok(with_costs(prompts::team_board(world, permit.asker, permit.team())?, costs))
}

pub(super) fn run(world: &World<'_>, permit: &Permit<'_>, _: ShowRun) -> Result<Board> {
    let run = permit.run();
    let may_read = permit.asker.claim_to(&run.origin) == Claim::Full;
    let mut board = prompts::run_board(world, run)?;
    if let Some(branch) = world.load_branch(run.id)?.filter(|_| may_read) {
        let parts = [hand_over::hand_over(run, &branch), branch.shipment.map(|shipment| shipment.text)];
        board.extend(parts.into_iter().flatten().map(|part| format!("\n\n{part}")));
    }
    // Asking by id is the way to a result whose post was lost.
    let text = match result_of(run).filter(|_| may_read) {
        Some(result) => {
            pages::fitted(format!("{board}\n\n{result}"), &format!("/team result {} has it all.", run.id))
        }
        None => board,
    };
    Ok(Board { text })
}

pub(super) fn explain(world: &World<'_>, permit: &Permit<'_>, _: ExplainTask) -> Result<Board> {
    Ok(Board { text: prompts::explain_task(world, permit.task()) })
}

pub(super) fn result(
    world: &World<'_>,
    permit: &Permit<'_>,
    ShowResult { page }: ShowResult,
) -> Result<Board> {
    let run = permit.run();
    let Some(task) = &permit.task else {
        let text = prompts::proposals::text(world, run).or_else(|| result_of(run).map(str::to_owned));
        return Ok(Board { text: pages::page(&text.ok_or_else(|| no_result(world, run))?, page, run.id)? });
    };
    let page = pages::page(&prompts::account(world, run, task), page, task.id)?;
    let page = if page.is_empty() { "It has no result." } else { &page };
    Ok(Board {
        text: format!("{} by {} is {}.\n\n{page}", task.id_and_name(), task.doer(), prompts::status_of(task)),
    })
}

pub(super) fn attempts(
    world: &World<'_>,
    permit: &Permit<'_>,
    ShowAttempts { page }: ShowAttempts,
) -> Result<Board> {
    let (run, task) = (permit.run(), permit.task.as_ref());
    let text = prompts::attempts_text(
        world,
        run,
        task,
        &attempts_at(world, Viewer::Person(permit.asker), run, task)?,
    );
    let id = task.map_or_else(|| run.id.to_string(), |task| task.id.to_string());
    Ok(Board { text: pages::page_of("show", &text, page, id)? })
}

fn result_of(run: &Run) -> Option<&str> {
    run.end.as_ref()?.result.as_deref()
}

fn no_result(world: &World<'_>, run: &Run) -> Refusal {
    let done = list(world.task_ids(run, &[Status::Completed], TaskId(0)));
    refusal!(
        Conflict,
        "Run {} is {}, and has no result. Completed tasks: {done}. /team result with a task's id shows its work.",
        run.id,
        run.status()
    )
}
