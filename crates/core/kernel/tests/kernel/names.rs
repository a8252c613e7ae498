//! What the surfaces read from the kernel's types.

use crate::world::{DIGEST, Store, policy};
use permit_kernel::*;
use serde_json::json;

#[test]
fn ids_are_written_with_their_prefix_and_read_with_or_without_it() {
    assert_eq!(BlockRef::Readable(ReadableId(7)).to_string(), "r7");
    assert_eq!(BlockRef::Untrusted(UntrustedId(7)).to_string(), "u7");
    assert_eq!(["p7".parse(), "7".parse()], [Ok(PaneId(7)), Ok(PaneId(7))]);
    assert_eq!("r7".parse::<PaneId>().unwrap_err().to_string(), "expected an id such as p12");
    assert_eq!(Day("2027-01-31".into()).to_string(), "2027-01-31");
}

#[test]
fn a_json_types_name_is_the_one_that_is_stored() {
    for value in [json!(""), json!(1), json!(true), json!(null), json!([]), json!({})] {
        let json_type = Datum::of(&value).json_type;
        assert_eq!(json!(json_type), json_type.name());
    }
}

#[test]
fn a_refusal_names_its_subject() {
    let (block, pane) = (ReadableId(7), PaneId(7));
    for (refusal, subject) in [
        (Refusal::EmptyText, "empty"),
        (Refusal::TextTooLarge, "8388608 bytes"),
        (Refusal::NoSuchBlock(block), "r7"),
        (Refusal::Lapsed(block), "r7"),
        (Refusal::NoSuchNote(UntrustedId(7)), "u7"),
        (Refusal::Forgotten(block), "r7"),
        (Refusal::NotTyped(block), "r7"),
        (Refusal::NotConfirmed(block), "r7"),
        (Refusal::ReviewSize, "100 blocks"),
        (Refusal::TooMuchPinned, "4096 bytes"),
        (Refusal::TooManyPanes, "100 panes"),
        (Refusal::NotOpen(pane), "p7"),
        (Refusal::WrongDigest(pane), "p7"),
        (Refusal::OnlyDismiss(pane), "p7"),
        (Refusal::WrongAnswer(pane), "p7"),
        (Refusal::WrongDecider(pane), "p7"),
        (Refusal::NotRunning(Handle(7)), "$h7"),
    ] {
        assert!(refusal.to_string().contains(subject), "{refusal}");
    }
}

#[test]
fn a_replys_accessors_give_what_the_agent_gets() {
    let mut store = Store::new();
    let noted = store.reply("memory_remember", json!({"text": "tea"}));
    assert_eq!((noted.handle(), noted.text()), (Some("$h1"), None));
    assert_eq!(json!(noted.message()), json!(noted)["message"]);

    let Next::Wait(pane) = store.agent("memory_confirm", json!({"handle": "$h1"})).next else {
        panic!("no pane")
    };
    let (answer, decider) = (Answer::All(Verdict::Accept), Decider::Person(Channel::Terminal));
    let _ = store.on(Event::Decide { pane, digest: DIGEST, answer, decider });
    let Next::Reply(released) = store.on(Event::Collect { pane, over: false }).next else {
        panic!("no reply")
    };
    assert_eq!(released.text(), Some("tea"));

    let recalled = store.reply("memory_recall", json!({"query": "tea"}));
    assert_eq!(recalled.blocks()[0].text, "tea");
}

#[test]
fn a_name_that_two_servers_claim_is_not_listed() {
    let policy = policy(&[("one", "shared"), ("two", "shared"), ("three", "own")]);
    assert_eq!(policy.tools().map(|tool| tool.name).collect::<Vec<_>>(), ["own"]);
}

#[test]
fn with_no_community_nothing_is_promoted() {
    assert!(!NoCommunity.promotes("tool", &Datum::string("bob@example.com")));
    assert_eq!(NoCommunity.search("", 10), []);
    assert_eq!(NoCommunity.listing(&Scope::Read, &Datum::string("bob@example.com")), None);
}

#[test]
fn a_lost_call_tells_the_user_why_and_stores_nothing() {
    let mut store = Store::new();
    let (handle, step) = store.run(ToolResult::lost(Outcome::Unknown, "timed out"));
    let Content::Notice(notice) = &step.changes[0].content else { panic!("no notice") };
    assert_eq!((notice.quote.as_deref(), store.held(handle)), (Some("timed out"), None));
}

#[test]
fn only_answers_lists_of_notes_proposals_and_items_repeat_other_blocks() {
    assert!(Origin::Reader { by_path: false, choices: 0, verbatim: true }.repeats_others());
    assert!(Origin::Notes.repeats_others() && Origin::Tidy.repeats_others());
    assert!(Origin::Community.repeats_others());
    for origin in [Origin::Tool("tool".into()), Origin::Note, Origin::Paste, Origin::Salvage] {
        assert!(!origin.repeats_others(), "{origin:?}");
    }
}

#[test]
fn each_value_of_a_review_shows_the_blocks_that_it_replaces() {
    let mut store = Store::new();
    for number in [1, 2] {
        drop(store.on(Event::Typed(format!("old {number}"))));
        let parents = vec![BlockRef::Readable(ReadableId(number))];
        drop(
            store.on(Event::Deposit(Deposit { parents, ..Deposit::new(Intake::Edit, "new", "") })),
        );
    }
    drop(store.on(Event::Review(vec![UntrustedId(1), UntrustedId(2)])));
    let pane = store.pane(PaneId(1)).unwrap().pane;
    assert_eq!(Vec::from_iter(pane.replaced_by(1).map(|old| old.id)), [ReadableId(2)]);
}
