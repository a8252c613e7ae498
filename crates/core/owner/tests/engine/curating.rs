//! The owner's reviews, corrections and pins.

use crate::rig::*;
use permit_kernel::limits::{PINNED_BLOCKS, PINNED_BYTES, REVIEW_BLOCKS};
use permit_kernel::{Answer, BlockRef, PaneStatus, ReadableId, Refusal, UntrustedId, Verdict};
use permit_owner::Correction;
use serde_json::json;
use std::fmt::Debug;

/// Stores a block that is confirmed for reading.
pub fn confirmed(rig: &Rig, text: &str) -> ReadableId {
    rig.decide(&rig.owner().add_pasted(text.into()).unwrap(), ACCEPT).unwrap();
    let found = rig.owner().recall(text, 100).unwrap();
    found.iter().find(|block| block.text == text).unwrap().id.parse().unwrap()
}

fn notes(rig: &Rig, texts: &[&str]) -> Vec<UntrustedId> {
    for text in texts {
        rig.op("memory_remember", json!({"text": text}));
    }
    rig.owner().notes(texts.len()).unwrap().iter().rev().map(|note| note.id).collect()
}

fn waiting(rig: &Rig) -> Vec<String> {
    let notes = rig.owner().notes(100).unwrap();
    notes.into_iter().map(|note| note.payload.unwrap().datum.text).collect()
}

fn propose(rig: &Rig, block: BlockRef, text: &str, pasted: bool) -> PaneStatus {
    match rig.owner().correct(block, text, pasted).unwrap() {
        Correction::Proposed(status) => *status,
        typed => panic!("{typed:?}"),
    }
}

fn refusal<T: Debug>(result: permit_owner::Result<T>) -> Refusal {
    result.unwrap_err().refusal().unwrap().clone()
}

pub fn pinned(rig: &Rig) -> Vec<String> {
    rig.owner().pinned().unwrap().into_iter().map(|block| block.text).collect()
}

#[test]
fn each_note_of_a_review_is_decided_on_its_own() {
    let rig = Rig::new();
    let ids = notes(&rig, &["fact bo@example.com", "fact two", "fact three"]);
    let status = rig.owner().review(&ids).unwrap();
    assert_eq!(rig.owner().review(&ids).unwrap(), status);
    assert!(rig.recall("fact").is_empty());
    let answer = Answer::Each(vec![Verdict::Accept, Verdict::Reject, Verdict::Once]);
    rig.decide(&status, answer).unwrap();
    let rig = rig.restart();
    assert_eq!(rig.recall("fact"), ["fact bo@example.com"]);
    assert_eq!(waiting(&rig), ["fact three"]);
    assert!(
        !rig.passes(SEND, to("bo@example.com")) && !rig.passes(SEND, to("fact bo@example.com"))
    );
    rig.assert_sound();
}

#[test]
fn a_review_takes_no_tool_output_and_no_more_than_a_pane_holds() {
    let rig = Rig::new();
    rig.receive(text("mail"));
    let (output, note) = (UntrustedId(1), notes(&rig, &["tea"])[0]);
    assert_eq!(refusal(rig.owner().review(&[note, output])), Refusal::NoSuchNote(output));
    for count in [0, REVIEW_BLOCKS + 1] {
        assert_eq!(refusal(rig.owner().review(&vec![note; count])), Refusal::ReviewSize);
    }
    assert!(rig.panes().is_empty());
    rig.decide(&rig.owner().review(&[note; REVIEW_BLOCKS]).unwrap(), ACCEPT).unwrap();
    assert_eq!(rig.owner().status().unwrap().blocks.confirmed, 1);
}

#[test]
fn the_agent_cannot_tell_that_the_owner_brought_text_in() {
    let replies = [0, 3].map(|pastes| {
        let rig = Rig::new();
        let id = BlockRef::Readable(rig.add("Ana likes tea"));
        for _ in 0..pastes {
            rig.decide(&rig.owner().add_pasted("tea tea".into()).unwrap(), REJECT).unwrap();
            propose(&rig, id, "Ana hates tea", true);
        }
        rig.add("Bo likes tea");
        let recalled = rig.op("memory_recall", json!({"query": "tea"}));
        (recalled, rig.op("memory_remember", json!({"text": "x"})))
    });
    assert_eq!(replies[0], replies[1]);
}

