//! The files that go with a notice, within what its platform takes, and the words about the others.

use super::folder_of;
use super::keeping::has_changed;
use super::listing::{Content, Listed, Listing, listing, whole_path};
use super::names::distinct;
use crate::base::ids::{RunId, TaskId};
use crate::base::limits::FILES_PER_NOTICE;
use crate::protocol::kept_files::FileJob;
use crate::protocol::{Effect, OutFile};
use crate::teams::context::{DirectsHost, World};
use crate::teams::memory::Document;
use crate::teams::prompts::files_out::{self, Enclosures};
use crate::teams::prompts::{self, pages};
use crate::teams::runs::Run;
use crate::teams::tasks::Status;

/// The posts that a result may take. A longer one is easier to read as a file, so it is sent as one.
const POSTS_PER_TEXT: usize = 3;

/// The notice of a run's end. Whoever stopped a run is not sent what it had made so far.
pub(crate) fn with_result<'a>(cx: &mut impl DirectsHost<'a>, id: RunId) -> (String, Vec<OutFile>) {
    let run = &cx.runs[&id];
    let Some(mut parcel) = Parcel::new(cx, run, id.to_string()) else {
        return (prompts::ending_notice(cx, id, &Enclosures::default()), Vec::new());
    };
    let end = run.end.as_ref().expect("the run has ended");
    let start = end.result.as_ref().and_then(|result| parcel.add_if_long(result, &id.to_string()));
    let done = cx.tasks.of_run(id).filter(|task| task.status == Status::Completed && !end.was_stopped);
    parcel.add(listing(cx, run, &Vec::from_iter(done)));
    let has_documents = !end.was_stopped && !parcel.lacks_a_document;
    let text =
        prompts::ending_notice(cx, id, &Enclosures { start, remarks: parcel.remarks(), has_documents });
    let (files, jobs) = (parcel.files, parcel.jobs);
    jobs.into_iter().for_each(|job| cx.add_effect(Effect::files(job)));
    (text, files)
}

/// What a person is shown of a task that waits for them. Work to approve has its files.
pub(crate) fn with_account<'a>(cx: &mut impl DirectsHost<'a>, id: TaskId) -> (String, Vec<OutFile>) {
    let (task, run) = (cx.task(id), cx.task(id).run);
    let account = prompts::account(cx, &cx.runs[&run], task);
    if task.status != Status::InReview {
        return (account, Vec::new());
    }
    let tasks = Vec::from_iter(cx.tasks.items_in(id, Status::Completed).chain([task]).map(|it| it.id));
    with_files(cx, (run, &id.to_string()), account, &tasks)
}

/// The same for a run's plan or result.
pub(crate) fn with_proposal<'a>(cx: &mut impl DirectsHost<'a>, run: RunId) -> (String, Vec<OutFile>) {
    let account = prompts::proposals::text(cx, &cx.runs[&run]).unwrap_or_default();
    let done = cx.tasks.by().status.all(&(run, Status::Completed));
    with_files(cx, (run, &run.to_string()), account, &done)
}

fn with_files<'a>(
    cx: &mut impl DirectsHost<'a>,
    (run, id): (RunId, &str),
    account: String,
    tasks: &[TaskId],
) -> (String, Vec<OutFile>) {
    let (run, serial) = (&cx.runs[&run], cx.ledger().serial.last());
    let Some(mut parcel) = Parcel::new(cx, run, format!("{id}-{serial}")) else {
        return (account, Vec::new());
    };
    let start = parcel.add_if_long(&account, id);
    parcel.add(listing(cx, run, &Vec::from_iter(tasks.iter().map(|id| cx.task(*id)))));
    // First, since a long account is cut.
    let text = Vec::from_iter(parcel.remarks().into_iter().chain([start.unwrap_or(account)])).join("\n\n");
    let (files, jobs) = (parcel.files, parcel.jobs);
    jobs.into_iter().for_each(|job| cx.add_effect(Effect::files(job)));
    (text, files)
}

struct Parcel<'p, 'a> {
    world: &'p World<'a>,
    run: &'p Run,
    /// For the files that only this notice needs.
    folder: String,
    /// 0 where the host cannot upload.
    most_bytes: u64,
    post_chars: Option<usize>,
    files: Vec<OutFile>,
    jobs: Vec<FileJob>,
    /// Where each is that the host cannot upload.
    named: Vec<String>,
    left_out: Vec<String>,
    changed: Vec<String>,
    /// How many there was no room for.
    surplus: usize,
    lacks_a_document: bool,
}

