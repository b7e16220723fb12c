//! Buttons under a post, and what comes of a press or of a reply to the post.

use serde::{Deserialize, Serialize};

/// A button. Send its `value` back in a [`Request::Press`](super::Request::Press).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Button {
    /// One line of plain text, of at most 60 characters.
    pub label: String,
    /// At most 48 ASCII letters, digits, dots and hyphens.
    pub value: String,
    /// How it stands out, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<ButtonStyle>,
}

/// How a [`Button`] stands out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ButtonStyle {
    /// It lets the work go on.
    Primary,
    /// It ends the work.
    Danger,
}

/// What came of a press.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "outcome", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pressed {
    /// It was carried out. For a notice, an [`Effect::Notify`](super::Effect::Notify) edits the message.
    #[non_exhaustive]
    Decided {
        /// Who decided what. For the reply to a command, put this in the place of its text and buttons.
        text: String,
        /// Whether the message was the reply to a command, which only the host can edit.
        is_reply: bool,
    },
    /// Nothing has changed, and the message stays as it is.
    #[non_exhaustive]
    Refused {
        /// Why, for the person who pressed.
        text: String,
    },
}

/// What came of a person's reply to a post.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Heard {
    /// If true, it was for a team, and no model is to answer it.
    pub is_taken: bool,
    /// What to say in the chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}