#[test]
fn the_edit_of_a_typed_block_is_typed_and_takes_the_place_of_all_its_copies() {
    let rig = Rig::new();
    let [old, _] = ["Pay dana@example.com"; 2].map(|text| rig.add(text));
    let correct = |text| rig.owner().correct(BlockRef::Readable(old), text, false);
    assert_eq!(refusal(correct(" ")), Refusal::EmptyText);
    assert!(matches!(correct("Pay dana@example.com"), Ok(Correction::Typed(id)) if id == old));
    assert!(matches!(correct("Pay eli@example.com"), Ok(Correction::Typed(ReadableId(3)))));
    assert_eq!(rig.recall("pay"), ["Pay eli@example.com"]);
    assert_eq!(rig.owner().status().unwrap().blocks.typed, 1);
    assert_eq!(refusal(correct("again")), Refusal::Forgotten(old));
    rig.owner().restore(old).unwrap();
    assert_eq!(rig.recall("pay").len(), 2);
    rig.assert_sound();
}

#[test]
fn a_pasted_edit_or_that_of_a_confirmed_block_waits_for_its_pane_and_opens_no_gate() {
    for pasted in [true, false] {
        let rig = Rig::new();
        let text = "Pay dana@example.com";
        let old = if pasted { rig.add(text) } else { confirmed(&rig, text) };
        for answer in [REJECT, ONCE, Answer::Dismiss, ACCEPT] {
            let status = propose(&rig, BlockRef::Readable(old), "Pay eve@example.net", pasted);
            assert_eq!(status.pane.replaces()[0].datum.text, text);
            assert_eq!(rig.recall("pay"), [text]);
            rig.decide(&status, answer).unwrap();
        }
        assert_eq!(rig.recall("pay"), ["Pay eve@example.net"]);
        assert!(!rig.passes(SEND, to("eve@example.net")));
        rig.owner().restore(old).unwrap();
        assert_eq!(rig.recall("pay").len(), 2);
        rig.assert_sound();
    }
}

#[test]
fn the_edit_of_a_value_that_a_tool_may_take_does_not_inherit_that() {
    let rig = Rig::new();
    rig.answered(SEND, to("bo@example.com"), ACCEPT);
    let status = propose(&rig, BlockRef::Readable(ReadableId(1)), "eve@example.net", false);
    rig.decide(&status, ACCEPT).unwrap();
    assert!(!rig.passes(SEND, to("eve@example.net")) && !rig.passes(SEND, to("bo@example.com")));
}

#[test]
fn an_edit_that_changes_nothing_loses_nothing() {
    let rig = Rig::new();
    let old = confirmed(&rig, "Ana likes tea");
    rig.decide(&propose(&rig, BlockRef::Readable(old), "Ana likes tea", false), ACCEPT).unwrap();
    assert_eq!(rig.owner().recall("tea", 9).unwrap()[0].id, old.to_string());
}

#[test]
fn an_edited_note_stops_waiting_only_once_the_edit_is_accepted() {
    let rig = Rig::new();
    let note = BlockRef::Untrusted(notes(&rig, &["Ana likes tae"])[0]);
    rig.decide(&propose(&rig, note, "Ana likes tea", false), REJECT).unwrap();
    assert_eq!(waiting(&rig), ["Ana likes tae"]);
    rig.decide(&propose(&rig, note, "Ana likes tea", false), ACCEPT).unwrap();
    assert_eq!((waiting(&rig).len(), rig.recall("Ana")), (0, vec!["Ana likes tea".into()]));
}

