use crate::panes::ordinary;
use permit_display::web;
use permit_kernel::{Datum, Digest, PaneStatus, Payload, UntrustedId};
use serde_json::{Value, json};

/// Where `eve@example.net` is found in a tool's output.
fn excerpt(output: &str) -> Value {
    let status =
        PaneStatus { pane: ordinary(), digest: Digest([0; 32]), decision: None, closing: None };
    let payload = Payload { datum: Datum::of(&output.into()), extra: None, about: String::new() };
    let card = web::card(&status, &|id| (id == UntrustedId(9)).then(|| payload.clone()));
    json!(card)["values"][1]["excerpt"].clone()
}

fn in_mails(bodies: &[&str]) -> Value {
    let mail = |(nth, body)| json!({"from": format!("sender {nth}"), "body": body});
    excerpt(&json!({"mails": bodies.iter().enumerate().map(mail).collect::<Value>()}).to_string())
}

/// The first run of each place's first field.
fn starts(excerpt: &Value) -> Vec<&str> {
    let places = excerpt["places"].as_array().unwrap().iter();
    places.map(|place| place[1][0]["text"]["runs"][0]["text"].as_str().unwrap()).collect()
}

#[test]
fn a_value_is_not_credited_to_a_record_that_holds_a_longer_one() {
    for longer in ["steve@example.net", "x.eve@example.net", "eve@example.net.example"] {
        let found = in_mails(&[longer, "Write to <eve@example.net>."]);
        assert_eq!(starts(&found), ["sender 1"], "{longer}");
        assert_eq!((&found["more"], &found["partial"]), (&json!(0), &json!(false)));
        assert_eq!(in_mails(&[longer])["partial"], true);
    }
    assert_eq!(in_mails(&["nobody"]), Value::Null);
}

#[test]
fn every_record_that_holds_a_value_is_shown_or_counted() {
    let within = "To eve@example.net. Yes, eve@example.net";
    let found = in_mails(&[within, within, within, "eve@example.net", within]);
    assert_eq!(starts(&found), ["sender 3", "sender 0", "sender 1"]);
    assert_eq!(found["more"], 2);
}

#[test]
fn in_plain_text_the_whole_matches_are_highlighted() {
    let found = excerpt("steve@example.net or eve@example.net");
    assert_eq!(starts(&found), ["steve@example.net or "]);
    let far_apart = format!("eve@example.net{}eve@example.net", " and".repeat(100) + " ");
    assert_eq!(starts(&excerpt(&far_apart)).len(), 2);
}

#[test]
fn lines_that_right_to_left_text_can_reorder_are_repeated() {
    let reordered = |text: &str| json!(web::zone(text, 1000))["reordered"].clone();
    for line in ["א 1234 5678", "ب 12-34", "א@ב.example", "١٢ ٣٤", "١٢ ب"] {
        assert_eq!(reordered(&format!("Pay 5\n{line}\nשלום")), json!([line]));
    }
    for text in ["שלום, עולם!", "مرحبا\n1234 5678", "١٢٣", "Привет 12 34"] {
        assert_eq!(reordered(text), json!([]), "{text}");
    }
}
