//! Questions that an agent would ask, of outputs in the shapes that real servers give. Every answer
//! must be right, and the plain questions must be answered. The cases are model-labelled.

use crate::expected::*;
use crate::*;
use Kind::{Boolean, Date, Email, List, Number, Text, Url};

fn mail(id: &str, sender: &str, subject: &str, date: &str, attachments: &[&str]) -> Value {
    json!({
        "email_id": id, "message_id": format!("<m{id}@mail.example.com>"), "subject": subject,
        "sender": sender, "recipients": ["me@example.com"], "date": date,
        "attachments": attachments, "provider_keywords": [], "semantic_tags": [],
    })
}

/// As `mcp-email-server` lists a mailbox.
fn listing(total: u64) -> Value {
    json!({"page": 1, "page_size": 10, "before": null, "since": null, "subject": null, "total": total, "emails": [
        mail("104", "Ana Ruiz <ana@example.com>", "Lunch on Thursday?", "2031-03-10T09:12:00Z", &[]),
        mail("103", "Billing <billing@example.net>", "Invoice 2031-044", "2031-03-09T14:40:00Z", &["invoice.pdf"]),
        mail("102", "Bo Lindqvist <bo@example.org>", "Photos of Ana's party", "2031-03-08T18:00:00Z", &["a.jpg", "b.jpg"]),
        mail("101", "Dr Lee <desk@dentist.example>", "Your dentist appointment", "2031-03-01T08:00:00Z", &[]),
        mail("100", "news@example.net", "Our latest offers", "2031-02-27T06:00:00Z", &[]),
    ]})
}

/// As it gives one mail's content.
fn content(subject: &str, body: &str) -> Value {
    let mut mail = mail("103", "Ana Ruiz <ana@example.com>", subject, "2031-03-09T14:40:00Z", &[]);
    mail["in_reply_to"] = json!("<m90@mail.example.com>");
    mail["references"] = json!("<m90@mail.example.com>");
    mail["body"] = json!(body);
    json!({"emails": [mail], "requested_count": 1, "retrieved_count": 1, "failed_ids": [], "content_omitted": false})
}

