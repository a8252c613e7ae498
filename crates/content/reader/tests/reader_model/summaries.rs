//! Questions about all of a text.

use crate::rig::{CONTEXT, Prompt, Rig, filler, program, says};
use permit_kernel::Content;
use permit_mock_model::Answer;
use serde_json::{Value, json};

fn inbox(mails: usize) -> String {
    let mail = |id| json!({"id": id, "body": filler(500), "subject": format!("topic{id}")});
    Value::from_iter((0..mails).map(mail)).to_string()
}

fn topics(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with("topic")).collect()
}

fn all_topics(mails: usize) -> Vec<String> {
    (0..mails).map(|id| format!("topic{id}")).collect()
}

fn summarise(prompt: &Prompt) -> Answer {
    says(topics(&prompt.last).join(" ").into())
}

#[test]
fn an_inbox_of_any_length_is_summarised_in_a_preview_with_no_pane() {
    for mails in [2, 60] {
        let rig = Rig::new(summarise);
        let from = [rig.receive(&inbox(mails))];
        let preview = rig.query(json!({"question": "What is in my inbox?", "from": from}));
        assert_eq!(preview.unwrap(), all_topics(mails).join(" "));
        assert!(!rig.log().iter().any(|change| matches!(change.content, Content::Pane(_))));
        assert_eq!(rig.prompts().len() > 1, inbox(mails).len() > CONTEXT);
        assert_eq!(rig.provenance(), (vec!["u1".into()], false));
    }
}

#[test]
fn notes_that_are_too_long_are_summarised_in_turn() {
    let rig = Rig::new(|prompt| match prompt.last.contains("one part of") {
        true => {
            says(format!("{} {}", topics(&prompt.last).join(" "), "and so on ".repeat(40)).into())
        }
        false => summarise(prompt),
    });
    let query = json!({"question": "Summarise this", "from": [rig.receive(&inbox(60))]});
    assert_eq!(rig.query(query).unwrap(), all_topics(60).join(" "));
    let of_notes = |it: &&Prompt| it.last.contains("one part of") && it.last.contains("and so on");
    assert!(rig.prompts().iter().filter(of_notes).count() > 1);
}

#[test]
fn with_no_handle_the_newest_output_is_summarised() {
    let rig = Rig::new(summarise);
    rig.receive(&format!("topicold {}", filler(5 * CONTEXT)));
    rig.owner.add(&["What's in my inbox?".into()]).unwrap();
    rig.receive(&inbox(10));
    let preview = rig.query(json!({"question": "What's in my inbox?"}));
    assert_eq!(preview.unwrap(), all_topics(10).join(" "));
}

#[test]
fn a_list_is_gathered_from_every_part() {
    let rig = Rig::new(|prompt| match prompt.wants_program {
        true => program("nonsense"),
        false => says(json!(topics(&prompt.last))),
    });
    let query = json!({"question": "subjects", "from": [rig.receive(&inbox(30))], "kind": "list"});
    assert_eq!(rig.query(query).unwrap(), json!(all_topics(30)).to_string());
}

#[test]
fn a_text_too_long_to_read_whole_is_refused_before_any_call() {
    let rig = Rig::new(summarise);
    assert_eq!(rig.query(json!({"question": "summary", "from": [rig.receive(&inbox(500))]})), None);
    assert!(rig.notice().contains("may read whole") && rig.prompts().is_empty());
}
