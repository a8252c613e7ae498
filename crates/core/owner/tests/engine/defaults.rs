//! The default chain: what needs no pane, and the one budget that bounds it.

use crate::rig::*;
use permit_engine::Step;
use permit_kernel::limits::OPEN_PANES;
use permit_kernel::{Answer, Definitions, Entry, Outcome, Subject, ToolDefinition, ToolResult};
use serde_json::{Value, json};

const READ: &str = "mail__read_message";

fn with_bits(bits: u64) -> Rig {
    Rig::with(&format!(
        "deciders = [{{ kind = 'round_trip' }}, {{ kind = 'small_answers', bits = {bits} }}, \
         {{ kind = 'outcome' }}, {{ kind = 'person' }}]"
    ))
}

fn take(rig: &Rig, from: &str, path: &str) -> Value {
    rig.op("memory_query", json!({"from": [from], "path": path}))
}

fn inbox(rig: &Rig) -> String {
    rig.receive(text(
        &json!({"mails": [{"id": 17, "from": "Bo"}, {"id": 18, "from": "Di"}]}).to_string(),
    ))
}

#[test]
fn a_look_up_by_an_id_costs_no_pane_and_an_action_costs_one() {
    let rig = Rig::new();
    let inbox = inbox(&rig);
    let id = take(&rig, &inbox, "$.mails[0].id");
    assert_eq!(id["found"], true);
    let reply = rig.op(READ, json!({"id": id["handle"]}));
    assert_eq!((&reply["status"], &reply["outcome"]), (&json!("ok"), &json!("succeeded")));
    assert!(rig.passes(READ, json!({"id": format!("{inbox}.mails.1.id")})));
    let rows = take(&rig, &inbox, "$.mails");
    let each = json!({"list": rows["handle"], "tool": READ, "arguments": {"id": "$item.id"}});
    assert_eq!(rig.status("memory_map", each), "ok");
    // The schema wants a string, and the listing has numbers.
    assert_eq!(rig.calls_to(READ), ["17", "18", "17", "18"].map(|id| json!({"id": id})));
    assert!(!rig.passes(SEND, to(&format!("{inbox}.mails.0.from"))));
    assert!(!rig.passes("mail__fetch", json!({"url": id["handle"]})));
    rig.assert_sound();
}

#[test]
fn the_person_alone_is_the_papers_gate() {
    let rig = Rig::with(PERSON_ALONE);
    let id = take(&rig, &inbox(&rig), "$.mails[0].id");
    assert_eq!(id, json!({"status": "ok", "handle": "$h2"}));
    assert!(!rig.passes(READ, json!({"id": "$h2"})));
    assert!(!rig.passes(READ, json!({"id": "$h9"})));
}

#[test]
fn strict_data_tools_are_not_loosened_by_the_default_chain() {
    let rig = Rig::with("strict_data_tools = true");
    rig.upstream.outputs.lock().unwrap().push_back(structured(json!({"id": "m-1"})));
    let inbox = rig.answered("mail__read_inbox", json!({}), ONCE);
    assert!(!rig.passes(READ, json!({"id": format!("{}.id", inbox["handle"].as_str().unwrap())})));
}

#[test]
fn a_paste_or_a_note_makes_no_round_trip() {
    let rig = Rig::new();
    let inbox = inbox(&rig);
    let pasted = rig.owner().agent().paste("17".into(), "clipboard").unwrap().to_string();
    let noted = rig.handle("memory_remember", json!({"text": format!("{inbox}.mails.0.id")}));
    assert!(!rig.passes(READ, json!({"id": pasted})));
    assert!(!rig.passes(READ, json!({"id": noted})));
}

#[test]
fn nothing_found_and_a_misfit_are_told_and_open_no_pane() {
    let rig = Rig::new();
    let inbox = inbox(&rig);
    let nothing = take(&rig, &inbox, "$.drafts");
    assert_eq!(nothing["found"], false);
    let list = take(&rig, &inbox, "$.mails")["handle"].clone();
    for (tool, arguments, words) in [
        (SEND, json!({"to": nothing["handle"]}), "holds nothing"),
        (SEND, to(&format!("{inbox}.drafts")), "holds nothing"),
        ("memory_confirm", json!({"handle": nothing["handle"]}), "holds nothing"),
        (SEND, json!({"to": list}), "does not fit"),
        (
            "memory_map",
            json!({"list": inbox, "tool": SEND, "arguments": to("$item")}),
            "does not fit",
        ),
    ] {
        let reply = rig.op(tool, arguments);
        assert_eq!(reply["status"], "invalid");
        assert!(reply["message"].as_str().unwrap().contains(words), "{reply}");
    }
    assert_eq!((rig.panes().len(), rig.calls_to(SEND).len()), (0, 0));
    assert!(rig.notices().contains("A request for mail__send was stopped"));
    assert_eq!(
        rig.transcript().iter().filter(|it| matches!(it.entry, Entry::Stopped { .. })).count(),
        5
    );
}

#[test]
fn with_no_room_for_a_pane_a_stopped_call_looks_like_any_other() {
    let rig = Rig::new();
    let address = rig.hold(json!("bo@example.com"));
    (0..OPEN_PANES).for_each(|nth| drop(rig.op(SEND, to(&format!("{nth}@example.com")))));
    assert_eq!(rig.op(SEND, to(&address)), rig.op(SEND, to("$h9")));
}

