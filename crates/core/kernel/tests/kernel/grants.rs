//! What a grant covers, and who may make one.

use crate::office::{PERSON, office};
use crate::world::Store;
use permit_kernel::limits::GRANTS;
use permit_kernel::*;
use serde_json::{Value, json};

fn argument(name: &str) -> Argument {
    Argument(vec![name.into()])
}

fn always(grant: Grant) -> Answer {
    Answer::Always { grant, left_out: [].into() }
}

/// Answers a call to `send` with its default grant, after this `change`.
fn grant(store: &mut Store, shown: Value, change: impl FnOnce(&mut Grant)) -> Option<Refusal> {
    let pane = store.ask("send", shown);
    let mut grant = pane.default_grant().unwrap();
    change(&mut grant);
    let refusal = store.answer(&pane, always(grant), PERSON);
    drop(store.on(Event::Expire(pane.id)));
    refusal
}

fn covers_pane(store: &mut Store, pane: Pane) -> bool {
    let is_covered = store.decides(Event::ConsultGrants(pane.id));
    drop(store.on(Event::Expire(pane.id)));
    is_covered
}

fn covers(store: &mut Store, call: Value) -> bool {
    let pane = store.ask("send", call);
    covers_pane(store, pane)
}

#[test]
fn by_default_the_content_is_free_from_the_servers_shown_and_all_else_is_exact() {
    let mut store = office(|_| ());
    store.output("read", json!({"from": "bob@example.com", "text": "Hello"}));
    store.output("list", "balance");
    drop(store.on(Event::Pasted { text: "password".into(), about: String::new() }));
    drop(store.agent("memory_remember", json!({"text": "Noted: $h2"})));
    assert_eq!(
        grant(&mut store, json!({"to": "bob@example.com", "body": "$h1.text"}), |_| ()),
        None
    );
    for (call, is_covered) in [
        (json!({"to": "bob@example.com", "body": "Anything"}), true),
        (json!({"to": "$h1.from", "body": "Re: $h1"}), true),
        (json!({"to": "bob@example.com"}), true),
        (json!({"to": "bob@example.com", "body": "$h1 $h2"}), false),
        (json!({"to": "bob@example.com", "body": "$h3"}), false),
        (json!({"to": "bob@example.com", "body": "$h4"}), false),
        (json!({"to": "bob@example.com", "body": {"bcc": "eve@example.net"}}), false),
        (json!({"to": "bob@example.com", "id": 1}), false),
        (json!({"to": ["bob@example.com"]}), false),
        (json!({"to": "Bob@example.com"}), false),
        (json!({"body": "Anything"}), false),
    ] {
        assert_eq!(covers(&mut store, call.clone()), is_covered, "{call}");
    }
    assert_eq!(store.state().counters.readable, 0, "neither the grant nor a use keeps a value");
}

#[test]
fn a_ceiling_takes_plain_amounts_of_the_type_shown() {
    let mut store = office(|_| ());
    let ceilings = vec![Ceiling { argument: argument("amount"), most: 50 }];
    assert_eq!(grant(&mut store, json!({"amount": 20}), |it| it.ceilings = ceilings), None);
    for amount in [json!(0), json!(49.99), json!(50), json!(50.0)] {
        assert!(covers(&mut store, json!({"amount": amount})), "{amount}");
    }
    for amount in [json!(50.01), json!(51), json!(-1), json!(1e-7), json!("5"), json!([5, 5])] {
        assert!(!covers(&mut store, json!({"amount": amount})), "{amount}");
    }
}

#[test]
fn an_amount_is_rounded_up_and_never_overflows() {
    let amount = |text: &str| Datum::string(text).amount();
    assert_eq!(["7", "007", "6.001", "7.000"].map(amount), [Some(7); 4]);
    assert_eq!(amount("18446744073709551615"), Some(u64::MAX));
    for text in
        ["", "+7", "7.", ".5", "1,000", "7 ", "18446744073709551615.1", "18446744073709551616"]
    {
        assert_eq!(amount(text), None, "{text}");
    }
}

#[test]
fn a_grant_loosens_only_what_its_pane_shows() {
    fn ceiling(name: &str) -> Ceiling {
        Ceiling { argument: argument(name), most: 5 }
    }
    let changes: [fn(&mut Grant); 6] = [
        |it| it.free.extend([argument("id")]),
        |it| it.ceilings.push(ceiling("id")),
        |it| it.ceilings.push(ceiling("to")),
        |it| it.ceilings.push(ceiling("body")),
        |it| it.tool = "read".into(),
        |it| it.per_day = 0,
    ];
    for change in changes {
        let refusal = grant(&mut office(|_| ()), json!({"to": "bob", "body": "5"}), change);
        assert_eq!(refusal, Some(Refusal::WrongGrant(PaneId(1))));
    }
}

#[test]
fn only_a_person_makes_one() {
    let mut store = office(|_| ());
    let pane = store.ask("send", json!({"to": "bob"}));
    for decider in [Decider::Command("check".into()), Decider::Model("small".into())] {
        let refusal = store.answer(&pane, always(pane.default_grant().unwrap()), decider);
        assert_eq!(refusal, Some(Refusal::WrongDecider(pane.id)));
    }
}

#[test]
fn each_row_is_a_use_and_a_row_left_out_is_not_granted() {
    let mut store = office(|_| ());
    let pane = store.ask_for_each(json!(["ana", "eve", "bob"]));
    let grant = Grant { per_day: 3, ..pane.default_grant().unwrap() };
    assert_eq!(store.answer(&pane, Answer::Always { grant, left_out: [1].into() }, PERSON), None);
    for (list, is_covered) in [
        (json!(["ana", "eve"]), false),
        (json!(["bob", "ana"]), true),
        (json!(["bob", "ana"]), false),
        (json!(["ana"]), true),
        (json!(["ana"]), false),
    ] {
        let pane = store.ask_for_each(list.clone());
        assert_eq!(covers_pane(&mut store, pane), is_covered, "{list}");
    }
    drop(store.on(Event::Day(Day("2027-01-02".into()))));
    assert!(covers(&mut store, json!({"to": "bob"})));
    drop(store.on(Event::EndGrant(GrantId(pane.id.0))));
    assert!(!covers(&mut store, json!({"to": "bob"})));
}

#[test]
fn a_use_needs_a_bit_of_the_budget() {
    let mut store = office(|settings| settings.small_answer_bits = Some(2));
    assert_eq!(grant(&mut store, json!({"to": "bob"}), |_| ()), None);
    assert_eq!([(); 3].map(|()| covers(&mut store, json!({"to": "bob"}))), [true, true, false]);
}

#[test]
fn the_live_grants_are_limited() {
    let mut store = office(|_| ());
    let mut make = |nth| grant(&mut store, json!({"id": nth}), |_| ());
    assert!((0..GRANTS).all(|nth| make(nth).is_none()));
    assert_eq!(make(GRANTS), Some(Refusal::TooManyGrants));
}
