//! Each limit on a count or a depth, at the limit and one over it.

use crate::world::Store;
use permit_kernel::limits::*;
use permit_kernel::*;
use serde_json::{Value, json};

fn holding(store: &mut Store, value: Value) -> Handle {
    store.run(ToolResult { structured: Some(value), ..ToolResult::empty(Outcome::Succeeded) }).0
}

fn pane_of(step: Step) -> Pane {
    match step.changes.into_iter().next_back().unwrap().content {
        Content::Pane(pane) => *pane,
        other => panic!("no pane, but {other:?}"),
    }
}

#[test]
fn output_claims_and_arguments_nest_only_so_deep() {
    let wraps: [fn(Value) -> Value; 2] = [|inner| json!([0, inner]), |inner| json!({"a": inner})];
    for (wrap, over) in wraps.into_iter().flat_map(|wrap| [(wrap, 0), (wrap, 1)]) {
        let nested = (0..JSON_DEPTH + over).fold(json!(1), |inner, _| wrap(inner));
        let mut store = Store::new();
        let handle = holding(&mut store, nested.clone());
        assert_eq!(store.held(handle).is_none(), over == 1);
        let deposit =
            Deposit { claims: Some(nested.clone()), ..Deposit::new(Intake::Import, "x", "") };
        assert_eq!(deposit.check().is_err(), over == 1);
        let next = store.agent("tool", json!({"a": nested})).next;
        assert_eq!(matches!(next, Next::Reply(_)), over == 1);
    }
}

#[test]
fn a_map_takes_only_so_long_a_list() {
    for over in [0, 1] {
        let mut store = Store::new();
        holding(&mut store, json!(vec![1; LIST_LENGTH + over]));
        let map = json!({"list": "$h1", "tool": "tool", "arguments": {"a": "$item"}});
        let subject = pane_of(store.agent("memory_map", map)).subject;
        assert_eq!(
            matches!(subject, Subject::Blocked { obstacle: Obstacle::ListTooLong, .. }),
            over == 1
        );
    }
}

#[test]
fn a_query_names_only_so_many_handles() {
    for over in [0, 1] {
        let query = json!({"question": "q", "from": vec!["$h1"; LIST_LENGTH + over]});
        assert_eq!(
            matches!(Store::new().agent("memory_query", query).next, Next::Reply(_)),
            over == 1
        );
    }
}

#[test]
fn a_literal_call_with_too_many_values_is_invalid() {
    let reply = Store::new().reply("tool", json!({"a": vec![1; CALL_VALUES + 1]}));
    assert!(reply.message().unwrap().starts_with("Send less"));
}

#[test]
fn pins_keep_to_their_number_and_their_bytes() {
    for (blocks, bytes, fits) in [
        (PINNED_BLOCKS, 1, true),
        (PINNED_BLOCKS + 1, 1, false),
        (1, PINNED_BYTES, true),
        (1, PINNED_BYTES + 1, false),
    ] {
        let mut store = Store::new();
        let pin = |number| {
            drop(store.on(Event::Typed("x".repeat(bytes))));
            store.on(Event::Pin { id: ReadableId(number), pinned: true }).next
        };
        assert_eq!((1..=blocks as u64).map(pin).all(|next| matches!(next, Next::Done)), fits);
    }
}

#[test]
fn a_pane_traces_only_so_many_sources() {
    let mut store = Store::new();
    for number in 0..2 * PANE_SOURCES as u64 + 2 {
        let parents =
            Vec::from_iter((number > 0).then_some(BlockRef::Untrusted(UntrustedId(number))));
        drop(store.on(Event::Deposit(Deposit { parents, ..Deposit::new(Intake::Edit, "x", "") })));
    }
    let last = store.state().counters.untrusted;
    for blocks in [1, 2] {
        let review = Event::Review((0..blocks).map(|back| UntrustedId(last - back)).collect());
        assert_eq!(pane_of(store.on(review)).sources.len(), blocks as usize * PANE_SOURCES);
    }
}
