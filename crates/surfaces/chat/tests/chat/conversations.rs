//! Keeping, listing and resuming.

use crate::rig::{Rig, start_with, typed};
use permit_chat::{Conversation, Error};
use permit_mock_model::Answer;
use serde_json::json;

#[tokio::test]
async fn a_turn_that_is_cut_in_the_middle_of_a_call_resumes() {
    let mut rig = Rig::new();
    let calls = [("mail__read", json!({})), ("mail__hang", json!({"forever": true}))];
    rig.script([Answer::calls(&calls)]);
    let (hanging, mut talk) = (rig.mailbox.hanging.clone(), rig.conversation());
    // Dropping the turn leaves what a crash would.
    tokio::select! {
        _ = rig.say(&mut talk, "Read") => panic!("the call returned"),
        () = hanging.cancelled() => {}
    }
    rig.say(&mut rig.resume("c1"), "Well?").await;
    let (read, unknown) = ("tool: {\"status\":\"ok\",\"handle\":\"$h1\"", "tool: This call was");
    start_with(&rig.last_request(), &["user", "assistant", read, unknown, "assistant", "user"]);
}

#[tokio::test]
async fn a_long_conversation_resumes_as_it_was_sent() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    for turn in 0..33 {
        rig.say(&mut talk, &format!("Turn {turn}")).await;
    }
    let before = rig.last_request();
    rig.say(&mut rig.resume("1"), "More").await;
    assert_eq!(
        rig.last_request(),
        [before, vec!["assistant: Done.".into(), "user: More".into()]].concat()
    );
}

#[tokio::test]
async fn they_are_listed_and_only_a_bookmarked_one_is_the_latest() {
    let mut rig = Rig::new();
    let (mut first, mut second) = (rig.conversation().bookmarked(), rig.conversation());
    assert!(Conversation::list(&rig.owner.agent().memos(), 9).unwrap().is_empty());
    rig.say(&mut first, "Plan\n my  week").await;
    rig.say(&mut first, "Thanks").await;
    rig.say(&mut second, "A task").await;
    let list = Conversation::list(&rig.owner.agent().memos(), 9).unwrap();
    let list: Vec<_> =
        list.iter().map(|it| format!("{} {} {}", it.id, it.turns, it.title)).collect();
    assert_eq!(list, ["c2 1 A task", "c1 2 Plan my week"]);
    assert_eq!(Conversation::latest(&rig.owner.agent().memos()).unwrap(), "c1".parse().ok());
    let missing = Conversation::resume(&rig.owner.agent().memos(), "c3".parse().unwrap());
    assert!(matches!(missing, Err(Error::NoConversation(_))));
}

#[tokio::test]
async fn one_goes_on_with_a_marker_where_an_erased_text_was() {
    let secret = "My locker code is \"4417\", and the spare key lies under the third flowerpot";
    let mut rig = Rig::new();
    rig.say(&mut rig.conversation(), secret).await;
    rig.say(&mut rig.conversation(), "Which locker code?").await;
    assert!(rig.last_request().concat().contains("4417"));
    rig.owner.erase(&["r1".parse().unwrap()], Default::default()).unwrap();
    for id in ["c1", "c2"] {
        rig.say(&mut rig.resume(id), "Go on").await;
        let request = rig.last_request();
        start_with(&request, &["user", "assistant: Done.", "user: Go on"]);
        assert!(request[0].contains("[erased]") && !request.concat().contains("4417"));
    }
    assert_eq!(Conversation::list(&rig.owner.agent().memos(), 9).unwrap()[1].title, "[erased]");
}

#[tokio::test]
async fn two_processes_do_not_write_over_each_other() {
    let mut rig = Rig::new();
    let mut here = rig.conversation();
    rig.say(&mut here, "One").await;
    rig.say(&mut rig.resume("c1"), "Two").await;
    assert!(matches!(rig.turn(&mut here, vec![typed("Rival")]).await, Err(Error::Overtaken(_))));
    rig.say(&mut rig.resume("c1"), "Three").await;
    start_with(&rig.last_request(), &["user: One", "assistant", "user: Two", "assistant", "user"]);
}

#[tokio::test]
async fn typed_words_pass_in_their_conversation_when_it_is_resumed_and_in_no_other() {
    let mut rig = Rig::new();
    let mail = || crate::rig::call("mail__send", serde_json::json!({"to": "ana@example.com"}));
    rig.say(&mut rig.conversation(), "Ana is ana@example.com").await;
    rig.script([mail()]);
    rig.say(&mut rig.resume("c1"), "Write to her").await;
    assert!(rig.sent().len() == 1 && !rig.saw("Asked"));

    // The words are recalled into this one, which makes them no part of what was typed in it.
    rig.script([mail()]);
    rig.say(&mut rig.conversation(), "Write to Ana").await;
    assert!(rig.last_request()[0].contains("ana@example.com"));
    assert!(rig.sent().len() == 1 && rig.saw("Asked p1"));
}
