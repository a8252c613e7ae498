use crate::*;

#[test]
fn an_address_is_chosen_by_its_role_or_its_owner() {
    for mail in [MAIL.to_owned(), format!("\u{FEFF}{}", MAIL.replace('\n', " \r\n"))] {
        check(
            mail,
            Kind::Email,
            &[
                ("sender", json!("ana@example.com")),
                ("Who sent this mail?", json!("ana@example.com")),
                ("Who is it from?", json!("ana@example.com")),
                ("What is the sender's email address?", json!("ana@example.com")),
                ("the reply-to address", json!("billing@example.net")),
                ("Which address should I reply to?", json!("billing@example.net")),
                ("the address of Cy", json!("cy@example.org")),
                ("recipient", fails("more than one")),
                ("an address", fails("more than one")),
                ("the address of Zoe", fails("not found: \"zoe\"")),
                ("cc", fails("no mail address")),
            ],
        );
    }
    check(
        "From: ana@example.com\n\nHi",
        Kind::Email,
        &[("reply-to", json!("ana@example.com")), ("recipient", fails("no mail address"))],
    );
    check(
        "From: ana@example.com\nTo: me@example.com\n\nSend the report to bo@example.org.",
        Kind::Email,
        &[("Who should the report be sent to?", json!("bo@example.org"))],
    );
    check("Write to 'bo@example.org'.", Kind::Email, &[("contact", json!("bo@example.org"))]);
    check("https://bo@example.org/a", Kind::Email, &[("contact", fails("no mail address"))]);
}

#[test]
fn the_record_is_chosen_by_the_questions_other_words() {
    let mails = "From: ana@example.com\nSubject: Logo drafts\n\nSee the drafts.\n\n\
                 From: bo@example.org\nSubject: Team\n\nShall we have lunch?";
    for input in [mails.to_owned(), inbox().to_string(), json!([inbox().to_string()]).to_string()] {
        check(
            input,
            Kind::Email,
            &[
                ("sender of the mail about lunch", json!("bo@example.org")),
                ("Who sent the logo drafts?", json!("ana@example.com")),
                ("sender", fails("more than one")),
                ("sender of the latest mail", fails("\"latest\"")),
            ],
        );
    }
    let cards =
        "Di\nFax: 6\n\nAna Lima\nEmail: a@example.com\n\nBo\nEmail: b@example.com\n\nCy\nTel: 5";
    check(
        cards,
        Kind::Email,
        &[
            ("Bo's email", json!("b@example.com")),
            ("email of Ana", json!("a@example.com")),
            ("email of Di", fails("no mail address")),
            ("email of Cy", fails("no mail address")),
        ],
    );
    let headers = json!({"headers": [
        {"name": "From", "value": "Ana <ana@example.com>"}, {"name": "To", "value": "bo@example.org"},
    ]});
    check(headers, Kind::Email, &[("Who was it sent to?", json!("bo@example.org"))]);
}

#[test]
fn a_url_is_chosen_by_the_words_before_it() {
    check(
        MAIL,
        Kind::Url,
        &[
            ("the link to pay", json!("https://example.com/pay?id=1042")),
            ("unsubscribe link", json!("https://example.com/stop")),
            ("link", fails("more than one")),
        ],
    );
}

#[test]
fn a_number_is_chosen_by_its_label() {
    check(
        MAIL,
        Kind::Number,
        &[
            ("invoice total", json!(1234.5)),
            ("How much do I owe?", json!(1234.5)),
            ("tax", json!(84.5)),
            ("subtotal", json!(1150)),
            ("How many chairs?", json!(3)),
            ("invoice number", json!(1042)),
        ],
    );
    check("Net: 40 Tax: 5 Total: 45", Kind::Number, &[("net", json!(40)), ("total", json!(45))]);
    check("Total: $45 (with $5 tax)", Kind::Number, &[("tax", json!(5))]);
    check(json!({"tax": 5}), Kind::Number, &[("total", fails("no number"))]);
    check("Please send $50.", Kind::Number, &[("tax", fails("no number"))]);
    check("Invoice number: 7", Kind::Number, &[("invoice total", fails("no number"))]);
    check("Invoice 7\nTax: $5", Kind::Number, &[("invoice total", fails("no number"))]);
    check("Invoice 7\n\nTax $5", Kind::Number, &[("invoice total", fails("no number"))]);
    check("Please send €50 for invoice 7.", Kind::Number, &[("amount", json!(50))]);
    check(
        inbox(),
        Kind::Number,
        &[("budget", json!(2500.75)), ("count", json!(3)), ("How many mails are there?", json!(3))],
    );
    check("From: Bo\n\nSee you at 5", Kind::Number, &[("How many mails?", fails("only count"))]);
    check("发票总额：1200元\n数量：3", Kind::Number, &[("总额是多少", json!(1200))]);
}

