#![cfg(test)]

mod amounts;
mod counts;
mod expected;
mod kinds;
mod limits;
mod paths;
mod realistic;
mod rows;
mod search;
mod sentences;

use jiff::tz::TimeZone;
use permit_kernel::{Datum, Handle, Kind, Payload, Query};
use permit_reader::{Found, read};
use serde_json::{Value, json};

const MAIL: &str = "From: Ana Lima <ana@example.com>
To: Bo <bo@example.org>, Cy <cy@example.org>
Reply-To: billing@example.net
Date: Tue, 3 Nov 2026 09:15:00 +0000
Subject: Invoice 1042

Hello Bo,

Thank you for your order of 3 chairs. The payment for this invoice is due
on December 1, 2026.

Subtotal: $1,150.00
Tax: $84.50
Total: $1,234.50
Status: not paid

Pay at https://example.com/pay?id=1042, or unsubscribe at https://example.com/stop.
";

fn inbox() -> Value {
    json!({"count": 3, "messages": [
        {"id": "m1", "from": "ana@example.com", "subject": "Logo drafts", "isRead": true,
         "body": "Hi,\n\nThree drafts are attached.\nAna"},
        {"id": "m2", "from": "bo@example.org", "subject": "Team lunch", "isRead": false,
         "body": "Lunch is on 5 March 2027. Write to chef@example.net about allergies."},
        {"id": "m3", "from": "ana@example.com", "subject": "Budget", "isRead": false,
         "body": "The budget is 2.500,75 € this year."},
    ]})
}

fn block(text: impl ToString) -> Payload {
    Payload { datum: Datum::string(text.to_string()), extra: None, about: String::new() }
}

fn query(question: &str, kind: impl Into<Option<Kind>>) -> Query {
    Query {
        question: question.into(),
        from: vec![Handle(1)],
        kind: kind.into(),
        ..Query::default()
    }
}

fn run(query: &Query, blocks: &[Payload]) -> Result<Found, String> {
    read(query, &blocks.iter().collect::<Vec<_>>(), &TimeZone::UTC)
}

/// Asks each question of `text`. An expected `{"fails": words}` is an error with those words.
#[track_caller]
fn check(text: impl ToString, kind: impl Into<Option<Kind>>, cases: &[(&str, Value)]) {
    let (blocks, kind) = ([block(text)], kind.into());
    let wrong = cases.iter().filter_map(|(question, expected)| {
        mismatch(run(&query(question, kind), &blocks), expected).map(|got| (question, got))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

fn mismatch(result: Result<Found, String>, expected: &Value) -> Option<String> {
    let is_right = match (&result, expected["fails"].as_str()) {
        (Err(reason), Some(words)) => reason.contains(words),
        (Ok(found), None) => found.value == *expected,
        _ => false,
    };
    (!is_right).then(|| format!("{result:?}"))
}

fn fails(words: &str) -> Value {
    json!({"fails": words})
}
