//! Commands, lists and branches of a workflow in a project.

use serde_json::{Value, json};

use crate::shop::*;

fn staged(stages: Value, handlers: Value) -> Shop {
    let config = with_workflow(json!({ "template": { "stages": stages, "fail_handlers": handlers } }));
    let mut shop = Shop::new(config);
    shop.start(json!([]));
    shop
}

impl Shop {
    /// The files of the worktree that a command runs in.
    #[track_caller]
    fn files_under(&mut self, job: &Job) -> &mut crate::repository::Files {
        let Work::Check { cwd, .. } = &job.work else { panic!("{job:?} is no command") };
        &mut self.repository.worktrees.get_mut(cwd).expect("the worktree is there").files
    }

    #[track_caller]
    fn command_writes(&mut self, program: &str, file: &str, text: &str) {
        let job = self.until(program);
        self.files_under(&job).insert(file.into(), text.into());
        self.complete(&job);
    }
}

fn build_then_format(handlers: Value) -> Shop {
    let stages = json!([{ "name": "build", "role": "web" }, { "name": "format", "run": ["fmt"] }]);
    let mut shop = staged(stages, handlers);
    shop.drain();
    shop.hand_in("web", "page", "A form");
    shop
}

#[test]
fn a_command_has_the_earlier_work_and_its_changes_are_merged() {
    let mut shop = build_then_format(json!({}));
    let job = shop.until("fmt");
    assert_eq!(shop.files_under(&job).insert("page".into(), "A neat form".into()).unwrap(), "A form");
    shop.complete(&job);
    shop.drain();
    assert_eq!(
        [shop.status("r0001"), shop.on(BRANCH), shop.on("main")],
        ["COMPLETED", "page=A neat form", ""]
    );
    assert_eq!(shop.times_done("test"), 2);
    shop.require_nothing_live();
}

#[test]
fn a_command_whose_changes_fail_verify_fails_and_leaves_the_branch_alone() {
    let mut shop = build_then_format(json!({}));
    shop.command_writes("fmt", "page", "A bug");
    shop.drain();
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["FAILED", "page=A form"]);
    assert_eq!(shop.times_done("fmt"), 1);
    shop.require_nothing_live();
}

#[test]
fn a_command_that_is_run_again_has_the_new_work_and_none_of_its_failed_changes() {
    let mut shop = build_then_format(json!({ "format": "build" }));
    shop.command_writes("fmt", "half", "A bug");
    shop.drain();
    shop.hand_in("web", "page", "A better form");
    let job = shop.until("fmt");
    assert_eq!(shop.files_under(&job)["page"], "A better form");
    assert_eq!(shop.files_under(&job).get("half"), None);
    shop.complete(&job);
    shop.drain();
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=A better form"]);
}

#[test]
fn the_changes_of_a_cut_command_land_if_a_person_says_that_it_was_done() {
    let mut shop = build_then_format(json!({}));
    let job = shop.until("fmt");
    shop.files_under(&job).insert("page".into(), "A neat form".into());
    shop.kill();
    assert_eq!(shop.waiting().matches("fmt").count(), 0);
    shop.drain();
    shop.command("answer t0002 done").unwrap();
    shop.drain();
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=A neat form"]);
}

#[test]
fn a_kill_at_any_git_job_neither_repeats_a_command_nor_asks_about_it() {
    for kill_at in 0.. {
        let mut shop = staged(json!([{ "name": "format", "run": ["fmt"] }]), json!({}));
        let mut jobs = 0;
        while let Some(job) = shop.next_job() {
            if job.name == "fmt" {
                shop.files_under(&job).insert("page".into(), "Neat".into());
            }
            if jobs == kill_at && job.name != "fmt" {
                shop.kill()
            } else {
                shop.complete(&job)
            }
            jobs += 1;
        }
        assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=Neat"], "{kill_at}");
        assert_eq!(shop.times_done("fmt"), 1);
        if kill_at >= jobs {
            break;
        }
    }
}

