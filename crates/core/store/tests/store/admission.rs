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
