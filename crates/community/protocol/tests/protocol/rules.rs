//! Each rule, where it allows and where it denies.

use crate::fixture::*;
use permit_protocol::Verdict::{Accept, Reject};
use permit_protocol::*;

#[test]
fn a_quorum_is_finalised_at_the_second_boundary_for_its_tool_alone() {
    let mut fixture = Fixture::new(small());
    fixture.accept(0..2);
    fixture.judge(2, 0, ToolId(2), Accept);
    fixture.pass(5);
    assert!(!fixture.item().is_promoted());
    fixture.accept([3]);
    fixture.pass(1);
    assert!(!fixture.promotes());
    fixture.pass(1);
    assert!(fixture.promotes() && !fixture.item().promotes(ToolId(2)));
}

#[test]
fn one_pool_cannot_promote() {
    let mut fixture = Fixture::new(small());
    fixture.accept([0, 2, 4, 6]);
    fixture.pass(2);
    assert!(!fixture.promotes());
    fixture.accept([1]);
    fixture.pass(2);
    assert!(fixture.promotes());
}

#[test]
fn weights_add_up_and_are_bounded() {
    let mut fixture = Fixture::new(Rules { max_weight: 2, ..small() });
    assert_eq!(fixture.on(Event::Admit { pool: 1, weight: 3 }), Inert::OutOfBounds.into());
    assert_eq!(fixture.on(Event::Admit { pool: 64, weight: 1 }), Inert::OutOfBounds.into());
    fixture.on(Event::Admit { pool: 63, weight: 2 });
    fixture.on(Event::Admit { pool: 1, weight: 0 });
    assert_eq!(fixture.reject([101]), Inert::NoAuthority.into());
    fixture.accept([0, 100]);
    fixture.pass(2);
    assert!(fixture.promotes());
}

#[test]
fn a_source_class_raises_the_quorum_and_never_lowers_it() {
    let rules = Rules { class_quorums: [1, 4, 0], ..small() };
    for (class, needed) in [(Class::Agent, 3), (Class::Tool, 4), (Class::File, 3)] {
        let mut fixture = Fixture::new(rules.clone());
        fixture.on(Event::Remove(ITEM));
        fixture.on(Event::Submit { who: Who(0), item: ITEM, class });
        for who in 0..needed {
            assert!(!fixture.promotes());
            fixture.accept([who]);
            fixture.pass(2);
        }
        assert!(fixture.promotes());
    }
}

#[test]
fn only_so_many_pairs_of_an_item_are_finalised_in_an_epoch() {
    let mut fixture = Fixture::new(Rules { finalisations: 2, ..small() });
    for who in 0..9 {
        fixture.judge(who, 0, ToolId(who / 3), Accept);
    }
    let promoted =
        |fixture: &Fixture| fixture.item().tallies.iter().filter(|it| it.is_promoted()).count();
    fixture.pass(2);
    assert_eq!(promoted(&fixture), 2);
    fixture.pass(1);
    assert_eq!(promoted(&fixture), 3);
}

#[test]
fn a_submission_is_no_endorsement_and_spends_no_freshness() {
    let mut fixture = Fixture::new(small());
    assert_eq!((fixture.weight(), fixture.accept([99])), (0, Outcome::Endorsed));
}

#[test]
fn submissions_are_limited_for_each_identity_and_epoch() {
    let mut fixture = Fixture::new(Rules { submissions: 2, ..small() });
    assert_eq!(fixture.submit(1, 0), Inert::Duplicate.into());
    let outcomes = [1, 2, 3].map(|item| fixture.submit(1, item));
    assert_eq!(outcomes, [Outcome::Done, Outcome::Done, Inert::OverQuota.into()]);
    assert_eq!(fixture.submit(2, 4), Outcome::Done);
    fixture.pass(1);
    assert_eq!(fixture.submit(1, 3), Outcome::Done);
}

