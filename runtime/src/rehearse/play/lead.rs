//! The orchestrator: it plans, decides on failures and questions, and sums up.

use troupe_core::calls::{self, NewTask};
use troupe_core::view::{Part, Task, TaskStatus};

use super::scene::Scene;
use super::turns::Turn;

/// It goes by the tasks as they are at the end of its turn, which may differ from what it was woken for.
pub(super) fn lead(scene: &mut Scene<'_>, turn: &Turn) {
    let tasks = scene.all_tasks();
    if tasks.is_empty() {
        plan(scene, turn);
    } else if !decide(scene, turn, &tasks) && tasks.iter().all(|task| task.status.has_ended()) {
        sum_up(scene, turn, &tasks);
    }
}

fn plan(scene: &mut Scene<'_>, turn: &Turn) {
    let (workers, count) = (staff(scene, turn), scene.dice.between(1, scene.dice.most_tasks()));
    let mut task = |number: usize| {
        let worker = scene.dice.pick(&workers).unwrap_or(&turn.member);
        let task = NewTask::new(format!("Part {number}")).name(format!("part{number}")).assign_to(worker);
        task.after((number > 1 && scene.dice.toss()).then(|| format!("part{}", number - 1)))
    };
    let tasks = Vec::from_iter((1..=count).map(&mut task));
    scene.tell(&turn.member, |_| format!("plans {count} task{}", if count == 1 { "" } else { "s" }));
    scene.send(calls::create_tasks(&turn.origin, tasks));
}

/// Those whom it gives tasks, spawned ones included. An approver is left to approve, if anyone else can work.
fn staff(scene: &mut Scene<'_>, turn: &Turn) -> Vec<String> {
    let team = &scene.script.team;
    let works = |place: &usize| ![team.orchestrator, team.approver].contains(&Some(*place));
    let places = (0..team.members.len()).filter(works);
    let mut workers = Vec::from_iter(places.map(|place| team.members[place].name.clone()));
    let most = team.free_places.min(scene.dice.most_tasks());
    for number in 1..=scene.dice.between(usize::from(workers.is_empty()).min(most), most) {
        let name = format!("spawned-{number}");
        if scene.send(calls::spawn_member(&turn.origin, &name, "Does a part")) {
            workers.push(name);
        }
    }
    if workers.is_empty() {
        workers.extend(team.approver.map(|place| team.members[place].name.clone()));
    }
    workers
}

/// Retries each failure once, and answers half of the questions. True if that set any work going.
fn decide(scene: &mut Scene<'_>, turn: &Turn, tasks: &[Task]) -> bool {
    let mut has_acted = false;
    for task in tasks {
        let is_item = matches!(task.part, Some(Part::Item { .. }));
        let is_command = scene.place_of_stage(task).is_some_and(|it| scene.script.team.stages[it].is_command);
        let (verb, status) = match task.status {
            TaskStatus::Failed if !is_item && !scene.retried.contains(&task.id) => {
                scene.retried.push(task.id.clone());
                ("retries", TaskStatus::Pending)
            }
            TaskStatus::InputRequired if !is_command && task.assignee != turn.member && scene.dice.toss() => {
                ("answers for", TaskStatus::Working)
            }
            _ => continue,
        };
        scene.tell(&turn.member, |scene| format!("{verb} {}", scene.title(&task.id)));
        has_acted |= scene.send(calls::update_task(&turn.origin, &task.id).status(status).message("Go on"));
    }
    has_acted
}

/// Work that it has planned itself, it may find wanting.
fn sum_up(scene: &mut Scene<'_>, turn: &Turn, tasks: &[Task]) {
    let last = tasks.last().filter(|task| task.stage.is_none() && task.status == TaskStatus::Completed);
    if let Some(task) = last.filter(|_| scene.script.team.approver.is_none() && scene.dice.rejects(true)) {
        scene.tell(&turn.member, |_| format!("sends {} back", task.id));
        let revise = calls::update_task(&turn.origin, &task.id).status(TaskStatus::RevisionRequested);
        if scene.send(revise.message("Mend it")) {
            return;
        }
    }
    scene.tell(&turn.member, |_| "sums up".to_owned());
    scene.send(calls::complete_run(&turn.origin, "This is what the team has made"));
}
