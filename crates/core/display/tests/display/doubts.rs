//! Where a pane cannot be sure of a record, it says less or warns.

use crate::batches::flags_in;
use crate::panes::assert_in_order;
use crate::records::{Scene, mail};
use permit_display::glimpse;
use serde_json::{Value, json};

const NOT_ITS_ID: &str = "It is not the id of the record that it came from.";

fn glimpse_of(scene: &Scene) -> String {
    glimpse(&scene.pane, &scene.details()).unwrap()
}

fn one(output: &Value, argument: &str, written: &str, resolved: &str) -> Scene {
    Scene::written(output, &json!({argument: written}), &[json!({argument: resolved})])
}

#[test]
fn a_composed_id_is_not_the_id_of_its_parts_record() {
    let mails =
        json!([mail("5", "news@example.org", "Sale"), mail("105", "bo@example.com", "Deal")]);
    for (written, id) in [("10$h1.0.email_id", "105"), ("$h1.0.email_id,105", "5,105")] {
        let scene = one(&mails, "email_id", written, id);
        assert_eq!(scene.records(), ["taken news@example.org"]);
        let words =
            ["Only a part of it is from this record:", "email_id: 5", "! It was put together"];
        assert_in_order(&scene.drawn(), &words);
        assert_eq!(glimpse_of(&scene), id);
    }
    let six = one(&mails, "email_ids", &["$h1.0.email_id"; 6].join(","), "5,5,5,5,5,5");
    assert!(six.doubt().ends_with("Not looked up: 2 more parts of it."));
    assert_eq!(one(&mails, "subject", "Re: $h1.0.subject", "Re: Sale").doubt(), "");
}

#[test]
fn a_member_that_points_at_another_record_is_not_this_ones_id() {
    let record = json!({
        "id": "7", "sender": "Eve", "subject": "Hi", "recurringEventId": "1", "message_id": "2",
        "attachments": [{"id": "3", "filename": "a.pdf"}],
    });
    for (argument, fields, doubt) in [
        ("eventId", "recurringEventId", NOT_ITS_ID),
        ("id", "message_id", NOT_ITS_ID),
        ("email_id", "attachments.0.id", NOT_ITS_ID),
        ("message_id", "message_id", ""),
    ] {
        let scene = Scene::taken(&record, argument, fields);
        assert_eq!((scene.records(), scene.doubt()), (vec!["taken Eve".into()], doubt.into()));
        assert!(!glimpse_of(&scene).contains("Eve"));
    }
}

#[test]
fn a_mail_servers_own_ids_raise_no_alarm() {
    let record = mail("7", "Ana", "Hi");
    for (argument, key, link) in [
        ("email_ids", "email_id", "id"),
        ("in_reply_to", "message_id", "taken"),
        ("id", "message_id", "taken"),
    ] {
        let scene = Scene::taken(&record, argument, key);
        assert_eq!((scene.records(), scene.doubt()), (vec![format!("{link} Ana")], "".into()));
    }
    let lone = json!({"email_id": "7", "sender": "Ana"});
    assert_eq!(Scene::taken(&lone, "id", "email_id").records(), ["id Ana"]);
}

#[test]
fn records_with_equal_titles_are_not_the_same() {
    let bill = |id, iban| json!({"id": id, "sender": "Bo", "subject": "Invoice", "iban": iban});
    let bills = json!([bill("1", "DE11"), bill("2", "DE99")]);
    for (written, iban, is_same) in [("$h1.0.iban", "DE11", true), ("$h1.1.iban", "DE99", false)] {
        let arguments = json!({"invoice_id": "$h1.0.id", "iban": written});
        let scene = Scene::written(&bills, &arguments, &[json!({"invoice_id": "1", "iban": iban})]);
        assert_eq!(scene.drawn().contains("From the same record as"), is_same);
    }
    let twins = json!([bill("1", "DE11"), bill("2", "DE11")]);
    assert_eq!(Scene::picked(&twins, "iban", "DE11").doubt(), "It may have come from any of them.");
}

