//! Has a task's files copied when it is handed in, and deleted with its run.

use std::path::Path;

use super::folder_of;
use super::own_times::OwnTimes;
use crate::base::file_name::safe_name;
use crate::base::ids::TaskId;
use crate::base::limits::{KEPT_BYTES_PER_FILE, KEPT_BYTES_PER_TASK, KEPT_FILES_PER_TASK, SURVEYED_PER_TASK};
use crate::protocol::kept_files::{FileJob, Flaw, Original, OwnFolder, Survey, Surveyed};
use crate::protocol::{DeliverableKind, Effect};
use crate::teams::branches::Place;
use crate::teams::context::{DirectsHost, Event, World, WritesTasks};
use crate::teams::runs::Run;
use crate::teams::tasks::{Deliverable, Edit, Kept, KeptFile, Task, TaskEvent};

/// What the host keeps in an agent's workspace: who it is, what it remembers of every chat, and their uploads.
const AGENT_FILES: [&str; 12] = [
    "AGENTS.md",
    "BOOT.md",
    "BOOTSTRAP.md",
    "DREAMS.md",
    "HEARTBEAT.md",
    "IDENTITY.md",
    "MEMORY.md",
    "SOUL.md",
    "TOOLS.md",
    "USER.md",
    "media/inbound",
    "memory",
];

pub(crate) fn keep_handed_in_files<'a>(cx: &mut (impl WritesTasks<'a> + DirectsHost<'a>), event: &Event) {
    let Event::Task(TaskEvent::HandedIn(id)) = *event else { return };
    let (task, run) = (cx.task(id), &cx.runs[&cx.task(id).run]);
    if files_of(task).next().is_none() || !cx.keeps_files_of(run.id) {
        return;
    }
    let mut keeper = Keeper::new(cx, run, task);
    let kept = Vec::from_iter(task.deliverables.iter().map(|item| keeper.keep(item)));
    let jobs = keeper.jobs;
    cx.edit_task(id, Edit::KeptFiles(kept));
    jobs.into_iter().for_each(|job| cx.add_effect(Effect::files(job)));
}

/// For a run that is pruned. One that was resumed leaves its files to the run that went on.
pub(crate) fn forget_files<'a>(cx: &mut impl DirectsHost<'a>, run: &Run) {
    if run.resumed_as.is_none() && cx.archive.state_folder().is_some() {
        cx.add_effect(Effect::files(FileJob::Forget { run: run.first_id().to_string() }));
    }
}

fn files_of(task: &Task) -> impl Iterator<Item = &Deliverable> {
    task.deliverables.iter().filter(|item| item.kind == DeliverableKind::File)
}

/// One hand-in.
struct Keeper<'k, 'a> {
    world: &'k World<'a>,
    run: &'k Run,
    worktree: &'k str,
    survey: Survey,
    times: OwnTimes<'k, 'a>,
    files_left: usize,
    bytes_left: u64,
    jobs: Vec<FileJob>,
}

impl<'k, 'a> Keeper<'k, 'a> {
    fn new(world: &'k World<'a>, run: &'k Run, task: &Task) -> Self {
        let survey = survey_for(world, run, task.id);
        let worktree = world.worktrees.folder_of(Place::of_task(run.id, task.id)).unwrap_or_default();
        let (files_left, bytes_left) = (KEPT_FILES_PER_TASK, KEPT_BYTES_PER_TASK);
        let times = OwnTimes::new(world, run, task);
        Self { world, run, worktree, survey, times, files_left, bytes_left, jobs: Vec::new() }
    }

