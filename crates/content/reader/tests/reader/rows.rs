//! `fields`, filled from the keys of JSON records.

use crate::*;

/// `asked` adds to a query of one handle.
#[track_caller]
fn check_rows(texts: &[Value], asked: Value, expected: Value) {
    let mut whole = json!(query("", None));
    whole.as_object_mut().unwrap().extend(asked.as_object().unwrap().clone());
    let blocks = Vec::from_iter(texts.iter().map(|text| block(Datum::of(text).text)));
    assert_eq!(mismatch(run(&serde_json::from_value(whole).unwrap(), &blocks), &expected), None);
}

fn ids(ids: &[&str]) -> Value {
    ids.iter().map(|id| json!({"id": id})).collect()
}

#[test]
fn each_record_becomes_a_row_of_the_keys_that_are_named() {
    let fields = json!({"id": "", "who": "the from", "seen": "is read"});
    let rows = json!([
        {"id": "m1", "who": "ana@example.com", "seen": true},
        {"id": "m2", "who": "bo@example.org", "seen": false},
        {"id": "m3", "who": "ana@example.com", "seen": false},
    ]);
    check_rows(&[inbox()], json!({"kind": "list", "fields": fields}), rows);
    let event = json!({"summary": "Lunch", "start": {"dateTime": "2027-03-05T12:00"}});
    let fields = json!({"at": "start.date_time", "what": "Summary"});
    check_rows(
        &[event],
        json!({"fields": fields}),
        json!({"at": "2027-03-05T12:00", "what": "Lunch"}),
    );
}

#[test]
fn a_path_or_a_question_picks_the_records() {
    for (mut asked, expected) in [
        (json!({"kind": "list", "path": "$.messages[?@.isRead == false]"}), ids(&["m2", "m3"])),
        (json!({"kind": "list", "path": "$.messages"}), ids(&["m1", "m2", "m3"])),
        (json!({"path": "$.messages[1]"}), json!({"id": "m2"})),
        (json!({"kind": "list", "question": "mails"}), ids(&["m1", "m2", "m3"])),
        (json!({"kind": "list", "question": "mails from Ana"}), ids(&["m1", "m3"])),
        (json!({"question": "the mail from Bo"}), json!({"id": "m2"})),
        (json!({"question": "the mail from Ana"}), fails("several records")),
        (json!({"kind": "list", "question": "mails not from Ana"}), fails("built-in reader")),
        (json!({"kind": "list", "path": "$.messages[*].id"}), fails("JSON objects")),
        (json!({"kind": "list", "from": []}), fails("named")),
    ] {
        asked["fields"] = json!({"id": "id"});
        check_rows(&[inbox()], asked, expected);
    }
}

#[test]
fn a_field_that_is_no_key_has_no_answer_whatever_its_name() {
    let asked = json!({"kind": "list", "fields": {"id": "id", "subject": "what it is about"}});
    check_rows(&[inbox()], asked, fails("[models.reader]"));
    let asked = json!({"path": "$.messages[0]", "fields": {"sum": "invoice total"}});
    check_rows(&[inbox()], asked, fails("`sum`"));
    check_rows(&[MAIL.into()], json!({"fields": {"sum": "Total"}}), fails("JSON key"));
    let twins = json!({"due_date": "2027-03-05", "dueDate": "2027-04-05"});
    check_rows(&[twins], json!({"fields": {"due": "due date"}}), fails("JSON key"));
}

#[test]
fn a_row_leaves_out_what_its_record_lacks() {
    let people = json!([{"id": 1, "phone": "555"}, {"id": 2}, {"id": 3, "phone": null}]);
    let asked = json!({"kind": "list", "fields": {"id": "id", "phone": "phone"}});
    check_rows(&[people], asked, json!([{"id": 1, "phone": "555"}, {"id": 2}, {"id": 3}]));
}

#[test]
fn rows_come_from_every_output_or_from_none() {
    let asked = || json!({"kind": "list", "fields": {"id": "id"}});
    let page = |all: &[&str]| json!({"emails": ids(all)});
    check_rows(&[page(&[]), page(&["a"]), page(&["b"])], asked(), ids(&["a", "b"]));
    let batch = json!([page(&["a"]).to_string(), page(&["b"]).to_string()]);
    check_rows(&[batch], asked(), ids(&["a", "b"]));
    let batch = json!([page(&["a"]).to_string(), "Error: no such mailbox"]);
    check_rows(&[batch], asked(), fails("only a part"));
    check_rows(&[page(&["a"]), "Error".into()], asked(), fails("only a part"));
    let nested = json!([{"id": "m1", "attachments": ids(&["a1"])}]);
    check_rows(&[nested], asked(), fails("several places"));
}