impl<'p, 'a> Parcel<'p, 'a> {
    /// None for a host that has not asked for files.
    fn new(world: &'p World<'a>, run: &'p Run, notice: String) -> Option<Self> {
        let abilities = world.config.platforms.of(&run.origin);
        let most_bytes = abilities.file_bytes.filter(|_| world.archive.state_folder().is_some())?;
        let folder = format!("{}/posts/{notice}", folder_of(world, run));
        let (files, jobs, named, left_out, changed, surplus, lacks_a_document) = Default::default();
        let post_chars = abilities.post_chars;
        Some(Self {
            world,
            run,
            folder,
            most_bytes,
            post_chars,
            files,
            jobs,
            named,
            left_out,
            changed,
            surplus,
            lacks_a_document,
        })
    }

    /// Gives what the notice shows in its place, if the text is sent as a file.
    fn add_if_long(&mut self, text: &str, id: &str) -> Option<String> {
        let in_posts = self.post_chars.map_or(usize::MAX, |chars| chars.saturating_mul(POSTS_PER_TEXT));
        if pages::fits(text, in_posts) || text.len() as u64 > self.most_bytes {
            return None;
        }
        let name = files_out::result_name(id);
        let start = files_out::start_of(text, self.post_chars, &name, id);
        self.write(name, text.to_owned());
        Some(start)
    }

    fn add(&mut self, Listing { mut files, left_out }: Listing<'_>) {
        self.left_out = left_out;
        // The last tasks are the ones that build on the rest.
        if files.len() > FILES_PER_NOTICE {
            files.sort_by_key(|file| std::cmp::Reverse(file.task));
        }
        // A chat has no folders.
        let own = self.files.iter().map(|file| (TaskId(0), &*file.name));
        let last_parts = files.iter().map(|it| (it.task, it.name.rsplit('/').next().unwrap_or_default()));
        let names = distinct(&Vec::from_iter(own.chain(last_parts))).split_off(self.files.len());
        for (Listed { task, content, .. }, name) in files.into_iter().zip(names) {
            match content {
                Content::Copy { path, bytes, original } => {
                    if self.add_copy(name.clone(), path, bytes)
                        && has_changed(self.world, self.run, task, (&original, path))
                    {
                        self.changed.push(files_out::changed(&name, &original));
                    }
                }
                Content::Document(document) => self.lacks_a_document |= !self.add_document(name, document),
            }
        }
    }

    /// Says whether it goes with the notice. The notice names the command that shows any other.
    fn add_document(&mut self, name: String, document: &Document) -> bool {
        let bytes = document.size_bytes as u64;
        if (1..bytes).contains(&self.most_bytes) {
            self.left_out.push(files_out::past_limit(&name, bytes, self.most_bytes));
        }
        let fits = (1..=self.most_bytes).contains(&bytes) && self.files.len() < FILES_PER_NOTICE;
        let body = fits.then(|| self.world.document_body(document).ok()).flatten();
        body.map(|body| self.write(name, body)).is_some()
    }

    /// Says whether it goes with the notice.
    fn add_copy(&mut self, name: String, path: &str, bytes: u64) -> bool {
        let before = self.files.len();
        if self.most_bytes == 0 {
            self.named.push(whole_path(self.world, path));
        } else if bytes == 0 {
            self.left_out.push(files_out::empty(&name));
        } else if bytes > self.most_bytes {
            let why = files_out::past_limit(&name, bytes, self.most_bytes);
            self.left_out.push(files_out::with_place(&why, &whole_path(self.world, path)));
        } else if self.files.len() >= FILES_PER_NOTICE {
            self.surplus += 1;
        } else if path.ends_with(&format!("/{name}")) {
            self.files.push(OutFile { name, bytes, path: Some(path.to_owned()), instead: None });
        } else {
            let to = self.enclose(name, bytes);
            self.jobs.push(FileJob::Rename { from: path.to_owned(), to });
        }
        self.files.len() > before
    }

    fn write(&mut self, name: String, text: String) {
        let to = self.enclose(name, text.len() as u64);
        self.jobs.push(FileJob::Write { text, to });
    }

    /// Gives the path that the file must be put at.
    fn enclose(&mut self, name: String, bytes: u64) -> String {
        let path = format!("{}/{name}", self.folder);
        self.files.push(OutFile { name, bytes, path: Some(path.clone()), instead: None });
        path
    }

    fn remarks(&self) -> Option<String> {
        let copies = whole_path(self.world, &format!("{}/out", folder_of(self.world, self.run)));
        files_out::remarks(&self.named, &self.left_out, &self.changed, self.surplus, (self.run.id, &copies))
    }
}