    fn keep(&mut self, item: &Deliverable) -> Vec<KeptFile> {
        if item.kind != DeliverableKind::File {
            return Vec::new();
        }
        self.survey.path = Path::new(self.worktree).join(&*item.location).to_string_lossy().into_owned();
        let found = self.world.archive.survey(&self.survey);
        self.survey.most = self.survey.most.saturating_sub(found.len());
        let whole = |flaw| KeptFile { within: "".into(), kept: Kept::Refused(flaw) };
        let mut files = Vec::new();
        for Surveyed { within, verdict } in found {
            let earlier = item.files.iter().find(|file| *file.within == within).map(|file| &file.kept);
            let verdict = verdict.and_then(|original| match original.touched {
                Some(time) if !self.times.include(time) => Err(Flaw::OutOfHours),
                _ => Ok(original),
            });
            let is_foreign = matches!(verdict, Err(Flaw::OfOtherRun | Flaw::OutOfHours));
            // Even the name of another chat's file is that chat's.
            if is_foreign && earlier.is_none() && !within.is_empty() {
                continue;
            }
            let Some(left) = self.files_left.checked_sub(1) else {
                files.push(whole(Flaw::TooMany));
                break;
            };
            self.files_left = left;
            let kept = match (verdict, earlier) {
                (Ok(original), _) => self.copy(original, &format!("{}/{within}", item.location)),
                // Another run has written over it since this task's last hand-in.
                (Err(_), Some(earlier)) if is_foreign => earlier.clone(),
                (Err(flaw), _) => Kept::Refused(flaw),
            };
            files.push(KeptFile { within: within.into(), kept });
        }
        if files.is_empty() { vec![whole(Flaw::EmptyFolder)] } else { files }
    }

    fn copy(&mut self, original: Original, named: &str) -> Kept {
        let bytes = original.bytes;
        if bytes > KEPT_BYTES_PER_FILE {
            return Kept::Refused(Flaw::TooLarge);
        }
        let Some(left) = self.bytes_left.checked_sub(bytes) else { return Kept::Refused(Flaw::TooMany) };
        self.bytes_left = left;
        let to = format!("{}/out/{}/{}", folder_of(self.world, self.run), original.version, safe_name(named));
        let kept = Kept::Copy { path: to.as_str().into(), bytes };
        self.jobs.push(FileJob::Keep { original, run: self.survey.run.clone(), to });
        kept
    }
}

/// Whether the file that was copied has been written since, by no other run that we know of.
pub(super) fn has_changed(world: &World<'_>, run: &Run, id: TaskId, (original, copy): (&str, &str)) -> bool {
    let survey = Survey { path: original.to_owned(), most: 1, ..survey_for(world, run, id) };
    let is_other = |now: &Original| !copy.contains(&format!("/{}/", now.version));
    world.archive.survey(&survey).iter().any(|found| found.verdict.as_ref().is_ok_and(is_other))
}

/// It has no path yet.
fn survey_for(world: &World<'_>, run: &Run, id: TaskId) -> Survey {
    Survey {
        path: String::new(),
        folders: own_folders(world, run, id),
        run: folder_of(world, run),
        most: SURVEYED_PER_TASK,
    }
}

/// The task's worktree, and each folder in which a member of the run was when it named a file. A member may
/// go on with a teammate's file, since it is given the full path.
fn own_folders(world: &World<'_>, run: &Run, id: TaskId) -> Vec<OwnFolder> {
    let project = || world.configured_team_of(run.id)?.project(&world.branches.get(&run.id)?.project);
    let worktree = world.worktrees.folder_of(Place::of_task(run.id, id));
    let mut folders = Vec::from_iter(worktree.map(|path| OwnFolder {
        path: path.to_owned(),
        withheld: project().map(|project| project.furnishing.copy.clone()).unwrap_or_default(),
        is_shared: false,
    }));
    // In a project each teammate has the files in a worktree of its own.
    for task in world.tasks.of_run(run.id).filter(|task| worktree.is_none() || task.id == id) {
        for path in files_of(task).filter_map(|item| item.named_in.as_deref()) {
            if folders.iter().all(|known| known.path != path) {
                // Where a command-line member works, that is a repository's file.
                let exempt = (task.submitted_in.as_deref() == Some(path)).then_some("AGENTS.md");
                let withheld = AGENT_FILES.into_iter().filter(|name| exempt != Some(name)).map(str::to_owned);
                folders.push(OwnFolder {
                    path: path.to_owned(),
                    withheld: withheld.collect(),
                    is_shared: true,
                });
            }
        }
    }
    folders
}
