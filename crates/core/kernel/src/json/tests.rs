use super::*;
use serde_json::json;

#[test]
fn a_number_is_inexact_only_if_its_value_would_change() {
    let exact = "0 -0 -0.0 1.10 1e2 1E+22 0e999 18446744073709551615 -9223372036854775808 \
                 0.30000000000000004 1.7976931348623157e308 5e-324 12.500000000000000000000";
    for number in exact.split(' ') {
        assert!(!is_inexact(number), "{number}");
        assert!(parse(number).unwrap().is_number(), "{number}");
    }
    let inexact = "25000000000000000001 0.123456789012345678 18446744073709551616 1e400 1e-400 \
                   -9223372036854775809 100000000000000000000000 9007199254740993.0 \
                   1e99999999999999999999";
    for number in inexact.split(' ') {
        assert_eq!(parse(&format!("[{number}]")).unwrap(), json!([number]));
        assert_eq!(
            marked(&parse_arguments(&format!(r#"{{"a":[{number}]}}"#)).unwrap()),
            Some(number)
        );
    }
    for other in ["000000000000000000000001", "1.2.3.4.5.6.7.8.9.10", "2031-04-09-12-00-00", "e"] {
        assert!(!is_inexact(other) && parse(other).is_err(), "{other}");
    }
}

#[test]
fn whatever_we_write_is_read_back_as_it_was() {
    let mut bits = 1_u64;
    for _ in 0..5000 {
        bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let value = json!([f64::from_bits(bits), bits, bits.cast_signed(), bits as f64 / 1e17]);
        assert_eq!(parse(&value.to_string()).unwrap(), value);
    }
}

#[test]
fn strings_and_other_places_are_left_alone() {
    let text = r#"{"a":{"x":1e400},"b":[{"c":"\"}1e400\\"},{"c":1e400}],"c":1e400}"#;
    let quoted = quote_inexact(text.as_bytes(), |path| path == [b"b", b"c"]);
    assert_eq!(str::from_utf8(&quoted).unwrap(), text.replace(":1e400}]", r#":"1e400"}]"#));
    let answer = br#"{"logprob":-0.10000000000000001,"content":[{"input":{"n":1e400}}]}"#;
    let answer = parse_completion(answer).unwrap();
    assert_eq!((&answer["logprob"], marked(&answer)), (&json!(-0.1), Some("1e400")));
    let quoted = quote_for_javascript("[9007199254740991, -9007199254740993, 0.5]");
    assert_eq!(quoted, r#"[9007199254740991, "-9007199254740993", 0.5]"#);
}

#[test]
fn half_a_character_becomes_the_replacement_character() {
    let text = r#"["a\ud83d", "\uDE00\ud83d\ud83d\ude00", "\\ud83d", "\ud83d\n"]"#;
    let whole = json!(["a\u{fffd}", "\u{fffd}\u{fffd}😀", "\\ud83d", "\u{fffd}\n"]);
    assert_eq!(parse(text).unwrap(), whole);
    for end in 0..text.len() {
        assert!(parse(text.get(..end).unwrap()).is_err());
    }
}

#[test]
fn a_member_is_found_by_its_whole_path() {
    let text = br#"{"b":1,"c":"\"a\":{\"b\":2}","a":{"x":{"b":3},"b": [4,{"b":"]"}],"y":5}}"#;
    assert_eq!(&text[member(text, &[b"a", b"b"]).unwrap()], br#" [4,{"b":"]"}]"#);
    assert_eq!(member(text, &[b"a", b"c"]), None);
}
