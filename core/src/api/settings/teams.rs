//! The builders of `teams`.

use serde::Serialize;

use crate::protocol::CliKind;
use crate::protocol::view::TaskStatus;

builder! {
    /// A team. Begin with [`Team::led_by`] or [`Team::of_peers`].
    Team {
        member: named<Member> = "members",
        max_members: value<usize> = "dynamic.max_members",
        dynamic_models: texts = "dynamic.models",
        projects: texts = "projects",
        requesters: texts = "requesters",
        max_runs: value<usize> = "max_runs",
        max_live_runs: value<usize> = "max_live_runs",
        notify: value<Notify> = "notify",
        fallback: text = "routing.fallback",
        shared_memory: value<bool> = "shared_memory.enabled",
        max_entries: value<usize> = "shared_memory.stores.kv.max_entries",
        entry_ttl: seconds = "shared_memory.stores.kv.ttl",
        max_events: value<usize> = "shared_memory.stores.events.max_backlog",
        event_retention: value<EventRetention> = "shared_memory.stores.events.retention",
        max_documents_mb: value<f64> = "shared_memory.stores.docs.max_size_mb",
        document_types: texts = "shared_memory.stores.docs.allowed_types",
        approve: texts = "workflow.approve",
        max_rounds: value<u32> = "workflow.max_rounds",
        max_attempts: value<u32> = "workflow.max_attempts",
        timeout: seconds = "workflow.timeout",
        task_timeout: seconds = "workflow.task_timeout",
        reply_timeout: seconds = "workflow.reply_timeout",
        extend_on_progress: value<bool> = "workflow.extend_on_progress",
        max_usd: value<f64> = "workflow.budget.max_usd",
        per_day: value<f64> = "workflow.budget.per_day",
        per_month: value<f64> = "workflow.budget.per_month",
        max_turns: value<u64> = "workflow.budget.max_turns",
        max_tokens: value<u64> = "workflow.budget.max_tokens",
        input: named<Input> = "workflow.inputs",
        stage: added<Stage> = "workflow.template.stages",
        fail_handler: named<&str> = "workflow.template.fail_handlers",
        consolidation: value<bool> = "knowledge.consolidation",
        consolidation_timeout: seconds = "knowledge.consolidation_timeout",
        notify_leader: value<bool> = "knowledge.notify_leader",
        learning_retention: value<LearningRetention> = "knowledge.retention",
    }
}

impl Team {
    /// A team in which this member plans and sums up.
    pub fn led_by(orchestrator: &str, description: &str) -> Self {
        let mut team = Self::of_peers(description);
        team.0.set("coordination", "orchestrator");
        team.0.set("orchestrator", orchestrator);
        team
    }

    /// A team with no orchestrator.
    pub fn of_peers(description: &str) -> Self {
        let mut team = Self(Default::default());
        team.0.set("description", description);
        team.0.set("coordination", "peer");
        team
    }

    /// Sets `workflow.gates`: what it takes to give a task this status.
    pub fn gate(mut self, status: TaskStatus, gate: Gate) -> Self {
        self.0.insert("workflow.gates", status.as_str(), gate);
        self
    }
}

builder! {
    /// A member of a [`Team`].
    #[derive(Default)]
    Member {
        role: text = "role",
        role_file: text = "role_file",
        agent: text = "agent",
        model: text = "model.primary",
        fallback_models: texts = "model.fallbacks",
        skills: texts = "skills",
        can_delegate: value<bool> = "can_delegate",
        max_parallel: value<u32> = "max_parallel",
        allow_tools: texts = "tools.allow",
        deny_tools: texts = "tools.deny",
        host_skills: texts = "host_skills",
        hand_in: value<HandIn> = "hand_in",
        cli: value<CliKind> = "cli",
        cli_options: value<CliOptions> = "cli_options",
    }
}

impl Member {
    /// A member with this role.
    pub fn new(role: &str) -> Self {
        Self::default().role(role)
    }

    /// Sets `tools` to `"none"`: each turn is one bare completion, whose text is the result.
    pub fn no_tools(mut self) -> Self {
        self.0.set("tools", "none");
        self
    }
}

builder! {
    /// How a command-line [`Member`] is run.
    #[derive(Default)]
    CliOptions {
        command: text = "command",
        cwd: text = "cwd",
        edit: value<bool> = "edit",
        trust_folder: value<bool> = "trust_folder",
        thinking: value<bool> = "thinking",
        verbose: value<bool> = "verbose",
        extra_args: texts = "extra_args",
        env: texts = "env",
    }
}

builder! {
    /// The conditions of [`Team::gate`] and [`Stage::gate`].
    #[derive(Default)]
    Gate {
        require_result: value<bool> = "require_result",
        require_deliverables: value<bool> = "require_deliverables",
        approver: text = "approver",
        reviewer: text = "reviewer",
        verify: texts = "verify",
        verify_timeout: seconds = "verify_timeout",
        verify_cwd: text = "verify_cwd",
        verify_on_host: value<bool> = "verify_on_host",
    }
}

builder! {
    /// A step that every run of a [`Team`] goes through.
    Stage {
        role: text = "role",
        skills: texts = "skills",
        instructions: text = "instructions",
        instructions_file: text = "instructions_file",
        depends_on: texts = "depends_on",
        output: value<serde_json::Value> = "output",
        for_each: text = "for_each",
        max_parallel: value<u32> = "max_parallel",
        max_failures: value<u32> = "max_failures",
        when: text = "when",
        fail_if: text = "fail_if",
        run: texts = "run",
        run_timeout: seconds = "run_timeout",
        run_cwd: text = "run_cwd",
        run_on_host: value<bool> = "run_on_host",
        repeatable: value<bool> = "repeatable",
        gate: value<Gate> = "gate",
    }
}

builder! {
    /// A value that the runs of a [`Team`] are started with. Begin with [`Input::new`].
    Input {}
}

impl Input {
    /// A required input, with what it is for.
    pub fn new(description: &str) -> Self {
        let mut input = Self(Default::default());
        input.0.set("description", description);
        input
    }

    /// Sets `default`, which makes it optional and gives it its type.
    pub fn or(mut self, default: impl Into<serde_json::Value>) -> Self {
        self.0.set("default", default.into());
        self
    }
}

impl Stage {
    /// A stage with this name.
    pub fn new(name: &str) -> Self {
        let mut stage = Self(Default::default());
        stage.0.set("name", name);
        stage
    }
}

/// How a [`Member`] hands in its work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HandIn {
    /// With a call to `team_task`.
    Tool,
    /// With its turn's last words.
    Reply,
}

/// What the requester's chat is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Notify {
    /// Only questions and the result.
    Result,
    /// Also the run's milestones.
    Milestones,
    /// Every step.
    All,
}

/// How long a team's events are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EventRetention {
    /// Until the idle team starts a run.
    CurrentTask,
    /// Until the backlog is full.
    Persistent,
}

/// How long a team's learnings are kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LearningRetention {
    /// For the run that they were learnt in.
    CurrentRun,
    /// For later runs too.
    AcrossRuns,
}

builder! {
    /// A git repository that teams may work in. Begin with [`Project::at`].
    Project {
        base: text = "base",
        verify: texts = "verify",
        setup: texts = "setup",
        copy: texts = "copy",
        timeout: seconds = "timeout",
    }
}

impl Project {
    /// The repository with this top folder.
    pub fn at(path: &str) -> Self {
        let mut project = Self(super::Keys::default());
        project.0.set("path", path);
        project
    }
}
