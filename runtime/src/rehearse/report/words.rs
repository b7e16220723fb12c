//! A report and a replay, as text for a terminal.

use std::fmt::{self, Display, Formatter};

use super::path::Leg;
use super::{Replay, Report, TeamReport};
use crate::rehearse::assumptions::{Assumptions, PERSON_SECONDS};
use crate::rehearse::dice::Weather;
use crate::rehearse::play::{Ending, Errand};

const LEGS_SHOWN: usize = 12;
const LINE_CHARS: usize = 400;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for team in &self.teams {
            writeln!(f, "Team {}, {}", team.team, count(self.plays, "play"))?;
            summary(f, team, self.plays)?;
            judgement(f, team)?;
            writeln!(f)?;
        }
        writeln!(f, "{}\n{}\n", self.assumptions, self.scope)?;
        match self.teams.iter().map(|team| team.findings.len() as u64).sum() {
            0 => write!(f, "No findings."),
            found => {
                write!(f, "{}. To watch a play, add its --seed to this command.", count(found, "finding"))
            }
        }
    }
}

fn summary(f: &mut Formatter<'_>, team: &TeamReport, plays: u64) -> fmt::Result {
    let TeamReport { turns, person, never_reached, slowest, .. } = team;
    let share = |part: usize| format!("{:.1}%", part as f64 * 100.0 / plays as f64);
    let endings = team.endings.iter().map(|(ending, it)| match ending {
        Ending::Completed => format!("{} {ending}", share(it.plays)),
        _ => format!("{} {ending} (seed {})", share(it.plays), it.seed),
    });
    writeln!(f, "  Endings:        {}", list(endings))?;
    writeln!(f, "  Turns:          least {}, usual {}, worst {}", turns.least, turns.usual, turns.worst)?;
    if person.plays == 0 {
        writeln!(f, "  Needs a person: never")?;
    } else {
        let errands =
            list(person.needed_for.iter().map(|(errand, it)| format!("{} {errand}", share(it.plays))));
        let most = count(person.most_in_a_play as u64, "time");
        writeln!(f, "  Needs a person: in {} of plays, at most {most} ({errands})", share(person.plays))?;
    }
    let members = never_reached.members.iter().map(|name| format!("member {name}"));
    let missed = list(members.chain(never_reached.stages.iter().map(|name| format!("stage {name}"))));
    writeln!(f, "  Never reached:  {}", if missed.is_empty() { "nothing" } else { &missed })?;
    writeln!(f, "  Slowest path:   {} (seed {})", clock(slowest.seconds), slowest.seed)?;
    for Leg { who, what, seconds } in slowest.path.iter().take(LEGS_SHOWN) {
        let who = who.as_ref().map(|who| format!("{who}: ")).unwrap_or_default();
        writeln!(f, "    {:>8}  {who}{what}", clock(*seconds))?;
    }
    match slowest.path.len().saturating_sub(LEGS_SHOWN) {
        0 => Ok(()),
        more => writeln!(f, "              and {more} more"),
    }
}

fn judgement(f: &mut Formatter<'_>, team: &TeamReport) -> fmt::Result {
    for finding in &team.findings {
        writeln!(f, "\n  Finding: {} (--seed {})", finding.key, finding.seed)?;
        writeln!(f, "    {}\n    {}", one_line(&finding.problem), finding.advice)?;
    }
    for doubt in &team.not_judged {
        let seed = doubt.seed.map(|seed| format!(" (--seed {seed})")).unwrap_or_default();
        let key = doubt.key.as_ref().unwrap_or(&team.team);
        writeln!(f, "\n  Not judged: {key}{seed}\n    {}", one_line(&doubt.words))?;
    }
    Ok(())
}

impl Display for Replay {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for team in &self.teams {
            writeln!(f, "Team {}, seed {}: {}", team.team, self.seed, self.weather)?;
            let width = team.timeline.iter().map(|moment| moment.who.chars().count()).max().unwrap_or(0);
            for moment in &team.timeline {
                writeln!(
                    f,
                    "  {:>8}  {:width$}  {}",
                    clock(moment.seconds),
                    moment.who,
                    one_line(&moment.what)
                )?;
            }
            writeln!(
                f,
                "Ending: {}, after {} and {}.\n",
                team.ending,
                count(team.turns, "turn"),
                clock(team.seconds)
            )?;
        }
        write!(f, "{}\n{}", self.assumptions, self.scope)
    }
}

impl Display for Assumptions {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self {
            turn_seconds,
            turn_tokens,
            turn_usd,
            command_seconds,
            tasks,
            faults,
            rejections,
            crashes,
            ..
        } = self;
        writeln!(f, "Assumed (--help has the flags):")?;
        writeln!(
            f,
            "  A turn takes up to {turn_seconds} s, {turn_tokens} tokens and ${turn_usd}. With no tools it uses a tenth of the tokens and dollars."
        )?;
        writeln!(
            f,
            "  A command takes up to {command_seconds} s, and a person {PERSON_SECONDS} s. A plan or a list has up to {}.",
            count(*tasks, "task")
        )?;
        for (name, value) in &self.inputs {
            writeln!(f, "  The input {name} is {}.", one_line(value))?;
        }
        write!(
            f,
            "  In seven plays of ten, {faults}% of turns go wrong, {rejections}% of work is rejected, and the gateway crashes in {crashes}% of turns."
        )
    }
}

impl Display for Weather {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Calm => "a play with no faults",
            Self::OneRework => "a play with no faults, and one rework if anything can be sent back",
            Self::OneQuestion => "a play with no faults, and one question if a member can ask a teammate",
            Self::Faults => "a play with faults",
        })
    }
}

impl Display for Ending {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::OutOfRounds => "out of rounds",
            Self::OverBudget => "over budget",
            Self::TimedOut => "timed out",
            Self::Canceled => "canceled",
            Self::Unfinished => "unfinished",
        })
    }
}

impl Display for Errand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Approval => "to approve",
            Self::Answer => "to answer",
            Self::Resume => "to resume",
        })
    }
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn list(entries: impl Iterator<Item = String>) -> String {
    Vec::from_iter(entries).join(", ")
}

fn clock(seconds: u64) -> String {
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// A config's text must not pass for lines of the report.
fn one_line(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    match line.char_indices().nth(LINE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
