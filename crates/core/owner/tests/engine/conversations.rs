//! Typed words authorise only in their own conversation, and only for a time.

use crate::rig::*;
use permit_engine::Conversation;
use permit_kernel::Standing;
use serde_json::json;
use std::time::Duration;

const PAY: &str = "bank__pay";

#[test]
fn remembered_words_authorise_nothing_and_the_pane_says_when_they_were_written() {
    let rig = Rig::new();
    let ids = ["Never mail eve@example.net", "The hotel is 1000 m away"].map(|it| rig.add(it));
    // Not even a conversation that claims them makes them messages.
    ids.into_iter().for_each(|id| rig.conversation.push(id));
    assert_eq!(rig.status(PAY, json!({"to": "eve@example.net", "amount": 1000})), "pending");
    assert_eq!(rig.gated(), ["1000", "eve@example.net"]);
    let pane = rig.pane().pane;
    let written = pane.values.iter().map(|value| value.written.as_ref().unwrap().id);
    assert_eq!(Vec::from_iter(written), [ids[1], ids[0]]);
    let drawn = permit_display::pane(&pane, permit_display::Style::Plain);
    assert!(drawn.contains(&format!("You wrote it on {},", pane.day)), "{drawn}");
    assert_eq!((pane.instruction, rig.calls()), (None, vec![]));
    assert_eq!(rig.recall("hotel"), ["The hotel is 1000 m away"]);
}

#[test]
fn words_pass_in_their_own_conversation_and_in_no_other() {
    let rig = Rig::new();
    rig.hear("Pay ana@example.com");
    rig.hear("Make it 20");
    let (other, payment) = (rig.second(), json!({"to": "ana@example.com", "amount": 20}));
    assert!(!other.passes(PAY, payment.clone()));
    assert!(rig.passes(PAY, payment));
}

#[test]
fn a_pane_quotes_only_its_own_conversation() {
    let rig = Rig::new();
    let quoted = |rig: &Rig| {
        assert_eq!(rig.status(SEND, to("eve@example.net")), "pending");
        let instruction = rig.pane().pane.instruction;
        rig.answer(REJECT);
        rig.op(SEND, to("eve@example.net"));
        instruction.map(|typed| typed.text)
    };
    rig.hear("Answer the invoice");
    rig.add("My password is hunter2");
    let other = rig.second();
    assert_eq!(quoted(&other), None);
    other.hear("Book a table");
    assert_eq!(quoted(&rig).unwrap(), "Answer the invoice");
    assert_eq!(quoted(&other).unwrap(), "Book a table");
}

#[test]
fn words_stop_passing_after_typed_for_until_they_are_typed_again() {
    let rig = Rig::new();
    let first = rig.hear("Mail ana@example.com");
    assert!(rig.passes(SEND, to("ana@example.com")));
    let rig = rig.reconfigure("typed_for = '1ms'");
    std::thread::sleep(Duration::from_millis(5));
    assert!(!rig.passes(SEND, to("ana@example.com")));
    assert_ne!(rig.hear("Mail ana@example.com"), first);
}

#[test]
fn an_accepted_call_asks_again_in_another_conversation_or_once_its_words_are_old() {
    let mail = json!({"to": "ana@example.com", "body": "See you soon"});
    let repeaters: [fn(Rig) -> Rig; 2] =
        [|rig| rig.second(), |rig| rig.reconfigure("typed_for = '0s'")];
    for repeater in repeaters {
        let rig = Rig::new();
        rig.hear("Mail ana@example.com");
        assert_eq!(rig.status(SEND, mail.clone()), "pending");
        rig.answer(ONCE);
        let rig = repeater(rig);
        assert_eq!(rig.status(SEND, mail.clone()), "pending");
        assert!(rig.calls().is_empty() && rig.notices().contains("did not run"));
        assert_eq!(rig.gated(), ["See you soon", "ana@example.com"]);
        rig.answer(ONCE);
        assert_eq!(rig.status(SEND, mail.clone()), "ok");
        assert_eq!(rig.calls_to(SEND), std::slice::from_ref(&mail));
        rig.assert_sound();
    }
}

#[test]
fn an_agent_that_waits_on_such_a_pane_goes_on_to_wait_for_the_new_one() {
    let rig = Rig::with("wait = '1h'");
    rig.hear("Mail ana@example.com");
    let call = rig.spawn(SEND, json!({"to": "ana@example.com", "body": "See you soon"}));
    rig.until(|| !rig.panes().is_empty());
    configure(&rig.home, &rig.folder, "wait = '1h'\ntyped_for = '0s'");
    rig.answer(ONCE);
    rig.until(|| !rig.panes().is_empty());
    assert_eq!(rig.gated(), ["See you soon", "ana@example.com"]);
    rig.answer(ONCE);
    assert_eq!(rig.runtime.block_on(call).unwrap()["status"], "ok");
    assert_eq!(rig.calls().len(), 1);
}

#[test]
fn a_corrected_message_is_only_remembered() {
    let rig = Rig::new();
    let id = rig.hear("Mail ana@example.com");
    rig.owner()
        .correct(permit_kernel::BlockRef::Readable(id), "Mail bo@example.com", false)
        .unwrap();
    assert_eq!(rig.recall("mail"), ["Mail bo@example.com"]);
    assert!(!rig.passes(SEND, to("bo@example.com")) && !rig.passes(SEND, to("ana@example.com")));
}

#[test]
fn declared_values_pass_with_no_conversation_however_old() {
    let rig = Rig::with("typed_for = '0s'\n[memory]\ndeclared = ['ana@example.com']");
    let mail = json!({"to": "ana@example.com", "body": "Hello there"});
    assert_eq!(rig.status(SEND, mail), "pending");
    assert_eq!(rig.gated(), ["Hello there"]);
    assert!(matches!(rig.pane().pane.values[1].standing, Standing::Typed(_)));
}

#[test]
fn a_conversation_holds_its_latest_200_messages_once_each() {
    let conversation = Conversation::default();
    (1..=201).chain([100]).for_each(|id| conversation.push(permit_kernel::ReadableId(id)));
    let ids = conversation.ids();
    assert_eq!((ids.len(), ids[0].0, ids[199].0), (200, 2, 100));
}

#[test]
fn a_late_answer_on_words_that_have_aged_leads_to_a_new_question() {
    use permit_engine::Step;
    let rig = Rig::new();
    rig.hear("Mail ana@example.com");
    let agent = rig.runner.agent();
    let mail = json!({"to": "ana@example.com", "body": "See you soon"});
    let begun = rig.runtime.block_on(agent.begin(SEND, mail.as_object().unwrap().clone()));
    let Ok(Step::Ask(first)) = begun else { panic!("no pane opened") };
    let first_pane = first.pane_id();
    // The rig's `gate.wait` is over at once.
    rig.answer(ONCE);
    configure(&rig.home, &rig.folder, "typed_for = '0s'");
    let resumed = rig.runtime.block_on(agent.resume(first, std::future::pending()));
    let Ok(Step::Ask(second)) = resumed else { panic!("nobody was asked again") };
    assert_ne!(second.pane_id(), first_pane);
    assert_eq!(rig.gated(), ["See you soon", "ana@example.com"]);
}
