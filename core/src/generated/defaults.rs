//! The values that a config gets for the keys that it leaves out, read from one that has been validated.

use serde_json::{Value, json};

use crate::teams::{Fallback, Manner, NotifyLevel, Team};
use crate::{Config, NoFiles};

pub(crate) fn defaults() -> Value {
    let team = json!({
        "description": "d", "coordination": "orchestrator", "orchestrator": "lead", "dynamic": {},
        "members": { "lead": { "role": "r" }, "coder": { "role": "r", "cli": "claude" } },
        "workflow": { "gates": { "COMPLETED": { "verify": ["true"] } } },
    });
    let config = json!({ "teams": { "t": team }, "turns": {}, "handoff": {} });
    let config = Config::load(&config, &NoFiles).checked().unwrap();
    json!({
        "teams": { "*": of_team(&config.teams.valid[0]) },
        "turns": config.turns.valid().unwrap().defaults(),
        "handoff": config.handoff.valid().unwrap().defaults(),
    })
}

fn of_team(team: &Team) -> Value {
    let (memory, knowledge, member) = (&team.memory, &team.knowledge, &team.members[1]);
    let cli = member.cli().unwrap();
    json!({
        "members": { "*": {
            "can_delegate": member.can_delegate,
            "max_parallel": member.max_parallel,
            "hand_in": if member.manner == Manner::Calls { "tool" } else { "reply" },
            "cli_options": {
                "edit": cli.edit, "trust_folder": cli.trust_folder, "thinking": cli.thinking, "verbose": cli.verbose,
            },
        } },
        "dynamic": { "max_members": format!("members + {}", team.spawner().unwrap().1.max_members - team.members.len()) },
        "notify": match team.notify {
            NotifyLevel::Result => "result",
            NotifyLevel::Milestones => "milestones",
            NotifyLevel::All => "all",
        },
        "routing": { "fallback": if matches!(team.fallback, Fallback::Orchestrator(_)) { "orchestrator" } else { "other" } },
        "shared_memory": { "enabled": memory.enabled, "stores": {
            "kv": { "max_entries": memory.max_entries, "ttl": memory.ttl_seconds },
            "docs": { "max_size_mb": memory.pool_bytes >> 20, "allowed_types": memory.document_types },
            "events": {
                "max_backlog": memory.max_events,
                "retention": if memory.events_outlive_runs { "persistent" } else { "current-task" },
            },
        } },
        "workflow": of_workflow(team),
        "knowledge": {
            "consolidation": knowledge.consolidate,
            "consolidation_timeout": knowledge.consolidation_seconds,
            "notify_leader": knowledge.notify_leader,
            "retention": if knowledge.across_runs { "across-runs" } else { "current-run" },
        },
    })
}

fn of_workflow(Team { workflow, .. }: &Team) -> Value {
    let gate = workflow.completion().unwrap();
    json!({
        "max_rounds": workflow.max_rounds,
        "max_attempts": workflow.max_attempts,
        "timeout": workflow.timeout_seconds,
        "task_timeout": workflow.task_timeout_ms.map(|ms| ms / 1000),
        "reply_timeout": workflow.reply_timeout_ms / 1000,
        // The limits that cancel a run. With none, it pauses to ask.
        "budget": { "max_turns": workflow.budget.max_turns.unwrap_or(0), "max_tokens": workflow.budget.max_tokens.unwrap_or(0) },
        "gates": { "*": {
            "require_result": gate.require_result,
            "require_deliverables": gate.require_deliverables,
            "verify_timeout": gate.verify.as_ref().unwrap().timeout_ms / 1000,
        } },
    })
}