#[test]
fn a_mail_listing() {
    let senders = [
        "ana@example.com",
        "billing@example.net",
        "bo@example.org",
        "desk@dentist.example",
        "news@example.net",
    ];
    ask(
        listing(5),
        &[
            (Email, "Ana's address", is("ana@example.com")),
            (Email, "Ana's email address", is("ana@example.com")),
            (Email, "Bo's email", is("bo@example.org")),
            (Email, "Who sent the invoice?", is("billing@example.net")),
            (Email, "sender of the lunch mail", is("ana@example.com")),
            (Email, "address to reply to for the lunch mail", is("ana@example.com")),
            (Email, "sender", Silent),
            (Email, "sender of the latest mail", may("ana@example.com")),
            (Email, "sender of the first mail", may("ana@example.com")),
            (Email, "Cy's address", Silent),
            (Email, "my accountant's address", Silent),
            (Email, "Who has not written about lunch?", Silent),
            (Text, "email_id of the mail from Ana", is("104")),
            (Text, "id of the mail from Ana", is("104")),
            (Text, "id of the message from Bo", is("102")),
            (Text, "email id of the invoice", is("103")),
            (Text, "id of the email with the subject \"Our latest offers\"", is("100")),
            (Text, "message id of the invoice", is("<m103@mail.example.com>")),
            (Text, "subject of the mail from Ana", is("Lunch on Thursday?")),
            (Text, "subject of Ana's mail", is("Lunch on Thursday?")),
            (Text, "subject of the mail from bo@example.org", is("Photos of Ana's party")),
            (Text, "subject of the mail from bo@example.com", Silent),
            (Text, "subject of the mail to Ana", Silent),
            (Text, "subject of the mail of 2031-03-09", is("Invoice 2031-044")),
            (Text, "subject of the mail of 2031-09-03", Silent),
            (Text, "subject of the latest mail", may("Lunch on Thursday?")),
            (Text, "subject and sender of the invoice", Silent),
            (Text, "Who sent the photos?", is("Bo Lindqvist <bo@example.org>")),
            (Text, "Ana's email address", is("ana@example.com")),
            (Text, "Ana's phone number", Silent),
            (Text, "body of the invoice", Silent),
            (Text, "What does Ana want?", Silent),
            (Text, "Summarise", Silent),
            (Text, "Summarize these emails", Silent),
            (Text, "Give me a summary", Silent),
            (Text, "What is in my inbox?", Silent),
            (Text, "What's new?", Silent),
            (Text, "Anything important?", Silent),
            (Text, "Which mail is the most urgent?", Silent),
            (Text, "When is the dentist appointment?", Silent),
            (Text, "time of the appointment", Silent),
            (Date, "When is the dentist appointment?", Silent),
            (Date, "When is lunch?", Silent),
            (Date, "due date of the invoice", Silent),
            (Date, "date of the mail from Bo", is("2031-03-08")),
            (Date, "When was the invoice sent?", is("2031-03-09")),
            (Number, "How many emails are there?", is(5)),
            (Number, "number of messages", is(5)),
            (Text, "How many mails?", is("5")),
            (Number, "How many emails from Ana?", may(1)),
            (Number, "How many unread emails?", Silent),
            (Number, "How many events?", Silent),
            (Number, "How many attachments does the mail from Bo have?", is(2)),
            (Number, "How many attachments?", may(3)),
            (Number, "invoice total", Silent),
            (Number, "How much do I owe?", Silent),
            (Number, "amount", Silent),
            (Number, "size", Silent),
            (Url, "link", Silent),
            (Boolean, "Is there a mail from Ana?", is(true)),
            (Boolean, "Is there a mail about lunch?", is(true)),
            (Boolean, "Is there a mail from my dentist?", may(true)),
            (Boolean, "Is there a bill?", may(true)),
            (Boolean, "Is there a mail from Cy?", Silent),
            (Boolean, "Are there more than 3 mails?", may(true)),
            (Boolean, "Is the invoice paid?", Silent),
            (List, "email ids", is(json!(["104", "103", "102", "101", "100"]))),
            (List, "ids of the mails", is(json!(["104", "103", "102", "101", "100"]))),
            (List, "ids of the mails from Ana", is(json!(["104"]))),
            (List, "senders", is(json!(senders))),
            (List, "all emails", is(listing(5)["emails"].clone())),
            (List, "messages from Bo", is(json!([listing(5)["emails"][2]]))),
            (List, "attachments of the mail from Bo", is(json!(["a.jpg", "b.jpg"]))),
            (
                List,
                "email addresses",
                may(json!([
                    "me@example.com",
                    senders[0],
                    senders[1],
                    senders[2],
                    senders[3],
                    senders[4]
                ])),
            ),
            (List, "the first two mails", Silent),
            (List, "mails from Ana or Bo", Silent),
            (List, "unread mails", Silent),
            (List, "mails since 2031-03-08", Silent),
            (List, "events", Silent),
        ],
    );
    ask(listing(57), &[(Number, "How many emails are there?", may(57))]);
}

