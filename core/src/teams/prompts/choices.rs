//! The buttons under a question, an approval and a pause.

use std::fmt::Display;

use crate::base::ids::{RunId, TaskId};
use crate::protocol::ButtonStyle::{Danger, Primary};
use crate::store::outbox::{Act, Choice};
use crate::teams::tasks::Task;

pub(crate) const SETTLED: &str = "A person has settled this.";

pub(crate) fn of_approval(id: impl Display) -> Vec<Choice> {
    let mut send_back = Choice::new("Send back", None, team(format!("reject {id}"), "sent it back."));
    send_back.asks_for_words = Some(format!(
        "is sending it back. Reply to this message with what to change, or send /team reject {id} followed by that. /team approve {id} still approves it."
    ));
    vec![Choice::new("Approve", Some(Primary), team(format!("approve {id}"), "approved it.")), send_back]
}

pub(crate) fn of_question(task: &Task) -> Vec<Choice> {
    let act = |answer: &str| team(format!("answer {} {answer}", task.id), format!("answered: {answer}"));
    // The question lists them by number, and long ones may look alike on a button.
    let is_numbered = task.choices.iter().any(|answer| answer.chars().count() > 20);
    let choice = |(number, answer): (usize, &str)| match is_numbered {
        true => Choice::new(&format!("{number}. {answer}"), None, act(answer)),
        false => Choice::new(answer, None, act(answer)),
    };
    (1..).zip(task.choices.iter().map(|answer| &**answer)).map(choice).collect()
}

pub(crate) fn answer_in_words(id: TaskId) -> Act {
    team(format!("answer {id}"), "answered it.")
}

pub(crate) fn of_pause(id: RunId) -> Vec<Choice> {
    vec![
        Choice::new("Go on", Some(Primary), team(format!("resume {id}"), "let it go on.")),
        Choice::new("Stop", Some(Danger), team(format!("stop {id}"), "stopped it.")),
    ]
}

fn team(args: String, deed: impl Into<String>) -> Act {
    Act::new("team", args, deed)
}
