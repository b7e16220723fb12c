//! The times that a cron expression stands for in a time zone.

use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};

use crate::base::calendar::Zone;
use crate::base::text::{is_longer_than, one_line, quoted};
use crate::base::time::Timestamp;

const CRON_CHARS: usize = 1000;
const FORM: &str = "Give five fields, for the minute, hour, day, month and weekday, such as \"0 9 * * 1-5\".";

pub(crate) struct Times {
    pub written: String,
    cron: Cron,
    pub zone: Zone,
}

impl Times {
    pub(super) fn read(written: &str, zone: Zone) -> Result<Self, String> {
        if is_longer_than(written, CRON_CHARS) {
            return Err(format!("It is over {CRON_CHARS} characters. {FORM}"));
        }
        let written = one_line(written, CRON_CHARS);
        let fields = written.split(' ').count();
        if fields != 5 && !written.starts_with('@') {
            return Err(format!("{} does not have five fields. {FORM}", quoted(&written)));
        }
        let parser =
            CronParser::builder().seconds(Seconds::Optional).year(Year::Optional).sloppy_ranges(true);
        let cron = parser.build().parse(&written);
        let cron = cron.map_err(|error| format!("{} cannot be read ({error}). {FORM}", quoted(&written)))?;
        let times = Self { written, cron, zone };
        match times.first_after(Timestamp(0)) {
            Some(_) => Ok(times),
            None => Err(format!("No date fits {}, so it would never start a run.", quoted(&times.written))),
        }
    }

    /// The search is on the clock's face, so each time there comes once, whatever daylight saving does to it.
    pub fn first_after(&self, time: Timestamp) -> Option<Timestamp> {
        let next = |clock: &_| self.cron.find_next_occurrence(clock, false).ok();
        let on_clock = std::iter::successors(next(&self.zone.clock_at(time)), next);
        on_clock.map_while(|clock| self.zone.first_reaching(clock)).find(|found| *found > time)
    }

    pub fn last_until(&self, time: Timestamp) -> Option<Timestamp> {
        self.zone.first_reaching(self.cron.find_previous_occurrence(&self.zone.clock_at(time), true).ok()?)
    }

    pub fn after(&self, time: Timestamp) -> impl Iterator<Item = Timestamp> {
        std::iter::successors(self.first_after(time), |last| self.first_after(*last))
    }
}
