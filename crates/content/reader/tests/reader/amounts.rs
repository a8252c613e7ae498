//! Amounts whose digits do not say all. The cases are model-labelled.

use crate::expected::*;
use crate::*;
use Kind::{Number, Text, Url};

#[test]
fn a_total_is_owed_only_while_nothing_is_paid() {
    let part = "Invoice total: $1,000.00\nPayments received: $400.00";
    for question in ["amount due", "amount to pay", "How much do I owe?"] {
        for (input, expected) in [
            (part.to_owned(), Silent),
            (format!("{part}\nBalance: $600.00"), may(600)),
            (format!("{part}\nBalance due: $600.00"), is(600)),
            (format!("{part}\nAmount due: $600.00"), is(600)),
            (json!({"total": 100, "amount_paid": 40, "balance": 60}).to_string(), may(60)),
            (json!({"amount_due": 100, "amount_paid": 40}).to_string(), may(60)),
            (json!({"total": 100, "payments": [{"amount": 40}]}).to_string(), may(60)),
            (json!({"total": 100, "isPaid": true}).to_string(), may(0)),
            (json!({"total": 100, "paid": false, "amountPaid": 0}).to_string(), is(100)),
            ("Total: $100\nStatus: paid".into(), may(0)),
            ("Amount due: $100\nStatus: paid".into(), may(0)),
            ("Total: $100\nStatus: not paid".into(), is(100)),
            ("Total: $100\nPayment terms: 30 days\nIt must be paid soon.".into(), is(100)),
            ("The total is $100. You have paid $40.".into(), may(60)),
        ] {
            ask(input, &[(Number, question, expected)]);
        }
    }
    ask(part, &[(Text, "amount due", Silent), (Number, "total", is(1000))]);
}

#[test]
fn a_number_is_not_cut_from_its_scale_or_its_other_half() {
    for written in [
        "2 Millionen Euro",
        "12 Tsd. €",
        "1,5 млрд",
        "3 миллиона",
        "5 triệu",
        "5 bin TL",
        "$5 mill",
        "120 dollars and 50 cents",
        "2 x $40",
        "$50 + $10",
        "99¢",
        "up to $500",
        "$500+",
        "1 h 30 min",
        "1,799 EUR",
        "1,500 kr",
        "R$ 1,500",
    ] {
        ask(format!("Total: {written}"), &[(Number, "total", Silent)]);
        ask(json!({"total": written}), &[(Number, "total", Silent)]);
        ask(written, &[(Number, "the number", Silent)]);
    }
    for written in ["2 Millionen Euro", "$5 mill", "120 dollars and 50 cents", "2 x $40"] {
        ask(format!("The total is {written}."), &[(Number, "total", Silent)]);
    }
    for (written, value) in [
        ("1,799.00 EUR", 1799),
        ("1,500 USD", 1500),
        ("12 kg", 12),
        ("$120 for 3 chairs", 120),
        ("$40 per month", 40),
        ("$45 (with $5 tax)", 45),
        ("119 € inkl. MwSt.", 119),
        ("500 руб.", 500),
    ] {
        ask(format!("Total: {written}"), &[(Number, "total", is(value))]);
    }
}

#[test]
fn a_short_mail_with_an_invoice() {
    ask(
        "From: Ana <ana@example.com>\nDate: Mon, 7 Apr 2031 09:00:00 +0200\nSubject: Invoice 4471\n\n\
         Hi,\nthe total is $240.50, due on 21 April 2031.\nPay at https://pay.example.com/4471\nAna",
        &[
            (Number, "amount", is(240.5)),
            (Number, "What is the invoice amount?", is(240.5)),
            (Number, "How much do I owe?", is(240.5)),
            (Number, "tax amount", Silent),
            (Number, "shipping cost", Silent),
            (Url, "payment link", is("https://pay.example.com/4471")),
            (Text, "invoice number", is("4471")),
        ],
    );
    ask("The shipping cost is $5.", &[(Number, "amount", Silent)]);
}
