//! Runs that start by the clock. A schedule with an error is left out, and the others run.

mod audience;
mod spec;
mod times;

pub(crate) use spec::{Overlap, ScheduleSpec};

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::Value;

use self::times::Times;
use super::budget::zone_of_host;
use super::validate::{command_problem, name_problem};
use super::{Inputs, Team, Teams, Verify, shown};
use crate::base::calendar::Zone;
use crate::base::limits::{SCHEDULES, TEXT_BYTES};
use crate::base::name::Name;
use crate::base::problem::{Problem, errors_within};
use crate::base::shape::join;
use crate::base::text::{Text, digest, list};
use crate::base::time::seconds_to_ms;
use crate::chat::host::Catalog;
use crate::feature::{ConfigFiles, Findings};
use crate::protocol::Origin;

#[derive(Default)]
pub(crate) struct Schedules {
    pub valid: BTreeMap<Name, Schedule>,
    /// Schedules with errors, and those errors.
    pub broken: BTreeMap<Name, String>,
    /// An error kept part of the config from being read, so there may be more than these.
    pub is_partial: bool,
}

pub(crate) struct Schedule {
    pub name: Name,
    pub times: Times,
    pub team: Name,
    pub goal: Text,
    pub inputs: Inputs,
    pub project: Option<Name>,
    /// The operator's terminal, if it has no `to`.
    pub to: Origin,
    pub overlap: Overlap,
    pub only_if: Option<Verify>,
    pub max_failures: Option<u32>,
    /// It changes with every edit.
    pub version: u64,
}

/// The rest of the config, which schedules refer to.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub teams: &'a Teams,
    pub host: Option<&'a Value>,
    pub catalog: &'a Catalog,
    pub files: &'a dyn ConfigFiles,
}

impl Schedules {
    /// `specs` has been fitted to the schema, and `problems` holds what that found.
    pub fn load(specs: Option<Value>, around: Surroundings<'_>, problems: &mut Vec<Problem>) -> Self {
        let parse = |specs| serde_json::from_value(specs).expect("the value was fitted to this type");
        let specs: IndexMap<String, ScheduleSpec> = specs.map(parse).unwrap_or_default();
        let mut schedules = Self::default();
        if specs.len() > SCHEDULES {
            problems
                .push(Problem::error("schedules", format!("A gateway has at most {SCHEDULES} schedules.")));
            return schedules;
        }
        for (key, spec) in specs {
            let (at, name, findings) =
                (join("schedules", &key), Name::new(&key), &mut Findings::new(problems));
            name_problem(&key).into_iter().for_each(|problem| findings.error(&at, problem));
            if schedules.valid.remove(&name).is_some() || schedules.broken.contains_key(&name) {
                findings.error(&at, "Another schedule has this name, since case is ignored. Rename one.");
            }
            match (
                Schedule::validate(&at, name.clone(), spec, around, findings),
                errors_within(problems, &at),
            ) {
                (Some(schedule), None) => drop(schedules.valid.insert(name, schedule)),
                (_, errors) => drop(schedules.broken.insert(name, errors.unwrap_or_default())),
            }
        }
        schedules
    }
}

impl Schedule {
    fn validate(
        at: &str,
        name: Name,
        spec: ScheduleSpec,
        around: Surroundings<'_>,
        findings: &mut Findings<'_>,
    ) -> Option<Self> {
        let check = &mut Check { at, findings };
        let zone = spec.timezone.as_deref().and_then(|name| check.accept("timezone", Zone::named(name)));
        let zone = zone.unwrap_or_else(|| zone_of_host(around.host));
        let version = digest(&format!("{} {}", serde_json::json!(spec), zone.name()));
        let cron = check.required("cron", &spec.cron, "Say when, such as \"0 9 * * 1-5\".");
        let times = cron.and_then(|cron| check.accept("cron", Times::read(cron, zone)));
        let goal = check.required("goal", &spec.goal, "Say what each run should achieve.");
        let team = check.required("team", &spec.team, "Name the team that does it.");
        let team = team.and_then(|name| check.accept("team", around.teams.find(name)));
        let inputs = team.and_then(|team| check.accept("inputs", inputs_for(team, &spec.inputs)));
        let project = team.map(|team| team.choose_project(spec.project.as_deref(), "\"project\""));
        let project = project.and_then(|found| check.accept("project", found));
        let (to, only_if) = (check.audience(&spec, around), check.only_if(&spec, around.files));
        Some(Self {
            name,
            times: times?,
            team: team?.name.clone(),
            goal: goal?.into(),
            inputs: inputs?,
            project: project?.map(|project| project.name.clone()),
            to: to?,
            overlap: spec.overlap,
            only_if,
            max_failures: Some(spec.max_failures.unwrap_or(3)).filter(|most| *most > 0),
            version,
        })
    }
}

fn inputs_for(team: &Team, written: &IndexMap<String, Value>) -> Result<Inputs, String> {
    let is_given = |name: &str| written.keys().any(|key| Name::new(key) == Name::new(name));
    let missing =
        Vec::from_iter(team.workflow.inputs.iter().filter(|it| it.default.is_none() && !is_given(&it.name)));
    let given = BTreeMap::from_iter(written.iter().map(|(name, value)| (name.clone(), shown(value))));
    match missing.is_empty() {
        true => team.read_inputs(&given, true).map_err(|why| why.to_string()),
        false => Err(format!("Team {} needs these inputs: {}.", team.name, list(missing))),
    }
}

/// Reports on the keys of one schedule.
struct Check<'c, 'f> {
    at: &'c str,
    findings: &'c mut Findings<'f>,
}

impl Check<'_, '_> {
    fn accept<T>(&mut self, key: &str, found: Result<T, impl ToString>) -> Option<T> {
        found.map_err(|why| self.findings.error(&join(self.at, key), why.to_string())).ok()
    }

    fn required<'t>(&mut self, key: &str, text: &'t Option<String>, advice: &str) -> Option<&'t str> {
        let found = match text.as_deref().map(str::trim) {
            None | Some("") => Err(format!("Required. {advice}")),
            Some(text) if text.len() > TEXT_BYTES => {
                Err("It may have at most 256 KiB. Shorten it.".to_owned())
            }
            Some(text) => Ok(text),
        };
        self.accept(key, found)
    }

    fn audience(&mut self, spec: &ScheduleSpec, around: Surroundings<'_>) -> Option<Origin> {
        let Some(to) = &spec.to else {
            let advice =
                "No chat hears of its results or its failures. Give one, such as \"telegram:-1001\".";
            self.findings.warn(&join(self.at, "to"), advice);
            return Some(Origin::operator());
        };
        self.accept("to", audience::origin_of(to, spec.account.as_deref(), around.host, around.catalog))
    }

    /// It starts in no agent's workspace, where a model could change what it runs.
    fn only_if(&mut self, spec: &ScheduleSpec, files: &dyn ConfigFiles) -> Option<Verify> {
        let command = spec.only_if.clone()?;
        self.accept("only_if", command_problem(&command).map_or(Ok(()), Err));
        Some(Verify {
            command,
            cwd: Some(files.locate(spec.only_if_cwd.as_deref().unwrap_or("."))),
            timeout_ms: seconds_to_ms(spec.only_if_timeout.unwrap_or(60)),
            on_host: Some(true),
        })
    }
}
