//! What a person is told of the files that come with a notice, and of those that do not.

use super::pages::{opening, result_command};
use crate::base::ids::RunId;
use crate::base::limits::{FILES_PER_NOTICE, KEPT_BYTES_PER_FILE, KEPT_BYTES_PER_TASK, KEPT_FILES_PER_TASK};
use crate::base::text::{count, one_line};
use crate::protocol::kept_files::Flaw;

pub(super) const LIST_THEM: &str =
    " List each file that you made for the requester in \"deliverables\", or they will not get it.";
const PATH_CHARS: usize = 300;
const START_CHARS: usize = 1500;

/// What the files of a result change in its notice.
#[derive(Default)]
pub(crate) struct Enclosures {
    /// What to show of a result that is sent as a file.
    pub start: Option<String>,
    pub remarks: Option<String>,
    /// Whether every document is among them.
    pub has_documents: bool,
}

pub(crate) fn result_name(id: &str) -> String {
    format!("{id}-result.md")
}

/// It leaves room in the post for the notice's other lines.
pub(crate) fn start_of(text: &str, post_chars: Option<usize>, name: &str, id: &str) -> String {
    let start = opening(text, post_chars.map_or(START_CHARS, |chars| START_CHARS.min(chars / 2)));
    format!("{start}\n\nThat is the start. {name} has all of it, and so has {}.", result_command(id))
}

pub(crate) fn refused(path: &str, flaw: &Flaw) -> String {
    let why = match flaw {
        Flaw::Missing => "it was not there when its task was handed in",
        Flaw::Outside => "it is outside the run's own folders, or is a link that leads out of them",
        Flaw::BesideState => {
            "its workspace also holds the gateway's state, so nothing leaves it. Give the member a workspace of its own"
        }
        Flaw::Hidden => "it is a hidden file, or is in a hidden folder",
        Flaw::Withheld => "it is one of the agent's own files, or one that the project copies into worktrees",
        Flaw::NotAFile => "it is not a plain file",
        Flaw::EmptyFolder => "it is a folder with no files that this run made",
        Flaw::HardLinked => "it is a hard link, so it may be a file from anywhere",
        Flaw::OutOfHours => "it was written while this run was not at work, so it may be another chat's",
        Flaw::OfOtherRun => "another run made it",
        Flaw::TooLarge => &format!("it is larger than {}", size(KEPT_BYTES_PER_FILE)),
        Flaw::TooMany => &format!(
            "a task hands over at most {KEPT_FILES_PER_TASK} files and {}, and this goes past that",
            size(KEPT_BYTES_PER_TASK)
        ),
        Flaw::Unreadable(cause) => &format!("it could not be read: {}", one_line(cause, 100)),
    };
    format!("{}: {why}.", one_line(path, PATH_CHARS))
}

pub(crate) fn never_kept(location: &str) -> String {
    format!("{}: no copy was kept when it was handed in.", one_line(location, PATH_CHARS))
}

pub(crate) fn no_document(key: &str) -> String {
    format!("{}: there is no such document now.", one_line(key, PATH_CHARS))
}

pub(crate) fn changed(name: &str, original: &str) -> String {
    format!("{name}, now at {}", one_line(original, PATH_CHARS))
}

pub(crate) fn empty(name: &str) -> String {
    format!("{name}: it is empty.")
}

pub(crate) fn past_limit(name: &str, bytes: u64, most: u64) -> String {
    format!("{name}: it has {}, and this chat takes {}.", size(bytes), size(most))
}

pub(crate) fn with_place(why: &str, place: &str) -> String {
    format!("{why} It is at {place}")
}

/// `copies` is the folder with all of the run's.
pub(crate) fn remarks(
    named: &[String],
    left_out: &[String],
    changed: &[String],
    surplus: usize,
    (run, copies): (RunId, &str),
) -> Option<String> {
    let section = |title: &str, lines: &[String]| {
        let shown: String = lines.iter().take(FILES_PER_NOTICE).map(|line| format!("\n- {line}")).collect();
        (!lines.is_empty()).then(|| format!("{title}{shown}"))
    };
    let unnamed = |lines: &[String]| lines.len().saturating_sub(FILES_PER_NOTICE);
    let more = surplus + unnamed(named) + unnamed(left_out);
    let more = (more > 0).then(|| {
        format!(
            "There is no room here for {}. The run's files are under {copies}, and this saves them: openclaw troupe watch {run} --out <folder>",
            count(more, "more file")
        )
    });
    let parts = [
        section("This chat takes no files. They are on the gateway's machine:", named),
        section("Not sent:", left_out),
        more,
        section("These are as they were handed in, and have been changed since:", changed),
    ];
    parts.into_iter().flatten().reduce(|all, next| format!("{all}\n\n{next}"))
}

/// Rounded up, so that a file just past a limit does not seem to be within it.
fn size(bytes: u64) -> String {
    let (unit, name) = match bytes {
        0..1000 => return count(bytes as usize, "byte"),
        1000..1_000_000 => (100, "kB"),
        _ => (100_000, "MB"),
    };
    format!("{} {name}", bytes.div_ceil(unit) as f64 / 10.0)
}