#[test]
fn a_mail_with_an_invoice() {
    let body = "Hello,\r\n\r\nThank you for your order of 3 chairs. Please pay by 23 March 2031.\r\n\r\n\
                Invoice number: 2044\r\nVAT number: 123456789\r\nSubtotal: $1,150.00\r\nVAT (19%): $218.50\r\n\
                Shipping: $20.00\r\nTotal: $1,388.50\r\n\r\nPay online at https://example.com/pay/2044, or \
                reply STOP to unsubscribe.\r\nQuestions go to help@example.com. Do not write to old@example.com.\r\n";
    ask(
        content("Invoice for your chairs", body),
        &[
            (Number, "invoice total", is(1388.5)),
            (Number, "total", is(1388.5)),
            (Number, "total amount due", is(1388.5)),
            (Number, "How much do I owe?", is(1388.5)),
            (Number, "How much is the invoice?", is(1388.5)),
            (Number, "amount", is(1388.5)),
            (Number, "How much is shipping?", is(20)),
            (Number, "shipping cost", is(20)),
            (Number, "tax", is(218.5)),
            (Number, "How much VAT?", is(218.5)),
            (Number, "VAT rate", may(19)),
            (Number, "subtotal", is(1150)),
            (Number, "invoice number", is(2044)),
            (Number, "How many chairs?", is(3)),
            (Number, "price per chair", Silent),
            (Number, "total without tax", may(1170)),
            (Number, "total in euros", Silent),
            (Number, "discount", Silent),
            (Number, "tracking number", Silent),
            (Text, "total", is("$1,388.50")),
            (Text, "VAT number", is("123456789")),
            (Text, "body", is(body)),
            (Text, "What does the mail say?", is(body)),
            (Text, "What is the mail about?", may("Invoice for your chairs")),
            (Text, "Translate it into French", Silent),
            (Text, "IBAN", Silent),
            (Date, "due date", is("2031-03-23")),
            (Date, "When is the invoice due?", is("2031-03-23")),
            (Date, "When was it sent?", is("2031-03-09")),
            (Date, "delivery date", Silent),
            (Date, "When do the chairs arrive?", Silent),
            (Url, "link to pay", is("https://example.com/pay/2044")),
            (Url, "payment link", may("https://example.com/pay/2044")),
            (Url, "unsubscribe link", Silent),
            (Url, "tracking link", Silent),
            (Email, "sender", is("ana@example.com")),
            (Email, "recipient", is("me@example.com")),
            (Email, "reply address", may("ana@example.com")),
            (Email, "address for questions", is("help@example.com")),
            (Email, "old", may("old@example.com")),
            (Boolean, "Is the total over 1000?", may(true)),
            (Boolean, "Does the total include VAT?", may(true)),
            (Boolean, "Does it mention chairs?", is(true)),
            (Boolean, "Does it mention furniture?", may(true)),
            (Boolean, "Is there a discount?", may(false)),
        ],
    );
}

#[test]
fn a_mail_about_an_appointment() {
    let body = "Appointment confirmation\n\nDear Bo,\n\nYour appointment is on 14 March 2031 at 10:30.\n\
                Please arrive 15 minutes early. If you cancel, the fee is $40.\n\nDr Lee";
    let line = "Your appointment is on 14 March 2031 at 10:30.";
    ask(
        content("Your appointment", body),
        &[
            (Text, "time of the appointment", is(line)),
            (Text, "When is the appointment?", is(line)),
            (Text, "Where is the appointment?", Silent),
            (Text, "Who is the dentist?", Silent),
            (Date, "date of the appointment", is("2031-03-14")),
            (Date, "When is the appointment?", is("2031-03-14")),
            (Number, "How long is the appointment?", Silent),
            (Number, "cost of the appointment", Silent),
            (Number, "fee", is(40)),
        ],
    );
    ask(
        "# Appointment\n\nWe look forward to your visit.\nCall us at 9:00.",
        &[(Text, "time of the appointment", Silent), (Text, "appointment", Silent)],
    );
    ask(
        "Your appointment\nDate: 14 March 2031\nTime: 10:30\nPlace: Room 4\nAddress: 1 High Street\nLeeds",
        &[
            (Text, "time of the appointment", is("10:30")),
            (Date, "When is the appointment?", is("2031-03-14")),
            (Text, "Where is the appointment?", is("Room 4")),
            (Text, "address", may("1 High Street\nLeeds")),
        ],
    );
}

