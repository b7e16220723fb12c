use serde_json::{Value, json};
use troupe_core::{Config, ConfigFiles, Severity};

use super::play::*;

#[track_caller]
fn gives_one(config: &Value, severity: Severity, path: &str, words: &str) {
    let config = load(config);
    let [problem] = config.problems() else { panic!("{path} {words}: {:#?}", config.problems()) };
    in_order(&problem.to_string(), &[&format!("teams.dev.workflow.{path}: "), words]);
    assert_eq!(problem.severity, severity, "{problem}");
}

/// Stage 3 has these keys.
fn with_keys(keys: Value) -> Value {
    let stages = json!([
        pick(),
        quote(json!({})),
        plain("pick-vendor", "web"),
        stage("it", "qa", keys),
        plain("last", "qa")
    ]);
    with_workflow(staged(stages), json!({ "inputs": { "part": {}, "max-price": { "default": 1 } } }))
}

#[test]
fn each_mistake_in_a_formula_is_one_error() {
    for (key, formula, words) in [
        ("when", "stages.pick-vendor.output", "Write stages[\"pick-vendor\"]"),
        ("instructions", "{{ inputs.max-price }}", "Write inputs[\"max-price\"]"),
        ("when", "stages.pik.output", "Did you mean \"pick\"?"),
        ("when", "stages.Pick.output", "\"pick\""),
        ("when", "stages.pick.result", "no field \"result\""),
        ("when", "stages.pick.items", "no field \"items\""),
        ("when", "stages.last.output", "does not depend on that stage"),
        ("when", "stages.it.output", "this stage's own"),
        ("when", "stages['pick-vendor'].output.x", "no output schema"),
        ("when", "stages.quote.output.price", "is a list"),
        ("when", "inputs.prat", "Did you mean \"part\"?"),
        ("when", "part", "Write inputs.part."),
        ("when", "pick.output.risky", "stages.pick"),
        ("when", "output.ok", "Only fail_if"),
        ("when", "item", "Only a stage with for_each"),
        ("when", "goal && goal", "not a valid expression"),
        ("when", "", ""),
        ("when", "goal | lowr", "no filter \"lowr\""),
        ("when", "goal is emty", "emty"),
        ("when", "goal.lower()", "no methods"),
        ("when", "len(goal)", "len"),
        ("when", &"(".repeat(5000), "not a valid expression"),
        ("for_each", "item.parts", "before there is an item"),
        ("fail_if", "output.ok", "no output schema"),
        ("instructions", "Use {{ goal", "not a valid template"),
        ("instructions", "{% include 'other.md' %}", ""),
        ("instructions", " ", "empty"),
        ("instructions", &"x".repeat(256 * 1024 + 1), "256 KiB"),
        ("instructions_file", "gone.md", "no such file"),
        ("instructions_file", "keys.env", ".md"),
    ] {
        let path = format!("template.stages[3].{key}");
        gives_one(&with_keys(json!({ key: formula })), Severity::Error, &path, words);
    }
}

