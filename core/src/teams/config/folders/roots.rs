//! The `teamDirs` section: finds the team folders in each root.

use serde_json::Value;

use super::pools::Pools;
use super::{TeamDefinition, team_file};
use crate::base::problem::Problem;
use crate::base::text::fold;
use crate::chat::host;
use crate::feature::{ConfigFiles, Findings};
use crate::teams::config::Teams;

/// Adds the teams of every root. Of two with one alias, the later root's is taken, as in Planck.
pub(crate) fn load_team_dirs(
    roots: &Value,
    host: Option<&Value>,
    files: &dyn ConfigFiles,
    teams: &mut Teams,
    problems: &mut Vec<Problem>,
) {
    let (pools, roster) = (Pools::new(host, files), host.map(host::agent_ids));
    let mut found: Vec<TeamDefinition> = Vec::new();
    for (index, root) in roots.as_array().into_iter().flatten().filter_map(Value::as_str).enumerate() {
        let (mut findings, at) = (Findings::new(problems), format!("teamDirs[{index}]"));
        let folders = findings.check(&at, team_folders(root.trim(), files));
        if folders.is_empty() {
            findings.warn(&at, format!("No folder in {root} has a TEAM.json."));
        }
        for team in folders.iter().map(|folder| team_file::read(folder, &pools, files)) {
            let twin = found.iter().position(|other| fold(other.name()) == fold(team.name()));
            if let Some(twin) = twin.map(|twin| found.remove(twin)).filter(|twin| twin.folder != team.folder)
            {
                findings
                    .warn(&twin.file, format!("It is ignored, because {} has the same alias.", team.file));
            }
            found.push(team);
        }
    }
    for team in found {
        match teams.knows(team.name()) {
            true => problems
                .push(Problem::error(&team.file, "A team in \"teams\" has this folder's name. Rename one.")),
            false => problems.extend(team.add_to(teams, roster.as_deref())),
        }
    }
}

/// A root that holds a `TEAM.json` itself is that one team.
fn team_folders(root: &str, files: &dyn ConfigFiles) -> Result<Vec<String>, String> {
    if root.is_empty() {
        return Err("It is blank. Fill it in or remove it.".to_owned());
    }
    let names = files.list(root).map_err(|why| format!("{root} cannot be read: {why}."))?;
    let names = names.ok_or_else(|| format!("{} is not a folder.", files.locate(root)))?;
    if team_file::find(root, files)?.is_some() {
        return Ok(vec![root.to_owned()]);
    }
    let folders = names
        .iter()
        .filter(|name| !name.starts_with('.'))
        .map(|name| format!("{}/{name}", root.trim_end_matches('/')));
    // One that cannot be looked into is taken for a team, so that this is reported.
    Ok(folders.filter(|folder| team_file::find(folder, files) != Ok(None)).collect())
}