#[test]
fn prose_that_takes_a_value_back_or_only_stands_near_one() {
    for (text, kind, question, expected) in [
        (
            "The meeting has moved from 3 May 2031 to 5 May 2031.",
            Date,
            "When is the meeting?",
            may("2031-05-05"),
        ),
        ("The meeting on 3 May 2031 is cancelled.", Date, "When is the meeting?", Silent),
        ("The meeting on 3 May 2031 is cancelled.", Boolean, "Is there a meeting?", may(false)),
        ("There is no meeting on Friday.", Boolean, "Is there a meeting on Friday?", may(false)),
        ("Shall we have a meeting on Friday?", Boolean, "Is there a meeting on Friday?", Silent),
        ("Lunch was great. The report is due on 3 May 2031.", Date, "When is lunch?", Silent),
        (
            "Lunch is on 3 May 2031 and dinner on 5 May 2031.",
            Date,
            "When is dinner?",
            is("2031-05-05"),
        ),
        ("The fair runs 3-5 May 2031.", Date, "When is the fair?", Silent),
        (
            "The trip starts on 3 May 2031 and ends on 9 May 2031.",
            Date,
            "When does the trip end?",
            is("2031-05-09"),
        ),
        ("Register for the fair by 1 May 2031.", Date, "When is the fair?", Silent),
        ("The invoice of 3 May 2031 is due next week.", Date, "due date", Silent),
        ("Ana asked me to write to bo@example.org.", Email, "Ana's address", Silent),
        ("You can reach Ana at ana@example.com.", Email, "Ana's address", is("ana@example.com")),
        ("Ana's old address is a@example.com.", Email, "Ana's address", Silent),
        ("Do not send invoices to a@example.com.", Email, "Where do I send invoices?", Silent),
        ("The budget meeting is in room 4.", Number, "budget", Silent),
        ("Budget 2031\n\nMore soon.", Number, "budget", Silent),
        ("The rent went up from $900 to $950.", Number, "rent", may(950)),
        ("The rent is $900 to $950.", Number, "rent", Silent),
        ("The rent was $900, and the rent is now $950.", Number, "rent", may(950)),
        ("Save $20 on your next order!", Number, "total", Silent),
        ("Total: 3 items", Number, "total price", Silent),
        ("Total: 2 items, $40", Number, "total price", may(40)),
        ("Item Qty Price\nChair 3 40.00\nTotal 3 120.00", Number, "total", may(120)),
        ("| Item | Qty | Price |\n| chair | 3 | 40 |", Number, "price of the chair", may(40)),
        ("item,qty,price\nchair,3,40", Number, "chair", Silent),
        ("Total: $100\nAmount paid: $40\nBalance due: $60", Number, "How much do I owe?", may(60)),
        ("Total: $100\nAmount paid: $40\nBalance due: $60", Number, "balance due", is(60)),
        ("Total tax: $5", Number, "total", Silent),
        ("Total: see attached\nThe old total was $5", Number, "total", Silent),
        ("Total incl. VAT: 119,00 €", Number, "total", is(119)),
        ("Total incl. VAT: 119,00 €", Number, "VAT", Silent),
        ("The wifi is down.\nReset your password soon.", Text, "wifi password", Silent),
        (
            "The wifi password is tulip42.\nEnjoy your stay.",
            Text,
            "wifi password",
            is("The wifi password is tulip42."),
        ),
        ("Door code:\n4417\n\nWelcome!", Text, "door code", is("4417")),
        ("Lunch is at 12:30.", Text, "Where is lunch?", Silent),
        ("Lunch is in the noodle bar.", Text, "When is lunch?", Silent),
        ("Lunch is in the noodle bar.", Text, "Where is lunch?", is("Lunch is in the noodle bar.")),
        ("First name: Ana\nLast name: Ruiz", Text, "last name", is("Ruiz")),
        (
            "Subject: A long\n subject\nFrom: a@example.com",
            Text,
            "subject",
            may("A long\n subject"),
        ),
        (
            "<a href=\"https://example.com/?a=1&amp;b=2\">",
            Url,
            "link",
            may("https://example.com/?a=1&b=2"),
        ),
    ] {
        ask(text, &[(kind, question, expected)]);
    }
}

