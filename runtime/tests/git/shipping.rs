//! Pushing to a bare repository on this machine, with a script that stands in for `gh`.

use troupe_core::git::{GitOutcome, PullRequest};

use crate::project::Project;
use crate::run::{Run, assert_cause, fields};

/// It lists the request that it has made. While there is a file `lost`, its answer to `create` does not arrive.
const GH: &str = r#"echo "$* $GH_TOKEN" >> "$ROOT/gh"
    case $2 in
    list) cat "$ROOT/requests" 2> /dev/null || echo '[]' ;;
    create)
        cat > "$ROOT/body"
        echo '[{"url":"https://h/pull/1","state":"OPEN","headRefOid":"","isCrossRepository":false}]' > "$ROOT/requests"
        [ ! -e "$ROOT/lost" ] && echo https://h/pull/1 ;;
    esac"#;
const URL: &str = "https://h/pull/1";

/// Its `origin` looks like one on GitHub, but git goes to the folder `remote`.
fn hosted_at(url: &str) -> Project {
    let mut project = Project::new();
    project.sh(&format!(
        r#"git init -q --bare --template= ../remote; git remote add origin '{url}'
        git config "url.$ROOT/remote.insteadOf" '{url}'; git push -q origin main"#
    ));
    project.install("gh", GH);
    project.env.insert("GH_TOKEN", "token".to_owned());
    project
}

fn hosted() -> Project {
    hosted_at("https://github.invalid/olive/app.git")
}

fn finished(project: &Project) -> Run<'_> {
    let mut run = Run::start(project);
    run.complete("t1", "touch new.txt");
    run.close();
    run
}

fn ship(run: &Run<'_>) -> GitOutcome {
    run.step(run.shipping(false))
}

fn on_remote(project: &Project) -> String {
    project.sh("git -C ../remote for-each-ref '--format=%(refname:short): %(subject)'").replace('\n', ", ")
}

fn requests_made(project: &Project) -> Vec<String> {
    project.log("gh").into_iter().filter(|line| line.starts_with("pr create")).collect()
}

#[test]
fn shipping_twice_pushes_only_the_branch_and_opens_one_request() {
    let project = hosted();
    project.sh("git tag -am Private v1; git config push.followTags true");
    let run = finished(&project);
    assert_eq!(fields!(ship(&run), Shipped { request }), PullRequest::Opened { url: URL.into() });
    assert_eq!(fields!(ship(&run), Shipped { request }), PullRequest::Found { url: URL.into() });
    assert_eq!(on_remote(&project), "main: first, troupe/r0001: Do t1");
    let words = "pr create --base=main --title=--A title --body-file=- \
        --repo=https://github.invalid/olive/app.git --head troupe/r0001 token";
    assert_eq!(
        (requests_made(&project), project.log("body")),
        (vec![words.into()], vec!["The body.".into()])
    );
}

#[test]
fn a_request_whose_answer_was_lost_is_found() {
    let project = hosted();
    project.sh("touch ../lost");
    assert_eq!(
        fields!(ship(&finished(&project)), Shipped { request }),
        PullRequest::Found { url: URL.into() }
    );
    assert_eq!(requests_made(&project).len(), 1);
}