#[test]
fn every_kind_of_telling_spends_the_one_budget_and_then_the_papers_rules_apply() {
    let rig = with_bits(7);
    let inbox = inbox(&rig); // An outcome: 1.
    let id = take(&rig, &inbox, "$.mails[0].id")["handle"].clone(); // `found`: 2.
    assert_eq!(rig.op(READ, json!({"id": id}))["outcome"], "succeeded"); // A pass and an outcome: 4.
    assert_eq!(rig.status(SEND, to("$h99")), "invalid"); // A stop: 6.
    assert_eq!(rig.op("mail__ping", json!({})).get("outcome"), None);
    assert_eq!(take(&rig, &inbox, "$.drafts")["found"], false); // 7.

    let rig = rig.restart();
    assert_eq!(take(&rig, &inbox, "$.mails").get("found"), None);
    assert_eq!(rig.status(READ, json!({"id": id})), "pending");
    assert_eq!(rig.status(SEND, to("$h99")), "pending");
    let [look_up, blocked] = rig.panes().try_into().unwrap();
    assert!(matches!(blocked.pane.subject, Subject::Blocked { .. }));

    let advice = |rig: &Rig| rig.owner().advice(&blocked.pane, true).unwrap();
    assert!(advice(&rig).unwrap().contains("used up its budget"));
    rig.decide(&look_up, Answer::Dismiss).unwrap();
    assert_eq!(advice(&rig), None);
    assert_eq!(take(&rig, &inbox, "$.mails")["found"], true);
    rig.assert_sound();
}

#[test]
fn whether_an_outcome_is_told_does_not_depend_on_the_outcome() {
    for outcome in [Outcome::Succeeded, Outcome::Failed, Outcome::Unknown] {
        let rig = with_bits(1);
        rig.upstream.outputs.lock().unwrap().push_back(ToolResult::empty(outcome));
        assert_eq!(rig.op("mail__ping", json!({})), json!({"status": "ok", "handle": "$h1"}));
    }
}

#[test]
fn a_programs_decision_does_not_refill_the_budget() {
    let program = "{ kind = 'command', command = 'echo', args = ['once'] }";
    let rig = Rig::with(&format!(
        "wait = '1h'\ndeciders = [{{ kind = 'small_answers', bits = 2 }}, {{ kind = 'outcome' }}, {program}]"
    ));
    assert_eq!(rig.op(SEND, to("bo@example.com"))["outcome"], "succeeded");
    assert_eq!(rig.op(SEND, to("di@example.com")).get("outcome"), None);
    rig.hear("and now Cy");
    assert_eq!(rig.op(SEND, to("cy@example.com"))["outcome"], "succeeded");
}

#[test]
fn rows_can_be_left_out_of_a_batch_and_the_reply_is_the_same() {
    let reply_to = |answer| {
        let rig = Rig::new();
        let list = rig.hold(json!(["a@example.com", "eve@example.net", "c@example.com"]));
        let batch = json!({"list": list, "tool": SEND, "arguments": {"to": "$item", "body": "Hi"}});
        assert_eq!(rig.status("memory_map", batch.clone()), "pending");
        for wrong in [vec![3], vec![0, 1, 2]] {
            assert!(rig.decide(&rig.pane(), Answer::Except(wrong.into_iter().collect())).is_err());
        }
        rig.answer(answer);
        let reply = rig.op("memory_map", batch);
        assert!(rig.recall("Hi").is_empty());
        rig.assert_sound();
        (reply, Vec::from_iter(rig.calls_to(SEND).iter().map(|call| call["to"].clone())))
    };
    let (whole, _) = reply_to(ONCE);
    let (reply, sent) = reply_to(Answer::Except([1].into()));
    assert_eq!(reply, whole);
    assert_eq!(sent, ["a@example.com", "c@example.com"]);
}

#[test]
fn several_notes_share_a_pane_and_each_is_decided_on_its_own() {
    use permit_kernel::Verdict::{Accept, Reject};
    let rig = Rig::new();
    let notes =
        json!({"text": ["Likes green tea", "Likes black tea", "Likes mint tea"], "confirm": true});
    let reply = rig.answered("memory_remember", notes, Answer::Each(vec![Accept, Reject, Accept]));
    assert_eq!(reply["message"], "The user kept 2 of these 3 notes.");
    let mut kept = rig.recall("tea");
    kept.sort();
    assert_eq!(kept, ["Likes green tea", "Likes mint tea"]);
    let refused = json!({"text": ["Likes coffee"], "confirm": true});
    assert_eq!(rig.answered("memory_remember", refused, REJECT)["status"], "declined");
    rig.assert_sound();
}

#[test]
fn a_clients_id_goes_back_only_to_the_tools_that_share_its_server() {
    let proxy =
        "[proxy]\ndata_tools = ['list', 'read', 'search_web']\nservers.mail = ['list', 'read']";
    let rig = Rig::with(proxy);
    let define = |name: &str| {
        let (description, schema) = (String::new(), object(json!({"id": {"type": "string"}})));
        (name.to_owned(), ToolDefinition { name: name.into(), description, schema, output: None })
    };
    let tools = ["list", "read", "search_web"].map(define).into();
    let client = rig.runner.agent().with_tools(Definitions { instructions: None, tools });
    let begin = |tool, arguments: Value| {
        rig.runtime.block_on(client.begin(tool, arguments.as_object().unwrap().clone())).unwrap()
    };
    let Step::Run(listing) = begin("list", json!({})) else { panic!() };
    client.deliver(listing, vec![structured(json!({"id": "m-1"}))]).unwrap();
    assert!(matches!(begin("read", json!({"id": "$h1.id"})), Step::Run(_)));
    assert!(matches!(begin("search_web", json!({"id": "$h1.id"})), Step::Ask(_)));
}
