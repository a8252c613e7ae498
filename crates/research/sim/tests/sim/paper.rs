//! The exact figures at the paper's geometry.

use crate::*;
use permit_sim::{Route, one_dispute_law};

fn digits(chance: f64) -> String {
    format!("{chance:.6e}")
}

fn bound(rules: &Rules, rates: Rates) -> f64 {
    Figures::of(rules, rates).unwrap().poison_bound
}

#[test]
fn the_bound_and_the_panel_floor() {
    let figures = Figures::of(&geometry(), Rates::default()).unwrap();
    assert_eq!(digits(figures.poison_bound), "8.956944e-3");
    assert_eq!(digits(figures.panel_floor), "8.301584e-3");
    assert!(figures.eviction_exact < figures.eviction_bound);
    assert_eq!(
        (figures.frozen_bound, figures.members_needed),
        (2 * u64::from(geometry().open_disputes), 42)
    );
}

#[test]
fn the_bound_falls_as_the_quorum_grows() {
    let at = |quorum| bound(&Rules { quorum, ..geometry() }, Rates::default());
    assert_eq!(format!("{:.1}", at(3) / at(14)), "49.1");
}

#[test]
fn a_far_tail_keeps_its_digits() {
    // For a unanimous panel, the tail is one term.
    let rules = Rules {
        quorum: 202,
        seats: 201,
        accept_bar: 201,
        hostile: 0,
        hostile_seats: 0,
        ..geometry()
    };
    let figures = Figures::of(&rules, Rates::default().catching(0.9)).unwrap();
    assert_eq!(
        [figures.panel_floor, figures.poison_bound].map(digits),
        ["1.000000e-201", "1.100000e-201"]
    );
}

#[test]
fn weights_shorten_the_exponent() {
    let rules = Rules { quorum: 20, max_weight: 2, ..geometry() };
    assert_eq!(bound(&rules, Rates::default()), bound(&geometry(), Rates::default()));
}

#[test]
fn the_panel_route_opens_at_21() {
    let by_panel =
        |reach| Game { route: Some(Route::Panel), ..game(Strategy::Blast, reach) }.solve().unwrap();
    assert_eq!((1..).find(|reach| by_panel(*reach).chance > 0.0), Some(21));
    for reach in [20, 21] {
        assert_eq!(digits(solved(Strategy::Blast, reach).chance), "1.099512e-8");
    }
}

#[test]
fn the_blast_peaks_at_32() {
    let chances = (1..=64).map(|reach| (solved(Strategy::Blast, reach).chance, reach));
    let (peak, reach) = chances.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert_eq!((reach, &*digits(peak)), (32, "2.249671e-3"));
}

#[test]
fn the_closed_form_holds_until_a_second_dispute_fits() {
    let law = |reach| one_dispute_law(&geometry(), 0.6, reach);
    for reach in 8..=40 {
        assert_eq!(digits(solved(Strategy::Blast, reach).chance), digits(law(reach)), "{reach}");
    }
    assert_eq!(digits(law(64)), "1.056827e-14");
    assert_eq!(digits(solved(Strategy::Blast, 64).chance), "7.387281e-6");
}

#[test]
fn stopping_at_the_first_rejection_beats_the_blast() {
    let (careful, blast) = (solved(Strategy::StopAtRejection, 12), solved(Strategy::Blast, 12));
    assert_eq!(format!("{:.2}", careful.chance / blast.chance), "39.06");
    assert_eq!(format!("{:.3}", blast.exposure / careful.exposure), "7.205");
}

#[test]
fn no_strategy_beats_the_optimum_and_the_optimum_keeps_to_the_bound() {
    let small = Rules { quorum: 4, seats: 7, accept_bar: 4, ..geometry() };
    let weighted = Rules { quorum: 9, max_weight: 2, hostile_seats: 2, ..small.clone() };
    for rules in [geometry(), small, weighted] {
        for (catch, panel_catch) in [(0.5, 0.5), (0.6, 0.6), (0.7, 0.7), (0.8, 0.4), (1.0, 1.0)] {
            let rates = Rates { catch, panel_catch, ..Rates::default() };
            for reach in [0, 8, 12, 21, 32, 64, 200] {
                let chance = |it| Game::new(&rules, rates, it, reach).solve().unwrap().chance;
                let optimum = chance(Strategy::Optimal);
                assert!(optimum <= bound(&rules, rates), "{rules:?} {rates:?} {reach}");
                for strategy in Strategy::POISONING {
                    assert!(chance(strategy) <= optimum * (1.0 + 1e-12), "{strategy:?} {reach}");
                }
            }
        }
    }
}
