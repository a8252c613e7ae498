//! What reaches the model, and what is stored as typed.

use crate::rig::{Rig, call, pasted, typed};
use permit_chat::{Ending, Part};
use permit_kernel::{Content, Verdict};
use permit_mock_model::Answer;
use serde_json::{Value, json};

/// Reads, pastes, attaches, previews, sends and resumes, with `secret` in all that is untrusted.
async fn requests_in_a_world_with(secret: &str) -> Vec<Value> {
    let mut rig = Rig::new();
    rig.owner.add(&["zebra stripes".into(), "Ana's reply goes out on Monday".into()]).unwrap();
    let address = format!("{secret}@example.net");
    *rig.mailbox.inbox.lock().unwrap() = json!({"from": address}).to_string();
    rig.person.verdict = Some(Verdict::Once);
    rig.script([
        call("mail__read", json!({})),
        call("memory_query", json!({"from": ["$h3"], "path": "$.from"})),
        Answer::calls(&[
            ("memory_show", json!({"text": "$h2 for $h4"})),
            ("mail__send", json!({"to": "$h4", "body": "$h1"})),
        ]),
    ]);
    let file = Part::Attached {
        text: format!("file {secret}"),
        about: format!("/{secret}/notes.txt"),
        typed_name: Some("notes.txt".into()),
    };
    let parts = vec![typed("Reply with"), pasted(&format!("paste {secret}")), file];
    assert_eq!(rig.turn(&mut rig.conversation(), parts).await.unwrap(), Ending::Answered);
    assert_eq!(rig.sent(), [json!({"to": address, "body": format!("paste {secret}")})]);
    let preview = Content::Preview(format!("file {secret} for {address}"));
    assert!(
        rig.owner
            .history(0, usize::MAX, false)
            .unwrap()
            .iter()
            .any(|it| it.change.content == preview)
    );

    rig.say(&mut rig.resume("c1"), "What did you send? paste file example").await;
    assert_eq!(rig.last_request().len(), 10);
    let mut requests = rig.model.requests();
    assert!(!json!(requests).to_string().contains(secret));
    // The day may change between the two worlds.
    requests.iter_mut().for_each(|request| *request = undated(request));
    requests
}

fn undated(request: &Value) -> Value {
    let mut request = request.clone();
    for message in request["messages"].as_array_mut().unwrap() {
        if let Some(text) = message["content"].as_str() {
            let text = text.split("Today is").next().unwrap();
            message["content"] = text.split("\"day\"").next().unwrap().into();
        }
    }
    request
}

#[tokio::test]
async fn the_requests_are_the_same_whatever_is_pasted_attached_or_returned() {
    // A recall that searched with the paste would find the zebra in one world only.
    let small = requests_in_a_world_with("zebra").await;
    assert_eq!(small, requests_in_a_world_with(&"quokka".repeat(5000)).await);
    let first = small[0]["messages"][1]["content"].as_str().unwrap();
    let legend =
        "[$h1 is text that the user pasted.]\n[$h2 is text that the user attached: notes.txt]";
    assert!(first.starts_with(&format!("Reply with $h1\n{legend}")), "{first}");
    assert!(first.contains("goes out on Monday"), "{first}");
    assert!(!small[0].to_string().contains("real values in `permit review`"));
}

#[tokio::test]
async fn a_typed_value_passes_and_a_pasted_or_spliced_one_is_gated() {
    let mut rig = Rig::new();
    let send = |to| ("mail__send", json!({ "to": to }));
    rig.script([Answer::calls(
        &["ana@example.com", "eve@example.net", "bo@example.org"].map(send),
    )]);
    let parts =
        vec![typed("Mail ana@example.com bo@"), pasted("eve@example.net"), typed("example.org")];
    rig.turn(&mut rig.conversation(), parts).await.unwrap();
    assert_eq!(rig.sent(), [json!({"to": "ana@example.com"})]);
    assert_eq!(rig.owner.open_panes().unwrap().count(), 2);
    let blocks = rig.owner.recall("mail eve", 9).unwrap();
    let blocks: Vec<_> = blocks.iter().map(|block| (block.label, block.text.as_str())).collect();
    assert_eq!(blocks, [("typed", "Mail ana@example.com bo@ $h1 example.org")]);
}

#[tokio::test]
async fn a_paste_alone_is_no_typed_block_and_looks_the_same_at_any_size() {
    let mut rig = Rig::new();
    for (handle, text) in [("$h1", String::new()), ("$h2", "x".repeat((8 << 20) + 1))] {
        rig.turn(&mut rig.conversation(), vec![pasted(&text)]).await.unwrap();
        let expected = format!("user: {handle}\n[{handle} is text that the user pasted.]");
        assert_eq!(rig.last_request(), [expected]);
    }
    assert_eq!(rig.owner.status().unwrap().blocks.typed, 0);
}

#[tokio::test]
async fn a_memory_is_recalled_once_and_a_forgotten_one_never() {
    let mut rig = Rig::new();
    let ids = rig.owner.add(&["Ana likes tea".into(), "Bo hates tea".into()]).unwrap();
    rig.owner.forget(ids[1]).unwrap();
    let mut talk = rig.conversation();
    rig.say(&mut talk, "Who wants tea?").await;
    rig.say(&mut talk, "More tea?").await;
    let request = rig.last_request().join("\n");
    let counts = ["Ana likes", "Who wants", "Bo hates"].map(|text| request.matches(text).count());
    assert_eq!(counts, [1, 1, 0], "{request}");
}
