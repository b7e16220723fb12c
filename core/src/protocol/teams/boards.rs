//! What a person reads about teams, runs and tasks.

use serde::{Deserialize, Serialize};

topic! {
    Board;
    BoardCommand: ListTeams, ShowOverview, ShowTeam, ShowRun, ExplainTask, ShowResult, ShowAttempts, ListLearnings, RemoveLearning;
    BoardReply: Board
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListTeams;

/// The boards of all that is under way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowOverview;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowTeam;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowRun;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ExplainTask;

/// All of a run's result, or of a task's work or question.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowResult {
    /// From 1.
    pub page: usize,
}

/// What members were told and did for a task, or for a run besides its tasks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ShowAttempts {
    pub page: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ListLearnings {
    pub page: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RemoveLearning {
    pub id: u64,
}

#[derive(Serialize)]
pub(crate) struct Board {
    pub text: String,
}