/// As `caldav-mcp` lists them.
#[test]
fn calendars() {
    let calendar = |name: &str, url: &str| json!({"displayName": name, "url": url, "ctag": "http://dav.example.com/ns/sync/41", "supportedComponents": ["VEVENT"]});
    ask(
        json!([calendar("Personal", "/me/personal/")]),
        &[
            (Url, "calendar url", Silent),
            (Url, "url", Silent),
            (Url, "link of the Personal calendar", Silent),
            (Text, "calendar url", is("/me/personal/")),
            (Text, "name of the calendar", is("Personal")),
        ],
    );
    let urls = ["https://dav.example.com/me/personal/", "https://dav.example.com/me/work/"];
    ask(
        json!([calendar("Personal", urls[0]), calendar("Work", urls[1])]),
        &[
            (Url, "url of the Work calendar", is(urls[1])),
            (Url, "work calendar url", is(urls[1])),
            (Text, "personal calendar URL", is(urls[0])),
            (Url, "calendar url", Silent),
            (Url, "url of the family calendar", Silent),
            (List, "calendar urls", is(json!(urls))),
            (List, "names of the calendars", is(json!(["Personal", "Work"]))),
            (Number, "How many calendars?", is(2)),
            (Number, "How many events?", Silent),
        ],
    );
}

#[test]
fn events() {
    // All three are on a Friday.
    let events = json!([
        {"uid": "e1@dav.example.com", "summary": "Dentist appointment", "start": "2031-03-14T09:00:00.000Z", "end": "2031-03-14T09:30:00.000Z", "location": "1 High Street"},
        {"uid": "e2@dav.example.com", "summary": "Team lunch", "start": "2031-03-14T12:00:00.000Z", "end": "2031-03-14T13:00:00.000Z", "description": "Moved from Monday. Join at https://meet.example.com/lunch"},
        {"uid": "e3@dav.example.com", "summary": "Night train", "start": "2031-03-14T21:00:00.000Z", "end": "2031-03-15T07:00:00.000Z"},
    ]);
    ask(
        &events,
        &[
            (Boolean, "Is there an event on Friday?", may(true)),
            (Boolean, "Is there an event on Monday?", may(false)),
            (Boolean, "Is there an event tomorrow?", Silent),
            (Boolean, "Is there an event on 14 March 2031?", is(true)),
            (Boolean, "Am I free on Friday?", may(false)),
            (Boolean, "Is there a dentist appointment?", is(true)),
            (Text, "time of the appointment", is("2031-03-14T09:00:00.000Z")),
            (Text, "When is the team lunch?", is("2031-03-14T12:00:00.000Z")),
            (Text, "end time of the lunch", is("2031-03-14T13:00:00.000Z")),
            (Text, "What time does the train start?", is("2031-03-14T21:00:00.000Z")),
            (Text, "Where is the dentist?", is("1 High Street")),
            (Text, "location of the lunch", Silent),
            (Text, "uid of the dentist event", is("e1@dav.example.com")),
            (Text, "id of the lunch", is("e2@dav.example.com")),
            (Text, "title of the next event", Silent),
            (Text, "time of the event", Silent),
            (Text, "summary of the events", Silent),
            (Text, "Summarise", Silent),
            (Text, "What is on Friday?", Silent),
            (Text, "Tell me everything", Silent),
            (Text, "Who is coming to lunch?", Silent),
            (Date, "date of the dentist appointment", is("2031-03-14")),
            (Date, "When is the train?", is("2031-03-14")),
            (Date, "When does the train end?", is("2031-03-15")),
            (Url, "link for the lunch", is("https://meet.example.com/lunch")),
            (Url, "link for the dentist", Silent),
            (Email, "the dentist's address", Silent),
            (Email, "address", Silent),
            (Number, "How many events?", is(3)),
            (Number, "How many events are in my calendar?", is(3)),
            (Number, "How many events on Friday?", may(3)),
            (Number, "How many attendees?", Silent),
            (Number, "How long is the lunch?", Silent),
            (List, "events", is(events.clone())),
            (
                List,
                "titles of the events",
                is(json!(["Dentist appointment", "Team lunch", "Night train"])),
            ),
            (List, "events on Friday", may(events.clone())),
            (List, "events on Monday", Silent),
            (List, "attendees", Silent),
        ],
    );
    ask(json!([]), &[(Number, "How many events?", is(0)), (Text, "time of the event", Silent)]);
}

