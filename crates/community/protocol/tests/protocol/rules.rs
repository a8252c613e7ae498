//! Each rule, where it allows and where it denies.

use crate::town::*;
use permit_protocol::Verdict::{Accept, Reject};
use permit_protocol::*;

#[test]
fn a_quorum_is_finalised_at_the_second_boundary_for_its_tool_alone() {
    let mut town = Town::new(small());
    town.accept(0..2);
    town.judge(2, 0, ToolId(2), Accept);
    town.pass(5);
    assert!(!town.item().is_promoted());
    town.accept([3]);
    town.pass(1);
    assert!(!town.promotes());
    town.pass(1);
    assert!(town.promotes() && !town.item().promotes(ToolId(2)));
}

#[test]
fn one_pool_cannot_promote() {
    let mut town = Town::new(small());
    town.accept([0, 2, 4, 6]);
    town.pass(2);
    assert!(!town.promotes());
    town.accept([1]);
    town.pass(2);
    assert!(town.promotes());
}

#[test]
fn weights_add_up_and_are_bounded() {
    let mut town = Town::new(Rules { max_weight: 2, ..small() });
    assert_eq!(town.on(Event::Admit { pool: 1, weight: 3 }), Inert::OutOfBounds.into());
    assert_eq!(town.on(Event::Admit { pool: 64, weight: 1 }), Inert::OutOfBounds.into());
    town.on(Event::Admit { pool: 63, weight: 2 });
    town.on(Event::Admit { pool: 1, weight: 0 });
    assert_eq!(town.reject([101]), Inert::NoAuthority.into());
    town.accept([0, 100]);
    town.pass(2);
    assert!(town.promotes());
}

#[test]
fn a_source_class_raises_the_quorum_and_never_lowers_it() {
    let rules = Rules { class_quorums: [1, 4, 0], ..small() };
    for (class, needed) in [(Class::Agent, 3), (Class::Tool, 4), (Class::File, 3)] {
        let mut town = Town::new(rules.clone());
        town.on(Event::Remove(ITEM));
        town.on(Event::Submit { who: Who(0), item: ITEM, class });
        for who in 0..needed {
            assert!(!town.promotes());
            town.accept([who]);
            town.pass(2);
        }
        assert!(town.promotes());
    }
}

#[test]
fn only_so_many_pairs_of_an_item_are_finalised_in_an_epoch() {
    let mut town = Town::new(Rules { finalisations: 2, ..small() });
    for who in 0..9 {
        town.judge(who, 0, ToolId(who / 3), Accept);
    }
    let promoted = |town: &Town| town.item().tallies.iter().filter(|it| it.is_promoted()).count();
    town.pass(2);
    assert_eq!(promoted(&town), 2);
    town.pass(1);
    assert_eq!(promoted(&town), 3);
}

#[test]
fn a_submission_is_no_endorsement_and_spends_no_freshness() {
    let mut town = Town::new(small());
    assert_eq!((town.weight(), town.accept([99])), (0, Outcome::Endorsed));
}

#[test]
fn submissions_are_limited_for_each_identity_and_epoch() {
    let mut town = Town::new(Rules { submissions: 2, ..small() });
    assert_eq!(town.submit(1, 0), Inert::Duplicate.into());
    let outcomes = [1, 2, 3].map(|item| town.submit(1, item));
    assert_eq!(outcomes, [Outcome::Done, Outcome::Done, Inert::OverQuota.into()]);
    assert_eq!(town.submit(2, 4), Outcome::Done);
    town.pass(1);
    assert_eq!(town.submit(1, 3), Outcome::Done);
}

#[test]
fn freshness_is_spent_for_ever_and_at_every_tool() {
    let mut town = Town::new(small());
    assert_eq!(town.accept([0, 0]), Inert::Stale.into());
    assert_eq!(town.judge(0, 0, ToolId(2), Accept), Inert::Stale.into());
    town.on(Event::Remove(ITEM));
    assert_eq!(town.accept([1]), Inert::Absent.into());
    town.submit(5, 0);
    assert_eq!([town.accept([0]), town.accept([1])], [Inert::Stale.into(); 2]);
    assert_eq!((town.accept([2]), town.weight()), (Outcome::Endorsed, 1));
}

#[test]
fn one_rejection_at_any_tool_suspends_at_once_even_from_an_endorser() {
    let mut town = Town::promoted(small());
    assert_eq!(town.judge(0, 0, ToolId(7), Reject), Outcome::Froze);
    assert!(!town.promotes());
    town.pass(10);
    assert!(!town.promotes());
}

#[test]
fn vindication_restarts_the_window_and_a_new_rejection_freezes_again() {
    let mut town = Town::promoted(small());
    town.reject([10]);
    assert_eq!((town.reject(11..13), town.accept(13..15)), (Outcome::Seated, Outcome::Seated));
    assert_eq!((town.accept([15]), town.weight()), (Outcome::Vindicated, 6));
    assert_eq!((town.member(10).open_disputes, town.member(10).overturned), (0, 1));
    town.pass(1);
    assert!(!town.promotes());
    assert_eq!(town.reject([10]), Inert::NoAuthority.into());
    assert_eq!(town.clone().reject([11]), Outcome::Froze);
    town.pass(1);
    assert!(town.promotes());
}