#[test]
fn freshness_is_spent_for_ever_and_at_every_tool() {
    let mut fixture = Fixture::new(small());
    assert_eq!(fixture.accept([0, 0]), Inert::Stale.into());
    assert_eq!(fixture.judge(0, 0, ToolId(2), Accept), Inert::Stale.into());
    fixture.on(Event::Remove(ITEM));
    assert_eq!(fixture.accept([1]), Inert::Absent.into());
    fixture.submit(5, 0);
    assert_eq!([fixture.accept([0]), fixture.accept([1])], [Inert::Stale.into(); 2]);
    assert_eq!((fixture.accept([2]), fixture.weight()), (Outcome::Endorsed, 1));
}

#[test]
fn one_rejection_at_any_tool_suspends_at_once_even_from_an_endorser() {
    let mut fixture = Fixture::promoted(small());
    assert_eq!(fixture.judge(0, 0, ToolId(7), Reject), Outcome::Froze);
    assert!(!fixture.promotes());
    fixture.pass(10);
    assert!(!fixture.promotes());
}

#[test]
fn vindication_restarts_the_window_and_a_new_rejection_freezes_again() {
    let mut fixture = Fixture::promoted(small());
    fixture.reject([10]);
    assert_eq!(
        (fixture.reject(11..13), fixture.accept(13..15)),
        (Outcome::Seated, Outcome::Seated)
    );
    assert_eq!((fixture.accept([15]), fixture.weight()), (Outcome::Vindicated, 6));
    assert_eq!((fixture.member(10).open_disputes, fixture.member(10).overturned), (0, 1));
    fixture.pass(1);
    assert!(!fixture.promotes());
    assert_eq!(fixture.reject([10]), Inert::NoAuthority.into());
    assert_eq!(fixture.clone().reject([11]), Outcome::Froze);
    fixture.pass(1);
    assert!(fixture.promotes());
}

#[test]
fn eviction_zeroes_the_tallies_and_penalises_nobody() {
    let mut fixture = Fixture::promoted(small());
    assert_eq!(fixture.reject(10..13), Outcome::Seated);
    assert_eq!(fixture.reject([13]), Outcome::Evicted);
    assert_eq!((fixture.item().ending, fixture.weight()), (Some(Ending::Evicted), 0));
    assert_eq!((fixture.member(10).open_disputes, fixture.member(10).overturned), (0, 0));
    assert_eq!(fixture.submit(99, 0), Outcome::Done);
}

#[test]
fn only_fresh_verdicts_take_a_seat() {
    let mut fixture = Fixture::promoted(small());
    fixture.reject([10]);
    assert_eq!(
        (fixture.reject([10, 0]), fixture.accept([1])),
        (Outcome::Corroborated, Inert::Stale.into())
    );
    let panel = fixture.item().dispute.clone().unwrap();
    assert_eq!((panel.acceptances, panel.rejections, panel.corroborations), (0, 0, 2));
}

#[test]
fn a_full_pool_gets_no_seat_whichever_way_it_goes() {
    let mut fixture = Fixture::new(Rules { pool_seats: Some(3), ..small() });
    fixture.reject([1, 0]);
    fixture.accept([2, 4]);
    assert_eq!(
        (fixture.accept([6]), fixture.reject([8])),
        (Inert::PoolFull.into(), Outcome::Corroborated)
    );
    assert_eq!((fixture.weight(), fixture.accept([3])), (2, Outcome::Vindicated));
}

#[test]
fn whoever_is_out_of_dispute_slots_adds_nothing() {
    let mut fixture = Fixture::new(Rules { open_disputes: 1, ..small() });
    fixture.submit(99, 1);
    assert_eq!(fixture.judge(0, 1, TOOL, Reject), Outcome::Froze);
    assert_eq!(fixture.clone().reject([0]), Inert::NoAuthority.into());
    assert_eq!(fixture.accept([0]), Inert::NoAuthority.into());
    fixture.on(Event::Remove(ItemId(1)));
    assert_eq!((fixture.accept([0]), fixture.reject([0])), (Inert::Stale.into(), Outcome::Froze));
}

