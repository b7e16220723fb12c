//! A pull request's words, and how shipping ended.

use super::changes::totals;
use super::hand_over::{unfinished_work, verdict};
use super::sections::fenced;
use crate::base::text::{clip, count, one_line};
use crate::protocol::RunStatus;
use crate::protocol::git::PullRequest;
use crate::protocol::view::Shipment;
use crate::teams::branches::Branch;
use crate::teams::runs::Run;

const TITLE_CHARS: usize = 100;
/// Two of these fit in GitHub's 65,536.
const SECTION_CHARS: usize = 20_000;

/// Its title and its body. Others' words are fenced, so that they mention nobody and close no issue.
pub(crate) fn pull_request(run: &Run, branch: &Branch) -> (String, String) {
    let section = |title, text: &str| format!("## {title}\n\n{}", fenced("", &clip(text, SECTION_CHARS)));
    let ending = match run.status() {
        RunStatus::Completed => String::new(),
        status => format!(" The run ended as {status}, so the work may be incomplete."),
    };
    let parts = [
        Some(format!("Made by Troupe in run {}: {}.{ending}", run.id, totals(&branch.changes))),
        unfinished_work(branch),
        Some(section("Goal", &run.goal)),
        run.end.as_ref().and_then(|end| Some(section("Result", end.result.as_ref()?))),
        verdict(branch).map(|verdict| format!("## Checks\n\n{verdict}")),
    ];
    let first_line = run.goal.trim().lines().next().unwrap_or_default().replace(char::is_control, " ");
    (one_line(&first_line, TITLE_CHARS), Vec::from_iter(parts.into_iter().flatten()).join("\n\n"))
}

pub(crate) fn pushed(branch: &Branch, remote: &str, request: PullRequest) -> Shipment {
    let (words, pull_request) = match request {
        PullRequest::Opened { url } => (format!("Opened the pull request {url}"), Some(url)),
        PullRequest::Found { url } => (format!("Its pull request is {url}"), Some(url)),
        PullRequest::NotOpened { cause } => {
            (format!("No pull request was opened, because {}", one_line(&cause, 500)), None)
        }
    };
    Shipment { is_pushed: true, pull_request, text: format!("Pushed {} to {remote}. {words}", branch.name()) }
}

pub(crate) fn held_back(branch: &Branch, remote: &str, commits: usize) -> Shipment {
    let (base, commits) = (&branch.opened().base, count(commits, "commit"));
    let cause = format!(
        "that would also publish {commits} of {base} that {remote} does not have. Push {base} first, or send \
         /team ship {} anyway",
        branch.run
    );
    failed(branch, &cause)
}

pub(crate) fn failed(branch: &Branch, cause: &str) -> Shipment {
    not_pushed(branch, format!("{} was not pushed, because {cause}", branch.name()))
}

pub(crate) fn unreported(branch: &Branch) -> Shipment {
    let text = format!(
        "It is not known whether {} was pushed, because the host did not report within an hour. It is safe to \
         send /team ship {} again.",
        branch.name(),
        branch.run
    );
    not_pushed(branch, text)
}

fn not_pushed(branch: &Branch, text: String) -> Shipment {
    let pull_request = branch.shipment.as_ref().and_then(|earlier| earlier.pull_request.clone());
    Shipment { is_pushed: false, pull_request, text }
}
