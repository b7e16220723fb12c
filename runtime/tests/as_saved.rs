//! Files as people really save and spell them give the same result, or an error that names the cause.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::tempdir;

/// What `troupe simulate` prints, in a folder with these files.
fn simulate(config: &str, files: &[(&str, Vec<u8>)]) -> String {
    let folder = tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let input = fs::File::open(folder.path().join("input")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_troupe"));
    let output = command.args(["simulate", config]).current_dir(&folder).stdin(input).output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

fn as_saved(text: &str) -> [(&'static str, Vec<u8>); 6] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        ("a byte-order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("both", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("blank lines", format!("\u{feff}\n \n{text}\n\n").into()),
    ]
}

const HOST: &str = "// The gateway
{
  agents: { entries: { main: {} } },
  plugins: { entries: { troupe: { config: { teamDirs: ['teams'], }, }, }, }, /* Ours */
}";
const TEAM: &str = "{
  description: 'Bücher',
  members: [{ type: 'orchestrator', provider: 'openai', model_id: 'm', system_prompt: 'members\\\\lead.md' }],
}";
const ROLE: &str = "# Rôle\n\n計画する 😀";
const START: &str = r#"{"as":"requester","tool":"team_run","args":{"action":"start","goal":"Grüße 😀"}}
{"advance_ms":5}"#;
const FILES: [(&str, &str); 4] = [
    ("openclaw.json", HOST),
    ("teams/books/TEAM.json", TEAM),
    ("teams/books/members/lead.md", ROLE),
    ("input", START),
];

fn with_file(index: usize, bytes: Vec<u8>) -> String {
    let mut files = FILES.map(|(name, text)| (name, Vec::from(text)));
    files[index].1 = bytes;
    simulate("openclaw.json", &files)
}

#[test]
fn every_file_may_have_any_line_ending_and_any_marked_encoding() {
    let plain = with_file(0, HOST.into());
    let wake = &serde_json::from_str::<Value>(plain.lines().next().unwrap()).unwrap()["effects"][0];
    assert!(
        wake["system"].as_str().unwrap().contains(ROLE)
            && wake["system"].as_str().unwrap().contains("Grüße 😀")
    );
    for (index, (name, text)) in FILES.into_iter().enumerate() {
        let with_cr = (name != "input").then(|| ("CR", text.replace('\n', "\r").into()));
        for (form, bytes) in as_saved(text).into_iter().chain(with_cr) {
            assert_eq!(with_file(index, bytes), plain, "{name} with {form}");
        }
    }
}

#[test]
fn an_encoding_that_is_not_marked_is_named_as_the_cause() {
    for (index, (name, text)) in FILES.into_iter().enumerate() {
        let latin = format!("ü{text}").chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect();
        for bytes in [latin, text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            let output = with_file(index, bytes);
            assert!(output.contains("is not UTF-8 text"), "{name}: {output}");
        }
    }
    assert!(with_file(0, Vec::new()).contains("The config is empty."));
}

#[test]
fn a_part_of_the_host_config_that_is_in_another_file_is_pointed_out() {
    let output = with_file(
        0,
        "{ tools: { $include: 't.json' }, plugins: { entries: { $include: 'p.json' } } }".into(),
    );
    assert!(output.starts_with("warning: plugins.entries.$include: Only the host follows it"), "{output}");
}

/// Puts the texts under these keys in upper case.
fn shout(value: &mut Value, keys: &[&str], is_meant: bool) {
    match value {
        Value::String(text) if is_meant => *text = text.to_uppercase(),
        Value::Array(items) => items.iter_mut().for_each(|item| shout(item, keys, is_meant)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| shout(field, keys, keys.contains(&&**key)))
        }
        _ => {}
    }
}

#[test]
fn every_scenario_gives_the_same_result_with_its_choices_and_names_in_upper_case() {
    let in_config = "coordination orchestrator approver review mode agent agentId accountId channel channels prefix \
                     keywords sticky topics coder skills";
    let in_lines = "as tool action turn_ended outcome task_id to assign_to required_skills depends_on name type agent \
                    channel tools";
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/scenarios")).unwrap() {
        let folder = folder.unwrap().path();
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        let shouted = |text: &str, keys: &str| {
            let mut value = serde_json::from_str(text).unwrap();
            shout(&mut value, &Vec::from_iter(keys.split_whitespace()), false);
            format!("{value}\n")
        };
        let input: String = read("input.jsonl").lines().map(|line| shouted(line, in_lines)).collect();
        let files = [("config", shouted(&read("config.json"), in_config).into()), ("input", input.into())];
        let (actual, expected) =
            (simulate("config", &files).to_lowercase(), read("output.jsonl").to_lowercase());
        assert_eq!(actual.lines().count(), expected.lines().count());
        actual.lines().zip(expected.lines()).for_each(|(actual, expected)| assert_eq!(actual, expected));
    }
}

#[test]
fn the_other_choices_and_numbers_take_effect_however_they_are_spelled() {
    let config = json!({ "teams": { "Dev": {
        "description": "d", "coordination": " Peer ", "notify": "ALL", "routing": { "fallback": "Least_Loaded" },
        "members": { "Änne": { "role": "r", "cli": "Codex", "cli_options": { "edit": "TRUE" } } },
        "shared_memory": { "stores": { "events": { "retention": "Current Task" }, "docs": { "allowed_types": "Text/CSV" } } },
        "knowledge": { "retention": "CURRENT_RUN" },
        "workflow": { "task_timeout": "60", "max_attempts": 1.0, "gates": { "completed": { "require_result": "True" } } },
    } } });
    let document =
        json!({ "action": "Set", "store": "DOCS", "key": "k", "value": "v", "content_type": "TEXT/csv" });
    let done = json!({ "action": "update", "task_id": "t0001", "status": "completed" });
    let lines = [
        json!({ "as": "Requester", "room": { "conversation": 42.0 }, "tool": "team_run", "args": { "action": "start", "team": "dEV", "goal": "g" } }),
        json!({ "as": "dev/a\u{308}NNE", "tool": "team_memory", "args": document }),
        json!({ "as": "DEV/änne", "tool": "team_task", "args": done }),
        json!({ "advance_ms": "59999" }),
        json!({ "advance_ms": 1.0 }),
        json!({ "view": { "of": "Runs", "status": "failed", "limit": "1" } }),
    ];
    let input = lines.map(|line| line.to_string()).join("\n");
    let output = simulate("config", &[("config", config.to_string().into()), ("input", input.into())]);
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let [wake, notice] = [0, 1].map(|index| &answers[0]["effects"][index]);
    assert_eq!(
        (&wake["launch"]["cli"]["kind"], &wake["launch"]["cli"]["edit"]),
        (&json!("codex"), &json!(true))
    );
    assert_eq!((&notice["kind"], &notice["to"]["conversation"]), (&json!("progress"), &json!("42")));
    assert_eq!(answers[1]["reply"]["content_type"], "text/csv");
    assert!(answers[2]["reply"]["error"].as_str().unwrap().contains("result"));
    assert_eq!((&answers[3]["effects"], &answers[4]["effects"][0]["type"]), (&json!([]), &json!("abort")));
    assert_eq!(answers[5]["reply"]["runs"][0]["id"], "r0001");
}
