//! Each limit of megabytes, at the limit and one byte over it.

use crate::world::Store;
use permit_kernel::limits::{BLOCK_BYTES, MESSAGE_BYTES};
use permit_kernel::*;
use serde_json::json;

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

fn paste(store: &mut Store, bytes: usize) -> Step {
    store.on(Event::Pasted { text: text(bytes), about: String::new() })
}

fn notifies(step: &Step) -> bool {
    step.changes.iter().any(|change| change.entry == Entry::Notice)
}

fn obstacle(step: Step) -> Option<Obstacle> {
    let Content::Pane(pane) = step.changes.into_iter().next_back().unwrap().content else {
        panic!("no pane opened")
    };
    if let Subject::Blocked { obstacle, .. } = pane.subject { Some(obstacle) } else { None }
}

#[test]
fn a_message_can_carry_the_largest_output_that_is_kept() {
    assert_eq!(MESSAGE_BYTES, 4 * BLOCK_BYTES);
}

#[test]
fn typed_text_over_the_limit_is_refused() {
    let next = |bytes| Store::new().on(Event::Typed(text(bytes))).next;
    assert!(matches!(next(BLOCK_BYTES), Next::Stored(_)));
    assert!(matches!(next(BLOCK_BYTES + 1), Next::Refused(Refusal::TextTooLarge)));
}

#[test]
fn a_deposit_and_a_review_keep_to_the_limit_of_a_block() {
    for over in [0, 1] {
        let is_refused = |step: Step| matches!(step.next, Next::Refused(_));
        let import = |bytes| Deposit::new(Intake::Import, text(bytes), "");
        let claiming = Deposit { claims: Some(text(BLOCK_BYTES - 2 + over).into()), ..import(1) };
        for deposit in [import(BLOCK_BYTES + over), claiming] {
            assert_eq!(is_refused(Store::new().on(Event::Deposit(deposit))), over == 1);
        }
        let mut store = Store::new();
        drop(store.on(Event::Typed(text(2))));
        let parents = vec![BlockRef::Readable(ReadableId(1))];
        drop(store.on(Event::Deposit(Deposit { parents, ..import(BLOCK_BYTES - 2 + over) })));
        assert_eq!(is_refused(store.on(Event::Review(vec![UntrustedId(1)]))), over == 1);
    }
}

#[test]
fn a_paste_over_the_limit_is_lost_and_only_the_user_is_told() {
    let [at, over] = [0, 1].map(|over| {
        let mut store = Store::new();
        let step = paste(&mut store, BLOCK_BYTES + over);
        (store.held(Handle(1)).is_some(), notifies(&step), format!("{:?}", step.next))
    });
    assert_eq!([at.0, at.1, over.0, over.1], [true, false, false, true]);
    assert_eq!(at.2, over.2);
}

#[test]
fn output_over_the_limit_is_lost_and_only_the_user_is_told() {
    let success = || ToolResult::empty(Outcome::Succeeded);
    let in_text = |over| ToolResult { text: Some(text(BLOCK_BYTES + over)), ..success() };
    let frame = r#"{"parts":[""]}"#.len();
    let in_parts = |over| ToolResult {
        parts: vec![text(2 * BLOCK_BYTES - frame + over).into()],
        text: Some(text(1)),
        ..success()
    };
    for (result, kept) in
        [(in_text(0), true), (in_text(1), false), (in_parts(0), true), (in_parts(1), false)]
    {
        let mut store = Store::new();
        let (handle, step) = store.run(result);
        assert_eq!((store.held(handle).is_some(), notifies(&step)), (kept, !kept));
        let Next::Reply(reply) = step.next else { panic!("no reply") };
        assert_eq!(json!(reply), json!({"status": "ok", "handle": "$h1"}));
    }
}

#[test]
fn the_agents_text_over_the_limit_is_invalid() {
    for tool in ["memory_show", "memory_remember"] {
        let status = |bytes| Store::new().reply(tool, json!({"text": text(bytes)})).status();
        assert_eq!([status(BLOCK_BYTES), status(BLOCK_BYTES + 1)], [Status::Ok, Status::Invalid]);
    }
}

#[test]
fn several_notes_share_the_limit() {
    let status = |over: usize| {
        let notes = json!({"text": [text(BLOCK_BYTES - 1), text(1 + over)]});
        Store::new().reply("memory_remember", notes).status()
    };
    assert_eq!([0, 1].map(status), [Status::Ok, Status::Invalid]);
}

#[test]
fn handles_that_resolve_to_more_than_the_limit_are_not_shown() {
    let mut store = Store::new();
    let _ = paste(&mut store, BLOCK_BYTES / 2);
    assert!(!notifies(&store.agent("memory_show", json!({"text": "$h1$h1"}))));
    assert!(notifies(&store.agent("memory_show", json!({"text": "$h1$h1!"}))));
}

#[test]
fn a_handle_that_holds_empty_text_is_not_free() {
    let mut store = Store::new();
    let _ = [paste(&mut store, BLOCK_BYTES - 1), paste(&mut store, 0)];
    assert!(!notifies(&store.agent("memory_show", json!({"text": "$h1$h2"}))));
    assert!(notifies(&store.agent("memory_show", json!({"text": "$h1$h2$h2"}))));
}

#[test]
fn a_calls_values_and_their_places_share_the_limit() {
    // The schema declares `a`. It does not declare `b`, so that key is a value too.
    for (key, besides) in [("a", "/a".len()), ("b", "/b".len() * 2 + "b".len())] {
        let [at, over] = [0, 1].map(|over| {
            let mut store = Store::new();
            let _ = paste(&mut store, BLOCK_BYTES - besides + over);
            obstacle(store.agent("tool", json!({key: "$h1"})))
        });
        assert_eq!((at, over), (None, Some(Obstacle::TooLarge)), "{key}");
    }
}
