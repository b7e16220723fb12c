//! Teams in folders, on a real file system, and dynamic ones.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;
use troupe_core::setup::{Receipt, plan};
use troupe_core::{AgentSpec, Config, Severity, TeamDefinition, TeamSource};
use troupe_runtime::{FilesIn, Simulation, load_config, load_team};

fn member(kind: &str, mut fields: Value) -> Value {
    for (key, usual) in [("type", kind), ("provider", "anthropic"), ("model_id", "sonnet")] {
        fields.as_object_mut().unwrap().entry(key).or_insert(usual.into());
    }
    fields
}

/// An orchestrator, and a builder with these fields.
fn team(builder: Value) -> String {
    json!({ "members": [member("orchestrator", json!({})), member("builder", builder)] }).to_string()
}

fn state(files: &[(&str, &str)]) -> TempDir {
    let state = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = state.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    state
}

fn host(settings: Value) -> Value {
    json!({ "agents": { "entries": { "main": {} } }, "plugins": { "entries": { "troupe": { "config": settings } } } })
}

fn load(state: &TempDir, settings: Value) -> Config {
    Config::load(&host(settings), &FilesIn(state.path().into()))
}

fn problems(config: &Config, severity: Severity) -> Vec<String> {
    config.problems().iter().filter(|problem| problem.severity == severity).map(ToString::to_string).collect()
}

#[track_caller]
fn assert_each_has(found: &[String], expected: &[&str]) {
    let fits =
        found.len() == expected.len() && found.iter().zip(expected).all(|(text, words)| text.contains(words));
    assert!(fits, "expected {expected:#?} in {found:#?}");
}

fn play(simulation: &mut Simulation, caller: &str, tool: &str, args: Value) -> Value {
    simulation.play(&json!({ "as": caller, "tool": tool, "args": args }).to_string())
}

#[test]
fn the_example_runs_with_its_prompts_and_routes_by_type() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/teams/review");
    for path in [folder.clone(), folder.join("TEAM.json"), folder.join(".."), folder.join("members/..")] {
        let config = load_config(&path).unwrap();
        assert_eq!((config.problems(), config.summary().as_str()), (&[][..], "Teams: review."));
    }
    let mut simulation = Simulation::open(load_config(&folder).unwrap(), None).unwrap();
    let started =
        play(&mut simulation, "requester", "team_run", json!({ "action": "start", "goal": "Fix it" }));
    assert!(started["effects"].to_string().contains("Split the goal into tasks for a builder"));
    let task = json!({ "action": "create", "description": "Patch", "required_skills": ["Builder"] });
    assert_eq!(
        play(&mut simulation, "review/orchestrator", "team_task", task)["reply"]["assigned_to"],
        "Bob"
    );
}

#[test]
fn setup_gives_each_member_its_model_tools_and_skills_and_what_is_unresolved_is_reported() {
    let builder = json!({
        "provider": "llama_cpp",
        "tools": ["Bash", "read", "respond_agent", "wrte", "list_models", "spawn_agent"],
        "skills": ["GitHub", "refactor", "ghost"],
        "opts": { "temperature": 1 },
    });
    let state = state(&[
        ("teams/dev/TEAM.json", &team(builder)),
        ("skills/mine/tidy/SKILL.md", "---\nname: Refactor\n---\n"),
    ]);
    let settings = json!({ "teamDirs": ["teams"] });
    let config = load(&state, settings.clone());
    let warnings = [
        "teams/dev/TEAM.json: members[1].opts: It has no equivalent",
        "members[1].tools[3]: \"wrte\" is none of the host's own tools, so it works only if a plugin provides it. Did you mean \"write\"?",
        "members[1].tools[4]: \"list_models\" has no equivalent",
        "members[1].tools[5]: \"spawn_agent\" is left out until",
        "members[1].skills[2]: \"ghost\" is not among the host's skills",
    ];
    assert_each_has(&problems(&config, Severity::Warning), &warnings);

    let agents =
        plan(&config, &host(settings), &Receipt::default(), "/ws").unwrap().config["agents"]["entries"]
            .take();
    let grants = |id: &str| {
        json!([agents[id]["model"]["primary"], agents[id]["tools"]["allow"], agents[id]["skills"]])
    };
    assert_eq!(
        grants("at--dev--builder"),
        json!(["llama-cpp/sonnet", ["exec", "read", "wrte", "troupe"], ["github", "Refactor", "ghost"]])
    );
    assert_eq!(grants("at--dev--orchestrator"), json!(["anthropic/sonnet", ["troupe"], []]));
}