#[test]
fn eviction_zeroes_the_tallies_and_penalises_nobody() {
    let mut town = Town::promoted(small());
    assert_eq!(town.reject(10..13), Outcome::Seated);
    assert_eq!(town.reject([13]), Outcome::Evicted);
    assert_eq!((town.item().ending, town.weight()), (Some(Ending::Evicted), 0));
    assert_eq!((town.member(10).open_disputes, town.member(10).overturned), (0, 0));
    assert_eq!(town.submit(99, 0), Outcome::Done);
}

#[test]
fn only_fresh_verdicts_take_a_seat() {
    let mut town = Town::promoted(small());
    town.reject([10]);
    assert_eq!(
        (town.reject([10, 0]), town.accept([1])),
        (Outcome::Corroborated, Inert::Stale.into())
    );
    let panel = town.item().dispute.clone().unwrap();
    assert_eq!((panel.acceptances, panel.rejections, panel.corroborations), (0, 0, 2));
}

#[test]
fn a_full_pool_gets_no_seat_whichever_way_it_goes() {
    let mut town = Town::new(Rules { pool_seats: Some(3), ..small() });
    town.reject([1, 0]);
    town.accept([2, 4]);
    assert_eq!(
        (town.accept([6]), town.reject([8])),
        (Inert::PoolFull.into(), Outcome::Corroborated)
    );
    assert_eq!((town.weight(), town.accept([3])), (2, Outcome::Vindicated));
}

#[test]
fn whoever_is_out_of_dispute_slots_adds_nothing() {
    let mut town = Town::new(Rules { open_disputes: 1, ..small() });
    town.submit(99, 1);
    assert_eq!(town.judge(0, 1, TOOL, Reject), Outcome::Froze);
    assert_eq!(town.clone().reject([0]), Inert::NoAuthority.into());
    assert_eq!(town.accept([0]), Inert::NoAuthority.into());
    town.on(Event::Remove(ItemId(1)));
    assert_eq!((town.accept([0]), town.reject([0])), (Inert::Stale.into(), Outcome::Froze));
}

#[test]
fn overturned_rejections_end_the_right_to_dispute_until_a_pardon() {
    let mut town = Town::new(Rules { overturns: 2, ..small() });
    for item in 1..3 {
        town.submit(99, item);
        assert_eq!(town.judge(0, item, TOOL, Reject), Outcome::Froze);
        (1..4).for_each(|who| _ = town.judge(who, item, TOOL, Accept));
    }
    assert_eq!(
        [town.clone().accept([0]), town.clone().reject([0])],
        [Inert::NoAuthority.into(); 2]
    );
    town.on(Event::Pardon(Who(0)));
    assert_eq!(town.reject([0]), Outcome::Froze);
}

#[test]
fn a_finding_bars_a_publisher() {
    let mut town = Town::new(small());
    town.on(Event::Finding(Who(99)));
    assert_eq!(town.submit(99, 1), Inert::Barred.into());
    town.on(Event::Pardon(Who(99)));
    assert_eq!(town.submit(99, 1), Outcome::Done);
}

#[test]
fn an_idle_item_expires_unless_it_is_promoted() {
    let mut town = Town::promoted(Rules { expiry: 5, ..small() });
    town.pass(20);
    assert!(town.promotes());
    town.reject([10]);
    town.pass(4);
    town.accept([11]);
    town.pass(4);
    town.accept([11]);
    assert_eq!(town.member(10).open_disputes, 1);
    town.pass(1);
    assert_eq!((town.item().ending, town.member(10).open_disputes), (Some(Ending::Expired), 0));
}

#[test]
fn revocation_takes_endorsements_back_and_leaving_does_not() {
    let mut town = Town::promoted(small());
    town.on(Event::Leave(Who(0)));
    assert_eq!((town.reject([0]), town.promotes()), (Inert::NoMember.into(), true));
    town.accept([4]);
    town.on(Event::Revoke(Who(2)));
    assert_eq!((town.weight(), town.promotes()), (3, true));
    town.accept([6]);
    town.on(Event::Revoke(Who(1)));
    assert_eq!((town.weight(), town.promotes()), (3, false));
    assert_eq!([town.on(Event::Leave(Who(1))), town.submit(1, 1)], [Inert::NoMember.into(); 2]);
}

#[test]
fn a_spot_check_lasts_until_its_verdict() {
    let check = Event::SpotCheck { who: Who(70), item: ITEM };
    assert_eq!(Town::new(small()).on(check), Inert::NotPromoted.into());
    let mut town = Town::promoted(small());
    town.on(check);
    assert_eq!(Vec::from_iter(town.item().invited()), [Who(70)]);
    town.reject([70]);
    assert_eq!((town.item().invited().count(), town.promotes()), (0, false));
}

#[test]
fn reviewers_promote_at_once_and_any_one_withdraws() {
    let mut town = Town::new(Rules::curated(2));
    town.on(Event::Admit { pool: 0, weight: 0 });
    town.accept([0, 100]);
    assert!(!town.promotes());
    town.accept([2]);
    town.reject([100]);
    assert!(town.promotes());
    assert_eq!((town.reject([0]), town.item().is_present()), (Outcome::Evicted, false));
}

#[test]
fn a_suspension_starts_the_time_to_expiry_anew() {
    let stale = Event::Judge { who: Who(0), item: ITEM, tool: TOOL, verdict: Reject };
    for suspension in [stale, Event::Revoke(Who(0))] {
        let mut town = Town::promoted(Rules { expiry: 5, ..small() });
        town.pass(20);
        town.on(suspension);
        town.pass(4);
        assert!(town.item().is_present() && !town.promotes());
        town.pass(1);
        assert!(!town.item().is_present());
    }
}
