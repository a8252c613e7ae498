//! Each of these would run for hours or fill memory if its bound were missing.

use crate::paths::at;
use crate::*;

const KINDS: [Kind; 7] =
    [Kind::Text, Kind::List, Kind::Email, Kind::Url, Kind::Number, Kind::Date, Kind::Boolean];

#[test]
fn a_path_that_asks_for_too_much_is_stopped() {
    let deep = format!("{}1{}", "[".repeat(120), "]".repeat(120));
    let wide = json!(vec![1; 5000]).to_string();
    let long = json!(["a".repeat(1 << 20)]).to_string();
    let patterns = json!((0..100).map(|n| n.to_string()).collect::<Vec<_>>()).to_string();
    for (document, path, reason) in [
        (&deep, format!("${}", "..*".repeat(12)), "steps"),
        (&deep, format!("${}", "[0,0,0,0,0,0,0,0,0,0]".repeat(20)), "steps"),
        (&wide, "$[?$[?$[?$.*]]]".into(), "steps"),
        (&long, "$[0,0,0,0,0,0,0,0,0]".into(), "narrow the path"),
        (&long, "$[?match(@,'((a{99}){99}){99}')]".into(), "too large"),
        (&long, "$[?search(@,'.{0,200}b')]".into(), "steps"),
        (&long, "$[?search('a',@)]".into(), "too large"),
        (&patterns, "$[?match('a',@)]".into(), "regular expressions"),
    ] {
        let found = run(&at(&path, None), &[block(document)]);
        assert_eq!(mismatch(found, &fails(reason)), None, "{path}");
    }
}

#[test]
fn deep_json_is_read_or_taken_as_text() {
    let nest = |inner: &str, depth| format!("{}{inner}{}", "[".repeat(depth), "]".repeat(depth));
    let twice = nest(&json!(nest("\"bo@example.org\"", 126)).to_string(), 126);
    for text in [twice, nest("\"bo@example.org\"", 100_000)] {
        check(text, Kind::Email, &[("address", json!("bo@example.org"))]);
    }
}

#[test]
fn repetitive_text_costs_no_more_than_its_length() {
    for piece in ["a@", "a://", "1;", "1 ", "111 ", "a.", ". ", "A: 1\n", "http://a.b/(", "a:"] {
        let text = piece.repeat((100 << 10) / piece.len());
        let blocks = [block(json!({"body": text}))];
        for kind in KINDS {
            let reason = run(&query("the fee of Zoe", kind), &blocks).unwrap_err();
            assert!(reason.contains("\"zoe\""), "{piece} {kind:?}: {reason}");
        }
    }
}

#[test]
fn a_full_block_and_a_thousand_blocks_are_read() {
    let filler = format!("{}\n", "x".repeat(1023)).repeat(8191);
    check(filler + "Total: 12", Kind::Text, &[("total", json!("12"))]);
    let blocks: Vec<_> = (0..1000).map(|n| block(format!("Order: A{n}\nTotal: {n}"))).collect();
    let found = run(&query("total of order A777", Kind::Number), &blocks);
    assert_eq!(found, Ok(Found { value: json!(777), used: vec![777] }));
}

#[test]
fn too_much_input_is_refused_unless_it_is_the_whole_store() {
    let (small, large) = (block(json!({"a": 1})), block("x".repeat(8 << 20)));
    let blocks: Vec<_> = [&small].into_iter().chain([&large; 999]).collect();
    assert!(read(&at("$.a", None), &blocks, &TimeZone::UTC).unwrap_err().contains("64 MiB"));
    assert_eq!(
        read(&Query { from: vec![], ..at("$.a", None) }, &blocks, &TimeZone::UTC).unwrap().value,
        1
    );
    let objects = block(format!("[{}1]", "{},".repeat(600_000)));
    assert!(
        read(&at("$[0]", None), &[&objects], &TimeZone::UTC).unwrap_err().contains("JSON values")
    );
}
