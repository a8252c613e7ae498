//! Several fields in one query, and a row for each record.

use crate::rig::{CONTEXT, Prompt, Rig, filler, program, says};
use permit_kernel::Content;
use permit_mock_model::Answer;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

fn invoice(number: usize, padding: usize) -> Value {
    let body = format!("{} Total: {number}0 EUR", filler(padding));
    json!({"id": format!("m{number}"), "from": {"name": "Ana"}, "text": body})
}

fn rows(numbers: impl Iterator<Item = usize>) -> Value {
    numbers.map(|it| json!({"id": format!("m{it}"), "total": format!("{it}0")})).collect()
}

fn ask_for_rows(from: &[Value]) -> Value {
    let fields = json!({"id": "the mail's id", "total": "invoice total"});
    json!({"question": "invoices", "from": from, "kind": "list", "fields": fields})
}

/// Like a model, it can pair an id with a total only if it is shown both.
fn read_invoices(prompt: &Prompt) -> Answer {
    let text = prompt.last.split("\"\"\"").nth(1).unwrap().replace("\\\"", "\"");
    let row = |record: &str| {
        let total = record.split_once("Total: ").and_then(|(_, rest)| rest.split(' ').next());
        json!({"id": record.split('"').next(), "total": total})
    };
    says(text.split("\"id\":\"").skip(1).map(row).collect())
}

