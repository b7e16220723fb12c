//! What an orchestrator may pass on to a member that it spawns. The host holds every such member to
//! the policy of the orchestrator's agent; this refuses early what that policy is known to rule out.

use crate::base::limits::{GRANTED_TOOLS, NAME_CHARS};
use crate::base::refusal::{Result, refusal, refuse};
use crate::base::text::{fold, list, quoted};
use crate::chat::host::{PLUGIN_ID, pattern_covers};
use crate::protocol::{FILES_TOOL, Grant, MEMBER_TOOL, TOOL_NAMES};
use crate::teams::config::{Member, Player, Spawning, ToolsSpec};

pub(crate) fn grant(lead: &Member, rules: &Spawning, tools: &[String], model: Option<&str>) -> Result<Grant> {
    if tools.len() > GRANTED_TOOLS {
        refuse!(Limit, "A member gets at most {GRANTED_TOOLS} tools. Grant only those that it needs.");
    }
    let mut tools = tools.iter().map(|tool| grantable_tool(lead, tool)).collect::<Result<Vec<_>>>()?;
    // The host offers the two together, and some models are trained to use only the second.
    if tools.iter().any(|tool| tool == "write") {
        tools.extend(grantable_tool(lead, "apply_patch"));
    }
    tools.extend(TOOL_NAMES.map(str::to_owned));
    tools.extend(lead.looks_at_files.then(|| FILES_TOOL.to_owned()));
    tools.sort();
    tools.dedup();
    Ok(Grant { tools, model: model.map_or(Ok(None), |model| grantable_model(lead, rules, model))? })
}

/// The name by which the host knows a tool.
fn canonical(tool: &str) -> String {
    match fold(tool).as_str() {
        "bash" => "exec".to_owned(),
        name => name.to_owned(),
    }
}

fn grantable_tool(lead: &Member, wanted: &str) -> Result<String> {
    let tool = canonical(wanted);
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    if tool.is_empty() || tool.len() > NAME_CHARS || !tool.chars().all(is_name_char) || tool == PLUGIN_ID {
        refuse!(
            Invalid,
            "{} is not the name of one tool. List each by its name, such as \"read\".",
            quoted(wanted)
        );
    }
    if tool == MEMBER_TOOL {
        refuse!(Forbidden, "Only the orchestrator has {MEMBER_TOOL}. Leave it out.");
    }
    if let Player::Generated { tools, .. } = &lead.player
        && !TOOL_NAMES.contains(&tool.as_str())
        && tool != FILES_TOOL
        && rules_out(tools, &tool)
    {
        refuse!(Forbidden, "You do not have the tool {tool} yourself, so you cannot grant it. Leave it out.");
    }
    Ok(tool)
}

/// Only the host knows what a group holds, so a group rules nothing out here.
fn rules_out(own: &ToolsSpec, tool: &str) -> bool {
    let is_group = |pattern: &String| pattern.contains(':');
    let names = |pattern: &String| {
        !is_group(pattern) && fold(pattern) != PLUGIN_ID && pattern_covers(&canonical(pattern), tool)
    };
    own.deny.iter().any(names)
        || own.allow.as_ref().is_some_and(|allow| !allow.iter().any(|entry| is_group(entry) || names(entry)))
}

/// None for the orchestrator's own model, which needs no override.
fn grantable_model(lead: &Member, rules: &Spawning, wanted: &str) -> Result<Option<String>> {
    let folded = fold(wanted);
    let is_wanted = |model: &&String| {
        fold(model) == folded || model.split_once('/').is_some_and(|(_, id)| fold(id) == folded)
    };
    if matches!(&lead.player, Player::Generated { model: Some(own), .. } if is_wanted(&own)) {
        return Ok(None);
    }
    let matching: Vec<_> = rules.models.iter().filter(is_wanted).collect();
    if matching.len() > 1 && !matching.iter().any(|model| fold(model) == folded) {
        refuse!(Invalid, "Several providers have {}. Name one in full: {}.", quoted(wanted), list(matching));
    }
    matching.into_iter().min_by_key(|model| model.len()).map(|model| Some(model.clone())).ok_or_else(|| {
        refusal!(
            Forbidden,
            "You cannot grant the model {}. Leave out model_id for your own. Others that you may grant: {}.",
            quoted(wanted),
            list(&rules.models)
        )
    })
}
