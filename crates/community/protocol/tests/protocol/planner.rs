use permit_protocol::Rules;
use permit_protocol::risk::{Figures, Needs, NoPlan, Rates, members_needed};

/// The paper's.
fn geometry() -> Rules {
    Rules { hostile: 2, hostile_seats: 1, ..Rules::default() }
}

fn needs(members: u32, catch: f64, benign: f64) -> Needs {
    let rates = Rates { benign, ..Rates::default().catching(catch) };
    Needs { members, rules: geometry(), rates, poison_risk: 1e-2, eviction_risk: 1e-2 }
}

#[test]
fn no_geometry_that_meets_the_targets_needs_fewer_members() {
    for (catch, benign) in [(0.6, 0.9), (0.8, 0.8), (0.95, 0.99)] {
        let needs = needs(500, catch, benign);
        let meets = |rules: &Rules| {
            Figures::of(rules, needs.rates)
                .is_ok_and(|it| it.poison_bound <= 1e-2 && it.eviction_exact <= 1e-2)
        };
        let panels = (1..50).flat_map(|seats| (1..=seats).map(move |bar| (seats, bar)));
        let all = panels.flat_map(|(seats, accept_bar)| {
            (1..25).map(move |quorum| Rules { quorum, seats, accept_bar, ..geometry() })
        });
        let fewest = all.filter(meets).map(|rules| members_needed(&rules)).min();
        let cheapest = needs.cheapest().unwrap().unwrap();
        assert!(meets(&cheapest));
        assert_eq!(Some(members_needed(&cheapest)), fewest);
    }
}

#[test]
fn it_says_why_there_is_none() {
    let why = |needs: Needs| needs.cheapest().unwrap().unwrap_err();
    assert!(matches!(why(needs(8, 0.6, 0.9)), NoPlan::TooFew { honest: 6, .. }));
    assert!(matches!(why(needs(500, 0.4, 0.6)), NoPlan::Blind { .. }));
    assert!(matches!(why(needs(9000, 0.5, 0.51)), NoPlan::Unreachable { .. }));
    assert_eq!([8, 4].map(|members| needs(members, 0.6, 0.9).curators()), [Some(3), None]);
}

#[test]
fn it_keeps_to_a_pools_seats_and_counts_the_highest_quorum() {
    let with = |rules| Needs { rules, ..needs(80, 0.6, 0.9) }.cheapest().unwrap();
    assert_eq!(
        with(Rules { pool_seats: Some(20), ..geometry() }).unwrap().seats,
        with(geometry()).unwrap().seats
    );
    assert!(matches!(
        with(Rules { pool_seats: Some(4), ..geometry() }),
        Err(NoPlan::Unreachable { seats: 8, .. })
    ));
    assert!(matches!(
        with(Rules { class_quorums: [0, 200, 0], ..geometry() }),
        Err(NoPlan::TooFew { .. })
    ));
}
