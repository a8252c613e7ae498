//! Stems, periods and vectors. The ranking that uses them is tested on the real store.

use permit_search::{Period, Vector, distance, passages, stems};

#[test]
fn forms_of_a_word_share_a_stem() {
    assert_eq!(stems("Invoices paid, children went"), stems("invoice paying child goes"));
    assert_eq!(stems("r2d2s 京 cafés ёлки"), ["r2d2s", "京", "cafe", "елки"]);
    assert_ne!(stems("tea"), stems("team"));
}

#[test]
fn a_query_names_a_period() {
    // A Wednesday.
    let named = |query| Period::named_in(query, "2031-01-08").map(|p| p.first + " " + &p.end);
    for (query, period) in [
        ("what did I say today?", "2031-01-08 2031-01-09"),
        ("Yesterday's call", "2031-01-07 2031-01-08"),
        ("this week", "2031-01-06 2031-01-13"),
        ("tea last week", "2030-12-30 2031-01-06"),
        ("last month", "2030-12-01 2031-01-01"),
        ("last year", "2030-01-01 2031-01-01"),
        ("in 2029", "2029-01-01 2030-01-01"),
        ("in March", "2030-03-01 2030-04-01"),
        ("during January", "2031-01-01 2031-02-01"),
        ("in Feb 2028", "2028-02-01 2028-03-01"),
        ("on 2030-04-09", "2030-04-09 2030-04-10"),
        ("9 April", "2030-04-09 2030-04-10"),
        ("April 9th, 2027", "2027-04-09 2027-04-10"),
    ] {
        assert_eq!(named(query).as_deref(), Some(period), "{query}");
    }
    for query in ["", "may I", "locker 2029", "last tea", "2030-02-30", "31 April", "in 99999"] {
        assert_eq!(named(query), None, "{query}");
    }
    assert_eq!(Period::named_in("today", ""), None);
}

#[test]
fn vectors_keep_their_angles_and_survive_packing() {
    let [a, b, none] = [[3.0, 4.0], [-4.0, 4.0], [0.0, f32::NAN]].map(|it| Vector::new(&it));
    assert!((a.similarity(&b) - 0.02_f64.sqrt()).abs() < 0.005);
    assert_eq!((a.similarity(&a), a.similarity(&none)), (1.0, 0.0));
    assert_eq!((distance(&a.code(), &a.code()), distance(&a.code(), &b.code())), (0, 1));
    let both = [a, b];
    let packed = Vector::pack(&both);
    assert_eq!(Vector::unpack(&packed), both);
    assert_eq!(Vector::unpack(&packed[..packed.len() - 1]), both[..1]);
}

#[test]
fn passages_are_few_and_short_and_cut_between_words() {
    assert_eq!(passages("  green tea"), ["green tea"]);
    assert!(passages(" \n").is_empty());
    let (spaced, solid) = ("invoice ".repeat(10_000), "京".repeat(10_000));
    for text in [&spaced, &solid] {
        assert_eq!(passages(text).len(), 4);
        assert!(passages(text).iter().all(|passage| (790..=800).contains(&passage.len())));
    }
    assert!(passages(&spaced).iter().all(|passage| passage.ends_with("invoice")));
}