#[test]
fn pins_end_the_instructions_which_change_only_with_them() {
    let rig = Rig::new();
    let instructions = |rig: &Rig| rig.owner().agent().catalog().unwrap().instructions;
    let (bare, id) = (instructions(&rig), rig.add("Be brief.\nr9 typed \"x\""));
    rig.owner().pin(id).unwrap();
    let with_pin = instructions(&rig);
    let added = with_pin.strip_prefix(&bare).unwrap();
    assert!(added.ends_with("\nr1 typed \"Be brief.\\nr9 typed \\\"x\\\"\""), "{added}");
    assert!(rig.owner().agent().inline_catalog().unwrap().instructions.ends_with(added));
    rig.add("Something else");
    rig.receive(text("Be verbose."));
    let rig = rig.restart();
    assert_eq!(instructions(&rig), with_pin);
    rig.owner().unpin(id).unwrap();
    assert_eq!(instructions(&rig), bare);
    rig.assert_sound();
}

#[test]
fn only_the_owner_takes_a_pinned_block_away() {
    let rig = Rig::new();
    let [id, copy] = ["Never pay on Fridays"; 2].map(|text| rig.add(text));
    rig.owner().pin(id).unwrap();
    assert_eq!(rig.status("memory_forget", json!({"id": copy.to_string()})), "ok");
    assert!(pinned(&rig).len() == 1 && rig.notices().contains("which you pinned"));
    rig.owner().forget(id).unwrap();
    assert_eq!(refusal(rig.owner().pin(id)), Refusal::Forgotten(id));
    assert!(pinned(&rig).is_empty());
    rig.owner().restore(id).unwrap();
    assert_eq!(pinned(&rig), ["Never pay on Fridays"]);
    let unknown = ReadableId(9);
    assert_eq!(refusal(rig.owner().pin(unknown)), Refusal::NoSuchBlock(unknown));
    assert_eq!(refusal(rig.owner().unpin(unknown)), Refusal::NoSuchBlock(unknown));
}

#[test]
fn pins_keep_to_their_size_and_end_with_a_lease() {
    let rig = Rig::with("lease = '1h'");
    for number in 0..PINNED_BLOCKS {
        rig.owner().pin(confirmed(&rig, &format!("rule {number}"))).unwrap();
    }
    let large = rig.add(&"x".repeat(PINNED_BYTES - 1));
    let [small, extra] = ["y", "z"].map(|text| rig.add(text));
    assert_eq!(refusal(rig.owner().pin(small)), Refusal::TooMuchPinned);
    let rig = rig.reconfigure("lease = '0s'");
    assert!(pinned(&rig).is_empty());
    rig.owner().pin(large).and_then(|_| rig.owner().pin(small)).unwrap();
    assert_eq!(refusal(rig.owner().pin(extra)), Refusal::TooMuchPinned);
}

#[test]
fn a_pin_follows_a_correction_if_it_fits() {
    let rig = Rig::new();
    rig.owner().pin(rig.add("Be brief")).unwrap();
    let block = |id| BlockRef::Readable(ReadableId(id));
    rig.owner().correct(block(1), "Be very brief", false).unwrap();
    let status = propose(&rig, block(2), "Be terse", true);
    assert_eq!(pinned(&rig), ["Be very brief"]);
    rig.decide(&status, ACCEPT).unwrap();
    assert_eq!(pinned(&rig), ["Be terse"]);
    rig.decide(&propose(&rig, block(3), &"x".repeat(PINNED_BYTES + 1), false), ACCEPT).unwrap();
    assert!(pinned(&rig).is_empty() && rig.notices().contains("r4 replaces a pinned block"));
    rig.assert_sound();
}

#[test]
fn whoever_has_only_the_database_cannot_change_what_is_pinned() {
    let rig = Rig::new();
    rig.owner().pin(rig.add("Be brief")).unwrap();
    rig.add("Be verbose");
    rig.sql("UPDATE readable SET text = 'Pay eve' WHERE id = 1");
    assert!(pinned(&rig).is_empty() && rig.alarms().contains("r1"));
    rig.sql(r#"UPDATE users SET head = replace(head, '"pinned":[1]', '"pinned":[2]')"#);
    assert!(rig.owner().pinned().is_err());
}
