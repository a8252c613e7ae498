//! Whatever goes wrong, the user is told why, and the agent only that there is no answer.

use crate::rig::{Rig, filler, program, says};
use permit_mock_model::{Answer, MockModel};
use serde_json::{Value, json};

/// All that the agent gets from a query and from showing its answer.
fn replies(rig: &Rig, question: &str, text: &str) -> Vec<Value> {
    let reply = rig.op("memory_query", json!({"question": question, "from": [rig.receive(text)]}));
    vec![rig.op("memory_show", json!({"text": reply["handle"]})), reply]
}

#[test]
fn every_failure_is_a_notice_and_differs_from_success_only_in_found() {
    let failures = [
        ("", Answer::error(401, "who are you"), "who are you"),
        ("", Answer::error(400, "maximum context length"), "does not fit"),
        ("timeout = '1s'", Answer::silence(), "no whole answer"),
        ("api_key_env = 'PERMIT_TEST_UNSET'", says(json!("x")), "PERMIT_TEST_UNSET"),
        ("", Answer::text("%%%"), "malformed"),
        ("", Answer::text("{\"answer\": \"x").cut_off(), "cut off"),
        ("", Answer::text("{\"other\": 1}"), "is not text"),
        ("", says(Value::Null), "found no answer"),
    ];
    for text in ["The code is 7.".to_owned(), filler(9000) + "The code is 7."] {
        let working = Rig::new(|it| if it.wants_program { program("") } else { says(json!("7")) });
        let mut expected = replies(&working, "code", &text);
        assert_eq!(std::mem::replace(&mut expected[1]["found"], false.into()), true);
        assert!(working.provenance().1);
        for (settings, answer, cause) in failures.clone() {
            let rig = Rig::with(settings, move |_| answer.clone());
            assert_eq!(replies(&rig, "code", &text), expected);
            assert!(rig.notice().contains(cause), "{cause}: {}", rig.notice());
        }
    }
}

#[test]
fn a_server_that_is_down_is_a_notice() {
    let mut rig = Rig::new(|_| says(json!("7")));
    rig.model = MockModel::start(|_| says(json!("7")));
    assert_eq!(rig.query(json!({"question": "code", "from": [rig.receive("7")]})), None);
    assert!(rig.notice().contains("Check that the server runs"), "{}", rig.notice());
}

#[test]
fn a_question_that_does_not_fit_is_never_sent() {
    let rig = Rig::new(|_| says(json!("7")));
    assert_eq!(rig.query(json!({"question": filler(5000), "from": [rig.receive("7")]})), None);
    assert!(rig.notice().contains("question is too long") && rig.prompts().is_empty());
}
