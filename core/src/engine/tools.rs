//! The list of all tools.

use crate::feature::tools::Tools;
use crate::{handoff, teams};

pub(super) fn all_tools() -> Tools {
    Tools::new(teams::TOOLS.iter().chain([&handoff::DECLARATION]))
}

#[test]
fn every_name_has_its_tool() {
    let declared = teams::TOOLS.iter().chain([&handoff::DECLARATION]).map(|tool| tool.name);
    assert!(declared.eq(crate::protocol::tool_names()));
}
