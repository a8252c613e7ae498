//! What the day of a block does to a search.

use crate::writing::*;
use jiff::tz::TimeZone;
use permit_kernel::*;
use permit_search::QueryContext;

/// Each day with its texts.
fn diary(days: &[(&str, &[&str])]) -> Home {
    let (mut home, mut ids) = (Home::new(), 1..);
    for (day, texts) in days {
        write(&mut home, &format!("{day}T12:00:00Z"), texts.iter().copied().zip(&mut ids));
    }
    home
}

/// As a writer in UTC does, and as release 0.1.0 did in every zone.
fn write<'a>(home: &mut Home, time: &str, texts: impl IntoIterator<Item = (&'a str, u64)>) {
    let time_ms = time.parse::<jiff::Timestamp>().unwrap().as_millisecond().unsigned_abs();
    let change = |(text, id)| {
        let mut change = typed(id, text);
        if let Entry::Readable { day, .. } = &mut change.entry {
            *day = permit_store::day_in(&TimeZone::UTC, time_ms);
        }
        change
    };
    home.commit(time_ms, texts.into_iter().map(change).collect()).unwrap();
}

fn search(home: &mut Home, query: &str) -> Vec<String> {
    let found = home.store.read(|view| {
        view.cue(QueryContext { today: "2031-04-09".into(), meaning: None });
        view.search(query, 3)
    });
    found.unwrap().into_iter().map(|block| block.datum.text).collect()
}

#[test]
fn a_date_in_the_query_favours_the_blocks_of_that_day() {
    let mut home = diary(&[
        ("2031-03-02", &["parked on level 1"]),
        ("2031-04-08", &["parked on level 2", "call the plumber"]),
        ("2031-04-09", &["parked on level 3"]),
    ]);
    for (query, level) in [("parked", 3), ("parked yesterday", 2), ("where did I park in March", 1)]
    {
        assert_eq!(search(&mut home, query)[0], format!("parked on level {level}"), "{query}");
    }
    assert_eq!(search(&mut home, "2031-04-08"), ["call the plumber", "parked on level 2"]);
    assert!(search(&mut home, "last year").is_empty());
}

#[test]
fn a_date_reaches_past_the_newest_postings() {
    let later = Vec::from_iter((0..700).map(|n| format!("lunch {n}")));
    let others = Vec::from_iter((0..300).map(|n| format!("other {n}")));
    let [later, others] = [&later, &others].map(|all| Vec::from_iter(all.iter().map(|it| &**it)));
    let mut home = diary(&[
        ("2031-03-02", &["lunch at Bo's"]),
        ("2031-03-03", &others),
        ("2031-04-09", &later),
    ]);
    assert_eq!(search(&mut home, "lunch last month")[0], "lunch at Bo's");
}

#[test]
fn only_blocks_of_one_day_are_neighbours() {
    let first = |day| {
        let rest = ["hotel Aoi", "1", "2", "3", "4", "5", "6", "7", "hotel Bel"];
        let mut home = diary(&[(day, &["off to Kyoto"]), ("2031-04-09", &rest)]);
        search(&mut home, "Kyoto hotel").into_iter().find(|text| text.starts_with("hotel"))
    };
    assert_eq!(first("2031-04-09").unwrap(), "hotel Aoi");
    assert_eq!(first("2031-04-08").unwrap(), "hotel Bel");
}

#[test]
fn a_note_at_18_17_in_los_angeles_is_of_that_day() {
    let mut home = Home::new();
    write(&mut home, "2031-04-08T18:17:00-07:00", [("call the plumber", 1)]);
    home.store.set_time_zone(TimeZone::get("America/Los_Angeles").unwrap());
    let shown = home.store.read(|view| {
        let Entry::Readable { day, .. } = view.recent(1, true).remove(0).change.entry else {
            panic!("the block is not the last record");
        };
        [view.readable(ReadableId(1)).unwrap().day.0, day.0]
    });
    assert_eq!(shown.unwrap(), ["2031-04-08"; 2]);
    assert_eq!(search(&mut home, "yesterday"), ["call the plumber"]);
    assert!(search(&mut home, "today").is_empty());
    assert!(home.store.take_alarms().is_empty());
}

#[test]
fn today_in_sydney_is_from_its_midnight_to_its_next() {
    let mut home = Home::new();
    let times = ["08T23:59:59", "09T00:00:00", "09T23:59:59", "10T00:00:00"];
    for (time, id) in times.into_iter().zip(1..) {
        write(&mut home, &format!("2031-04-{time}+10:00"), [(&*format!("note {id}"), id)]);
    }
    home.store.set_time_zone(TimeZone::get("Australia/Sydney").unwrap());
    assert_eq!(search(&mut home, "today"), ["note 3", "note 2"]);
}
