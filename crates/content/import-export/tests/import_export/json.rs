//! The MCP memory server's file, mem0's export, and what is wrong with real ones.

use crate::rig::read;
use permit_import_export::limits::{DEPTH, HEADER_BYTES, RECORD_BYTES};
use serde_json::{Value, json};

const ANA: &str = r#"{"type":"entity","name":"Ana","entityType":"person","observations":["likes tea","has a {cat]"]}"#;
const ANA_TEXTS: [&str; 2] = ["Ana (person): likes tea", "Ana (person): has a {cat]"];
const KNOWS: &str = r#"{"type":"relation","from":"Ana","to":"Nobody","relationType":"knows"}"#;

fn memory(text: &str) -> Value {
    json!({"id": "1", "memory": text, "metadata": {"tags": [{"a": 1}]}, "user_id": "ana"})
}

#[test]
fn each_observation_and_relation_is_a_record() {
    let bare = r#"{"type":"entity","name":"Bo","entityType":"dog","observations":[" "]}"#;
    let read = read("memory.json", [ANA, bare, KNOWS].join("\n"));
    read.is(&[ANA_TEXTS[0], ANA_TEXTS[1], "Bo (dog)", "Ana knows Nobody"], &[]);
    assert_eq!(read.lines, [1, 1, 2, 3]);
}

#[test]
fn a_line_that_is_torn_anywhere_costs_only_itself() {
    for cut in 1..ANA.len() {
        let read = read("m.jsonl", [KNOWS, ANA.get(..cut).unwrap(), ANA, KNOWS].join("\n"));
        let texts = ["Ana knows Nobody", ANA_TEXTS[0], ANA_TEXTS[1], "Ana knows Nobody"];
        read.is(&texts, &["bad: m.jsonl, line 2: the record is torn"]);
    }
}

#[test]
fn two_objects_on_a_line_are_both_read_and_named() {
    let read = read("m.jsonl", format!("{KNOWS}\n{KNOWS}{ANA}\n"));
    assert_eq!(read.records.len(), 4);
    read.says(&["warning: m.jsonl, line 2: two records share this line"]);
}

