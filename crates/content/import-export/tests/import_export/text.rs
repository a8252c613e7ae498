//! Markdown, plain text and concepts.

use crate::rig::{Folder, read};
use permit_import_export::limits::RECORD_BYTES;
use serde_json::json;

#[test]
fn a_short_note_stays_whole() {
    let note = "# Ana\n\nLikes tea.\n\n## Allergies\n\n    nuts";
    let read = read("ana.md", format!("\n\n{note}\n\n"));
    read.is(&[note], &[]);
    assert_eq!(read.lines, [3]);
}

#[test]
fn long_text_is_cut_at_headings_then_paragraphs_then_lines_and_loses_nothing() {
    let paragraph = "word ".repeat(100) + "end";
    let sections = format!("## Part\n\n{}", format!("{paragraph}\n\n").repeat(5)).repeat(4);
    let paragraphs = format!("{paragraph}\n\n").repeat(40);
    let lines = format!("{paragraph}\n").repeat(100);
    for (text, count, start) in
        [(sections, 4, "## Part"), (paragraphs, 5, "word"), (lines, 4, "word")]
    {
        let read = read("long.md", &text);
        assert_eq!(read.records.len(), count);
        let texts =
            Vec::from_iter(read.texts().into_iter().filter_map(|it| it.strip_prefix("long\n\n")));
        assert!(texts.iter().all(|it| it.starts_with(start) && it.len() <= 16 << 10));
        assert!(texts.join(" ").split_whitespace().eq(text.split_whitespace()));
    }
}

#[test]
fn a_concept_is_one_record_and_who_verified_it_is_only_claimed() {
    let body = "A paragraph.\n\n".repeat(2000) + "End.";
    let front = "type: Playbook\ntitle: \"Refunds: how\"\ndescription: The steps.\ntags: [money, no]\n\
                 verified: { by: human:ana, at: 2031-04-09T09:00:00Z }\nzip: 01234\nstatus: deprecated";
    let read = read("refunds.md", format!("---\n{front}\n---\n\n{body}\n"));
    let properties = "type: Playbook\ntags: [money, no]\nzip: 01234\nstatus: deprecated";
    read.is(&[&format!("refunds\n\nRefunds: how\n\nThe steps.\n\n{properties}\n\n{body}")], &[]);
    let claims = &read.records[0].claims;
    assert_eq!(claims["verified"], json!({"by": "human:ana", "at": "2031-04-09T09:00:00Z"}));
    assert_eq!((&claims["tags"], &claims["zip"]), (&json!(["money", "no"]), &json!("01234")));
    assert_eq!(read.records[0].kind, "deprecated concept");
}

#[test]
fn a_title_is_not_repeated_and_can_stand_alone() {
    read("tea.md", "---\ntitle: Tea\n---\n# Tea\nGreen.").is(&["# Tea\nGreen."], &[]);
    read("tea.md", "---\ntitle: Tea\n---").is(&["Tea"], &[]);
    read("a.md", "---\n---\nTea").is(&["a\n\nTea"], &[]);
    read("a.md", " \n").is(&[], &[]);
}

#[test]
fn what_is_no_front_matter_stays_text() {
    let ruled = "---\nJust words\n---\nMore";
    read("a.md", ruled).is(&[&format!("a\n\n{ruled}")], &[]);
    let open = "---\ntype: Note\nMore";
    read("a.md", open).is(
        &[&format!("a\n\n{open}")],
        &["warning: a.md, line 1: the front matter has no closing"],
    );
    let broken = "---\ntype: Note\ntitle: a: b\n---\nMore";
    read("a.md", broken)
        .is(&[&format!("a\n\n{broken}")], &["warning: a.md, line 3: the front matter is not YAML"]);
}

#[test]
fn front_matter_cannot_grow_or_nest_without_bound() {
    let levels = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}, *k{0}]\n", n - 1));
    let doubling = format!("k0: &k0 x\n{}", String::from_iter(levels));
    let nested = format!("k: {}{}\n", "[".repeat(20_000), "]".repeat(20_000));
    for yaml in [doubling, nested, "# remark\n".repeat(40_000)] {
        let read = read("a.md", format!("---\n{yaml}---\nTea"));
        read.says(&["warning: a.md, line"]);
        assert!(read.records.iter().all(|record| record.claims.is_empty()));
        assert!(read.texts().last().unwrap().ends_with("Tea"));
    }
}

#[test]
fn a_bad_line_costs_only_its_passage() {
    let first = "word ".repeat(500) + "end";
    let text =
        [first.as_bytes(), b"\n# Two\nCaf\xe9\nmore\n", first.as_bytes(), b"\n# Three"].concat();
    let remark = "bad: a.txt, line 3: the line is not UTF-8 text (save the file as UTF-8), so lines 2 \
                  to 5 are left out";
    read("a.txt", text).is(&[&format!("a\n\n{first}"), "a\n\n# Three"], &[remark]);
    let endless = format!("one\n{}\ntwo", "x".repeat(RECORD_BYTES + 1));
    read("a.txt", endless)
        .is(&["a\n\none", "a\n\ntwo"], &["bad: a.txt, line 2: the text is over the limit"]);
    read("a.zip", b"PK\x03\x04\x14\0\0\0").is(&[], &["bad: a.zip: the file is not text"]);
}

#[test]
fn a_note_has_its_name_and_its_properties_as_they_were_written() {
    let folder = Folder::new();
    for name in ["Bo.md", "Cy.txt", "family/Bo.md"] {
        folder.write(&format!("in/{name}"), "Allergic to nuts.");
    }
    let properties =
        "phone: +4930123\nversion: 1.10\nrate: 0.123456789012345678\ntitle: 1984\ntags:\n- a";
    folder.write("in/Di.md", format!("---\n{properties}\n# remark\ntown: \"K\\xF6ln\"\n---\n"));
    folder.write("in/Empty.md", "\n");
    let texts = [
        "Bo\n\nAllergic to nuts.",
        "Cy\n\nAllergic to nuts.",
        &format!("Di\n\n{properties}\n# remark\ntown: \"Köln\""),
        "family/Bo\n\nAllergic to nuts.",
    ];
    folder.read("in").is(&texts, &["skipped: in/Empty.md: it is empty"]);
}

#[test]
fn front_matter_keeps_its_comments_and_blank_lines() {
    for (yaml, text) in [
        ("# Shopping\nmilk: 2\n\n# Pharmacy\naspirin: 1", None),
        ("note: |\n  one\n\n  # two", None),
        ("title: Tea\n# door code 4417", Some("Tea\n\n# door code 4417")),
        ("title: Issue #12", Some("Issue\n\ntitle: Issue #12")),
        ("title: 'Issue #12'", Some("Issue #12")),
        ("type: A\nverified:\n# ask\n  by: ana\n\n  at: 1", Some("type: A\n# ask")),
    ] {
        read("a.md", format!("---\n{yaml}\n---\nend"))
            .is(&[&format!("a\n\n{}\n\nend", text.unwrap_or(yaml))], &[]);
    }
}

#[test]
fn a_repeated_passage_is_a_record_each_time() {
    let [dose, other] = ["Take", "Skip"].map(|it| format!("{it} {}\n\n", "x".repeat(4200)));
    let note = format!("{dose}{other}{dose}{dose}");
    let folder = Folder::new();
    let read = folder.write("in/a.md", note).write("in/a.txt", dose).read("in");
    let keys = Vec::from_iter(read.records.iter().map(|record| record.key.as_str()));
    assert_eq!(keys, ["", "", "occurrence 2", "occurrence 3", ""]);
    assert_eq!(read.texts()[0], read.texts()[3]);
}
