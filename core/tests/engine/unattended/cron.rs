//! Cron expressions mean what they do in a crontab.

use serde_json::json;

use super::play::*;

/// The next three times after Thursday 2026-01-01 00:00, with this year and the zone left out.
fn next_times(cron: &str) -> String {
    let config = load(&hourly(json!({ "cron": cron })));
    assert_eq!(config.problems(), [], "{cron}");
    let line = config.next_times(utc("2026-01-01 00:00")).next().unwrap();
    line.split_once("): ").unwrap().1.replace("2026-", "").replace(" UTC", "")
}

#[track_caller]
fn all_give(rows: &[(&str, &str)]) {
    let found = rows.iter().map(|(cron, times)| (cron, next_times(cron), times));
    let wrong = Vec::from_iter(found.filter(|(_, found, times)| found != **times));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn sunday_is_0_and_7_and_1_to_5_has_friday() {
    let sundays = "Sun 01-04 09:00, Sun 01-11 09:00, Sun 01-18 09:00";
    let weekdays = "Thu 01-01 09:00, Fri 01-02 09:00, Mon 01-05 09:00";
    let weekend = "Fri 01-02 09:00, Sat 01-03 09:00, Sun 01-04 09:00";
    all_give(&[
        ("0 9 * * 0", sundays),
        ("0 9 * * 7", sundays),
        ("0 9 * * 0,7", sundays),
        ("0 9 * * sun", sundays),
        ("0 9 * * 1-5", weekdays),
        ("0 9 * * MON-Fri", weekdays),
        ("0 9 * * 5-7", weekend),
        ("0 9 * * fri-sun", weekend),
        ("0 9 * * 0,5,6", weekend),
        ("0 9 * * 0-7", "Thu 01-01 09:00, Fri 01-02 09:00, Sat 01-03 09:00"),
        ("0 9 * * sun-tue", "Sun 01-04 09:00, Mon 01-05 09:00, Tue 01-06 09:00"),
        ("0 9 * * */2", "Thu 01-01 09:00, Sat 01-03 09:00, Sun 01-04 09:00"),
        ("0 9 * * 1-7/2", "Fri 01-02 09:00, Sun 01-04 09:00, Mon 01-05 09:00"),
    ]);
}

#[test]
fn steps_lists_names_and_nicknames() {
    all_give(&[
        ("*/25 * * * *", "Thu 01-01 00:25, Thu 01-01 00:50, Thu 01-01 01:00"),
        ("10-40/15 3 * * *", "Thu 01-01 03:10, Thu 01-01 03:25, Thu 01-01 03:40"),
        ("5/30 * * * *", "Thu 01-01 00:05, Thu 01-01 00:35, Thu 01-01 01:05"),
        ("0 1,22-23 * * *", "Thu 01-01 01:00, Thu 01-01 22:00, Thu 01-01 23:00"),
        (" 05\t09  * * * ", "Thu 01-01 09:05, Fri 01-02 09:05, Sat 01-03 09:05"),
        ("0 9 */15 * *", "Thu 01-01 09:00, Fri 01-16 09:00, Sat 01-31 09:00"),
        ("0 9 1 */5 *", "Thu 01-01 09:00, Mon 06-01 09:00, Sun 11-01 09:00"),
        ("0 9 1 mar,JUL-aug *", "Sun 03-01 09:00, Wed 07-01 09:00, Sat 08-01 09:00"),
        ("@hourly", "Thu 01-01 01:00, Thu 01-01 02:00, Thu 01-01 03:00"),
        ("@daily", "Fri 01-02 00:00, Sat 01-03 00:00, Sun 01-04 00:00"),
        ("@weekly", "Sun 01-04 00:00, Sun 01-11 00:00, Sun 01-18 00:00"),
        ("@monthly", "Sun 02-01 00:00, Sun 03-01 00:00, Wed 04-01 00:00"),
    ]);
}

#[test]
fn either_the_day_or_the_weekday_is_enough_and_a_month_without_the_day_is_left_out() {
    all_give(&[
        ("0 9 6 * 5", "Fri 01-02 09:00, Tue 01-06 09:00, Fri 01-09 09:00"),
        ("0 9 30 2 1", "Mon 02-02 09:00, Mon 02-09 09:00, Mon 02-16 09:00"),
        ("0 9 31 * *", "Sat 01-31 09:00, Tue 03-31 09:00, Sun 05-31 09:00"),
        ("0 9 29 2 *", "Tue 2028-02-29 09:00, Sun 2032-02-29 09:00, Fri 2036-02-29 09:00"),
    ]);
}

#[test]
fn what_is_no_time_is_an_error() {
    let unreadable = [
        "60 * * * *",
        "0 24 * * *",
        "0 9 0 * *",
        "0 9 32 * *",
        "0 9 * 0 *",
        "0 9 * 13 *",
        "0 9 * * 8",
        "*/0 * * * *",
        "-1 * * * *",
        "0 9 * * funday",
        "九 9 * * *",
        "@reboot",
        "@",
        ", * * * *",
        "@daily 5",
        "99999999999999999999 * * * *",
    ];
    let others = [
        ("0 9 * *", "five fields"),
        ("0 0 9 * * *", "five fields"),
        ("every day at nine", "five fields"),
        ("0 9 30 2 *", "No date fits"),
        ("0 9 31 4,6 *", "No date fits"),
    ];
    for (cron, words) in unreadable.map(|cron| (cron, cron)).into_iter().chain(others) {
        let config = load(&hourly(json!({ "cron": cron })));
        let [problem] = config.problems() else { panic!("{cron}: {:?}", config.problems()) };
        assert_eq!(problem.path, "schedules.digest.cron");
        has(&problem.to_string(), words);
    }
}
