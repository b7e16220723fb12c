//! Pushes a run's branch, never by force, and has `gh` open its pull request unless there is one.

use std::ffi::OsStr;

use serde::Deserialize;
use troupe_core::git::{GitOutcome, PullRequest};

use super::fault::{Fault, Result, fail, without_passwords};
use super::repository::Repository;
use super::site::Site;
use crate::exec::{Input, Outcome, StartErrorKind};

pub(super) struct Request<'a> {
    pub base: &'a str,
    pub base_commit: &'a str,
    pub described: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

pub(super) fn ship(site: &Site, request: &Request<'_>, may_publish_base: bool) -> Result<GitOutcome> {
    let repository =
        &Repository { path: site.repository.path.clone(), runner: site.repository.runner.with_credentials() };
    let Some(commit) = repository.branch_tip(&site.branch)? else { fail!("the branch has been deleted") };
    let remote = remote_for(repository, request.base)?;
    let push_url = repository.git(&["remote", "get-url", "--push", "--", &remote]).text()?;
    let commits = if may_publish_base {
        0
    } else {
        owners_commits(repository, (&remote, &push_url), (&site.branch, &commit), request)?
    };
    if commits > 0 {
        return Ok(GitOutcome::BaseUnpublished { remote, commits });
    }
    push(repository, &remote, &site.branch, &commit)?;
    let caveat = (commit != request.described).then(|| {
        format!(
            "The branch has changed since Troupe handed it over. What follows is about {} only.\n\n",
            request.described
        )
    });
    let request = &Request { body: &(caveat.unwrap_or_default() + request.body), ..*request };
    let request = pull_request(repository, (&remote, &push_url), (&site.branch, &commit), request)
        .unwrap_or_else(|fault| PullRequest::NotOpened { cause: fault.to_string() });
    Ok(GitOutcome::Shipped { remote, request })
}

/// Where `git push` would send the base. In a fork, that is the fork.
fn remote_for(repository: &Repository, base: &str) -> Result<String> {
    let remotes = Vec::from_iter(repository.git(&["remote"]).text()?.lines().map(str::to_owned));
    let keys = [
        format!("branch.{base}.pushRemote"),
        "remote.pushDefault".to_owned(),
        format!("branch.{base}.remote"),
    ];
    let [of_base, by_default, tracked] = keys.map(|key| repository.setting(&key));
    // A fork's base often tracks the project that it was forked from, which is no place to push to.
    let choices = [of_base?, by_default?, Some("origin".to_owned()), tracked?];
    match (choices.into_iter().flatten().find(|name| remotes.contains(name)), &remotes[..]) {
        (Some(remote), _) => Ok(remote),
        (None, [only]) => Ok(only.clone()),
        (None, []) => fail!("{} has no remote. Add one with git remote add", repository.path.display()),
        (None, _) => {
            fail!("it could go to {}. Choose one with git config remote.pushDefault", remotes.join(" or "))
        }
    }
}

/// How many commits of the base would be published with it.
fn owners_commits(
    repository: &Repository,
    (remote, url): (&str, &str),
    (branch, commit): (&str, &str),
    request: &Request<'_>,
) -> Result<usize> {
    let [base, own] = [request.base, branch].map(|name| format!("refs/heads/{name}"));
    let listed = repository.git(&["ls-remote", "--", url, &base, &own]).text()?;
    let theirs = |name| listed.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix('\t'));
    let published = match theirs(&base) {
        Some(theirs) if repository.has_commit(theirs)? => theirs.to_owned(),
        Some(theirs) => {
            // By its address, so that none of the owner's remote-tracking branches moves.
            let fetch =
                ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--"];
            repository.git(&fetch).args([url, &base]).run().map(|()| theirs.to_owned())?
        }
        None => format!("--remotes={remote}"),
    };
    let count = |also_without: &[&str]| {
        let list = repository.git(&["rev-list", "--count", "--ignore-missing", commit, "--not", &published]);
        let counted = list.args(theirs(&own)).args(also_without).text()?;
        Ok(counted.parse::<usize>().unwrap_or_default())
    };
    Ok(count(&[])?.saturating_sub(count(&[request.base_commit, &base])?))
}

