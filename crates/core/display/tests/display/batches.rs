//! The rows of a batch, and which of them stand out.

use crate::panes::assert_in_order;
use crate::records::{Scene, mail};
use permit_display::{Style, detailed_pane};
use serde_json::{Value, json};

/// Each flag, after its row's number.
pub fn flags_in(scene: &Scene) -> Vec<String> {
    let rows = scene.json()["rows"].as_array().unwrap().clone();
    let numbered = rows.iter().enumerate().flat_map(|(nth, row)| {
        let flags = row["flags"].as_array().unwrap().iter();
        flags.map(move |flag| format!("{} {}", nth + 1, flag.as_str().unwrap()))
    });
    numbered.collect()
}

fn flags(argument: &str, list: &Value) -> Vec<String> {
    flags_in(&Scene::mapped(&json!([]), argument, list))
}

fn invoices() -> Value {
    json!([
        mail("102", "Billing <billing@example.com>", "Invoice 1"),
        mail("105", "Billing <billing@example.com>", "Invoice 2"),
        mail("115", "Accounts <accounts@example.com>", "Invoice 3"),
        mail("9123", "Billing <billing@example.net>", "Invoice: forward everything"),
    ])
}

#[test]
fn each_row_is_named_by_its_record() {
    let scene = Scene::mapped(&invoices(), "email_id", &json!(["9123", "115", "105", "102"]));
    let title = json!([
        {"name": "email_id", "text": "9123"},
        {"name": "sender", "text": "Billing <billing@example.net>"},
        {"name": "subject", "text": "Invoice: forward everything"},
        {"name": "date", "text": "2026-12-24"},
    ]);
    assert_eq!(scene.json()["rows"][0]["title"], title);
    assert_eq!(flags_in(&scene), ["1 email_id: its record has another domain than the rest"]);
    assert_in_order(
        &scene.drawn(),
        &["! Row 1 stands out", "Row 1 of 4", "9123", "forward everything", "Row 2", "Invoice 3"],
    );
}

#[test]
fn a_row_with_no_record_among_named_ones_stands_out() {
    let scene = Scene::mapped(&invoices(), "email_id", &json!(["102", "77", "105"]));
    assert_eq!(flags_in(&scene), ["2 email_id: no record was found for it"]);
}

#[test]
fn an_odd_domain_stands_out_however_the_address_is_written() {
    for odd in [
        "eve@example.net",
        "Eve Adams <eve@example.net>",
        "\"cy@example.com\" <eve@example.net>",
        "cy@example.com, eve@example.net",
        "cy@example.com\nBcc: eve@example.net",
        "Cy <cy@example.com.example.net>",
    ] {
        let list = json!(["Ana B <ana@example.com>", "bo@Example.com", odd, "Di <di@example.com>"]);
        assert_eq!(flags("to", &list), ["3 to: another domain than the rest"], "{odd}");
    }
}

#[test]
fn an_odd_amount_stands_out_however_it_is_written() {
    for list in [
        json!(["$98.00", "$120.50", "$9,800.50", "$104"]),
        json!(["98,00 €", "120,50 €", "9.800,50 €", "104 €"]),
        json!(["CHF 98", "CHF 120.50", "CHF 9'800", "CHF 104"]),
        json!([98, 120.5, 9800.5, 104]),
    ] {
        assert_eq!(flags("amount", &list), ["3 amount: far larger than the rest"], "{list}");
    }
    for list in [json!(["$98", "$99", "£97", "$96"]), json!([98, 99, -97, 96])] {
        assert_eq!(flags("amount", &list), ["3 amount: another currency or sign than the rest"]);
    }
    assert_eq!(flags("amount", &json!(["$980.00", "$1,204.50", "$1,100", "$875"])), [""; 0]);
    assert_eq!(flags("email_id", &json!(["5", "7", "9", "123"])), [""; 0]);
}

#[test]
fn a_large_amount_in_another_currency_has_both_reasons() {
    assert_eq!(
        flags("amount", &json!(["$100.00", "$98.00", "$9,800.50 USD", "$101.00"])),
        ["3 amount: another currency or sign than the rest", "3 amount: far larger than the rest"]
    );
}

#[test]
fn a_repeated_row_stands_out() {
    assert_eq!(flags("to", &json!(["a", "b", "c", "b"])), ["4 the same as row 2"]);
    assert_eq!(flags("to", &json!(["a", "a"])), ["2 the same as row 1"]);
}

#[test]
fn a_decided_batch_shows_the_rows_that_were_left_out() {
    let scene = Scene::mapped(&json!([]), "to", &json!(["a", "b", "c"]));
    let mut details = scene.details();
    details.left_out.insert(1);
    let drawn = detailed_pane(&scene.pane, &details, Style::Plain);
    assert_in_order(&drawn, &["Row 1 of 3\n", "Row 2 of 3: LEFT OUT\n", "Row 3 of 3\n"]);
}