#[test]
fn without_a_gh_that_works_it_pushes_and_says_so() {
    let mut project = hosted();
    project.install("git", r#"PATH=${GIT%/*}:/usr/bin:/bin exec "$GIT" "$@""#);
    project.hide_other_programs();
    let run = finished(&project);
    let assert_not_opened = |words| match fields!(ship(&run), Shipped { request }) {
        PullRequest::NotOpened { cause } => assert!(cause.contains(words), "{cause}"),
        other => panic!("{other:?}"),
    };
    project.uninstall("gh");
    assert_not_opened("gh is not installed");
    assert_eq!(on_remote(&project), "main: first, troupe/r0001: Do t1");
    project.install("gh", "echo 'Run gh auth login' >&2; exit 4");
    assert_not_opened("gh failed: Run gh auth login");
    project.sh("git remote set-url origin ../remote");
    assert_not_opened("origin is not on GitHub");
}

#[test]
fn the_owners_unpushed_commits_are_published_only_if_they_say_so() {
    let project = hosted();
    project.sh("for it in 1 2; do git commit -q --allow-empty -m Private; done");
    let run = finished(&project);
    assert_eq!(ship(&run), GitOutcome::BaseUnpublished { remote: "origin".into(), commits: 2 });
    assert_eq!((&*on_remote(&project), project.log("gh")), ("main: first", vec![]));
    fields!(run.step(run.shipping(true)), Shipped { request });
    assert_eq!(on_remote(&project), "main: first, troupe/r0001: Do t1");
    fields!(ship(&run), Shipped { request });
}

fn push_from_elsewhere(project: &Project, branch: &str) {
    project.sh(&format!(
        "cd ../remote; git update-ref refs/heads/{branch} $(git commit-tree -m Theirs -p main 'main^{{tree}}')"
    ));
}

#[test]
fn a_remote_that_is_ahead_is_no_obstacle_and_no_branch_of_the_owners_follows_it() {
    let project = hosted();
    let run = finished(&project);
    push_from_elsewhere(&project, "main");
    fields!(ship(&run), Shipped { request });
    assert_eq!(project.sh("git log --format=%s main origin/main; test ! -e .git/FETCH_HEAD"), "first");
}

#[test]
fn it_never_forces() {
    let project = hosted();
    project.sh("git config remote.origin.push '+refs/heads/*:refs/heads/*'");
    let run = finished(&project);
    push_from_elsewhere(&project, "troupe/r0001");
    assert_cause!(run.step(run.shipping(true)), Failed, "Troupe never forces");
    assert_eq!((&*on_remote(&project), project.log("gh")), ("main: first, troupe/r0001: Theirs", vec![]));
}

#[test]
fn in_a_fork_both_the_push_and_the_request_go_to_the_fork() {
    let project = hosted();
    project.sh("git clone -q --bare . ../upstream; git remote add upstream ../upstream
        git fetch -q upstream; git branch -qu upstream/main");
    assert_eq!(fields!(ship(&finished(&project)), Shipped { remote }), "origin");
    assert_eq!(project.sh("git -C ../upstream branch --list 'troupe/*'"), "");
    assert!(requests_made(&project)[0].contains("--repo=https://github.invalid/olive/app.git"));
}

#[test]
fn a_password_in_the_remotes_address_is_not_passed_on() {
    let project = hosted_at("https://olive:hunter2@github.invalid/olive/app.git");
    let run = finished(&project);
    fields!(ship(&run), Shipped { request });
    assert!(requests_made(&project)[0].contains("--repo=https://github.invalid/olive/app.git"));

    let refuse = "echo \"fatal: could not read Password for 'https://hunter2@github.invalid'\" >&2; exit 128";
    project.install("git", &format!(r#"case "$*" in *ls-remote*) {refuse} ;; esac; exec "$GIT" "$@""#));
    assert_cause!(ship(&run), Failed, "could not read Password for 'https://github.invalid'");
}

#[test]
fn it_says_what_is_missing() {
    let project = Project::new();
    let run = finished(&project);
    assert_cause!(ship(&run), Failed, "has no remote");
    project.sh("git remote add one ../one; git remote add two ../two");
    assert_cause!(ship(&run), Failed, "it could go to one or two");
    project.sh("git config remote.pushDefault two");
    assert_cause!(ship(&run), Failed, "does not appear to be a git repository");
    project.sh("git branch -qD troupe/r0001");
    assert_cause!(ship(&run), Failed, "the branch has been deleted");
}

#[test]
fn a_members_own_branch_is_not_taken_for_the_owners_unpushed_work() {
    let project = hosted();
    let mut run = Run::start(&project);
    run.complete("t1", "git checkout -qb feature; touch new.txt; git add -A; git commit -qm Mine");
    run.close();
    assert!(matches!(ship(&run), GitOutcome::Shipped { .. }));
}

#[test]
fn the_request_says_so_if_the_branch_has_changed_since_it_was_checked() {
    let project = hosted();
    let run = finished(&project);
    project.sh("git checkout -q troupe/r0001; git commit -q --allow-empty -m Later; git checkout -q main");
    assert!(matches!(ship(&run), GitOutcome::Shipped { .. }));
    let opening = project.log("body").remove(0);
    assert!(opening.contains("has changed") && opening.contains(&run.head.tip), "{opening}");
}