fn push(repository: &Repository, remote: &str, branch: &str, commit: &str) -> Result<()> {
    // LFS would upload its files from the pre-push hook.
    let lfs_files = repository.git(&["rev-parse", "--git-path", "lfs/objects"]).text()?;
    if repository.path.join(lfs_files).exists() && repository.setting("filter.lfs.clean")?.is_some() {
        repository.git(&["lfs", "push", remote, branch]).run()?;
    }
    let push =
        ["push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--", remote];
    let pushed = repository.git(&push).args([format!("{commit}:refs/heads/{branch}")]).attempt()?;
    if pushed.stderr.contains("[rejected]") {
        fail!(
            "{remote} has other commits on a branch of that name, and Troupe never forces. Merge them, or push under another name"
        );
    }
    pushed.succeeded().map(drop)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    state: String,
    head_ref_oid: String,
    is_cross_repository: bool,
}

fn pull_request(
    repository: &Repository,
    remote: (&str, &str),
    (branch, commit): (&str, &str),
    request: &Request<'_>,
) -> Result<PullRequest> {
    let on_github = format!("--repo={}", address_for_gh(repository, remote)?);
    let gh =
        |args: &[&str], input: &str| gh(repository, &[args, &[&on_github, "--head", branch]].concat(), input);
    let existing = || {
        let listed = gh(&["pr", "list", "--state=all", "--json=url,state,headRefOid,isCrossRepository"], "")?;
        let listed: Vec<Listed> = serde_json::from_str(&listed)
            .map_err(|error| Fault::Lasting(format!("gh's list cannot be read: {error}")))?;
        // A closed one with other commits is of an earlier branch of this name.
        let is_own =
            |it: &Listed| !it.is_cross_repository && (it.state == "OPEN" || it.head_ref_oid == commit);
        Ok::<_, Fault>(listed.into_iter().find(is_own).map(|it| PullRequest::Found { url: it.url }))
    };
    if let Some(found) = existing()? {
        return Ok(found);
    }
    let (base, title) = (format!("--base={}", request.base), format!("--title={}", request.title));
    match gh(&["pr", "create", &base, &title, "--body-file=-"], request.body) {
        Ok(output) => Ok(PullRequest::Opened { url: output.lines().last().unwrap_or_default().to_owned() }),
        // The request may have arrived though its answer did not.
        Err(fault) => existing().ok().flatten().ok_or(fault),
    }
}

/// Left to itself, `gh` would choose the project that a fork was made from.
fn address_for_gh(repository: &Repository, (remote, push_url): (&str, &str)) -> Result<String> {
    let is_hosted =
        |url: &String| (url.contains("://") && !url.starts_with("file:")) || url.starts_with("git@");
    let written = |key| repository.setting(&format!("remote.{remote}.{key}"));
    let urls = [written("pushurl")?, written("url")?, Some(push_url.to_owned())];
    let by_variable = repository.runner.variable("GH_REPO").and_then(OsStr::to_str).map(str::to_owned);
    let Some(address) = urls.into_iter().flatten().find(is_hosted).or(by_variable) else {
        fail!("{remote} is not on GitHub");
    };
    Ok(without_passwords(&address))
}

fn gh(repository: &Repository, args: &[&str], input: &str) -> Result<String> {
    // Outside the repository, so that it can change nothing there.
    let folder = repository.path.ancestors().last().unwrap_or(&repository.path);
    let finished = repository.runner.program("gh", folder).args(args).stdin(Input::Bytes(input.into())).run();
    match finished.outcome {
        Outcome::Exited(0) => Ok(finished.stdout.text().trim().to_owned()),
        Outcome::NotStarted(error) if error.kind == StartErrorKind::NoProgram => {
            fail!("gh is not installed. Open the request on the web, or install gh and ship again")
        }
        Outcome::Exited(_) => fail!("gh failed: {}", finished.stderr.text().trim()),
        _ => fail!("gh did not finish. Ship again, which opens no second request"),
    }
}