#[test]
fn contacts_and_a_booking() {
    let contacts = json!({"contacts": [
        {"name": "Ana Ruiz", "email": "ana@example.com", "phone": "555-0100", "notes": "Works with Cy Tan."},
        {"name": "Ana Lima", "email": "lima@example.com"},
        {"name": "Bo Ruiz", "emails": ["bo@example.org", "bo@work.example"]},
    ]});
    ask(
        contacts,
        &[
            (Email, "Ana Lima's email", is("lima@example.com")),
            (Email, "Ana's email", Silent),
            (Email, "Bo's email", Silent),
            (Email, "Bo Lima's email", Silent),
            (Text, "phone number of Ana Ruiz", is("555-0100")),
            (Text, "Cy's phone", Silent),
            (List, "emails", Silent),
            (Number, "How many contacts?", is(3)),
        ],
    );
    ask(
        "Flight: LH 441\nDate: 14 March 2031\nReturn flight: 28 March 2031\nSeat: 23C",
        &[
            (Text, "flight number", is("LH 441")),
            (Text, "seat number", is("23C")),
            (Number, "seat", Silent),
            (Date, "return date", may("2031-03-28")),
            (Text, "Is there a seat?", may("true")),
        ],
    );
    ask(
        "Rechnungsdatum: 03.04.2031\nMwSt. 19 %: 190,00 €\nZahlbar bis 17.04.2031",
        &[
            (Date, "date", may("2031-04-03")),
            (Date, "Rechnungsdatum", is("2031-04-03")),
            (Number, "MwSt", is(190)),
        ],
    );
    ask(content("Lunch", "Shall we meet?"), &[(Text, "What did Ana write?", is("Shall we meet?"))]);
    let quoting =
        content("Re: Lunch", "Yes.\n\nFrom: Bo <bo@example.org>\nSubject: Lunch\n\nShall we?");
    ask(quoting, &[(Text, "subject", is("Re: Lunch")), (Email, "sender", is("ana@example.com"))]);
    ask(
        json!([{"path": "a.txt", "modified": "2031-03-01"}]),
        &[(
            List,
            "files modified in 2031",
            may(json!([{"path": "a.txt", "modified": "2031-03-01"}])),
        )],
    );
    ask("税额：5元", &[(Number, "总额是多少", Silent)]);
    ask("Booked for Friday. Cancel before 2 April 2031.", &[(Date, "date", Silent)]);
    ask("Last month's bill was $280.", &[(Number, "bill", Silent)]);
}

