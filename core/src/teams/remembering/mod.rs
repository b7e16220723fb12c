//! What goes into a team's memory and its activity log by itself, and what drops out.

mod activity;
mod lessons;
mod mail;

pub(crate) use activity::log_task_event;
pub(crate) use lessons::{Lesson, learn, learn_from};
pub(crate) use mail::keep_mail_in_step;