#[test]
fn each_mistake_in_a_stage_is_one_error() {
    for (keys, path, words) in [
        (json!({ "name": "PICK" }), "name", "The same name"),
        (json!({ "depends_on": ["pick", "qoute"] }), "depends_on[1]", "Did you mean \"quote\"?"),
        (json!({ "depends_on": ["last"] }), "depends_on", "it → last → it"),
        (json!({ "depends_on": ["it"] }), "depends_on", "it → it"),
        (json!({ "dependson": [] }), "dependson", "depends_on"),
        (json!({ "instructions": "a", "instructions_file": "role.md" }), "instructions_file", "Keep only"),
        (json!({ "output": { "ok": "boolean" } }), "output", "Give a JSON Schema"),
        (json!({ "output": { "type": "text" } }), "output", "output.type"),
        (json!({ "output": { "$ref": "other.json" } }), "output", "other.json"),
        (json!({ "output": { "$ref": "#/$defs/gone" } }), "output", "gone"),
        (json!({ "output": { "type": "string", "pattern": "(" } }), "output", "pattern"),
        (json!({ "max_parallel": 2 }), "max_parallel", "only with for_each"),
        (json!({ "max_failures": 1 }), "max_failures", "only with for_each"),
        (json!({ "for_each": "[1]", "max_parallel": 0 }), "max_parallel", "from 1"),
        (json!({ "run_timeout": 5 }), "run_timeout", "only with run"),
        (json!({ "run_cwd": "a" }), "run_cwd", "only with run"),
        (json!({ "run_on_host": true }), "run_on_host", "only with run"),
        (json!({ "repeatable": true }), "repeatable", "only with run"),
        (json!({ "run": ["ls"], "instructions": "a" }), "instructions", "no model"),
        (json!({ "run": [] }), "run", ""),
        (json!({ "run": "tar cf site.tar" }), "run", ""),
        (json!({ "run": ["echo", "{{ inputs.part }}"] }), "run[1]", "TROUPE_INPUT"),
        (json!({ "run": ["ls"], "role": "nobody" }), "role", "No member"),
        (json!({ "run": ["ls"], "name": "pick_vendor" }), "name", "TROUPE_STAGE_PICK_VENDOR"),
        (
            json!({ "run": ["ls"], "gate": { "require_deliverables": true } }),
            "gate.require_deliverables",
            "verify",
        ),
        (json!({ "gate": { "approver": "qaa" } }), "gate.approver", "Did you mean \"qa\"?"),
        (json!({ "gate": { "verify_cwd": "a" } }), "gate.verify", "Required"),
    ] {
        gives_one(&with_keys(keys), Severity::Error, &format!("template.stages[3].{path}"), words);
    }
}

#[test]
fn handlers_and_limits_are_checked() {
    let three = json!([plain("a", "web"), plain("b", "web"), stage("c", "web", json!({ "depends_on": [] }))]);
    let inputs = |inputs: Value| peers(json!({ "workflow": { "inputs": inputs } }));
    for (config, path, words) in [
        (handled(three.clone(), json!({ "a": "b" })), "template.fail_handlers.a", "comes later"),
        (handled(three, json!({ "c": "b" })), "template.fail_handlers.c", "another branch"),
        (staged((0..1001).map(|n| plain(&format!("s{n}"), "web")).collect()), "template.stages", "1000"),
        (inputs((0..101).map(|n| (format!("i{n}"), json!({}))).collect()), "inputs", "100"),
        (inputs(json!({ "a=b": {} })), "inputs.a=b", "cannot contain ="),
    ] {
        gives_one(&config, Severity::Error, path, words);
    }
}

#[test]
fn what_is_unsure_is_a_warning() {
    let twins = json!({ "members": { "web": { "role": "Back office" } } });
    let narrow = json!({ "members": { "qa": { "max_parallel": 1 } } });
    for (config, key, words) in [
        (with_keys(json!({ "when": "stages.pick.output.riskey" })), "when", "Did you mean \"risky\"?"),
        (with_keys(json!({ "role": "designer" })), "role", "fallback"),
        (with_team(with_keys(json!({ "role": "back" })), twins), "role", "fits web, api"),
        (
            with_team(with_keys(json!({ "for_each": "[1]", "max_parallel": 3 })), narrow),
            "max_parallel",
            "only 1",
        ),
    ] {
        gives_one(&config, Severity::Warning, &format!("template.stages[3].{key}"), words);
    }
}

#[test]
fn what_only_looks_wrong_is_accepted() {
    for keys in [
        json!({ "when": "{{ inputs.part }}" }),
        json!({ "when": "inputs['max-price']-1 > 0" }),
        json!({ "for_each": "stages.quote.failed | map(attribute='item')" }),
        json!({ "instructions": "{% for item in stages.quote.items %}{{ item.output }}{% endfor %}" }),
        json!({ "run": ["docker", "inspect", "-f", "{{.Id}}"] }),
        json!({ "output": { "type": ["string", "null"], "default": null } }),
    ] {
        assert_eq!(load(&with_keys(keys.clone())).problems(), [], "{keys}");
    }
}

