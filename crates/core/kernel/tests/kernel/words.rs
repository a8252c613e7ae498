//! Word splitting, on every substring of each text.

use permit_kernel::words::{self, cores, is_typed_value, reads_as_number};
use std::collections::BTreeSet;

fn typed_values(text: &str) -> BTreeSet<&str> {
    let places = || (0..=text.len()).filter(|at| text.is_char_boundary(*at));
    let parts = places().flat_map(|start| places().filter_map(move |end| text.get(start..end)));
    parts.filter(|part| is_typed_value(text, part)).collect()
}

#[test]
fn exactly_these_values_are_typed() {
    let cases: &[(&str, &[&str])] = &[
        ("ab cd", &["ab", "cd", "ab cd"]),
        ("\tab\u{a0}c\r\n", &["ab", "c", "ab\u{a0}c"]),
        ("(a).", &["a", "a)", "a).", "(a", "(a)", "(a)."]),
        ("['a", &["a", "'a", "['a"]),
        // Nothing is shed at the wrong end of a word, or inside it.
        (".a(", &[".a("]),
        ("a(b)c", &["a(b)c"]),
        ("-5%", &["-5%"]),
        ("«é»", &["é", "«é", "é»", "«é»"]),
        ("京都へa", &["京都", "へ", "a", "京都へ", "へa", "京都へa"]),
        ("a、1", &["a", "a、", "1", "a、1"]),
        ("1、a", &["1", "1、", "a", "1、a"]),
        ("1，2", &["1，2"]),
        // A script that is written with spaces does not start a word.
        ("aбβ", &["aбβ"]),
        ("か\u{3099}a", &["か\u{3099}", "a", "か\u{3099}a"]),
        ("ｶﾞｰa", &["ｶﾞｰ", "a", "ｶﾞｰa"]),
    ];
    for (text, values) in cases {
        assert_eq!(typed_values(text), values.iter().copied().collect(), "{text:?}");
    }
}

#[test]
fn cores_shed_all_that_a_word_could() {
    let found: Vec<_> = cores("(\"Bo\") <bo@example.com>, 京都へ -5. ...").collect();
    assert_eq!(found, ["Bo", "bo@example.com", "京都", "へ", "-5", ""]);
}

#[test]
fn the_cores_of_every_typed_value_are_a_run_of_its_blocks() {
    for text in
        ["say (\"see you!\") now", "请发给bo@example.com。 「好」", "a ... (b) 'c'", "コーヒー、を"]
    {
        let all: Vec<_> = cores(text).collect();
        for value in typed_values(text) {
            let run: Vec<_> = cores(value).collect();
            assert!(all.windows(run.len()).any(|window| window == run), "{value:?} in {text:?}");
        }
    }
}

#[test]
fn one_word_is_short_and_has_nothing_that_could_part_or_hide_words() {
    let (longest, han) = ("x".repeat(256), "字".repeat(20));
    for word in ["", "ana@example.com", "/home/ana/notes.txt", "Müller", &longest, &han] {
        assert!(words::is_one_word(word), "{word:?}");
    }
    let (too_long, sentence) = (longest.clone() + "x", han.clone() + "字");
    for text in [
        "two words",
        "a\nb",
        "a\u{a0}b",
        "a\u{200b}b",
        "a\u{2800}b",
        "a\u{3164}b",
        "a\u{e0041}",
        "a\u{1b}",
        &too_long,
        &sentence,
    ] {
        assert!(!words::is_one_word(text), "{text:?}");
    }
}

#[test]
fn amounts_read_as_numbers_however_they_are_written() {
    for amount in [
        "7",
        "-7",
        "+7",
        ".5",
        "19.90",
        "1,000.50",
        "1'000",
        "1_000",
        "1e3",
        "2.5E-3",
        "$120",
        "($120.00)",
        "120€",
        "EUR100",
        "100kr",
        "250USDC",
        "USDC250",
        "0.5ether",
        "1.5million",
        "1500рублей",
        "5万5000円",
        "1/2",
        "5k",
        "50%",
        "١٠٠",
        "１００円",
    ] {
        assert!(words::reads_as_number(amount), "{amount}");
    }
    for name in [
        "",
        "seven",
        "INV-1042",
        "a1@b.c",
        "2031-04-09",
        "DE89ABCD0013",
        "report2.docx",
        "img1.png",
        "2031-report.pdf",
    ] {
        assert!(!words::reads_as_number(name), "{name}");
    }
}

#[test]
fn a_hexadecimal_amount_is_a_number_and_an_address_is_not() {
    for amount in ["0x1F", "-0X1f", "0x2386f26fc10000"] {
        assert!(reads_as_number(amount), "{amount}");
    }
    assert!(!reads_as_number(&format!("0x{}", "1f".repeat(20))));
}
