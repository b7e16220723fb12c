//! Which member a task goes to, and members who join and leave a run.

mod grants;
mod routing;
mod spawning;

pub(crate) use grants::grant;
pub(crate) use routing::{
    direct, in_workspace_of, new_route, reroute_reopened_task, route, route_anywhere, route_item,
    route_stage, route_to,
};
pub(crate) use spawning::{forget_drained_members, retire, retire_ungranted, spawn};
