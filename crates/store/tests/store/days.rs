//! What the day of a block does to a search.

use crate::writing::*;
use permit_kernel::*;
use permit_search::Cue;

/// Each day with its texts.
fn diary(days: &[(&str, &[&str])]) -> Home {
    let (mut home, mut changes) = (Home::new(), Vec::new());
    for (day, text) in days.iter().flat_map(|(day, all)| all.iter().map(move |text| (day, text))) {
        let mut change = typed(changes.len() as u64 + 1, text);
        if let Entry::Readable { day: its, .. } = &mut change.entry {
            *its = Day(day.to_string());
        }
        changes.push(change);
    }
    home.commit(0, changes).unwrap();
    home
}

fn search(home: &mut Home, query: &str) -> Vec<String> {
    let found = home.store.read(|view| {
        view.cue(Cue { today: "2031-04-09".into(), meaning: None });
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
