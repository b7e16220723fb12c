//! Who asks.

use serde::Serialize;

use super::Origin;
use crate::base::ids::AttemptId;

/// Who asks, worked out once from what the host reports, and never from a command's own fields.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Actor<'a> {
    pub origin: &'a Origin,
    pub role: Role,
}

impl Actor<'_> {
    /// Whether it is a person whom the host lets run commands.
    pub fn is_authorised_person(self) -> bool {
        self.role == Role::Person && self.origin.authorized == Some(true)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// Someone who wrote a slash command.
    Person,
    /// An agent or a program outside any team's session. It has the rights of the person behind it.
    Agent,
    /// A member of a team, in one of its attempts.
    Member(AttemptId),
}