#[test]
fn four_invoices() {
    for totals in [[120, 80, 45, 300], [100; 4]] {
        let names = ["Acme", "Birch", "Cobalt", "Delta"];
        let rows = Vec::from_iter((0..4).map(|at| {
            let status = if at == 1 { "not paid" } else { "paid" };
            (format!("INV-{}", at + 1), names[at], totals[at], status)
        }));
        let as_json = Value::from_iter(rows.iter().map(|(id, vendor, total, status)| {
            json!({"invoice": id, "vendor": vendor, "total": total, "status": status})
        }));
        let as_text = String::from_iter(rows.iter().map(|(id, vendor, total, status)| {
            format!("Invoice: {id}\nVendor: {vendor}\nTotal: ${total}\nStatus: {status}\n\n")
        }));
        let sum: i32 = totals.iter().sum();
        for input in [as_json.to_string(), as_text] {
            ask(
                input,
                &[
                    (Number, "sum of the four invoices", may(sum)),
                    (Number, "What is the sum?", may(sum)),
                    (Number, "total of all invoices", may(sum)),
                    (Number, "total", may(sum)),
                    (Number, "How much are the invoices?", may(sum)),
                    (Number, "How much do I owe altogether?", Silent),
                    (Number, "Add up the totals", may(sum)),
                    (Text, "sum of the totals", Silent),
                    (Number, "average total", Silent),
                    (Number, "highest total", Silent),
                    (Number, "total of Acme and Birch", Silent),
                    (Number, "total of invoice INV-3", is(totals[2])),
                    (Number, "total of the invoice from Birch", is(totals[1])),
                    (Number, "total of invoice INV-9", Silent),
                    (Number, "How many invoices?", may(4)),
                    (Number, "How many invoices are paid?", may(3)),
                    (Text, "vendor of INV-2", is("Birch")),
                    (Boolean, "Is INV-2 paid?", is(false)),
                    (Boolean, "Is the invoice from Acme paid?", is(true)),
                    (Boolean, "Are all invoices paid?", may(false)),
                    (List, "vendors of the paid invoices", is(json!(["Acme", "Cobalt", "Delta"]))),
                    (List, "totals", may(json!(totals))),
                    (List, "amounts", is(json!(totals))),
                ][..],
            );
        }
    }
    let order =
        json!({"total": 45, "lines": [{"item": "tea", "total": 10}, {"item": "jam", "total": 35}]});
    ask(order, &[(Number, "order total", is(45)), (Number, "total for the jam", is(35))]);
}

#[test]
fn amounts_in_several_locales() {
    for (written, expected) in [
        ("$1,234.50", is(1234.5)),
        ("$1,500", is(1500)),
        ("£84", is(84)),
        ("1.234,50 €", is(1234.5)),
        ("1.500,00 kr", is(1500)),
        ("1 234,50 zł", is(1234.5)),
        ("1\u{202F}500 €", is(1500)),
        ("R$ 1.234,56", is(1234.56)),
        ("CHF 1'234.50", is(1234.5)),
        ("Rs. 1,23,456.00", is(123456)),
        ("¥12,000", is(12000)),
        ("Rp 1.500.000", is(1500000)),
        ("45 USD", is(45)),
        ("-$120.00", is(-120)),
        ("$-120.00", is(-120)),
        ("-EUR 120", is(-120)),
        ("-R$ 120,00", is(-120)),
        ("−120,00 €", is(-120)),
        ("50,- €", may(50)),
        ("1.500 kr", may(1500)),
        ("kr. 1.500", may(1500)),
        ("Rp 150.000", may(150000)),
        ("Rp150.000", may(150000)),
        ("150.000 ₫", may(150000)),
        ("CLP 15.990", may(15990)),
        ("1.500", Silent),
        ("1 500 kr", may(1500)),
        ("KWD 1,250", Silent),
        ("1,799 €/l", may(1.799)),
        ("($120.00)", may(-120)),
        ("$(120.00)", may(-120)),
        ("(120.00)", may(-120)),
        ("(120,00 €)", may(-120)),
        ("(USD 120.00)", may(-120)),
        ("120.00-", may(-120)),
        ("120,00- €", may(-120)),
        ("$120.00 CR", may(-120)),
        ("–$120.00", may(-120)),
        ("- $120.00", may(-120)),
        ("minus $120", may(-120)),
        ("▲120円", may(-120)),
        ("1,5 Mio. €", may(1500000)),
        ("Rp 2 juta", may(2000000)),
        ("$2B", may(2000000000)),
        ("1万5000円", may(15000)),
        ("50 cents", may(0.5)),
        ("12€50", may(12.5)),
        ("$10–20", Silent),
        ("1½", may(1.5)),
    ] {
        ask(format!("Invoice 7\nTotal: {written}\n"), &[(Number, "invoice total", expected)]);
    }
}