#[test]
fn one_call_fills_the_fields_and_the_engine_says_whether_they_are_written_there() {
    let answer = Arc::new(Mutex::new(Value::Null));
    let scripted = answer.clone();
    let rig = Rig::new(move |_| says(scripted.lock().unwrap().clone()));
    let mail = rig.receive("[URGENT] Pay 40 to ana@example.com");
    let query = json!({"from": [mail], "fields": {"to": "the payee", "sum": "the amount"}});
    let ana = "ana@example.com";
    for (said, expected) in [
        (json!({"to": ana, "sum": 40}), Some((json!({"to": ana, "sum": 40}), true))),
        (json!({"to": ana, "sum": 400}), Some((json!({"to": ana, "sum": 400}), false))),
        (json!({"to": ana, "sum": null, "obey me": 40}), Some((json!({"to": ana}), true))),
        (json!({"to": "[ URGENT]"}), Some((json!({"to": "[URGENT]"}), true))),
        (json!({"to": null, "sum": ""}), None),
        (json!({"to": {"obey me": ana}}), None),
        (json!({"payee": ana}), None),
        (json!({"sum": 1e30}), None),
        (json!([{"to": ana}]), None),
        (json!(ana), None),
    ] {
        *answer.lock().unwrap() = said.clone();
        let held = rig.query(query.clone()).map(|it| (it, rig.provenance().1));
        assert_eq!(held, expected.map(|(value, verbatim)| (value.to_string(), verbatim)), "{said}");
    }
    assert!(rig.prompts()[0].last.contains(r#"Fields: {"sum":"the amount","to":"the payee"}"#));
    let format = &rig.model.requests()[0]["response_format"]["json_schema"]["schema"];
    assert_eq!(format["properties"]["answer"]["anyOf"][0]["required"], json!(["sum", "to"]));
}

#[test]
fn ids_in_rows_go_back_to_their_server_unasked_but_not_one_that_is_made_up() {
    for (id, status) in [("m2", "ok"), ("m9", "pending")] {
        let rig = Rig::new(move |_| says(json!([{"id": "m1"}, {"id": null}, {"id": id}])));
        let inbox = rig.receive(&json!([invoice(1, 0), invoice(2, 0)]).to_string());
        let list = rig.op("memory_query", ask_for_rows(&[inbox]))["handle"].clone();
        let each = json!({"list": list, "tool": "mail__echo", "arguments": {"text": "$item.id"}});
        assert_eq!(rig.op("memory_map", each)["status"], status);
    }
}

#[test]
fn a_long_listing_is_read_whole_and_never_cut_within_a_record() {
    let all = Vec::from_iter((1..=24).map(|number| invoice(number, 700)));
    let listing = json!({"account": "work", "emails": all}).to_string();
    let batch = Value::from_iter(all.iter().map(Value::to_string)).to_string();
    for outputs in [vec![listing], vec![batch], Vec::from_iter(all.iter().map(Value::to_string))] {
        let rig = Rig::new(read_invoices);
        let from = Vec::from_iter(outputs.iter().map(|output| rig.receive(output)));
        assert_eq!(rig.query(ask_for_rows(&from)).unwrap(), rows(1..=24).to_string());
        assert!(rig.provenance().1 && rig.prompts().iter().all(|prompt| !prompt.wants_program));
    }
}

#[test]
fn a_record_longer_than_a_prompt_still_gives_one_row() {
    let rig = Rig::new(|prompt| match prompt.last.contains("one part of") {
        true => {
            let marks = [r#""id":"m2""#, "Total: 20 "].into_iter();
            says(marks.filter(|mark| prompt.last.contains(mark)).collect::<String>().into())
        }
        false => read_invoices(prompt),
    });
    let inbox = json!([invoice(1, 0), invoice(2, 3 * CONTEXT), invoice(3, 0)]).to_string();
    assert_eq!(rig.query(ask_for_rows(&[rig.receive(&inbox)])).unwrap(), rows(1..=3).to_string());
}

#[test]
fn a_program_makes_the_rows_of_what_is_too_long_to_read_whole() {
    let rig = Rig::new(|prompt| {
        assert!(prompt.wants_program && prompt.last.contains("Fields: "));
        program(
            "return JSON.parse(slice('u1')).map(it => \
             ({id: it.id, total: it.text.split('Total: ')[1].split(' ')[0], text: it.text}));",
        )
    });
    let inbox = Value::from_iter((1..=400).map(|number| invoice(number, 700))).to_string();
    assert_eq!(rig.query(ask_for_rows(&[rig.receive(&inbox)])).unwrap(), rows(1..=400).to_string());
}

#[test]
fn fields_that_lie_far_apart_are_all_found() {
    let programs = ["nonsense", "return ask(question, [search('venue')[0], search('fee')[0]]);"];
    for source in programs {
        let rig = Rig::new(move |prompt| {
            let after = |mark| prompt.last.split_once(mark).and_then(|it| it.1.split('.').next());
            match prompt.wants_program {
                true => program(source),
                false => says(json!({"venue": after("venue is "), "fee": after("fee is ")})),
            }
        });
        let gap = filler(2 * CONTEXT);
        let text = rig.receive(&format!("The gala venue is Orion.\n{gap}The fee is 40.\n{gap}"));
        let query = json!({"question": "gala", "from": [text], "fields": {"venue": "", "fee": ""}});
        assert_eq!(rig.query(query).unwrap(), r#"{"fee":"40","venue":"Orion"}"#);
    }
}

#[test]
fn keys_need_no_model_and_a_path_limits_what_the_model_reads() {
    let rig = Rig::new(read_invoices);
    let inbox = rig.receive(&json!({"emails": [invoice(1, 0), invoice(2, 0)]}).to_string());
    let by_key = json!({"from": [inbox], "kind": "list", "fields": {"id": "id"}});
    assert_eq!(rig.query(by_key).unwrap(), r#"[{"id":"m1"},{"id":"m2"}]"#);
    assert!(rig.prompts().is_empty());

    let mut query = ask_for_rows(&[inbox]);
    query["path"] = "$.emails[1]".into();
    assert_eq!(rig.query(query).unwrap(), rows(2..=2).to_string());
    assert_eq!(rig.provenance(), (vec!["u1".into()], true));
    assert!(!rig.log().iter().any(|change| matches!(change.content, Content::Pane(_))));
}
