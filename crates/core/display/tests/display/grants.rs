//! What a grant is said to allow.

use crate::panes::{call, value};
use permit_display::{Details, Style, grant, grant_arguments, grant_json};
use permit_kernel::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn argument(name: &str) -> Argument {
    Argument(vec![name.into()])
}

/// Its body came from the server `mail`, and its account is fixed.
fn payments(rows: &[(&str, u64)]) -> Pane {
    let row = |(to, amount): &(&str, u64)| json!({"account": "home", "amount": amount, "body": "Thanks", "currency": "EUR", "to": to});
    let calls: Vec<Value> = rows.iter().map(row).collect();
    let values = calls.iter().enumerate().flat_map(|(call, arguments)| {
        arguments.as_object().unwrap().iter().map(move |(name, it)| {
            let standing = if name == "account" { Standing::Fixed } else { Standing::Unknown };
            let is_content = name == "body";
            let servers = Some(BTreeSet::from_iter(is_content.then(|| "mail".into())));
            let target =
                Target { argument: Some(argument(name)), is_kept: false, is_content, servers };
            PaneValue { call, target: Some(target), ..value(&format!("/{name}"), it, standing) }
        })
    });
    Pane { takes_grant: true, ..call(&calls, values.collect()) }
}

#[test]
fn the_default_grant_names_every_argument() {
    let pane = payments(&[("bo@example.com", 20)]);
    let expected = "Up to 10 calls a day to mail__send will run unasked, where:
  `to` is exactly:
    │ bo@example.com
  `amount` is exactly this number:
    │ 20
  `currency` is exactly:
    │ EUR
  `account` is as your settings now fix it
  `body` is anything that the agent writes, or takes from the server mail
  There is no other argument.";
    assert_eq!(grant(&pane, &pane.default_grant().unwrap(), &[].into(), Style::Plain), expected);
    let loosenable = grant_arguments(&pane, &Details::default()).into_iter();
    let loosenable = Vec::from_iter(loosenable.map(|it| (it.argument.to_string(), it.amount)));
    let expected = [("to", None), ("amount", Some(20)), ("currency", None), ("body", None)];
    assert_eq!(loosenable, expected.map(|(name, amount)| (name.to_owned(), amount)));
}

#[test]
fn a_batchs_grant_lists_its_distinct_rows_but_for_those_left_out() {
    let pane = payments(&[("ana", 1), ("eve", 2), ("bo", 3), ("ana", 4)]);
    let ceilings = vec![Ceiling { argument: argument("amount"), most: 50 }];
    let made = Grant { ceilings, per_day: 1, ..pane.default_grant().unwrap() };
    let drawn = grant(&pane, &made, &[1].into(), Style::Plain);
    crate::panes::assert_in_order(
        &drawn,
        &["1 call a day", "EUR", "one of these 2 rows", "│ ana", "Row 3", "│ bo", "from 0 to 50"],
    );
    assert!(!drawn.contains("eve"));
    let rows = grant_json(&pane, &made, &[1].into())["rows"].take();
    assert_eq!(
        [&rows[0]["call"], &rows[1]["call"], &rows[2]],
        [&json!(0), &json!(2), &Value::Null]
    );
}

#[test]
fn freeing_a_recipient_is_warned_of() {
    let pane = payments(&[("bo", 20)]);
    let words = |free: &[&str]| {
        let made = pane.grant_with_free(free.iter().map(|name| argument(name)).collect()).unwrap();
        Vec::from_iter(grant(&pane, &made, &[].into(), Style::Plain).split_whitespace()).join(" ")
    };
    assert!(words(&["to"]).contains("`to` may say to whom or how much. The agent could"));
    assert!(words(&["to", "body"]).contains("An outsider's text could then choose that."));
    assert!(!words(&["body"]).contains('!'));
}
