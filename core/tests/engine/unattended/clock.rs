//! Each time fires once, whatever daylight saving, downtime or the clock does.

use serde_json::json;

use super::play::*;

/// Plays a schedule from a time in UTC, and checks when its next runs start.
#[track_caller]
fn fires(cron: &str, zone: &str, from: &str, times: &[&str]) {
    let config = hourly(json!({ "cron": cron, "timezone": zone }));
    for restarts in [false, true] {
        let mut world = World::booted_at(&format!("2026-{from}"), config.clone());
        for time in times {
            world.await_turn();
            assert_eq!(world.now, utc(&format!("2026-{time}")), "{cron} in {zone} at {time}");
            world.work_all();
            if restarts {
                world.restart(config.clone(), MINUTE);
            }
        }
        assert_eq!(world.runs_started(), times.len());
    }
}

#[test]
fn a_time_that_daylight_saving_skips_fires_at_the_change() {
    fires("30 2 * * *", "Europe/Berlin", "03-28 00:00", &["03-28 01:30", "03-29 01:00", "03-30 00:30"]);
    fires("*/30 * * * *", "Europe/Berlin", "03-29 00:10", &["03-29 00:30", "03-29 01:00", "03-29 01:30"]);
    // The clock moves by half an hour.
    fires("15 2 * * *", "Australia/Lord_Howe", "10-02 00:00", &["10-02 15:45", "10-03 15:30", "10-04 15:15"]);
    fires("30 2 * * *", "America/St_Johns", "03-07 00:00", &["03-07 06:00", "03-08 05:30", "03-09 05:00"]);
    // The day has no midnight.
    fires("@daily", "America/Santiago", "09-05 00:00", &["09-05 04:00", "09-06 04:00", "09-07 03:00"]);
}

#[test]
fn a_time_that_daylight_saving_repeats_fires_the_first_time() {
    fires("30 2 * * *", "Europe/Berlin", "10-24 00:00", &["10-24 00:30", "10-25 00:30", "10-26 01:30"]);
    fires("@hourly", "Europe/Berlin", "10-24 22:30", &["10-24 23:00", "10-25 00:00", "10-25 02:00"]);
    fires("45 1 * * *", "Australia/Lord_Howe", "04-04 00:00", &["04-04 14:45", "04-05 15:15"]);
    // The clock goes back into the day before, or to its start.
    fires("30 23 * * *", "America/Santiago", "04-04 12:00", &["04-05 02:30", "04-06 03:30"]);
    fires("@daily", "Atlantic/Azores", "10-24 12:00", &["10-25 00:00", "10-26 01:00"]);
}

#[test]
fn a_restart_in_the_repeated_hour_does_not_fire_again() {
    let config = hourly(json!({ "cron": "30 2 * * *", "timezone": "Europe/Berlin" }));
    let mut world = World::booted_at("2026-10-25 00:00", config.clone());
    world.await_turn();
    world.work_all();
    for _ in 0..6 {
        world.restart(config.clone(), 15 * MINUTE);
    }
    assert_eq!(world.runs_started(), 1);
}

#[test]
fn a_catch_up_in_the_repeated_hour_is_the_only_run_of_that_night() {
    let config = hourly(json!({ "cron": "30 2 * * *", "timezone": "Europe/Berlin" }));
    let mut world = World::booted_at("2026-10-25 00:00", config.clone());
    world.restart(config, 70 * MINUTE);
    has(&world.oldest().prompt(), "Sun 2026-10-25 02:30 CEST");
    world.work_all();
    world.advance_to("2026-10-26 01:29");
    assert_eq!(world.runs_started(), 1);
}

#[test]
fn one_run_catches_up_for_the_latest_time() {
    for overlap in ["skip", "queue"] {
        let config = hourly(json!({ "overlap": overlap }));
        let mut world = World::booted(config.clone());
        world.restart(config.clone(), 40 * DAY + 30 * MINUTE);
        has(&world.oldest().prompt(), "Tue 2026-02-10 00:00 UTC");
        world.work_all();
        world.restart(config, MINUTE);
        assert_eq!((world.runs_started(), world.await_turn()), (1, 29 * MINUTE));
    }
}

#[test]
fn a_machine_that_slept_catches_up_once() {
    let mut world = World::booted(hourly(json!({ "overlap": "queue" })));
    world.jump(9 * HOUR + MINUTE, true);
    world.advance(0);
    world.work_all();
    assert_eq!((world.runs_started(), world.await_turn()), (1, 59 * MINUTE));
}

#[test]
fn a_crash_as_a_time_comes_starts_it_once() {
    let config = hourly(json!({ "overlap": "queue" }));
    for before in [1, 0] {
        let mut world = World::booted(config.clone());
        world.advance(HOUR - before);
        world.restart(config.clone(), before);
        world.restart(config.clone(), 0);
        world.work_all();
        assert_eq!((world.runs_started(), world.notices.len()), (1, 1));
    }
}

#[test]
fn only_times_after_an_addition_an_edit_or_a_resume_count() {
    let mut world = World::booted(peers(json!({})));
    world.restart(hourly(json!({})), 5 * HOUR + MINUTE);
    let edited = hourly(json!({ "cron": "10 * * * *" }));
    world.advance(19 * MINUTE);
    world.reconfigure(edited.clone());
    world.restart(merged(edited, json!({ "schedules": { "digest": { "goal": "Another" } } })), 2 * HOUR);
    world.as_owner("schedules pause digest").unwrap();
    world.advance(3 * HOUR);
    world.as_owner("schedules resume digest").unwrap();
    assert_eq!((world.runs_started(), world.await_turn()), (0, 50 * MINUTE));
}

#[test]
fn an_edit_elsewhere_does_not_lose_a_missed_time() {
    let mut world = World::booted(hourly(json!({})));
    world.restart(with_digest(peers(json!({ "description": "Reads" })), json!({})), 90 * MINUTE);
    assert_eq!(world.runs_started(), 1);
}

#[test]
fn a_clock_that_is_set_back_repeats_no_time_even_after_an_edit_or_a_resume() {
    let mut world = World::booted(hourly(json!({})));
    world.await_turn();
    world.work_all();
    world.jump(3 * HOUR, false);
    world.advance(90 * MINUTE);
    world.restart(hourly(json!({ "goal": "Another" })), 0);
    world.as_owner("schedules pause digest").unwrap();
    world.as_owner("schedules resume digest").unwrap();
    world.await_turn();
    assert_eq!(world.now, utc("2026-01-01 02:00"));
}

#[test]
fn a_clock_that_was_wrong_by_more_than_a_week_is_not_waited_for() {
    let mut world = World::booted(hourly(json!({})));
    world.jump(365 * DAY, true);
    world.advance(MINUTE);
    world.work_all();
    world.jump(365 * DAY, false);
    assert!(world.await_turn() < 2 * HOUR);
    world.work_all();
    assert_eq!(world.await_turn(), HOUR);
}

#[test]
fn a_yearly_time_is_kept() {
    let mut world = World::booted(hourly(json!({ "cron": "0 9 24 12 *" })));
    world.await_turn();
    assert_eq!(world.now, utc("2026-12-24 09:00"));
}

#[test]
fn the_default_zone_is_the_hosts() {
    let host = json!({ "agents": { "defaults": { "userTimezone": "Asia/Kolkata" } } });
    let mut world = World::booted(hosted(hourly(json!({ "cron": "0 9 * * *" })), host));
    assert_eq!(world.await_turn(), 3 * HOUR + 30 * MINUTE);
    assert_eq!(world.send(troupe_core::calls::costs()).unwrap()["timezone"], "Asia/Kolkata");
}