#[test]
fn each_kind_of_bad_line_is_named() {
    let bad = [
        ("```json", "the record is not JSON: expected value"),
        ("// by hand", "the record is not JSON: expected value"),
        (r#"{"memory": "a", "score": NaN}"#, "the record is not JSON: expected value"),
        ("} ] stray, words", "the record is not JSON"),
        ("{'memory': 'printed by Python'}", "the record is not JSON: key must be a string"),
        ("{“memory”: “typed in a word processor”}", "the record is not JSON: key must be a string"),
        (r#"{"name": "package"}"#, "this is no record of"),
        ("17", "this is no record of"),
        (r#"{"memory": null}"#, "its `memory` holds no text"),
        (r#"{"type":"relation","from":"Ana","relationType":"knows"}"#, "its `to` holds no text"),
        (r#"{"type":"entity","observations":["whose?"]}"#, "its `name` holds no text"),
    ];
    for (line, cause) in bad {
        let read = read("m.jsonl", [KNOWS, line, KNOWS].join("\n"));
        read.is(&["Ana knows Nobody"; 2], &[&format!("bad: m.jsonl, line 2: {cause}")]);
    }
    let mixed = r#"{"type":"entity","name":"Bo","observations":[7,"barks","barks"]}"#;
    read("m.jsonl", mixed).is(&["Bo: barks"], &["bad: m.jsonl, line 1: observation 1 is not text"]);
}

#[test]
fn every_layout_gives_the_same_records() {
    let rows = [memory("one"), memory("two \"[{\\")];
    let wanted = read("m.json", format!("{}\n{}", rows[0], rows[1])).records;
    assert_eq!(wanted[1].text, "two \"[{\\");
    assert_eq!((&*wanted[0].key, &wanted[0].claims["metadata"]), ("ana", &rows[0]["metadata"]));
    let documents = [
        json!(rows),
        json!({"results": rows}),
        json!({"count": 2, "next": null, "results": rows, "status": "ok"}),
        json!({"memories": rows}),
    ];
    for document in documents {
        let pretty = format!("{document:#}");
        let flat = Vec::from_iter(pretty.lines().map(str::trim)).join("\n");
        for text in [document.to_string(), pretty, flat] {
            let read = read("m.json", &text);
            assert_eq!((&read.records, &read.remarks), (&wanted, &vec![]), "{text}");
        }
    }
    assert_eq!(read("m.json", format!("{:#}\n{:#}", rows[0], rows[1])).records, wanted);
}

#[test]
fn graphs_in_one_document_are_read() {
    let graph = json!({
        "entities": [{"name": "Ana", "entityType": "person", "observations": ["likes tea"]}],
        "relations": [
            {"from": "Ana", "to": "Bo", "relationType": "knows"},
            {"source": "bo", "relationship": "lives_in", "target": "oslo"},
        ],
    });
    let texts = [ANA_TEXTS[0], "Ana knows Bo", "bo lives_in oslo"];
    read("graph.json", format!("{graph:#}")).is(&texts, &[]);
}

#[test]
fn a_fault_within_a_document_is_named_by_its_own_line() {
    let pretty =
        format!("{:#}", json!({"results": [memory("one"), memory("two"), memory("three")]}));
    let line = 1 + pretty.lines().position(|line| line.contains("two")).unwrap();
    for broken in ["\"two", "two", "\"tw\\o\""] {
        let read = read("m.json", pretty.replace("\"two\"", broken));
        assert_eq!(read.texts(), ["one", "three"]);
        let named =
            [line, line + 1].map(|line| format!("bad: m.json, line {line}: the record is not"));
        assert!(named.iter().any(|start| read.remarks[0].starts_with(start)), "{read:?}");
        assert_eq!(read.remarks.len(), 1, "{read:?}");
    }
    let cut = read("m.json", pretty.split("three").next().unwrap());
    cut.is(
        &["one", "two"],
        &["bad: m.json, line 27: the record is torn", "bad: m.json, line 2: the list"],
    );
}

#[test]
fn a_record_that_is_never_closed_names_the_lines_that_it_costs() {
    let open = "{\n  \"memory\": \"two\"\n";
    let read = read("m.json", format!("{:#}\n{open}{KNOWS}\n\n", json!({"memory": "one"})));
    read.is(&["one"], &["bad: m.json, line 6: the record is not JSON"]);
    assert!(read.remarks[0].ends_with("so lines 4 to 6 are left out"), "{read:?}");
}

#[test]
fn an_export_that_may_be_incomplete_gets_a_warning() {
    let rows = |count| json!({"results": vec![memory("x"); count]}).to_string();
    read("m.json", rows(20)).says(&["warning: m.json: it has exactly 20 memories"]);
    read("m.json", rows(19)).says(&[]);
    read("m.json", rows(21)).says(&[]);
    let page = json!({"next": "https://example.com/2", "results": [memory("x")]});
    read("m.json", page.to_string()).is(&["x"], &["warning: m.json, line 1: this is one page"]);
}

#[test]
fn records_past_a_limit_are_named_and_the_rest_is_kept() {
    let nested =
        |depth| format!(r#"{{"memory":"deep","x":{}{}}}"#, "[".repeat(depth), "]".repeat(depth));
    let huge = memory(&"x".repeat(RECORD_BYTES));
    let rows = [nested(DEPTH - 1), nested(DEPTH), nested(100_000), huge.to_string(), KNOWS.into()];
    let remarks = [
        "bad: m.json, line 2: the record is nested deeper than 32 levels",
        "bad: m.json, line 3: the record is nested deeper than 32 levels",
        "bad: m.json, line 4: the record is over the limit of 8 MiB",
    ];
    read("m.json", format!("[{}]", rows.join(",\n"))).is(&["deep", "Ana knows Nobody"], &remarks);
    let wide = json!({"type": "entity", "name": "n".repeat(HEADER_BYTES), "observations": ["a"]});
    read("m.json", wide.to_string()).is(&[], &["bad: m.json, line 1: the entity without"]);
    let many = json!({"memory": ",".repeat(250_001), "x": vec![0; 250_000]});
    let remark = "bad: m.json, line 1: the record is over the limit of 250000 JSON values";
    read("m.json", format!("{many}\n{}", memory(&",".repeat(250_001))))
        .is(&[&",".repeat(250_001)], &[remark]);
}

#[test]
fn half_a_character_and_a_long_number_cost_nothing() {
    let read = read("m.jsonl", r#"{"memory": "half \ud83d", "id": 25000000000000000001}"#);
    read.is(&["half \u{fffd}"], &["warning: m.jsonl, line 1: the record has half a character"]);
    assert_eq!(read.records[0].claims["id"], "25000000000000000001");
}