#[test]
fn each_item_has_a_worktree_and_the_join_has_all_their_files() {
    let each = json!({ "name": "each", "role": "web", "for_each": "['a', 'b']", "max_parallel": 2 });
    let skipped = json!({ "name": "skipped", "role": "api", "when": "false" });
    let mut shop = staged(json!([each, skipped, { "name": "join", "role": "qa" }]), json!({}));
    shop.drain();
    assert_eq!((shop.running.len(), shop.times_done("prepare")), (2, 2));
    shop.deliver("web", "a", "One");
    assert_eq!(shop.files_of("web").get("a"), None);
    shop.deliver("web", "b", "Two");
    assert_eq!([&shop.files_of("qa")["a"].clone(), &shop.files_of("qa")["b"]], ["One", "Two"]);
    shop.deliver("qa", "index", "Both");
    assert_eq!((shop.status("r0001").as_str(), shop.commits_on(BRANCH)), ("COMPLETED", 3));
    assert_eq!(shop.times_done("prepare"), 3, "a whole list and a skipped stage need no worktree");
    shop.require_nothing_live();
}

#[test]
fn of_two_commands_that_conflict_one_fails_and_no_marker_lands() {
    let each =
        json!({ "name": "each", "run": ["gen"], "for_each": "[1, 2]", "max_parallel": 2, "max_failures": 1 });
    let mut shop = staged(json!([each]), json!({}));
    shop.command_writes("gen", "page", "Blue");
    shop.command_writes("gen", "page", "Red");
    shop.drain();
    assert_eq!([shop.status("t0003"), shop.on(BRANCH)], ["FAILED", "page=Blue"]);
    has(shop.result(), "conflict");
    shop.require_nothing_live();
}

#[test]
fn work_that_fails_on_its_own_output_does_not_land() {
    let mut shop =
        staged(json!([{ "name": "build", "role": "web", "fail_if": "output == 'Done'" }]), json!({}));
    shop.drain();
    shop.deliver("web", "page", "A form");
    assert_eq!(shop.status("r0001"), "FAILED");
    assert_eq!(shop.times_done("advance"), 0);
}

#[test]
fn a_stages_verify_is_run_besides_the_projects() {
    let mut shop =
        staged(json!([{ "name": "build", "role": "web", "gate": { "verify": ["lint"] } }]), json!({}));
    shop.drain();
    for text in ["ugly", "bug", "Neat"] {
        shop.deliver("web", "page", text);
    }
    assert_eq!([shop.status("r0001"), shop.on(BRANCH)], ["COMPLETED", "page=Neat"]);
}

#[test]
fn a_command_cannot_be_configured_to_run_outside_its_worktree() {
    for (key, stage) in [
        ("run_cwd", json!({ "name": "a", "run": ["fmt"], "run_cwd": "/repos/shop" })),
        ("run_cwd", json!({ "name": "a", "run": ["fmt"], "run_cwd": "../other" })),
        (
            "gate.verify_cwd",
            json!({ "name": "a", "gate": { "verify": ["fmt"], "verify_cwd": "/repos/shop" } }),
        ),
    ] {
        let config = load(&with_workflow(json!({ "template": { "stages": [stage] } })));
        has(&config.problems()[0].path, &format!("stages[0].{key}"));
    }
}

#[test]
fn a_redo_after_the_end_starts_from_the_branch_and_its_command_runs_again() {
    let mut shop = build_then_format(json!({}));
    shop.command_writes("fmt", "page", "A tidy form");
    shop.drain();
    shop.command("redo build Add a button").unwrap();
    shop.drain();
    assert_eq!(shop.files_of("web")["page"], "A tidy form");
    shop.hand_in("web", "button", "OK");
    shop.command_writes("fmt", "button", "Tidy OK");
    shop.drain();
    assert_eq!(shop.status("r0002"), "COMPLETED");
    has(&shop.on("troupe/r0002"), "Tidy OK");
    lacks(&shop.on("troupe/r0001"), "OK");
}
