//! Days and months in a time zone. The rules of all zones are built in, so no machine reads them differently.

use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, TimeZone};

use super::text::{quoted, suggest};
use super::time::Timestamp;

#[derive(Clone)]
pub(crate) struct Zone(TimeZone);

#[derive(Clone, Copy)]
pub(crate) enum Period {
    Day,
    Month,
}

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl Zone {
    pub fn named(written: &str) -> Result<Self, String> {
        let (zones, name) = (jiff::tz::TimeZoneDatabase::bundled(), written.trim().replace(' ', "_"));
        zones.get(&name).ok().filter(|zone| !zone.is_unknown()).map(Self).ok_or_else(|| {
            let all = Vec::from_iter(zones.available().map(|known| known.to_string()));
            let city = |name: &str| name.rsplit('/').next().unwrap_or(name).to_ascii_lowercase();
            let is_near = |known: &&str| strsim::damerau_levenshtein(&city(known), &city(&name)) <= 1;
            let near =
                Vec::from_iter(all.iter().map(String::as_str).filter(|it| name.len() < 100 && is_near(it)));
            let hint = match near.is_empty() {
                true => "Give a name such as \"Europe/Berlin\", \"America/New_York\" or \"UTC\".".to_owned(),
                false => suggest(&name, near),
            };
            format!("There is no time zone {}. {hint}", quoted(written))
        })
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// What a clock on the wall shows.
    pub fn clock_at(&self, time: Timestamp) -> DateTime {
        self.0.to_datetime(time.exact())
    }

    /// When a clock on the wall first shows this or more. So a time that daylight saving repeats is the first of
    /// the two, and one that it skips is the moment of the change.
    pub fn first_reaching(&self, clock: DateTime) -> Option<Timestamp> {
        let found = self.0.to_ambiguous_timestamp(clock);
        let time = match found.offset() {
            AmbiguousOffset::Gap { .. } => self.0.following(found.earlier().ok()?).next()?.timestamp(),
            _ => found.earlier().ok()?,
        };
        Some(Timestamp(u64::try_from(time.as_millisecond()).unwrap_or(0)))
    }

    /// `2027-01-31` or `2027-01`.
    pub fn label(&self, period: Period, time: Timestamp) -> String {
        let format = match period {
            Period::Day => "%Y-%m-%d",
            Period::Month => "%Y-%m",
        };
        self.clock_at(time).strftime(format).to_string()
    }

    /// When the next day or month begins.
    pub fn end_of(&self, period: Period, time: Timestamp) -> Option<Timestamp> {
        let today = self.clock_at(time).date();
        let last: Date = match period {
            Period::Day => today,
            Period::Month => today.last_of_month(),
        };
        self.first_reaching(last.tomorrow().ok()?.into())
    }

    /// For people: `Mon 2027-01-04 09:00 CET`.
    pub fn show(&self, time: Timestamp) -> String {
        jiff::ZonedDateTime::new(time.exact(), self.0.clone()).strftime("%a %Y-%m-%d %H:%M %Z").to_string()
    }
}
