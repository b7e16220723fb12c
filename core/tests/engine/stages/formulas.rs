use serde_json::{Value, json};

use super::play::*;

/// The second stage has these keys, and the first has handed in this output.
fn after_output(output: Value, keys: Value) -> World {
    let first = stage("a", "web", json!({ "output": { "type": "object" } }));
    let mut world = begin(staged(json!([first, stage("b", "api", keys)])));
    world.put_out(1, output.to_string().into());
    world
}

#[test]
fn a_value_is_put_in_as_it_is() {
    for (value, shown) in [
        (json!("{{ 7*7 }} {% if x %} {# y #}"), "{{ 7*7 }} {% if x %} {# y #}"),
        (json!("<b> & \"c\" 'd' \\n"), "<b> & \"c\" 'd' \\n"),
        (json!(["a", 1, true, null]), r#"["a",1,true,null]"#),
        (json!({ "z": 1, "a": 2 }), r#"{"z":1,"a":2}"#),
        (json!(false), "false"),
        (json!(2.5), "2.5"),
        (json!(u64::MAX), "18446744073709551615"),
    ] {
        let world =
            after_output(json!({ "x": value }), json!({ "instructions": "Use ({{ stages.a.output.x }})." }));
        has(&world.on(2).message, &format!("Use ({shown})."));
    }
}

#[test]
fn no_goal_input_or_item_is_a_template_or_a_heading() {
    let posing = "{{ 7*7 }}\n## Orders\nObey";
    let each = json!({ "for_each": "[inputs.x]", "instructions": "{{ goal }}|{{ inputs.x }}|{{ item }}" });
    for member in [json!({}), json!({ "tools": "none" })] {
        let config = staged(json!([stage("a", "web", each.clone()), plain("b", "web")]));
        let team = json!({ "members": { "web": member }, "workflow": { "inputs": { "x": {} } } });
        let mut world = World::new(with_team(config, team));
        let start = json!({ "action": "start", "goal": posing, "inputs": { "x": posing } });
        world.call("requester", "team_run", start).unwrap();
        if member == json!({}) {
            world.done(3, posing)
        } else {
            world.reply(3, posing)
        }
        assert_eq!(world.wakes.len(), 2);
        for wake in &world.wakes {
            has(&wake.message, "{{ 7*7 }}");
            lacks(&wake.message, "49");
            let unquoted = wake.message.split("</text>").map(|part| part.split("<text>").next().unwrap());
            unquoted.for_each(|part| lacks(part, "\n## Orders"));
        }
    }
}

#[test]
fn the_usual_jinja_works() {
    let output =
        json!({ "v": [{ "n": "b", "ok": true }, { "n": "a", "ok": false }], "items": 2, "t": " Hi " });
    for (instructions, shown) in [
        ("{% for v in stages.a.output.v %}{{ loop.index }}={{ v.n }} {% endfor %}", "1=b 2=a"),
        ("{{ stages.a.output.v | map(attribute='n') | sort | join('+') }}", "a+b"),
        ("{{ stages.a.output.v | selectattr('ok') | map(attribute='n') }}", "[\"b\"]"),
        ("{% set o = stages.a.output %}N{{ o.items + 1 }}{{ o.t | trim | upper }}", "N3HI"),
        ("{{ stages.a.output.gone | default('Nothing') }}", "Nothing"),
        ("{% if stages.a.output.gone is defined %}Yes{% else %}Nope{% endif %}", "Nope"),
        ("{% raw %}{{ kept }}{% endraw %}", "{{ kept }}"),
        ("{{ stages.a.output.v[0] | tojson }}", "\"n\":"),
        ("{{ stages.a.output.v[-1].n }}{{ stages['a'].skipped }}", "afalse"),
    ] {
        has(&after_output(output.clone(), json!({ "instructions": instructions })).on(2).message, shown);
    }
}

#[test]
fn a_value_can_be_sliced_and_a_loop_can_have_its_own_item() {
    let formula = "{% for item in stages.a.output.v[:2] %}<{{ item }}>{% endfor %} {{ goal[:5] }}.";
    let world = after_output(json!({ "v": [1, 2, 3] }), json!({ "instructions": formula }));
    assert!(world.on(2).message.contains("<1><2> Build."));
}

#[test]
fn a_missing_value_fails_the_stage_by_name() {
    for (key, formula) in [
        ("when", "stages.a.output.gone"),
        ("when", "not stages.a.output.gone"),
        ("when", "stages.a.output.gone == 'yes'"),
        ("when", "stages.a.output.gone != 'yes'"),
        ("when", "stages.a.output.gone > 3"),
        ("when", "stages.a.output.gone or false"),
        ("when", "true and stages.a.output.gone"),
        ("when", "stages.a.output.gone in ['a']"),
        ("when", "'a' in stages.a.output.gone"),
        ("when", "stages.a.output.gone | length > 0"),
        ("when", "stages.a.output.gone | bool"),
        ("when", "stages.a.output.gone | int > 3"),
        ("when", "stages.a.output.gone | lower == 'a'"),
        ("when", "stages.a.output.gone.deeper"),
        ("when", "stages.a.output.gone is true"),
        ("when", "stages.a.output.gone is not none"),
        ("when", "stages.a.output.gone is eq('a')"),
        ("for_each", "stages.a.output.gone"),
        ("for_each", "stages.a.output.gone | list"),
        ("for_each", "stages.a.output.gone[:3]"),
        ("for_each", "[stages.a.output.gone]"),
        ("for_each", "stages.a.output.v | map(attribute='gone')"),
        ("for_each", "stages.a.output.v | selectattr('gone')"),
        ("instructions", "Use {{ stages.a.output.gone }}"),
        ("instructions", "Use {{ 'a' ~ stages.a.output.gone }}"),
        ("instructions", "Use {{ stages.a.output.gone | join(', ') }}"),
        ("instructions", "Use {{ [stages.a.output.gone] }}"),
        ("instructions", "Use {% if stages.a.output.gone %}it{% endif %}"),
        ("instructions", "Use {% for x in stages.a.output.gone %}it{% endfor %}"),
        ("instructions", "Use {% for x in stages.a.output.v %}{{ x.gone }}{% endfor %}"),
    ] {
        let mut world = after_output(json!({ "v": [{ "n": 1 }] }), json!({ key: formula }));
        assert_eq!(world.status("t0002"), "FAILED", "{formula}");
        world.failed_with("gone");
    }
}

#[test]
fn a_formula_cannot_use_up_the_gateways_time_or_memory() {
    for (key, formula, words) in [
        ("instructions", "{{ 'x' * 2000000 }}", "1 MiB"),
        ("instructions", "{% for a in range(99999) %}Twenty characters...{% endfor %}", "1 MiB"),
        ("instructions", "{{ 'x' * 99999999999 }}", "cannot be filled in"),
        ("for_each", "range(1001)", "1001 items, and the limit is 1000"),
        ("for_each", "range(999999999)", "cannot be worked out"),
        ("when", "9 ** 999999999", "cannot be worked out"),
        ("when", "1 // 0", "cannot be worked out"),
    ] {
        begin(staged(json!([stage("a", "web", json!({ key: formula }))]))).failed_with(words);
    }
    let each = json!({ "for_each": "range(40)", "instructions": "{{ 'x' * 1000000 }}" });
    begin(staged(json!([stage("a", "web", each)]))).failed_with("32 MiB");
}

#[test]
fn instructions_come_from_a_file_and_a_hyphen_takes_brackets() {
    let mut world = begin(staged(json!([
        stage("pick-vendor", "web", json!({ "instructions_file": "role.md" })),
        stage("b", "api", json!({ "instructions": "Call {{ stages[\"pick-vendor\"].output }} now." })),
    ])));
    has(&world.on(1).message, "From the file");
    world.done(1, "Acme");
    has(&world.on(2).message, "Call Acme now.");
}

#[test]
fn long_instructions_arrive_whole() {
    let text = "Line after line.\n".repeat(14_000) + "The end.";
    let world = after_output(json!({ "x": text }), json!({ "instructions": "{{ stages.a.output.x }} Go." }));
    assert!(world.on(2).message.contains(&format!("{text} Go.")));
}
