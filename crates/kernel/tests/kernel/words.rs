//! Word splitting, on every substring of each text.

use permit_kernel::words::{cores, is_typed_value};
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
