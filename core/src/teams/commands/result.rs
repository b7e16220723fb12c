//! `/team result`: all of a run's result, or of a task's work or question, a page at a time.

use super::first_word;
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{list, quoted};
use crate::chat::rights::Asker;
use crate::teams::ids::{RunId, TaskId};
use crate::teams::prose::pages;
use crate::teams::state::Run;
use crate::teams::status::Status;
use crate::teams::tx::Tx;

impl Tx<'_> {
    pub(super) fn show_result(&self, person: Asker<'_>, words: &str) -> Result<String> {
        let (name, rest) = first_word(words);
        let number = match rest {
            "" => 1,
            _ => rest
                .parse()
                .map_err(|_| refusal!(Invalid, "{} is not the number of a page.", quoted(rest)))?,
        };
        if let Some(id) = RunId::parse(name) {
            let run = self.visible_run(person, id)?;
            self.require_claim(person, &run)?;
            let result = run.end.as_ref().and_then(|end| end.result.as_ref());
            return pages::page(result.ok_or_else(|| self.no_result(&run))?, number, id);
        }
        if TaskId::parse(name).is_none() {
            refuse!(Invalid, "Say what to show: /team result followed by the id of a run or a task.");
        }
        let task = self.named_task(person, name)?;
        let run = self.visible_run(person, task.run)?;
        self.require_claim(person, &run)?;
        let page = pages::page(&self.account(&run, &task), number, task.id)?;
        let page = if page.is_empty() { "It has no result." } else { &page };
        Ok(format!("{} by {} is {}.\n\n{page}", task.id, task.assignee, task.status))
    }

    fn no_result(&self, run: &Run) -> crate::base::refusal::Refusal {
        let done = list(self.task_ids(run, &[Status::Completed], TaskId(0)));
        refusal!(
            Conflict,
            "Run {} is {}, and has no result. Completed tasks: {done}. /team result with a task's id shows its work.",
            run.id,
            run.status()
        )
    }
}