#[test]
fn overturned_rejections_end_the_right_to_dispute_until_a_pardon() {
    let mut fixture = Fixture::new(Rules { overturns: 2, ..small() });
    for item in 1..3 {
        fixture.submit(99, item);
        assert_eq!(fixture.judge(0, item, TOOL, Reject), Outcome::Froze);
        (1..4).for_each(|who| _ = fixture.judge(who, item, TOOL, Accept));
    }
    assert_eq!(
        [fixture.clone().accept([0]), fixture.clone().reject([0])],
        [Inert::NoAuthority.into(); 2]
    );
    fixture.on(Event::Pardon(Who(0)));
    assert_eq!(fixture.reject([0]), Outcome::Froze);
}

#[test]
fn a_finding_bars_a_publisher() {
    let mut fixture = Fixture::new(small());
    fixture.on(Event::Finding(Who(99)));
    assert_eq!(fixture.submit(99, 1), Inert::Barred.into());
    fixture.on(Event::Pardon(Who(99)));
    assert_eq!(fixture.submit(99, 1), Outcome::Done);
}

#[test]
fn an_idle_item_expires_unless_it_is_promoted() {
    let mut fixture = Fixture::promoted(Rules { expiry: 5, ..small() });
    fixture.pass(20);
    assert!(fixture.promotes());
    fixture.reject([10]);
    fixture.pass(4);
    fixture.accept([11]);
    fixture.pass(4);
    fixture.accept([11]);
    assert_eq!(fixture.member(10).open_disputes, 1);
    fixture.pass(1);
    assert_eq!(
        (fixture.item().ending, fixture.member(10).open_disputes),
        (Some(Ending::Expired), 0)
    );
}

#[test]
fn revocation_takes_endorsements_back_and_leaving_does_not() {
    let mut fixture = Fixture::promoted(small());
    fixture.on(Event::Leave(Who(0)));
    assert_eq!((fixture.reject([0]), fixture.promotes()), (Inert::NoMember.into(), true));
    fixture.accept([4]);
    fixture.on(Event::Revoke(Who(2)));
    assert_eq!((fixture.weight(), fixture.promotes()), (3, true));
    fixture.accept([6]);
    fixture.on(Event::Revoke(Who(1)));
    assert_eq!((fixture.weight(), fixture.promotes()), (3, false));
    assert_eq!(
        [fixture.on(Event::Leave(Who(1))), fixture.submit(1, 1)],
        [Inert::NoMember.into(); 2]
    );
}

#[test]
fn a_spot_check_lasts_until_its_verdict() {
    let check = Event::SpotCheck { who: Who(70), item: ITEM };
    assert_eq!(Fixture::new(small()).on(check), Inert::NotPromoted.into());
    let mut fixture = Fixture::promoted(small());
    fixture.on(check);
    assert_eq!(Vec::from_iter(fixture.item().invited()), [Who(70)]);
    fixture.reject([70]);
    assert_eq!((fixture.item().invited().count(), fixture.promotes()), (0, false));
}

#[test]
fn reviewers_promote_at_once_and_any_one_withdraws() {
    let mut fixture = Fixture::new(Rules::curated(2));
    fixture.on(Event::Admit { pool: 0, weight: 0 });
    fixture.accept([0, 100]);
    assert!(!fixture.promotes());
    fixture.accept([2]);
    fixture.reject([100]);
    assert!(fixture.promotes());
    assert_eq!((fixture.reject([0]), fixture.item().is_present()), (Outcome::Evicted, false));
}

#[test]
fn a_suspension_starts_the_time_to_expiry_anew() {
    let stale = Event::Judge { who: Who(0), item: ITEM, tool: TOOL, verdict: Reject };
    for suspension in [stale, Event::Revoke(Who(0))] {
        let mut fixture = Fixture::promoted(Rules { expiry: 5, ..small() });
        fixture.pass(20);
        fixture.on(suspension);
        fixture.pass(4);
        assert!(fixture.item().is_present() && !fixture.promotes());
        fixture.pass(1);
        assert!(!fixture.item().is_present());
    }
}
