//! The user's own days. The two zones are 26 hours apart, so at any hour their dates differ, and
//! at least one differs from UTC's.

use crate::agent::Agent;
use crate::home::{Home, Ran};
use crate::pty::Pty;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;

const WEST: &str = "Etc/GMT+12";
const EAST: &str = "Pacific/Kiritimati";

fn run_in(zone: &str, home: &Home, arguments: &[&str]) -> String {
    Ran::from(home.command(arguments).env("TZ", zone).output().unwrap()).ok()
}

fn json_in(zone: &str, home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&run_in(zone, home, &[&["--json"], arguments].concat())).unwrap()
}

fn day_in(zone: &str, time: Timestamp) -> String {
    TimeZone::get(zone).unwrap().to_datetime(time).date().to_string()
}

/// The day in `zone` of the newest record of this kind.
fn day_of(event: &str, zone: &str, log: &Value) -> String {
    let mut records = log.as_array().unwrap().iter();
    let record = records.rfind(|record| record["change"]["event"] == event).unwrap();
    day_in(zone, record["time"].as_str().unwrap().parse().unwrap())
}

#[test]
fn every_command_shows_and_finds_the_users_day() {
    let agent = Agent::new();
    let home = &agent.home;
    home.ok(&["add", "call the plumber"]);
    assert_eq!(agent.mail("bo@example.org"), None);
    let log = home.json(&["log", "--all"]);
    for (zone, offset) in [(WEST, "-12:00"), (EAST, "+14:00")] {
        let day = day_of("readable", zone, &log);
        assert_eq!(json_in(zone, home, &["recall", &day])[0]["day"], day);
        assert!(run_in(zone, home, &["lineage", &format!("day:{day}")]).contains("plumber"));
        let exported = run_in(zone, home, &["export"]);
        assert_eq!(serde_json::from_str::<Value>(&exported).unwrap()["day"], day);
        let text = run_in(zone, home, &["log", "--all"]);
        let line = text.lines().find(|line| line.contains(" cli")).unwrap();
        assert!(line.contains(&format!(" {day}T")) && line.contains(offset), "{line}");
        let panes = json_in(zone, home, &["review", "list"]);
        assert_eq!(panes[0]["day"], day_of("opened", zone, &log));
    }
    home.ok(&["audit", "verify"]);
}

#[test]
fn recall_today_finds_what_was_added_today() {
    for zone in [WEST, EAST] {
        let home = Home::new();
        let begun = day_in(zone, Timestamp::now());
        run_in(zone, &home, &["add", "call the plumber"]);
        let found = |query| run_in(zone, &home, &["recall", query]).contains("plumber");
        let days = (found("today"), found("yesterday"));
        let midnight_passed = day_in(zone, Timestamp::now()) != begun;
        assert!(days == (true, false) || midnight_passed, "{zone} {days:?}");
    }
}

#[test]
fn the_setting_comes_first_and_a_process_with_no_tz_takes_the_last_one_seen() {
    let home = Home::new();
    run_in(EAST, &home, &["add", "call the plumber"]);
    let log = home.json(&["log", "--all"]);
    let day_with_no_tz = || home.json(&["recall", "plumber"])[0]["day"].clone();
    for zone in [WEST, EAST] {
        run_in(zone, &home, &["recall", "plumber"]);
        assert_eq!(day_with_no_tz(), day_of("readable", zone, &log));
    }
    assert!(home.path("home/timezone").exists());
    assert_eq!(Pty::start(home.command(&["recall", "plumber"])).exit_code(), Some(0));
    assert!(!home.path("home/timezone").exists());

    home.write("home/permit.toml", format!("[memory]\ntimezone = '{WEST}'"));
    let found = json_in(EAST, &home, &["recall", "plumber"]);
    assert_eq!(found[0]["day"], day_of("readable", WEST, &log));
    home.write("home/permit.toml", "[memory]\ntimezone = 'Sydney'");
    assert!(home.fails(&["recall", "plumber"]).contains("Australia/Sydney"));
}

#[test]
fn writers_in_two_zones_never_turn_the_day_back() {
    let home = Home::new();
    for zone in [WEST, EAST, WEST, EAST, WEST] {
        run_in(zone, &home, &["add", zone]);
    }
    let log = home.json(&["log", "--all"]);
    let changes = log.as_array().unwrap().iter().map(|record| &record["change"]);
    let days = changes.filter(|change| change["event"] == "day");
    let days: Vec<_> = days.map(|change| change["day"].as_str().unwrap()).collect();
    assert!(days.len() >= 2 && days.is_sorted_by(|a, b| a < b), "{days:?}");
}
