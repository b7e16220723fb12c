//! A member that an orchestrator added to one run.

use serde::{Deserialize, Serialize};

use crate::base::ids::RunId;
use crate::base::name::Name;
use crate::base::text::Text;
use crate::protocol::Grant;
use crate::store::table::{Groups, Row};
use crate::teams::config::{Manner, Member, Player};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Spawned {
    pub run: RunId,
    pub name: Name,
    /// Its place in the roster.
    pub serial: u64,
    /// Its `type`, which tasks are routed by like a skill.
    pub kind: Option<Name>,
    pub role: Text,
    /// The agent of the orchestrator that spawned it. That agent's policy bounds what it can do.
    pub agent: String,
    pub grant: Grant,
}

impl Spawned {
    pub fn member(&self) -> Member {
        Member {
            name: self.name.clone(),
            role: self.role.clone(),
            summary: None,
            agent_names: Vec::new(),
            manner: Manner::Calls,
            agent: self.agent.clone(),
            player: Player::Spawned(self.grant.clone()),
            skills: Vec::from_iter(self.kind.clone()),
            can_delegate: false,
            max_parallel: 1,
            looks_at_files: false,
            spawning: None,
        }
    }
}

impl Row for Spawned {
    const KIND: &'static str = "spawned";
    type Key = (RunId, Name);
    type Index = Groups<RunId, (u64, Name)>;

    fn key(&self) -> Self::Key {
        (self.run, self.name.clone())
    }

    fn storage_key(&self) -> String {
        format!("{}/{}", self.run, self.name.folded())
    }

    fn index(&self, in_run: &mut Self::Index, present: bool) {
        in_run.set(self.run, (self.serial, self.name.clone()), present);
    }
}
