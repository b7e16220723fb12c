//! An engine whose team works in the project `shop`, and the host that does its git jobs and checks.

use std::ops::{Deref, DerefMut};

use serde_json::{Value, json};
use troupe_core::git::{GitJob, GitReport};
use troupe_core::{CheckOutcome, Effect, Launch, Origin, Request, calls};

pub use crate::harness::*;
use crate::repository::{Files, Repository, report};

pub const BRANCH: &str = "troupe/r0001";

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Git(Box<GitJob>),
    Check { command: Vec<String>, cwd: String },
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: String,
    /// A git job's step, or a check's program.
    pub name: String,
    pub work: Work,
}

pub struct Shop {
    world: World,
    pub repository: Repository,
    pub config: Value,
    jobs: Vec<Job>,
    effects_seen: usize,
    /// The names of the jobs that were carried out.
    pub done: Vec<String>,
}

impl Deref for Shop {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Shop {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

/// Gives the team `dev` the project, whose `verify` is `test`.
pub fn in_shop(config: Value) -> Value {
    let project = json!({ "path": "/repos/shop", "verify": ["test"] });
    merged(json!({ "projects": { "shop": project }, "teams": { "dev": { "projects": ["shop"] } } }), config)
}

pub fn plain() -> Value {
    in_shop(peers(json!({})))
}

pub fn with_workflow(workflow: Value) -> Value {
    in_shop(peers(json!({ "workflow": workflow })))
}

pub fn gated(gate: Value) -> Value {
    with_workflow(json!({ "gates": { "COMPLETED": gate } }))
}

pub fn with_project(config: Value, settings: Value) -> Value {
    merged(config, json!({ "projects": { "shop": settings } }))
}

/// Another person, in another chat.
pub fn stranger() -> Origin {
    let mut origin = requester().in_session("agent:main:telegram:group:8").in_chat("telegram", "8");
    origin.sender = Some("99".into());
    origin
}

impl Shop {
    pub fn new(config: Value) -> Self {
        Self::around(World::new(config.clone()), config)
    }

    pub fn around(world: World, config: Value) -> Self {
        Self { world, repository: Repository::default(), config, jobs: vec![], effects_seen: 0, done: vec![] }
    }

    /// The run has these tasks, and its first members are at work.
    pub fn running(config: Value, tasks: Value) -> Self {
        let mut shop = Self::new(config);
        shop.start(tasks);
        shop.drain();
        shop
    }

    /// A run that has put the file `page` on its branch, and has reported.
    pub fn finished() -> Self {
        let mut shop = Self::running(plain(), json!([task("web")]));
        shop.deliver("web", "page", "A form");
        shop
    }

    /// The jobs that the host has yet to do, oldest first.
    pub fn jobs(&mut self) -> &mut Vec<Job> {
        for effect in &self.world.effects[self.effects_seen..] {
            match effect.clone() {
                Effect::Git { id, job, .. } => {
                    let name = json!(job)["step"].as_str().unwrap().to_owned();
                    self.jobs.push(Job { id, name, work: Work::Git(job) });
                }
                Effect::Check { id, command, cwd, .. } => {
                    let name = command[0].clone();
                    self.jobs.push(Job { id, name, work: Work::Check { command, cwd: cwd.unwrap() } });
                }
                Effect::CancelCheck { id, .. } => self.jobs.retain(|job| job.id != id),
                _ => {}
            }
        }
        self.effects_seen = self.world.effects.len();
        &mut self.jobs
    }

    pub fn waiting(&mut self) -> String {
        Vec::from_iter(self.jobs().iter().map(|job| job.name.as_str())).join(" ")
    }

    /// Does a job, and gives the report that the host would send.
    pub fn carry_out(&mut self, job: &Job) -> Request {
        self.done.push(job.name.clone());
        match &job.work {
            Work::Git(git) => calls::git_ended(&job.id, self.repository.carry_out(git)).into(),
            Work::Check { command, cwd } => match self.repository.passes(command, cwd) {
                true => calls::check_ended(&job.id, CheckOutcome::Passed, "7 passed").into(),
                false => calls::check_ended(&job.id, CheckOutcome::Failed, "1 failed").into(),
            },
        }
    }

    pub fn complete(&mut self, job: &Job) {
        let report = self.carry_out(job);
        self.send(report).unwrap();
    }

    pub fn next_job(&mut self) -> Option<Job> {
        (!self.jobs().is_empty()).then(|| self.jobs.remove(0))
    }

    pub fn drain(&mut self) {
        while let Some(job) = self.next_job() {
            self.complete(&job);
            assert!(self.done.len() < 10_000, "the jobs never end");
        }
    }

    /// Does the jobs before the first of this name, and leaves that one to the caller.
    #[track_caller]
    pub fn until(&mut self, name: &str) -> Job {
        while let Some(job) = self.next_job() {
            if job.name == name {
                return job;
            }
            self.complete(&job);
        }
        panic!("there was no {name} after {:?}", self.done);
    }

    /// Has the next job of this name end with this report, and not be done.
    #[track_caller]
    pub fn end_as(&mut self, name: &str, fields: Value) {
        let (job, report): (_, GitReport) = (self.until(name), report(fields));
        self.send(calls::git_ended(&job.id, report)).unwrap();
    }

    /// The gateway is killed with its jobs, and comes back a day later.
    pub fn kill(&mut self) {
        self.jobs().clear();
        self.world.restart(self.config.clone(), DAY);
    }

    #[track_caller]
    pub fn launch(&self, member: &str) -> Launch {
        let turn = self.turn(member).id;
        let launch = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Wake { id, launch, .. } if *id == turn => launch.clone(),
            _ => None,
        });
        launch.unwrap_or_default()
    }

    #[track_caller]
    pub fn folder(&self, member: &str) -> String {
        self.launch(member).folder.expect("the turn has a folder")
    }

    #[track_caller]
    pub fn files_of(&mut self, member: &str) -> &mut Files {
        let folder = self.folder(member);
        &mut self.repository.worktrees.get_mut(&folder).expect("the worktree is there").files
    }

    #[track_caller]
    pub fn write(&mut self, member: &str, file: &str, text: &str) {
        self.files_of(member).insert(file.into(), text.into());
    }

    /// The member writes a file, completes its task and ends its turn.
    #[track_caller]
    pub fn hand_in(&mut self, member: &str, file: &str, text: &str) {
        self.write(member, file, text);
        self.finish(member, "Done");
    }

    /// The same, and the host does all that follows.
    #[track_caller]
    pub fn deliver(&mut self, member: &str, file: &str, text: &str) {
        self.hand_in(member, file, text);
        self.drain();
    }

    /// What a branch has besides the first commit's file, as "file=text file=text".
    #[track_caller]
    pub fn on(&self, branch: &str) -> String {
        let added = self.repository.files(branch).iter().filter(|(name, _)| *name != "README");
        Vec::from_iter(added.map(|(name, text)| format!("{name}={text}"))).join(" ")
    }

    pub fn commits_on(&self, branch: &str) -> usize {
        self.repository.history(&self.repository.branches[branch]).count() - 1
    }

    pub fn times_done(&self, name: &str) -> usize {
        self.done.iter().filter(|done| *done == name).count()
    }

    #[track_caller]
    pub fn require_nothing_live(&self) {
        let kinds = ["run", "task", "branch", "worktree", "operation"];
        let live = self.store.live.keys().find(|(kind, _)| kinds.contains(&kind.as_str()));
        assert_eq!((live, self.repository.worktrees.len(), self.engine.next_deadline()), (None, 0, None));
    }
}