#[test]
fn each_mistake_names_its_file_and_field_and_disables_only_its_team() {
    let prompt = |path: &str| team(json!({ "system_prompt": path }));
    let mistakes = [
        (team(json!({ "model_id": null })), "members[1].model_id: Required"),
        (team(json!({ "type": " " })), "members[1].type: Required"),
        (team(json!({ "provider": ["x"] })), "members[1].provider: Expected text"),
        (team(json!({ "modelid": "x" })), "members[1].modelid: Unknown key. Did you mean \"model_id\"?"),
        (team(json!({ "type": "Orchestrator" })), "members[1].type: A team has exactly one orchestrator"),
        (team(json!({ "name": "ORCHESTRATOR" })), "members[1].name: members[0] is named"),
        (team(json!({ "name": "a/b" })), "members[1].name: A name cannot contain"),
        (team(json!({ "tools": ["read", null] })), "members[1].tools[1]: A list cannot hold null"),
        (prompt("members/gone.md"), "members[1].system_prompt: Cannot use members/gone.md: No such file"),
        (prompt("members/Bob Ross.md"), "Cannot use members/Bob Ross.md"),
        (prompt("members/b.markdown"), "must end in .md or .txt"),
        (prompt("empty.md"), "members[1].system_prompt: Cannot use empty.md: it is empty"),
        (prompt("../../secret.md"), "members[1].system_prompt: ../../secret.md is outside"),
        (prompt("..\\good\\x.md"), "is outside the team's folder"),
        (prompt("/etc/motd.txt"), "is outside the team's folder"),
        (prompt("link.md"), "link.md is outside the team's folder"),
        (
            json!({ "members": [member("builder", json!({}))] }).to_string(),
            "members: No member has type \"orchestrator\"",
        ),
        (
            json!({ "members": [member("orchestrator", json!({})), "builder"] }).to_string(),
            "members[1]: Expected an object",
        ),
        (
            team(json!({})).replacen('{', r#"{"requesters":["ghost"],"#, 1),
            "requesters: The host has no agent",
        ),
        (r#"{ "members": [] }"#.to_owned(), "members: Required"),
        (r#"{ "members": { "a": {} } }"#.to_owned(), "members: Expected a list"),
        ("[]".to_owned(), "Expected an object"),
        ("{".to_owned(), "Not valid JSON"),
    ];
    for (text, words) in mistakes {
        let files = [
            ("teams/bad/TEAM.json", &*text),
            ("teams/bad/empty.md", "\n"),
            ("teams/good/TEAM.json", &prompt("Keep notes in NOTES.md")),
            ("secret.md", "Secret"),
        ];
        let state = state(&files);
        std::os::unix::fs::symlink(state.path().join("secret.md"), state.path().join("teams/bad/link.md"))
            .unwrap();
        let config = load(&state, json!({ "teamDirs": ["teams"] }));
        let errors = problems(&config, Severity::Error);
        assert_each_has(&errors, &[words]);
        assert!(errors[0].starts_with("teams/bad/TEAM.json: "), "{errors:?}");
        assert_eq!(config.summary(), "Teams: good.");

        let start = json!({ "action": "start", "team": "bad", "goal": "g" });
        let refusal =
            play(&mut Simulation::open_unchecked(config, None).unwrap(), "requester", "team_run", start);
        assert!(refusal["reply"]["error"].as_str().unwrap().contains(words), "{refusal}");
    }
}

#[test]
fn a_later_root_wins_an_alias_and_the_config_wins_over_both() {
    let (one, two) = (team(json!({ "name": "first" })), team(json!({ "name": "second" })));
    let state = state(&[
        ("a/dev/TEAM.json", &one),
        ("b/Dev/team.json", &two),
        ("a/ops/TEAM.json", &one),
        ("a/notes.txt", ""),
        ("c/x/y", ""),
    ]);
    let ops = json!({ "description": "d", "coordination": "peer", "members": { "m": { "role": "r" } } });
    let config = load(&state, json!({ "teams": { "ops": ops }, "teamDirs": ["a", "b/", "b", "c", "gone"] }));
    assert_eq!(config.summary(), "Teams: ops, Dev.");
    assert_each_has(
        &problems(&config, Severity::Warning),
        &["a/dev/TEAM.json: It is ignored, because b/Dev/team.json", "teamDirs[3]: No folder in c"],
    );
    assert_each_has(
        &problems(&config, Severity::Error),
        &["gone is not a folder", "a/ops/TEAM.json: A team in \"teams\""],
    );
    assert!(load_config(&state.path().join("c")).err().unwrap().to_string().contains("no TEAM.json"));
}

#[test]
fn a_folder_and_an_orchestrator_give_one_type_that_records_its_source() {
    let state = state(&[
        ("dev/TEAM.json", &team(json!({ "base_url": "http://localhost" }))),
        ("dev/members/Builder.md", "Build well.\r\n"),
    ]);
    let loaded = load_team(&state.path().join("dev")).unwrap();
    let folder = state.path().join("dev").canonicalize().unwrap();
    assert_eq!(
        (loaded.source(), loaded.alias(), loaded.folder()),
        (TeamSource::Filesystem, Some("dev"), folder.to_str())
    );
    assert_eq!(
        (loaded.members()[1].system_prompt.as_deref(), loaded.warnings().len()),
        (Some("Build well."), 1)
    );
    assert!(load_team(state.path()).unwrap_err().to_string().contains("TEAM.json: It cannot be read"));

    let lead = AgentSpec::orchestrator("anthropic", "sonnet");
    assert!(
        TeamDefinition::dynamic("solo", lead.clone(), 1).unwrap_err().to_string().contains("max_members")
    );
    assert!(
        TeamDefinition::dynamic("solo", lead.clone(), 1000).unwrap_err().to_string().contains("max_members")
    );
    assert!(
        TeamDefinition::dynamic("solo", AgentSpec::default(), 3)
            .unwrap_err()
            .to_string()
            .contains("type: Required")
    );
    let built = TeamDefinition::dynamic("solo", lead, 3).unwrap();
    assert_eq!((built.source(), built.alias(), built.folder()), (TeamSource::Dynamic, None, None));

    let mut config = Config::default();
    [&loaded, &built].into_iter().for_each(|team| config.add_team(team).unwrap());
    assert!(config.add_team(&built).is_err());
    let mut simulation = Simulation::open(config, None).unwrap();
    play(&mut simulation, "requester", "team_run", json!({ "action": "start", "team": "solo", "goal": "g" }));
    let spawn = json!({ "action": "spawn_agent", "name": "w", "type": "writer", "system_prompt": "Write" });
    assert_eq!(play(&mut simulation, "solo/orchestrator", "team_member", spawn)["reply"]["name"], "w");
}
