//! What a person reads about teams, runs and tasks.

use serde::{Deserialize, Serialize};

topic! {
    Board;
    BoardCommand: ListTeams, ShowOverview, ShowTeam, ShowRun, ExplainTask, ShowResult, ShowAttempts, ListLearnings, RemoveLearning;
    BoardReply: Board
}

/// Lists the teams, and any errors in their config. `/team` alone does the same.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListTeams;

/// Shows the task boards of all that is under way. The owner also sees each team's and the gateway's costs, for
/// today and this month.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowOverview;

/// With a team's name, it shows that team's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowTeam;

/// With an id, it shows that run's board, each member's turns, tokens and cost, and the result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowRun;

/// Says how a task was routed, and what it waits for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ExplainTask;

/// Gives all of a run's result, a page at a time. For a task it gives its work and documents, or its question,
/// feedback or failure.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowResult {
    /// From 1.
    pub page: usize,
}

/// Shows each attempt at a task: the briefing, tool calls, last words, verdicts, time and cost of each turn. It
/// includes the reviewer's turns, and those from the runs that this one goes on from. With a run's id, it shows
/// the turns that belong to no task, such as the orchestrator's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowAttempts {
    pub page: usize,
}

/// Lists what a team has learned from this chat's runs, with a number for each. The terminal sees every chat's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListLearnings {
    pub page: usize,
}

/// `remove` deletes the learning with that number.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RemoveLearning {
    pub id: u64,
}

#[derive(Serialize)]
pub(crate) struct Board {
    pub text: String,
}