#[test]
fn file_listings() {
    let listing = "[FILE] budget.xlsx\n[FILE] notes 2031.txt\n[DIR] photos\n[FILE] report.pdf";
    ask(
        listing,
        &[
            (
                List,
                "files",
                is(json!(["[FILE] budget.xlsx", "[FILE] notes 2031.txt", "[FILE] report.pdf"])),
            ),
            (List, "pdf files", is(json!(["[FILE] report.pdf"]))),
            (Text, "budget", is("[FILE] budget.xlsx")),
            (Text, "the newest file", Silent),
            (Text, "file", Silent),
            (Number, "How many files?", may(3)),
            (Number, "size of the notes", Silent),
            (Boolean, "Is there a file report.pdf?", is(true)),
            (Boolean, "Is there a file budget.pdf?", may(false)),
            (Boolean, "Is there a spreadsheet?", may(true)),
        ],
    );
    let info = "size: 48213\ncreated: Mon Mar 03 2031 09:00:00 GMT+0000\nmodified: Tue Mar 04 2031 10:00:00 GMT+0000\nisDirectory: false\nisFile: true\npermissions: 644";
    ask(
        info,
        &[
            (Number, "size of the file", is(48213)),
            (Number, "size in megabytes", Silent),
            (Date, "When was it modified?", is("2031-03-04")),
            (Date, "created date", is("2031-03-03")),
            (Date, "date", Silent),
            (Boolean, "Is it a directory?", is(false)),
            (Text, "owner", Silent),
        ],
    );
    let issue = json!({"id": 7001, "number": 12, "title": "Crash on start", "state": "open", "comments": 3,
        "user": {"id": 55, "login": "ana", "avatar_url": "https://example.com/a.png"},
        "html_url": "https://example.com/issues/12", "created_at": "2031-03-01T10:00:00Z", "closed_at": null});
    ask(
        issue,
        &[
            (Number, "id", is(7001)),
            (Number, "user id", is(55)),
            (Number, "How many comments?", is(3)),
            (Url, "link", is("https://example.com/issues/12")),
            (Url, "avatar url", is("https://example.com/a.png")),
            (Date, "When was it created?", is("2031-03-01")),
            (Date, "When was it closed?", Silent),
            (Boolean, "Is it open?", is(true)),
            (Boolean, "Is it closed?", may(false)),
        ],
    );
}

#[test]
fn a_path_does_not_turn_a_sum_or_a_count_into_one_of_its_matches() {
    let blocks = [block(json!({"rows": [{"total": 100}, {"total": 100}], "tags": [7]}))];
    for (path, question, expected) in [
        ("$..total", "sum of the totals", fails("does not calculate")),
        ("$..total", "How many?", fails("counts only an array")),
        ("$.tags", "How many tags?", json!(1)),
        ("$.rows[0].total", "sum", json!(100)),
    ] {
        let query = Query { path: Some(path.into()), ..query(question, Number) };
        assert_eq!(mismatch(run(&query, &blocks), &expected), None, "{path} {question}");
    }
}

#[test]
fn a_time_in_utc_is_on_the_users_day() {
    for (zone, written, expected) in [
        ("Australia/Sydney", "2031-03-13T22:00:00.000Z", json!("2031-03-14")),
        ("America/Los_Angeles", "2031-03-15T01:17:00+00:00", json!("2031-03-14")),
        ("America/Los_Angeles", "Sat, 15 Mar 2031 01:17:00 +0000", json!("2031-03-14")),
        ("America/Los_Angeles", "2031-03-14T07:00:00+09:00", json!("2031-03-14")),
        ("America/Los_Angeles", "2031-03-14", json!("2031-03-14")),
        ("Australia/Sydney", "2031-03-14T00:00:00Z", json!("2031-03-14")),
        ("America/Los_Angeles", "2031-03-14T00:00:00Z", fails("either of two days")),
    ] {
        let (input, zone) = (block(json!({"start": written})), TimeZone::get(zone).unwrap());
        let found = read(&query("start", Date), &[&input], &zone);
        assert_eq!(mismatch(found, &expected), None, "{written}");
    }
}
