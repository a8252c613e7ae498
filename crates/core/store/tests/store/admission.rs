//! The commit refuses whatever the provenance policy does, even if the kernel were to ask for it.

use crate::writing::*;
use permit_kernel::*;
use permit_store::{Error, Violation, admin};

#[test]
fn a_readable_block_needs_the_owner_or_an_allow_that_names_its_bytes() {
    let mut home = Home::new();
    home.commit(0, vec![opened("tea")]).unwrap();
    let accept = || decided(Verdict::Accept);
    let tea = |id| confirmed(id, Scope::Read, "tea");
    let derived = Change { parents: vec![BlockRef::Untrusted(UntrustedId(1))], ..typed(1, "tea") };
    let accepted = Basis::Accepted { pane: PaneId(1), value: 0 };
    for (changes, expected) in [
        (vec![tea(1)], Violation::NoAllow),
        (
            vec![readable(1, Label::Confirmed(Scope::Read), Basis::Keyboard, "tea")],
            Violation::NoAllow,
        ),
        (vec![decided(Verdict::Reject), tea(1)], Violation::NoAllow),
        (vec![decided(Verdict::Once), tea(1)], Violation::NoAllow),
        (vec![accept(), readable(1, Label::Typed, accepted, "tea")], Violation::NoAllow),
        (vec![accept(), tea(1), tea(2)], Violation::NoAllow),
        (vec![accept(), confirmed(1, Scope::Read, "tea ")], Violation::OtherBytes),
        (vec![accept(), confirmed(1, Scope::Tool("a__b".into()), "tea")], Violation::OtherBytes),
        (vec![accept(), tea(1), accept()], Violation::PaneNotOpen),
        (vec![derived], Violation::NotTyped),
        (vec![typed(1, "tea"), typed(1, "tea")], Violation::OutOfSequence),
        (vec![Change { content: Content::None, ..typed(1, "tea") }], Violation::WrongContent),
        (vec![change(Entry::Day(day()), typed(1, "tea").content)], Violation::WrongContent),
    ] {
        let refused = home.commit(0, changes.clone());
        assert!(matches!(refused, Err(Error::Unattested(why)) if why == expected), "{changes:?}");
        assert_eq!(home.store.read(|view| view.size()).unwrap(), 2);
    }
    home.commit(0, vec![accept(), tea(1), typed(2, "figs")]).unwrap();
    assert!(admin::verify(home.folder.path(), &mut |_, _| {}).unwrap().passed());
}

#[test]
fn a_caller_that_ignores_a_refusal_commits_nothing() {
    let mut home = Home::new();
    let written = home.store.write(0, |transaction| {
        let _ = transaction.commit(vec![typed(1, "tea"), confirmed(2, Scope::Read, "eve")]);
        Ok::<_, Error>(())
    });
    assert!(matches!(written, Err(Error::Unattested(Violation::PartlyRefused))));
    assert_eq!(home.store.read(|view| view.readable(ReadableId(1))).unwrap(), None);
}

#[test]
fn only_a_person_makes_a_grant_and_only_a_live_one_is_used() {
    let mut home = Home::new();
    let call = |id| {
        let Content::Pane(pane) = opened("tea").content else { panic!() };
        let subject = Subject::Call { tool: "a__b".into(), calls: vec![], batch: false };
        Pane { id: PaneId(id), subject, takes_grant: true, ..*pane }
    };
    let open = |id| change(Entry::Opened { pane: PaneId(id) }, Content::Pane(call(id).into()));
    home.commit(0, vec![open(1), open(2)]).unwrap();
    let decide = |pane, answer, decider| {
        let decision = Decision { answer, decider, keeps: vec![], charge: None };
        change(Entry::Decided { pane: PaneId(pane), decision }, Content::None)
    };
    let always = |tool: &str| Answer::Always {
        grant: Grant { tool: tool.into(), ..call(1).default_grant().unwrap() },
        left_out: [].into(),
    };
    let make = |tool| decide(1, always(tool), Decider::Person(Channel::Terminal));
    let use_it = |answer| decide(2, answer, Decider::Grant { grant: GrantId(1), uses: 1 });
    let once = || Answer::All(Verdict::Once);
    let end = || change(Entry::GrantEnded { grant: GrantId(1) }, Content::None);
    for (changes, expected) in [
        (vec![decide(1, always("a__b"), Decider::Model("m".into()))], Violation::GrantNotByPerson),
        (vec![make("a__b"), use_it(always("a__b"))], Violation::GrantNotByPerson),
        (vec![make("a__other")], Violation::GrantMisfit),
        (vec![use_it(once())], Violation::GrantNotLive),
        (vec![make("a__b"), end(), use_it(once())], Violation::GrantNotLive),
        (vec![end()], Violation::GrantNotLive),
        (vec![make("a__b"), use_it(Answer::All(Verdict::Accept))], Violation::GrantKeeps),
    ] {
        let refused = home.commit(0, changes.clone());
        assert!(matches!(refused, Err(Error::Unattested(why)) if why == expected), "{changes:?}");
    }
    home.commit(0, vec![make("a__b"), use_it(once()), end()]).unwrap();
    assert!(admin::verify(home.folder.path(), &mut |_, _| {}).unwrap().passed());
}

#[test]
fn a_grants_lease_runs_from_its_decision_and_not_from_its_pane() {
    let mut home = Home::new();
    let Content::Pane(pane) = opened("tea").content else { panic!() };
    let subject = Subject::Call { tool: "a__b".into(), calls: vec![], batch: false };
    let pane = Pane { subject, takes_grant: true, ..*pane };
    let answer = Answer::Always { grant: pane.default_grant().unwrap(), left_out: [].into() };
    let settings = Settings { lease_ms: Some(1000), ..Settings::default() };
    let policy =
        change(Entry::Policy, Content::Policy(Policy { settings, ..Policy::default() }.into()));
    let open = change(Entry::Opened { pane: pane.id }, Content::Pane(pane.into()));
    home.commit(0, vec![policy, open]).unwrap();
    let decider = Decider::Person(Channel::Page);
    let decision = Decision { answer, decider, keeps: vec![], charge: None };
    let decided = change(Entry::Decided { pane: PaneId(1), decision }, Content::None);
    home.commit(5000, vec![decided]).unwrap();
    let mut due = |now| home.store.read(|view| view.due_grant_end(now)).unwrap();
    assert!(due(5999).is_none());
    assert!(matches!(due(6000), Some(Event::EndGrant(GrantId(1)))));
}