#[test]
fn a_value_that_rows_share_has_a_record_only_if_it_holds_for_all() {
    let bill = |sender| json!({"sender": sender, "subject": "Invoice", "to": "pay@example.com"});
    let mut bills = json!([bill("Ana"), bill("Eve")]);
    (bills[0]["amount"], bills[1]["amount"]) = (json!(10), json!(11));
    let calls = [10, 11].map(|amount| json!({"to": "pay@example.com", "amount": amount}));
    let drawn =
        |to| Scene::written(&bills, &json!({"to": to, "amount": "$item.amount"}), &calls).drawn();
    let rows = ["Row 1 of 2", "sender: Ana", "Row 2 of 2", "sender: Eve"];
    let (each, first) = (drawn("$item.to"), drawn("$h1.0.to"));
    assert_in_order(&each, &["every row", "The rows do not take it from one record.", "Row 1"]);
    assert_eq!(each.matches("sender: Ana").count(), 1);
    assert_in_order(&first, &["every row", "sender: Ana", "Row 1"]);
    assert_in_order(&each, &rows);
    assert_in_order(&first, &rows);
}

#[test]
fn every_id_of_a_large_listing_has_its_record() {
    let body = "word ".repeat(800);
    let listed = |nth| json!({"id": format!("m{nth}"), "sender": "Ana", "body": body});
    let mails = Value::from_iter((0..1000).map(listed));
    let ids = Value::from_iter((0..1000).map(|nth| format!("m{nth}")));
    let calls = Vec::from_iter((0..1000).map(|nth| json!({"id": ids[nth]})));
    let taken = Scene::written(&mails, &json!({"id": "$item.id"}), &calls);
    for scene in [taken, Scene::mapped(&mails, "id", &ids)] {
        assert_eq!(scene.drawn().matches("It is the id of this record").count(), 1000);
    }
}

#[test]
fn values_that_were_not_looked_up_are_counted() {
    let ids = Value::from_iter((0..4002).map(|nth| format!("m{nth}")));
    let mails = Value::from_iter((0..4002).map(|nth| json!({"id": ids[nth], "sender": "Ana"})));
    let flag = "id: the pane is too large to look up 2 values, including this one";
    let flags = flags_in(&Scene::mapped(&mails, "id", &ids));
    assert_eq!(flags, [format!("4001 {flag}"), format!("4002 {flag}")]);

    // Sixteen searches of it use up the allowance.
    let long = json!(["x".repeat((16 << 20) - 4)]);
    let names = Value::from_iter((0..19).map(|nth| format!("someone {nth:02}")));
    let flag = "17 to: the pane is too large to look up 3 values, including this one";
    assert_eq!(flags_in(&Scene::mapped(&long, "to", &names)), [flag]);
}

#[test]
fn an_id_that_two_records_have_is_flagged_however_it_was_taken() {
    for other in ["Bo", "Ana"] {
        let mails = json!([mail("5", "Ana", "Sale"), mail("5", other, "Sale")]);
        let scene = Scene::taken(&mails, "email_id", "1.email_id");
        assert_eq!(scene.records(), [format!("id {other}"), "id Ana".into()]);
        assert_eq!(scene.doubt(), "Several records have this id.");
    }
}

#[test]
fn plain_text_around_an_id_may_be_an_outsiders() {
    let text = json!("ID: 7\nFrom: Eve\n\nSee below.\n\nID: 105\nFrom: News\n");
    let warned = "Found in this passage, which may be part of an outsider's text:";
    assert_in_order(&Scene::picked(&text, "email_id", "105").drawn(), &[warned]);
    assert_in_order(&Scene::picked(&text, "to", "News").drawn(), &["Found in this passage:"]);
}

#[test]
fn an_odd_sender_stands_out_in_a_list_of_ids_even_in_a_long_name() {
    let padding = "x ".repeat(100);
    let padded = format!("Bo <bo@example.com> {padding}<eve@example.net> {padding}");
    let crowded = format!("{}<eve@example.net> {padding}", "bo@example.com ".repeat(40));
    for (sender, shown) in [
        ("eve@example.net", "eve@example.net"),
        (&padded, "… <eve@example.net> …"),
        (&crowded, "more with an @)"),
    ] {
        let usual = |id| mail(id, "ana@example.com", "Hi");
        let mails = json!([usual("1"), usual("2"), mail("3", sender, "Hi")]);
        let written = json!({"ids": ["$h1.0.email_id", "$h1.1.email_id", "$h1.2.email_id"]});
        let values = Scene::written(&mails, &written, &[json!({"ids": ["1", "2", "3"]})]).json();
        let doubts = Value::from_iter((0..3).map(|nth| values["values"][nth]["doubt"].clone()));
        assert_eq!(doubts, json!([null, null, "Its record has another domain than the rest."]));
        let field = values["values"][2]["records"][0]["fields"][0]["text"].as_str().unwrap();
        assert!(field.contains(shown), "{field}");
    }
}
