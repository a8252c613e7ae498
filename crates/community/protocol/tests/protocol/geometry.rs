//! Which geometries are refused, and the bounds of the others.

use crate::fixture::*;
use permit_protocol::risk::Bounds;
use permit_protocol::*;

fn paper() -> Rules {
    Rules { hostile: 2, hostile_seats: 1, ..Rules::default() }
}

fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-6, "{found:e} is not {expected:e}");
}

#[test]
fn a_geometry_that_hostile_identities_could_run_is_refused() {
    let two = Rules { hostile: 2, hostile_seats: 2, ..small() };
    assert_eq!(two.check(), Ok(()));
    let cases = [
        (Rules { quorum: 2, ..two.clone() }, "could reach the quorum of 2"),
        (Rules { max_weight: 2, ..two.clone() }, "a weight of 4"),
        (Rules { accept_bar: 2, ..two.clone() }, "the accept bar of 2"),
        (Rules { accept_bar: 4, ..two.clone() }, "takes 2 rejections"),
        (Rules { pool_seats: Some(2), ..two.clone() }, "cannot fill a panel of 5"),
        (Rules { accept_bar: 6, ..two.clone() }, "`accept-bar` is 6, and must be from 1 to 5"),
        (Rules { hostile_seats: 0, ..two.clone() }, "`hostile-seats` is 0"),
        (Rules { pools: 65, ..two.clone() }, "`pools` is 65"),
        (Rules { expiry: 2, ..two }, "`expiry` is 2"),
        (Rules::curated(0), "`quorum` is 0"),
    ];
    for (rules, words) in cases {
        let flaw = rules.check().unwrap_err().to_string();
        assert!(flaw.contains(words), "{flaw}");
    }
}

#[test]
fn the_bounds_are_the_papers() {
    let bounds = Bounds::of(&paper(), 0.6, 0.6).unwrap();
    assert_close(bounds.poison, 8.956944e-3);
    assert_close(bounds.panel_floor, 8.301584e-3);
    assert_eq!(Bounds::of(&paper(), 1.0, 1.0).unwrap().poison, 0.0);
    assert_close(Bounds::of(&paper(), 0.0, 0.0).unwrap().panel_floor, 1.0);
    assert_eq!(Bounds::of(&Rules::curated(2), 0.6, 0.6), None);
}

/// The chance of promotion when the hostile endorse, and `reach` honest members then judge in turn.
/// Runs that agree in all that can matter later are merged.
fn blast(reach: u32, catch: f64) -> f64 {
    let mut start = Fixture::new(paper());
    start.accept(0..2);
    let mut towns = vec![(start, 1.0)];
    for who in 2..2 + reach {
        let mut next = std::collections::BTreeMap::new();
        for (fixture, chance) in towns {
            for (verdict, share) in [(Verdict::Accept, 1.0 - catch), (Verdict::Reject, catch)] {
                let mut fixture = fixture.clone();
                if fixture.judge(who, 0, TOOL, verdict) != Outcome::Evicted {
                    let panel =
                        fixture.item().dispute.as_ref().map(|it| (it.acceptances, it.rejections));
                    next.entry((fixture.weight().min(10), panel)).or_insert((fixture, 0.0)).1 +=
                        chance * share;
                }
            }
        }
        towns = next.into_values().collect();
    }
    towns.iter_mut().for_each(|(fixture, _)| fixture.pass(2));
    towns.iter().filter(|(fixture, _)| fixture.promotes()).map(|(_, chance)| chance).sum()
}

#[test]
fn the_rules_give_the_papers_blast_law() {
    for (reach, law) in [(20, 1.099512e-8), (21, 1.099512e-8), (32, 2.249671e-3), (64, 7.387281e-6)]
    {
        assert_close(blast(reach, 0.6), law);
    }
}
