use crate::*;

#[test]
fn text_is_the_named_value_or_the_best_passage() {
    check(
        MAIL,
        Kind::Text,
        &[
            ("What is the subject?", json!("Invoice 1042")),
            ("Who is the sender?", json!("Ana Lima <ana@example.com>")),
            (
                "What does it say about chairs?",
                json!(
                    "Thank you for your order of 3 chairs. The payment for this invoice is due\non December 1, 2026."
                ),
            ),
            ("What does it say?", json!(MAIL)),
            ("the wifi password", fails("not found: \"wifi\", \"password\"")),
        ],
    );
    check(
        inbox(),
        Kind::Text,
        &[
            ("id of the lunch mail", json!("m2")),
            ("body of the logo mail", json!("Hi,\n\nThree drafts are attached.\nAna")),
            ("count", json!("3")),
            ("subject", fails("more than one")),
        ],
    );
    check(inbox(), None, &[("count", json!(3))]);
    let notes = "Ana likes green tea\nBo likes coffee\nThe shed is green\n我下周去京都开会";
    check(
        notes,
        None,
        &[
            ("tea green", json!("Ana likes green tea")),
            ("What does Bo like?", json!("Bo likes coffee")),
            ("京都会议", json!("我下周去京都开会")),
            ("What does Cy like?", fails("\"cy\"")),
        ],
    );
}

#[test]
fn a_list_is_of_what_the_question_names_first() {
    let messages = &inbox()["messages"];
    check(
        inbox(),
        Kind::List,
        &[
            ("the messages", messages.clone()),
            ("all mails", messages.clone()),
            ("messages about lunch", json!([messages[1]])),
            ("subjects of the messages", json!(["Logo drafts", "Team lunch", "Budget"])),
            ("ids of the messages from Ana", json!(["m1", "m3"])),
            ("senders", json!(["ana@example.com", "bo@example.org"])),
            ("unread messages", fails("\"unread\"")),
            ("messages not from Ana", fails("negation")),
        ],
    );
    check(
        MAIL,
        Kind::List,
        &[
            ("recipients", json!(["bo@example.org", "cy@example.org"])),
            ("all links", json!(["https://example.com/pay?id=1042", "https://example.com/stop"])),
        ],
    );
    let mails = "From: a@example.com\nSubject: Tea\n\nHi\n\nFrom: b@example.com\nSubject: Jam";
    check(
        mails,
        Kind::List,
        &[
            ("emails about tea", json!(["From: a@example.com\nSubject: Tea\n\nHi"])),
            ("subjects", json!(["Tea", "Jam"])),
        ],
    );
    check(
        "Ask a@example.com or b@example.com.",
        Kind::List,
        &[
            ("all emails", json!(["a@example.com", "b@example.com"])),
            ("email addresses", json!(["a@example.com", "b@example.com"])),
        ],
    );
    check(
        "Guests:\n- Ana\n- Bo\n\nTasks:\n1. Buy tea\n2. Bake",
        Kind::List,
        &[("guests", json!(["Ana", "Bo"])), ("list the tasks", json!(["Buy tea", "Bake"]))],
    );
    check(
        "[FILE] a.txt\n[DIR] docs\n[FILE] b.txt\n",
        Kind::List,
        &[
            ("the files", json!(["[FILE] a.txt", "[FILE] b.txt"])),
            ("all lines", json!(["[FILE] a.txt", "[DIR] docs", "[FILE] b.txt"])),
        ],
    );
}

#[test]
fn used_names_only_the_blocks_that_the_value_came_from() {
    let blocks = [block("Nothing here"), block(MAIL), block("See https://example.org/x")];
    assert_eq!(run(&query("sender", Kind::Email), &blocks).unwrap().used, [1]);
    assert_eq!(run(&query("links", Kind::List), &blocks).unwrap().used, [1, 2]);
    assert_eq!(run(&query("chairs", None), &blocks).unwrap().used, [1]);
    assert!(run(&query("chairs", None), &[]).unwrap_err().contains("nothing to read"));
}

#[test]
fn the_whole_store_never_gives_a_value_that_no_word_points_to() {
    let blocks = [block("Write to bo@example.org about the boiler")];
    let ask = |question| run(&Query { from: vec![], ..query(question, Kind::Email) }, &blocks);
    assert_eq!(ask("boiler contact").unwrap().value, "bo@example.org");
    assert!(ask("dentist").is_err());
}

#[test]
fn structured_content_is_read_and_a_repeat_of_the_text_is_not_listed_twice() {
    let with = |text: &str, structured: Value| {
        [Payload { extra: Some(json!({"structured": structured}).to_string()), ..block(text) }]
    };
    let weather = with("Here is the weather.", json!({"humidity": 65, "temperature": 22.5}));
    assert_eq!(run(&query("temperature", Kind::Number), &weather).unwrap().value, 22.5);
    let listing = with("a\nb", json!({"content": "a\nb"}));
    assert_eq!(run(&query("lines", Kind::List), &listing).unwrap().value, json!(["a", "b"]));
}
