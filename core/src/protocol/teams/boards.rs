//! What a person reads about teams, runs and tasks.

use serde::{Deserialize, Serialize};

topic! {
    Board;
    BoardCommand: ListTeams, ShowOverview, ShowTeam, ShowRun, ExplainTask, ShowResult;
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

#[derive(Serialize)]
pub(crate) struct Board {
    pub text: String,
}
