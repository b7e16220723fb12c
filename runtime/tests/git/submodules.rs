//! Submodules are there to read and to test with, and come from the owner's checkouts of them.

use crate::project::{Project, contents};
use crate::run::{Run, assert_cause, fields};

/// `lib` has the submodule `deep`, and an earlier commit. Their remotes are gone.
pub fn with_submodules() -> Project {
    Project::with(
        r#"git config --global protocol.file.allow always
        for it in deep lib; do git init -q --template= ../$it; (cd ../$it; echo 1 > $it.c; git add .; git commit -qm 1); done
        (cd ../lib; git submodule -q add ../deep; git commit -qm Deep; echo 2 > lib.c; git commit -qam 2)
        git submodule -q add ../lib 'third party/lib'; git submodule -q update --init --recursive; rm -rf ../lib ../deep"#,
    )
}

const VERSIONS: &str = "cd 'third party/lib'; cat lib.c deep/deep.c";

#[test]
fn nested_submodules_are_in_every_worktree_and_follow_the_branch() {
    let project = with_submodules();
    let owners = || [".git/modules", "third party"].map(|folder| contents(&project.path.join(folder)));
    let (before, config) = (owners(), project.sh("cat .git/config"));
    let mut run = Run::start(&project);
    run.turn("t2", "touch two.txt");
    assert_eq!(run.sh("t2", VERSIONS), "2\n1");

    run.complete("t1", "cd 'third party/lib'; git checkout -q HEAD~1");
    assert_eq!(run.sh("verify", &format!("{VERSIONS}; touch left.o")), "1\n1");
    run.turn("t2", "");
    assert_eq!(run.sh("t2", VERSIONS), "1\n1");
    assert_eq!(run.land("t2").files_changed, 1);
    assert_eq!(run.sh("verify", &format!("{VERSIONS}; test ! -e left.o")), "1\n1");

    let closed = run.close();
    assert_eq!((closed.kept, closed.left), (vec![], vec![]));
    assert!(owners() == before && project.sh("cat .git/config") == config);
}

#[test]
fn work_inside_a_submodule_goes_back_and_is_never_deleted() {
    let project = with_submodules();
    let mut run = Run::start(&project);
    for script in
        ["echo 3 > deep/deep.c", "git -C deep checkout -q .; touch new.c", "git add .; git commit -qm 3"]
    {
        run.turn("t1", &format!("touch one.txt; cd 'third party/lib'; {script}"));
        assert_cause!(run.commit("t1"), Returned, "You changed the submodule third party/lib");
    }
    let closed = run.close();
    assert!(closed.left[0].contains("inside a submodule"), "{closed:?}");
    assert!(project.files_in(&closed.kept[0].branch).contains("one.txt"));
    run.sh("t1", "test -e 'third party/lib/new.c'");
}

#[test]
fn one_that_the_owner_has_not_checked_out_stays_empty() {
    let project = with_submodules();
    project.sh("git submodule -q deinit --all");
    let mut run = Run::start(&project);
    run.turn("t1", "cd 'third party/lib'; test -z \"$(ls -A)\"; touch lib.c");
    assert_cause!(run.commit("t1"), Returned, "You changed the submodule third party/lib");
    assert_eq!(run.complete("t1", "mv 'third party/lib/lib.c' .").files_changed, 1);
}

#[test]
fn the_base_decides_which_commit_of_it_is_checked_out() {
    let project = with_submodules();
    project.sh("git -C 'third party/lib' checkout -q HEAD~1");
    let run = Run::start(&project);
    fields!(run.prepare("t1"), Prepared { folder });
    assert_eq!(run.sh("t1", VERSIONS), "2\n1");

    project.sh(
        r#"git update-index --cacheinfo "160000,$(git rev-parse HEAD),third party/lib"; git commit -qm Pull"#,
    );
    assert_cause!(
        Run::unopened(&project, "r0002").opened().prepare("t1"),
        Failed,
        "Run git submodule update"
    );
}
