//! What `/team` can do.
//!
//! Words in capitals are yours to fill in, and those in brackets are optional. `/team help` lists the commands,
//! and `openclaw troupe team` takes the same words in a terminal. `/team TEAM` and `/team RUN` are short for
//! `status`, and `/team stop TEAM` cancels all of your runs in that team.
//!
//! Runs have ids like `r0007`, and tasks like `t0042`. A command with no id means this chat's run or task, so
//! an id is needed only for another chat's, or when there are several. A task's id can stand for its run's,
//! except in `approve` and `reject`. `show`, `redo`, `skip`, `why` and `result` also take the name of a stage
//! or a planned task, and look for it in this chat's live runs, or with none, in its latest run. A member needs
//! its team's name only if several teams have such a member.

pub(super) const VERBS: [&str; 23] = [
    "list",
    "status",
    "why",
    "show",
    "redo",
    "skip",
    "pause",
    "learnings",
    "agents",
    "logs",
    "help",
    "result",
    "diff",
    "ship",
    "stop",
    "tell",
    "approve",
    "reject",
    "answer",
    "resume",
    "schedules",
    "start",
    "stop-agent",
];

pub(super) const HELP: &str = "/team list: the teams\n\
    /team status [team, run or task]: the task board\n\
    /team why TASK: why a task is where it is\n\
    /team show TASK [page]: what its members were told, and did\n\
    /team result RUN or TASK [page]: all of its result\n\
    /team diff [run or task] [page]: what it changed in its project\n\
    /team ship RUN: push its branch, and open a pull request\n\
    /team stop TEAM or RUN: cancel it\n\
    /team tell [run] TEXT: add to what a run is to do\n\
    /team approve [task or run] [note]\n\
    /team reject [task or run] FEEDBACK\n\
    /team answer [task] ANSWER\n\
    /team redo TASK [advice]: do it again, and what was built on it\n\
    /team skip TASK: go on without it\n\
    /team pause RUN: start nothing new in it\n\
    /team resume RUN [advice]: go on from where it stopped or paused\n\
    /team learnings [team] [remove NUMBER]: what a team has learned\n\
    /team schedules [pause, resume or run] [NAME]: the runs that start by the clock\n\
    /team posts [retry or drop]: the posts that did not reach their chat\n\
    /team agents [team]: what each member is doing\n\
    /team logs TEAM/MEMBER: a command-line member's log\n\
    /team stop-agent TEAM/MEMBER: end its turns, and hold its work\n\
    /team start TEAM/MEMBER: let it work again";
