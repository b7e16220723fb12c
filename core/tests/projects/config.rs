//! `projects` in the config, and which of them a run gets.

use serde_json::{Value, json};
use troupe_core::{Config, ConfigFiles, NoticeKind, Origin};

use crate::shop::*;

fn problems(config: &Config) -> String {
    Vec::from_iter(config.problems().iter().map(ToString::to_string)).join("\n")
}

#[test]
fn an_error_in_a_project_names_its_key_and_disables_the_teams_that_list_it() {
    let mistakes = [
        (json!({ "path": null }), "projects.shop.path: Required"),
        (json!({ "path": " " }), "projects.shop.path: Required"),
        (json!({ "verify": ["npm test"] }), "projects.shop.verify: Give the program and each argument apart"),
        (json!({ "setup": [] }), "projects.shop.setup: Give the program"),
        (json!({ "copy": [".env", "../keys"] }), "projects.shop.copy[1]: Give a path inside the repository"),
        (json!({ "copy": ["/etc/passwd"] }), "projects.shop.copy[0]: Give a path inside"),
        (json!({ "copy": [".git/config"] }), "projects.shop.copy[0]: Give a path inside"),
        (json!({ "copy": ["*.pem"] }), "projects.shop.copy[0]: Patterns are not read"),
        (json!({ "timeout": 0 }), "projects.shop.timeout: "),
        (json!({ "verfy": ["make"] }), "projects.shop.verfy: "),
    ];
    for (mistake, words) in mistakes {
        let config = load(&with_project(plain(), mistake));
        has(&problems(&config), words);
        has(&problems(&config), "teams.dev.projects: Project shop has an error");
        assert_eq!((config.team_names().count(), config.projects().len()), (0, 0));
    }
}

#[test]
fn a_team_lists_only_projects_that_there_are() {
    let config = load(&in_shop(peers(json!({ "projects": ["shpo"] }))));
    has(&problems(&config), "teams.dev.projects: There is no project \"shpo\"");
    has(&problems(&config), "Did you mean \"shop\"?");
    let twins = merged(plain(), json!({ "projects": { "SHOP": { "path": "/other" } } }));
    has(&problems(&load(&twins)), "projects.SHOP: Another project has this name");
}

#[test]
fn a_teams_verify_cannot_run_outside_the_merged_work() {
    for cwd in ["/repos/shop", "../shared"] {
        let gate = json!({ "verify": ["lint"], "verify_cwd": cwd });
        has(
            &problems(&load(&gated(gate.clone()))),
            "teams.dev.workflow.gates.COMPLETED.verify_cwd: In a project",
        );
        assert_eq!(problems(&load(&peers(json!({ "workflow": { "gates": { "COMPLETED": gate } } })))), "");
    }
}

/// The folder `teams/dev`, whose TEAM.json lists this project.
struct Folder(&'static str);

impl ConfigFiles for Folder {
    fn read(&self, _: &str) -> Result<String, String> {
        let lead = json!({ "type": "orchestrator", "provider": "anthropic", "model_id": "sonnet", "system_prompt": "Plans" });
        Ok(json!({ "description": "Builds", "projects": [self.0], "members": [lead] }).to_string())
    }

    fn list(&self, path: &str) -> Result<Option<Vec<String>>, String> {
        let inside =
            [("teams", "dev"), ("teams/dev", "TEAM.json")].into_iter().find(|(folder, _)| *folder == path);
        Ok(inside.map(|(_, name)| vec![name.to_owned()]))
    }
}

#[test]
fn a_team_in_a_folder_names_the_configs_projects() {
    let settings = json!({ "teamDirs": ["teams"], "projects": { "shop": { "path": "/repos/shop" } } });
    has(
        &problems(&Config::load(&settings, &Folder("blog"))),
        "teams/dev/TEAM.json: projects: There is no project",
    );
    let mut shop = Shop::around(World::with(Config::load(&settings, &Folder("Shop"))), settings);
    shop.start(json!([]));
    assert_eq!(shop.waiting(), "open");
}

fn start_in(shop: &mut Shop, project: Value) -> Reply {
    shop.call("requester", "team_run", json!({ "action": "start", "goal": "Build", "project": project }))
}

fn with_blog() -> Value {
    let blog =
        json!({ "projects": { "blog": { "path": "/repos/blog" }, "vault": { "path": "/repos/vault" } } });
    merged(in_shop(peers(json!({ "projects": ["shop", "blog"] }))), blog)
}

#[test]
fn a_run_names_one_of_its_teams_projects_and_never_a_path() {
    let mut shop = Shop::new(with_blog());
    refused(start_in(&mut shop, Value::Null), "has several projects. Name one as \"project\": shop, blog");
    for other in ["/repos/blog", "../blog", "vault"] {
        refused(start_in(&mut shop, other.into()), "Give a name, and no path");
    }
    start_in(&mut shop, "BLOG".into()).unwrap();
    let Work::Git(job) = shop.until("open").work else { panic!("it is a git job") };
    assert_eq!((&*job.repository, &*job.branch), ("/repos/blog", BRANCH));
    refused(start_in(&mut Shop::new(peers(json!({}))), "shop".into()), "Team dev has no project");
}

#[test]
fn a_requester_is_offered_the_choice_only_where_there_is_one() {
    let offer = |config: Value| json!(load(&config).tools_for(&Origin::agent("main"))[0]).to_string();
    has(&offer(with_blog()), "\"project\":");
    has(&offer(with_blog()), "projects: shop, blog");
    lacks(&offer(plain()), "\"project\":");
}

#[test]
fn a_broken_or_unlisted_project_stills_its_runs_and_no_others() {
    let ops =
        json!({ "description": "Runs it", "coordination": "peer", "members": { "sre": { "role": "r" } } });
    let sound = merged(plain(), json!({ "teams": { "ops": ops } }));
    let unlisted = merged(sound.clone(), json!({ "teams": { "dev": { "projects": [] } } }));
    for broken in [with_project(sound.clone(), json!({ "verfy": [] })), unlisted] {
        let mut shop = Shop::new(sound.clone());
        for team in ["dev", "ops"] {
            shop.call("requester", "team_run", json!({ "action": "start", "team": team, "goal": "Go" }))
                .unwrap();
        }
        shop.drain();
        shop.hand_in("web", "page", "A form");
        shop.reconfigure(broken);
        shop.drain();
        shop.finish("sre", "Done");
        shop.advance(DAY);
        has(shop.result(), "ops r0002 is complete");
        assert_eq!((shop.on(BRANCH), shop.posted(NoticeKind::Question).len()), (String::new(), 1));
        shop.reconfigure(sound.clone());
        shop.drain();
        assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=A form"]);
    }
}

#[test]
fn a_run_stays_in_its_repository_when_the_path_is_edited() {
    let mut shop = Shop::running(plain(), json!([task("web")]));
    shop.reconfigure(with_project(plain(), json!({ "path": "/repos/elsewhere" })));
    shop.hand_in("web", "page", "A form");
    let Work::Git(job) = shop.until("advance").work else { panic!("it is a git job") };
    assert_eq!(job.repository, "/repos/shop");
}
