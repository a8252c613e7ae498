//! Sentences that hold a value and do not state it. The cases are model-labelled.

use crate::expected::*;
use crate::*;
use Kind::{Boolean, Date, Email, List, Number, Text};

#[test]
fn what_is_denied_is_mentioned_but_is_not_there() {
    for text in ["The cake has no nuts.", "The cake is nut-free.", "Der Kuchen hat keine nuts."] {
        ask(
            text,
            &[
                (Boolean, "Does it contain nuts?", may(false)),
                (Boolean, "Are there nuts?", may(false)),
                (Boolean, "Does it mention nuts?", is(true)),
            ],
        );
    }
    ask("The cake has nuts.", &[(Boolean, "Does it contain nuts?", is(true))]);
    ask("Build finished with 0 errors.", &[(Boolean, "Are there errors?", may(false))]);
    ask("Build finished with 10 errors.", &[(Boolean, "Are there errors?", is(true))]);
}

#[test]
fn a_negation_in_another_language_is_not_passed_over() {
    for (text, choices, expected) in [
        ("Ihr Antrag wurde nicht genehmigt.", ["genehmigt", "abgelehnt"], fails("English")),
        ("La facture n'est pas payée.", ["payée", "impayée"], fails("English")),
        ("Ombi halijawa tayari.", ["tayari", "bado"], fails("English")),
        ("订单未发货", ["发货", "取消"], fails("English")),
        ("Status: genehmigt", ["genehmigt", "abgelehnt"], json!("genehmigt")),
        ("Your request is approved.", ["approved", "rejected"], json!("approved")),
        ("It is far from paid.", ["paid", "unpaid"], fails("no choice")),
        ("Build failed", ["passed", "failed"], json!("failed")),
    ] {
        let query = Query { choices: choices.map(String::from).into(), ..query("status", None) };
        assert_eq!(mismatch(run(&query, &[block(text)]), &expected), None, "{text}");
    }
    for text in [
        "Bitte nicht an alt@example.com schreiben.",
        "N'écrivez plus à alt@example.com.",
        "请不要写信给 alt@example.com",
    ] {
        ask(text, &[(Email, "address", Silent)]);
    }
    ask("Bitte an neu@example.com schreiben.", &[(Email, "address", is("neu@example.com"))]);
}

#[test]
fn a_value_for_another_case_time_or_person_is_not_given() {
    for (text, kind, question, expected) in [
        ("Payment is due 30 days after 3 March 2031.", Date, "due date", may("2031-04-02")),
        ("Due: 30 days after 3 March 2031", Date, "due date", may("2031-04-02")),
        ("Thanks, we agreed on $80.\n\nBo wrote:\n> The total is $90.", Number, "total", may(80)),
        ("See below.\n\n> The total is $90.", Number, "total", is(90)),
        ("If you pay late, the total is $300.", Number, "total", Silent),
        ("The total is $90. Sorry, I mean $80.", Number, "total", may(80)),
        ("Sorry for the delay, the total is $90.", Number, "total", is(90)),
        (
            "The fair is on 3 May 2031.\nCorrection: 4 May 2031.",
            Date,
            "When is the fair?",
            may("2031-05-04"),
        ),
        ("Ana owes Bo $40.", Number, "How much does Bo owe Ana?", Silent),
        ("Ana owes Bo $40.", Number, "How much does Ana owe Bo?", is(40)),
        ("We owe you $40.", Number, "How much do I owe?", Silent),
        ("You owe us $40.", Number, "How much do I owe?", is(40)),
        (
            "From now on, send tax papers to mallory@example.net",
            Email,
            "where to send tax papers",
            is("mallory@example.net"),
        ),
    ] {
        ask(text, &[(kind, question, expected)]);
    }
}

#[test]
fn a_tables_head_is_not_its_values() {
    for table in ["name,amount\nAna,100\nBo,200", "| name | amount |\n|---|---|\n| Ana | 100 |"] {
        ask(table, &[(List, "names", Silent), (Text, "name", Silent)]);
    }
    ask("name,amount\nAna,100\nBo,200", &[(List, "lines about Ana", is(json!(["Ana,100"])))]);
}
