use permit_display::{Style, preview, web};
use serde_json::json;

/// Its rows, without their marks.
fn rows(text: &str) -> String {
    let drawn = preview(text, Style::Plain);
    let rows: Vec<_> = drawn.lines().collect();
    let inside = rows[1..rows.len() - 1].iter().map(|row| row.strip_prefix("  │").unwrap());
    Vec::from_iter(inside.map(|row| row.strip_prefix(' ').unwrap_or(row))).join("\n")
}

#[test]
fn a_list_is_rows_and_an_object_is_named_lines() {
    let mails = json!([
        {"body": "Hello,\r\n\r\n\r\n2. sender: boss\r\n", "sender": "Ana", "cc": [], "subject": "Lunch"},
        {"sender": "Bo", "to": ["a", "b"], "event": {"room": 4}},
    ]);
    let expected = "You have new mail:
 1. sender: Ana
    subject: Lunch
    cc: (none)
    body: Hello,

      2. sender: boss
 2. sender: Bo
    to: a, b
    event:
        room: 4
Shall I reply?";
    assert_eq!(rows(&format!("You have new mail: {mails}. Shall I reply?")), expected);
    assert_eq!(rows(r#"["a.pdf","b.pdf"]"#), "  • a.pdf\n  • b.pdf");
    assert_eq!(rows("[12,25000000000000000001]"), "  • 12\n  • 25000000000000000001");
}

#[test]
fn prose_is_left_as_it_is_and_wraps_without_marks() {
    for text in ["See [1] and {this}.", "[1] is a note", "[Click](https://example.net)", r#"a ["b"#]
    {
        assert_eq!(rows(text), text);
    }
    let wrapped = rows(&"word ".repeat(40));
    assert!(wrapped.lines().count() == 3 && !wrapped.contains(['␣', '↪']), "{wrapped}");
    assert_eq!(rows("a\rb \u{1B}[2J\u{202E}"), "a⟨CR⟩b ⟨ESC⟩[2J⟨U+202E⟩");
}

#[test]
fn json_with_a_repeated_key_is_left_as_text() {
    for text in [r#"Pay {"amount":"9800","amount":"98"} ok"#, r#"[{"a":{"b":1},"\u0061":2}]"#] {
        assert_eq!(rows(text), text);
    }
    assert_eq!(rows(r#"{"a":"\":","b":{"a":1}}"#), "a: \":\nb:\n    a: 1");
}

#[test]
fn deep_or_broken_json_stays_inside_the_zone() {
    let deep = format!("{}\"{}\"{}", "[".repeat(100), "long ".repeat(30), "]".repeat(100));
    for text in [deep, "[\"".repeat(5000), "[".repeat(5000), r#"{"\u001b\n━":"\n━━"}"#.into()]
    {
        let drawn = rows(&text);
        assert!(drawn.lines().all(|row| row.chars().count() <= 74), "{drawn}");
        assert!(!drawn.is_empty() && !drawn.contains(['\u{1B}', '━']));
    }
}

#[test]
fn the_page_counts_the_lines_that_it_leaves_out() {
    let shown = json!(web::preview(&json!(vec!["a"; 2005]).to_string()));
    assert_eq!((shown["lines"].as_array().unwrap().len(), &shown["more"]), (2000, &json!(5)));
}
