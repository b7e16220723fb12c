//! Berlin's clocks from late 2026 to February 2028, by plain arithmetic. It shares no library with the engine.

pub const SECOND: u64 = 1000;
pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;

pub const ZONE: &str = "Europe/Berlin";
/// 2027-01-01 00:00 UTC.
pub const NEW_YEAR: u64 = 1_798_761_600 * SECOND;
/// 28 March, when 02:00 becomes 03:00.
pub const SPRING: u64 = NEW_YEAR + 86 * DAY + HOUR;
/// 31 October, when 03:00 becomes 02:00.
pub const AUTUMN: u64 = NEW_YEAR + 303 * DAY + HOUR;

/// From December 2026 on.
const MONTHS: [u64; 15] = [31, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 29];

fn is_summer(time: u64) -> bool {
    (SPRING..AUTUMN).contains(&time)
}

/// What a clock on the wall shows, counted as if it were UTC.
fn face(time: u64) -> u64 {
    time + if is_summer(time) { 2 * HOUR } else { HOUR }
}

/// When a clock on the wall first shows this or more.
fn first_showing(wanted: u64) -> u64 {
    [wanted - 2 * HOUR, wanted - HOUR].into_iter().find(|time| face(*time) == wanted).unwrap_or(SPRING)
}

/// The first time after this one at which the wall's clock is `offset` into an hour or a day.
pub fn next_time(after: u64, every: u64, offset: u64) -> u64 {
    let faces = (face(after) / every - 1..).map(|count| count * every + offset);
    faces.map(first_showing).find(|time| *time > after).expect("the times have no end")
}

/// `2027-01-31`.
pub fn day(time: u64) -> String {
    let mut days = (face(time) + MONTHS[0] * DAY - NEW_YEAR) / DAY;
    for (month, length) in (2026 * 12 + 11..).zip(MONTHS) {
        if days < length {
            return format!("{}-{:02}-{:02}", month / 12, month % 12 + 1, days + 1);
        }
        days -= length;
    }
    panic!("the calendar ends before {time}");
}

/// `2027-01`.
pub fn month(time: u64) -> String {
    day(time)[..7].to_owned()
}

/// `2027-01-31 09:00 CET`.
pub fn show(time: u64) -> String {
    let (hour, minute) = (face(time) % DAY / HOUR, face(time) % HOUR / MINUTE);
    format!("{} {hour:02}:{minute:02} {}", day(time), if is_summer(time) { "CEST" } else { "CET" })
}

/// A moment by both of the host's clocks.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// It can be set, and goes on while the gateway is down.
    pub wall: u64,
    /// How long the gateway has been up in all.
    pub up: u64,
}

impl Clock {
    pub fn plus(self, ms: u64) -> Self {
        Self { wall: self.wall + ms, up: self.up + ms }
    }

    /// A wait is over when either clock says so.
    pub fn has_reached(self, end: Self) -> bool {
        self.wall >= end.wall || self.up >= end.up
    }
}