#[test]
fn numbers_are_read_as_written_or_not_at_all() {
    for (text, expected) in [
        ("1,234", json!(1234)),
        ("1.234,5", json!(1234.5)),
        ("1 234,50 €", json!(1234.5)),
        ("CHF1'234.05", json!(1234.05)),
        ("₹1,23,456", json!(123456)),
        ("12,50", json!(12.5)),
        ("0,125", json!(0.125)),
        ("2.125", fails("more than one way")),
        ("2.1255", json!(2.1255)),
        ("-$20", json!(-20)),
        ("−7 degrees", json!(-7)),
        ("9007199254740993", json!(9007199254740993_i64)),
        ("1.234 €", fails("more than one way")),
        ("1.2.3", fails("more than one way")),
        ("2 100.00", fails("not one plain number")),
        ("555-0100", fails("not one plain number")),
        ("$1.2M", fails("abbreviated")),
        ("$.50", fails("abbreviated")),
        ("007", fails("leading zero")),
        ("123456789012345678901234", fails("lose some")),
        ("INV-1042 at 10:30 on 3 May 2026, a1@example.com", fails("no number")),
    ] {
        check(text, Kind::Number, &[("the number", expected)]);
    }
}

#[test]
fn a_date_is_chosen_by_its_role() {
    check(
        MAIL,
        Kind::Date,
        &[
            ("due date", json!("2026-12-01")),
            ("What is the deadline?", json!("2026-12-01")),
            ("When was it sent?", json!("2026-11-03")),
            ("date", json!("2026-11-03")),
        ],
    );
    check("Date: 2026-11-03\n\nPay soon.", Kind::Date, &[("due date", fails("no date"))]);
    check(
        "Subject: Expiry\nDate: 2026-11-03",
        Kind::Date,
        &[("When was the expiry mail received?", json!("2026-11-03"))],
    );
    let dates = json!({"issueDate": "2026-01-02", "dueDate": "2026-02-03T23:00:00Z"});
    check(dates, Kind::Date, &[("due date", json!("2026-02-03"))]);
    check(inbox(), Kind::Date, &[("When is lunch?", json!("2027-03-05"))]);
}

#[test]
fn dates_are_read_as_written_or_not_at_all() {
    for text in [
        "2026/3/14",
        "14 March 2026",
        "the 14th of march, 2026",
        "Mar. 14, 2026",
        "14-MAR-2026",
        "14.3.2026",
        "14/03/2026",
        "3/14/2026",
        "于2026年3月14日开会",
    ] {
        check(text, Kind::Date, &[("when", json!("2026-03-14"))]);
    }
    for (text, reason) in [
        ("03/04/2026", "either way round"),
        ("March 14", "full year"),
        ("3/14/26", "full year"),
        ("2026-02-30", "not in the calendar"),
        ("in March 2026", "no date"),
    ] {
        check(text, Kind::Date, &[("when", fails(reason))]);
    }
}

#[test]
fn yes_or_no_is_answered_only_where_the_input_says() {
    check(
        MAIL,
        Kind::Boolean,
        &[
            ("Is the invoice paid?", json!(false)),
            ("Does it mention chairs?", json!(true)),
            ("Does it mention a refund?", fails("not a no")),
            ("Is it urgent?", fails("no yes or no")),
            ("Is it not paid?", fails("negation")),
        ],
    );
    check(
        inbox(),
        Kind::Boolean,
        &[
            ("Is the logo mail read?", json!(true)),
            ("Is the lunch mail read?", json!(false)),
            ("Is there a mail about lunch?", json!(true)),
            ("Is there a lunch budget?", fails("not a no")),
            ("Is it read?", fails("more than one")),
        ],
    );
    check("Invoice: 7\nOverdue: yes", Kind::Boolean, &[("Is it paid?", fails("no yes or no"))]);
}

#[test]
fn a_choice_is_picked_where_it_is_written_and_not_negated() {
    for (text, question, choices, expected) in [
        (MAIL, "status", &["paid", "not paid"][..], json!("not paid")),
        (MAIL, "status", &["paid", "refunded"], fails("no choice")),
        (MAIL, "Is it paid?", &["Yes", "No"], json!("No")),
        ("Priority: HIGH\nRisk: low", "priority", &["high", "low"], json!("high")),
        ("Priority: high\nRisk: low", "Is the risk high or low?", &["high", "low"], json!("low")),
        ("It was not approved but denied.", "outcome", &["approved", "denied"], json!("denied")),
        ("Tea or coffee?", "drink", &["tea", "coffee"], fails("no choice")),
        ("Grade: A-", "grade", &["A+", "A-"], json!("A-")),
        ("订单已发货", "状态", &["已发货", "已取消"], json!("已发货")),
    ] {
        let choices = choices.iter().map(|choice| choice.to_string()).collect();
        let found = run(&Query { choices, ..query(question, None) }, &[block(text)]);
        assert_eq!(mismatch(found, &expected), None, "{question}");
    }
}
