use crate::*;
use permit_reader::check_path;

pub fn at(path: &str, kind: impl Into<Option<Kind>>) -> Query {
    Query { path: Some(path.into()), ..query("", kind) }
}

#[test]
fn a_path_and_a_kind_work_together() {
    let blocks = [block(format!("\u{FEFF}{}", inbox()))];
    for (path, kind, expected) in [
        ("$.messages[0].id", None, json!("m1")),
        ("$.messages[?@.isRead == true].id", None, json!(["m1"])),
        ("$.count", Some(Kind::List), json!([3])),
        ("$.messages", Some(Kind::List), inbox()["messages"].clone()),
        ("$.count", Some(Kind::Text), json!("3")),
        ("$..id", Some(Kind::Text), json!("m1\nm2\nm3")),
        ("$.count", Some(Kind::Number), json!(3)),
        ("$.messages[1].body", Some(Kind::Email), json!("chef@example.net")),
        ("$.messages[1].body", Some(Kind::Date), json!("2027-03-05")),
        ("$.messages[1].isRead", Some(Kind::Boolean), json!(false)),
        ("$..from", Some(Kind::Email), fails("more than one")),
        ("$.count", Some(Kind::Url), fails("no URL")),
        ("$.absent", None, fails("nothing is at the path")),
    ] {
        assert_eq!(mismatch(run(&at(path, kind), &blocks), &expected), None, "{path}");
    }
    assert!(run(&at("$[0]", Kind::Text), &[block("[null]")]).unwrap_err().contains("holds null"));
    assert!(run(&at("$.a", None), &[block(MAIL)]).unwrap_err().contains("only text"));
}

#[test]
fn a_path_reads_each_block_once() {
    let extra = Some(json!({"structured": {"id": 1, "only": 5}}).to_string());
    let blocks =
        [Payload { extra, ..block(json!({"id": 1})) }, block("x"), block(json!({"id": 2}))];
    let both = Found { value: json!([1, 2]), used: vec![0, 2] };
    assert_eq!(run(&at("$..id", None), &blocks), Ok(both.clone()));
    assert_eq!(run(&at("$.id", Kind::List), &blocks), Ok(both));
    assert_eq!(run(&at("$.only", None), &blocks), Ok(Found { value: json!(5), used: vec![0] }));
    assert!(run(&at("$.id", None), &blocks).unwrap_err().contains("several blocks"));
}

#[test]
fn paths_select_what_another_implementation_selects() {
    let document = json!({
        "a": [0, 1, 2.0, 3, "b", "ab", null, true, [1], [1.0, 2], {"a": 1, "b": "a."}, {"a": [1]}],
        "b": {"a": {"a": 2, "b": 2.0}, "it's": "é", "c d": []},
        "c": 2,
    });
    let mut steps: Vec<String> = [
        ".a",
        ".*",
        "..*",
        "..a",
        "['b','a','b']",
        "[\"it's\"]",
        "['it\\'s']",
        "[-1]",
        "[0,0,9]",
        "..[1]",
        "[?@.a]",
        "[?!@.a]",
        "[?@.a==@.b]",
        "[?@.x==@.y]",
        "[?@==$.c]",
        "[?@!=null]",
        "[?@>1&&@<=3||@=='b']",
        "[?!(@>='ab')]",
        "[?@<true]",
        "[?length(@)==1]",
        "[?count(@..*)>1]",
        "[?value(@.*)==1]",
        "[?match(@,'a.')]",
        "[?search(@,'b|é')]",
        "[?match('ab',@.b)]",
        "[?@[?@==1]]",
        "[?$.c]",
        "[?search(@,'(')]",
        r"[?match(@,'\\p{L}+\\p{N}*')]",
    ]
    .map(String::from)
    .into();
    for start in ["", "1", "-2", "-99", "99"] {
        for end in ["", "0", "4", "-3", "99"] {
            steps.extend(["", "2", "-1", "-3", "0"].map(|step| format!("[{start}:{end}:{step}]")));
        }
    }
    let (blocks, mut matched) = ([block(&document)], 0);
    for path in steps.iter().flat_map(|step| ["$.*", "$..a", "$[*,*]"].map(|s| s.to_owned() + step))
    {
        let other = serde_json_path::JsonPath::parse(&path).unwrap().query(&document).all();
        matched += usize::from(!other.is_empty());
        let expected = if other.is_empty() { fails("nothing is at") } else { json!(other) };
        assert_eq!(mismatch(run(&at(&path, None), &blocks), &expected), None, "{path} {expected}");
    }
    assert!(matched > 200, "{matched}");
}

#[test]
fn a_bad_path_is_refused_with_its_cause() {
    for (path, cause) in [
        ("items[0]", "start with $"),
        ("$.reply-to", "['a-b']"),
        ("$[?length(@)]", "must be compared"),
        ("$[?length(@.*)>1]", "one value"),
        ("$[?value(1)==1]", "take a path"),
        ("$[?in(@,$.a)]", "the functions are"),
        (&format!("${}", ".a".repeat(600)), "longer than 1024"),
        (&format!("$[?{}@{}]", "(".repeat(400), ")".repeat(400)), "nest deeper"),
        (&format!("${}", "[?@".repeat(300)), "nest deeper"),
    ] {
        let reason = check_path(path).unwrap_err();
        assert!(reason.contains(cause), "{path}: {reason}");
    }
    assert_eq!(check_path("$['((((((((\\'[[[[[[['] "), Ok(()));
}

#[test]
fn a_long_number_keeps_its_digits_and_its_place_in_a_filter() {
    let rows = r#"[{"n": 25000000000000000001}, {"n": 0.123456789012345678}, {"n": 2}]"#;
    for (path, kind, expected) in [
        ("$[*].n", None, json!(["25000000000000000001", "0.123456789012345678", 2])),
        ("$[1].n", Some(Kind::Text), json!("0.123456789012345678")),
        ("$[?@.n > 1].n", None, json!(["25000000000000000001", 2])),
        ("$[?1 > @.n].n", None, json!(["0.123456789012345678"])),
        ("$[?@.n == '25000000000000000001'].n", None, json!(["25000000000000000001"])),
        ("$[?@.n == 0.123456789012345679].n", None, fails("too many digits")),
        ("$[0].n", Some(Kind::Number), fails("")),
        ("$[1].n", Some(Kind::Number), fails("")),
    ] {
        assert_eq!(mismatch(run(&at(path, kind), &[block(rows)]), &expected), None, "{path}");
    }
}

#[test]
fn a_path_for_a_list_also_reads_a_list_of_one_that_came_as_its_element() {
    for (path, expected) in [
        ("$[*].id", json!(["m1"])),
        ("$[0].id", json!("m1")),
        ("$[1].id", fails("nothing is at")),
        ("$[?@.id == 'm2'].id", fails("nothing is at")),
    ] {
        let found = run(&at(path, None), &[block(json!({"id": "m1"}))]);
        assert_eq!(mismatch(found, &expected), None, "{path}");
    }
}