#[test]
fn a_schema_that_refers_to_itself_is_refused_or_harmless() {
    let config = load(&staged(json!([stage("a", "web", json!({ "output": { "$ref": "#" } }))])));
    if config.problems().is_empty() {
        let mut world = World::with(config);
        world.start(json!([]));
        world.put_out(1, json!({ "a": 1 }));
        assert_eq!(world.status("r0001"), "COMPLETED");
    }
}

#[test]
fn the_graph_is_mermaid_in_which_no_name_is_markup() {
    let stages = json!([
        pick(),
        quote(json!({})),
        stage("end", "qa", json!({ "depends_on": ["pick"], "when": "goal != \"<b>\"", "gate": { "approver": "human" } })),
        { "name": "file", "run": ["sh", "-c", "a | b"], "depends_on": ["quote", "end"] },
    ]);
    let config = load(&handled(stages, json!({ "end": "pick" })));
    let graph = r#"flowchart LR
    %% Team dev
    s0["pick<br>by web"]
    s1[["quote<br>by api<br>for each of stages.pick.output.vendors"]]
    s2["end<br>by qa<br>when goal != #34;#60;b#62;#34;<br>a person approves"]
    s3[/"file<br>runs sh -c a #124; b"/]
    s0 --> s1
    s0 --> s2
    s2 -. fails .-> s0
    s1 --> s3
    s2 --> s3"#;
    assert_eq!(Vec::from_iter(config.graphs()), [("dev", graph.to_owned())]);
    assert_eq!(load(&peers(json!({}))).graphs().count(), 0);
}

#[test]
fn a_role_is_a_whole_name_or_role_before_the_start_of_a_name_before_that_of_a_role() {
    let roles = json!({ "web": { "role": "Qa of apis" }, "api": { "role": "We" }, "qa": { "role": "Ap" } });
    for (role, member) in [("QA", "qa"), ("we", "api"), ("a", "api"), ("qa of", "web")] {
        let world = begin(with_team(staged(json!([plain("it", role)])), json!({ "members": roles })));
        assert_eq!(world.woken(), [member], "{role}");
    }
}

/// The team `teams/dev`, whose stage has its instructions in this file.
struct Folder(&'static str);

impl ConfigFiles for Folder {
    fn read(&self, path: &str) -> Result<String, String> {
        let lead = json!({ "type": "orchestrator", "provider": "anthropic", "model_id": "sonnet", "system_prompt": "Plans" });
        let team = json!({ "description": "Builds", "members": [lead] });
        match path {
            "teams/dev/TEAM.json" => {
                Ok(merged(team, template(json!([{ "name": "it", "instructions_file": self.0 }]))).to_string())
            }
            "teams/dev/it.md" => Ok("Plan: {{ goal }}".into()),
            _ => Err("no such file".into()),
        }
    }

    fn list(&self, path: &str) -> Result<Option<Vec<String>>, String> {
        let inside = [("teams", "dev"), ("teams/dev", "TEAM.json")].into_iter().find(|(at, _)| *at == path);
        Ok(inside.map(|(_, name)| vec![name.to_owned()]))
    }
}

#[test]
fn a_team_in_a_folder_reads_its_instructions_from_there() {
    let config = |file| Config::load(&json!({ "teamDirs": ["teams"] }), &Folder(file));
    let mut world = World::with(config("it.md"));
    world.start(json!([]));
    has(&world.on(1).message, "Plan: Build the login");
    for file in ["gone.md", "../other/it.md"] {
        has(&config(file).problems()[0].to_string(), "stages[0].instructions_file");
    }
}
