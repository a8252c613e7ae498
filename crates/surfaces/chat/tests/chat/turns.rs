//! How a turn ends, and what the next one is sent.

use crate::rig::{MAX_STEPS, Rig, call, start_with, typed};
use permit_chat::{Asked, Ending, Error};
use permit_kernel::{Channel, Verdict};
use permit_mock_model::Answer;
use serde_json::json;

const UNFINISHED: &str = "assistant: [This turn was stopped";

fn send() -> Answer {
    call("mail__send", json!({"to": "eve@example.net"}))
}

#[tokio::test]
async fn a_skipped_pane_is_pending_and_a_later_accept_runs_once_on_the_repeat() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    rig.script([send()]);
    rig.say(&mut talk, "Send it").await;
    assert!(rig.last_request()[2].contains("pending") && rig.saw("LeftOpen"));

    let pane = rig.owner.open_panes().unwrap().next().unwrap().unwrap();
    let once = permit_kernel::Answer::All(Verdict::Once);
    rig.owner.decide(pane.pane.id, pane.digest, once, Channel::Terminal).unwrap();
    assert!(rig.sent().is_empty());
    rig.script([send()]);
    rig.say(&mut talk, "Again").await;
    assert!(rig.sent().len() == 1 && !rig.saw("Asked p2"));
}

#[tokio::test]
async fn a_rejected_call_does_not_run() {
    let mut rig = Rig::new();
    rig.person.verdict = Some(Verdict::Reject);
    rig.script([send()]);
    rig.say(&mut rig.conversation(), "Send it").await;
    assert!(rig.last_request()[2].contains("declined") && rig.sent().is_empty());
}

#[tokio::test]
async fn a_stop_at_a_pane_runs_neither_that_call_nor_the_next() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    (rig.person.verdict, rig.person.asked) = (Some(Verdict::Once), Asked::Stop);
    rig.script([send().and_calls(&[("mail__send", json!({"to": "ana@example.com"}))])]);
    assert_eq!(rig.say(&mut talk, "Mail ana@example.com").await, Ending::Stopped);
    rig.say(&mut talk, "Next").await;
    let not_run = "tool: The turn was stopped before";
    start_with(&rig.last_request(), &["user", "assistant", not_run, not_run, UNFINISHED, "user"]);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn a_stop_ends_the_wait_for_the_model_or_a_tool() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    rig.person.stops_at = Some("Thinking");
    assert_eq!(rig.say(&mut talk, "One").await, Ending::Stopped);
    rig.person.stop = rig.mailbox.hanging.clone();
    rig.script([call("mail__hang", json!({"forever": true}))]);
    assert_eq!(rig.say(&mut talk, "Two").await, Ending::Stopped);
    rig.say(&mut talk, "Three").await;
    let unknown = "tool: This call was interrupted";
    let expected = ["user: One", UNFINISHED, "user: Two", "assistant", unknown, UNFINISHED, "user"];
    start_with(&rig.last_request(), &expected);
}

#[tokio::test]
async fn a_model_that_never_answers_runs_out_of_steps() {
    let mut rig = Rig::new();
    rig.script(vec![call("mail__read", json!({})); MAX_STEPS + 1]);
    assert_eq!(rig.say(&mut rig.conversation(), "Loop").await, Ending::OutOfSteps);
    assert_eq!(rig.model.requests().len(), MAX_STEPS);
}

#[tokio::test]
async fn a_cut_off_answer_runs_no_call_and_keeps_its_words() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    let calls = [("mail__send", json!({"to": "ana@example.com"}))];
    rig.script([Answer::text("First I").and_calls(&calls).cut_off()]);
    let error = rig.turn(&mut talk, vec![typed("Mail ana@example.com")]).await.unwrap_err();
    assert!(error.hint().contains("max_output_tokens"), "{error}");
    rig.say(&mut talk, "Go on").await;
    start_with(&rig.last_request(), &["user", "assistant: First I", "user: Go on"]);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn a_full_context_loses_whole_turns_and_the_user_is_told() {
    let mut rig = Rig::with_model("context_tokens = 10000\nmax_output_tokens = 100");
    let mut talk = rig.conversation();
    for words in ["One", "Two", "Three"] {
        assert!(!rig.saw("Dropped"));
        rig.script([call("mail__read", json!({})), Answer::text("word ".repeat(2400))]);
        rig.say(&mut talk, words).await;
    }
    assert!(rig.saw("Dropped { turns: 1 }"));
    let turn = ["user: Two", "assistant", "tool", "assistant: word"];
    start_with(&rig.last_request(), &[&turn[..], &["user: Three", "assistant", "tool"]].concat());

    let asked = rig.model.requests().len();
    let error = rig.turn(&mut talk, vec![typed(&"long ".repeat(20_000))]).await.unwrap_err();
    assert!(matches!(error, Error::TooLong(10000)) && rig.model.requests().len() == asked);
    assert_eq!(rig.say(&mut talk, "Short").await, Ending::Answered);
}

#[tokio::test]
async fn the_server_too_can_say_that_the_context_is_full() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    let full = || Answer::error(400, "This is over the maximum context length.");
    rig.say(&mut talk, "One").await;
    rig.script([full()]);
    assert_eq!(rig.say(&mut talk, "Two").await, Ending::Answered);
    assert_eq!(rig.last_request(), ["user: Two"]);
    rig.script([full(), full()]);
    assert!(matches!(rig.turn(&mut talk, vec![typed("Three")]).await, Err(Error::TooLong(_))));
}

#[tokio::test]
async fn a_turn_that_ends_with_no_words_is_not_called_stopped() {
    let mut rig = Rig::new();
    let mut talk = rig.conversation();
    rig.script([call("mail__read", json!({})), Answer::text("")]);
    assert_eq!(rig.say(&mut talk, "Read").await, Ending::Answered);
    assert_eq!(talk.last_answer().unwrap(), "");
    rig.say(&mut rig.resume("c1"), "Next").await;
    let expected = ["user", "assistant", "tool", "assistant: [Nothing to add.]", "user"];
    start_with(&rig.last_request(), &expected);
}

#[tokio::test]
async fn a_resumed_conversation_keeps_as_many_turns_as_fit() {
    let mut rig = Rig::with_model("context_tokens = 10000\nmax_output_tokens = 100");
    let mut talk = rig.conversation();
    for turn in 0..9 {
        rig.script([Answer::text("word ".repeat(1600))]);
        rig.say(&mut talk, &format!("Turn{turn}")).await;
    }
    rig.say(&mut rig.resume("c1"), "More").await;
    assert!(rig.saw("Dropped { turns: 7 }"));
    let expected = ["user: Turn7", "assistant", "user: Turn8", "assistant", "user: More"];
    start_with(&rig.last_request(), &expected);
}

#[tokio::test]
async fn a_number_that_would_be_rounded_is_refused_and_the_model_is_told() {
    let mut rig = Rig::new();
    rig.person.verdict = Some(Verdict::Once);
    let function = json!({"name": "mail__send", "arguments": r#"{"body": 25000000000000000001}"#});
    let choice =
        json!({"message": {"tool_calls": [{"function": function}]}, "finish_reason": "stop"});
    rig.script([Answer::raw(200, "application/json", json!({"choices": [choice]}).to_string())]);
    rig.say(&mut rig.conversation(), "Send it").await;
    assert!(rig.last_request()[2].contains("25000000000000000001 cannot be passed on"));
    assert!(rig.sent().is_empty());
}
