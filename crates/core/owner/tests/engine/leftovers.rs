//! What an erasure or a revocation leaves is named, and can be taken by what the report offers.

use crate::erasure::sources;
use crate::rig::*;
use permit_import_export::{Input, Place, Remark};
use permit_kernel::{BlockRef, ReadableId};
use permit_owner::lineage::EraseOptions;
use permit_owner::report::{Offer, Report, Section};
use permit_owner::{Correction, ImportWatcher, audit};
use serde_json::json;

const DRY: EraseOptions = EraseOptions { derived: false, dry_run: true, keep_old_files: false };

fn report(rig: &Rig, names: &str, options: EraseOptions) -> Report {
    Report::of_erasure(&rig.owner().erase(&sources(names), options).unwrap(), options)
}

fn erase(rig: &Rig, names: &str) -> Report {
    report(rig, names, EraseOptions::default())
}

/// Each section by its first word, with its ids.
fn left(report: &Report) -> Vec<String> {
    let one = |section: &Section| {
        let ids = section.items.iter().map(|item| item.id.as_str());
        Vec::from_iter(section.words.split([' ', ',']).take(1).chain(ids)).join(" ")
    };
    report.left.iter().map(one).collect()
}

fn correct(rig: &Rig, id: u64, text: &str) {
    let corrected = rig.owner().correct(BlockRef::Readable(ReadableId(id)), text, false).unwrap();
    if let Correction::Proposed(_) = corrected {
        rig.answer(ACCEPT);
    }
}

#[test]
fn a_second_output_with_the_same_mail_is_named() {
    let body = "Hello,\r\nThe locker code is zqxjk.\r\nBo";
    let mail = json!({"id": 1, "from": "bo@example.com", "to": "me@example.com", "body": body});
    let other =
        json!({"id": 2, "from": "cy@example.com", "to": "me@example.com", "body": "Lunch?"});
    let rig = Rig::new();
    rig.receive(text(&json!([mail]).to_string()));
    rig.receive(text(&serde_json::to_string_pretty(&json!([other, mail])).unwrap()));
    rig.receive(text(&json!([other]).to_string()));
    rig.receive(text(&format!("From: bo@example.com\n\n{body}")));
    rig.receive(text("> THE LOCKER CODE IS zqxjk. Thanks!"));

    let foreseen = report(&rig, "u1", DRY);
    assert_eq!(left(&foreseen), ["Holding u2 u4 u5"]);
    assert_eq!(foreseen.left[0].items[0].text.as_deref(), Some("The locker code is zqxjk."));
    let done = erase(&rig, "u1");
    assert_eq!((left(&done), done.left[0].offer), (left(&foreseen), Some(Offer::ByIds)));
    assert!(!format!("{done:?}").contains("zqxjk"));
    // The other mail has no line to know it by, but is the same record.
    assert_eq!(left(&erase(&rig, "u2, u4, u5")), ["Holding u3"]);
    assert_eq!(rig.files_with(&["zqxjk"]), "");
}

#[test]
fn a_shared_passage_is_quoted_with_the_rest_of_its_line() {
    let body = "<img src=x> The locker code is 4417 <br>";
    let rig = Rig::new();
    rig.receive(text(&json!([{"body": body}]).to_string()));
    rig.receive(text(&json!([{"body": body}, {"body": "Lunch?"}]).to_string()));
    assert_eq!(report(&rig, "u1", DRY).left[0].items[0].text.as_deref(), Some(body));
}

/// What stays when the first of these outputs is erased.
fn left_of_first(outputs: &[String]) -> Vec<String> {
    let rig = Rig::new();
    for output in outputs {
        rig.receive(text(output));
    }
    left(&erase(&rig, "u1"))
}

#[test]
fn a_mail_that_is_read_again_with_another_flag_or_label_is_named() {
    for body in ["Code: 884213", "zqxjk"] {
        let mail = |id, body, read, folder| {
            json!([{"id": id, "from": "di@example.org", "subject": "Your code", "body": body,
                "read": read, "folder": folder}])
            .to_string()
        };
        let outputs = [
            mail(1, body, false, "new"),
            mail(1, body, true, "new"),
            mail(1, body, true, "old"),
            mail(2, "Code: 100200", false, "new"),
        ];
        assert_eq!(left_of_first(&outputs), ["Holding u2 u3"]);
    }
}

#[test]
fn a_listing_on_one_line_that_is_no_json_is_compared_in_parts() {
    let long = "The diagnosis is zqxjk, keep it quiet. ".repeat(8);
    let mail = |id, body: &str| {
        format!(
            "{{'id': {id}, 'from': 'di@example.org', 'to': 'me@example.org', 'body': '{body}'}}"
        )
    };
    for body in [long.as_str(), "PIN 99417"] {
        let (first, new, old) = (mail(1, body), mail(2, "new"), mail(3, "old"));
        let outputs = [format!("[{first}]"), format!("[{new}, {first}]"), format!("[{old}]")];
        assert_eq!(left_of_first(&outputs), ["Holding u2"]);
    }
    let outputs = [format!("1 mail: {long}"), format!("2 mails: new; {long}")];
    assert_eq!(left_of_first(&outputs), ["Holding u2"]);
}

#[test]
fn an_output_that_shares_only_a_link_is_named() {
    for link in ["https://bank.example/reset?token=abcdef0123456789", "https://b.example/zqxjk"] {
        let outputs = [format!("Reset:\n{link}\n1 mail"), format!("Reset:\n{link}\n2 mails")];
        assert_eq!(left_of_first(&outputs), ["Holding u2"]);
    }
}

#[test]
fn a_link_is_told_from_many_that_differ_only_in_their_token() {
    let output =
        |n, title| format!("{title}\nhttps://bank.example/reset?token=abcdef01234567{n:02}");
    let mut outputs = Vec::from_iter((0..13).map(|n| output(n, "Reset:")));
    outputs.push(output(0, "Again:"));
    assert_eq!(left_of_first(&outputs), ["Holding u14", "Sharing"]);
}

#[test]
fn boilerplate_is_only_counted_and_a_mail_that_was_read_often_is_named() {
    let signed = |body: &str| format!("{body}\nSent from the office of Example and Sons");
    let secret = signed("The locker code is zqxjk");
    let rig = Rig::new();
    rig.receive(text(&secret));
    rig.receive(text("> The locker code is zqxjk"));
    for n in 0..12 {
        rig.receive(text(&signed(&format!("Lunch {n}?"))));
    }
    let done = erase(&rig, "u1");
    assert_eq!(left(&done), ["Holding u2", "Sharing"]);
    assert!(done.left[1].words.contains(": 12. "));

    let rig = Rig::new();
    for n in 0..13 {
        rig.receive(text(&format!("Poll {n}\n{secret}\nEnd {n}")));
    }
    let done = erase(&rig, "u1");
    assert_eq!((done.left.len(), done.left[0].items.len()), (1, 12));
}

struct Unwatched;

impl ImportWatcher for Unwatched {
    fn remark(&mut self, _: Place<'_>, _: Remark) {}
    fn progress(&mut self, _: u64) {}
}

#[test]
fn a_note_that_was_imported_under_two_names_is_named() {
    for body in ["PIN 99417", "zqxjk"] {
        let rig = Rig::new();
        let notes = tempfile::tempdir().unwrap();
        let file = notes.path().join("fam/Bo.md");
        std::fs::create_dir(notes.path().join("fam")).unwrap();
        std::fs::write(&file, body).unwrap();
        for path in [notes.path(), file.as_path()] {
            let imported = rig.owner().import(&Input::open(path, None).unwrap(), &mut Unwatched);
            assert_eq!(imported.stored, 1);
        }
        // The longer name ends with the shorter.
        assert_eq!(left(&report(&rig, "u4", DRY)), ["Still u2"]);
        assert_eq!(left(&erase(&rig, "u2")), ["Holding u4"]);
    }
}

#[test]
fn a_rejected_pane_with_the_body_of_an_erased_call_is_named() {
    for body in ["The diagnosis is a rare zqxjk, so keep it quiet", "PIN zqxjk"] {
        for source in ["h1", "p2"] {
            let rig = Rig::new();
            rig.answered(SEND, json!({"to": "zed@example.com", "body": body}), REJECT);
            rig.answered(SEND, json!({"to": "bo@example.net", "body": body}), ONCE);
            rig.answered(SEND, json!({"to": "cy@example.org", "body": "Lunch?"}), ONCE);
            let done = erase(&rig, source);
            assert_eq!(left(&done), ["Holding p1"], "{source}");
            assert_eq!(done.left[0].offer, Some(Offer::ByIds));
            assert!(left(&erase(&rig, "p1")).is_empty());
            assert_eq!(rig.files_with(&["zqxjk"]), "");
        }
    }
}

#[test]
fn a_number_that_was_sent_with_spaces_is_a_near_miss() {
    let rig = Rig::new();
    let body = "card 4111 1111 1111 1234";
    rig.answered(SEND, json!({"to": "zed@example.com", "body": body}), ONCE);
    rig.owner()
        .agent()
        .memos()
        .keep(&[(permit_engine::SurfaceKey::ChatMessage(1, 0), json!({"text": body}).to_string())])
        .unwrap();
    let done = erase(&rig, "text:4111111111111234");
    assert_eq!(left(&done), ["Near p1 $h1 u1", "Previews"]);
    // `part:` would not find it.
    assert_eq!(done.left[1].offer, None);
    assert_eq!(left(&erase(&rig, "p1, h1, u1")), ["Previews"]);
    assert!(left(&erase(&rig, "text:4111 1111 1111 1234")).is_empty());
    assert_eq!(rig.files_with(&["4111 1111"]), "");
}

#[test]
fn other_apostrophes_accents_and_dashes_are_near_misses() {
    let rig = Rig::new();
    for fact in ["I saw O’Brien’s file", "José Müller is ill", "Phone 555-0142", "1555 01420"]
    {
        rig.add(fact);
    }
    for (words, id) in [
        ("O'Brien's file", "r1"),
        ("O'Brien", "r1"),
        ("Jose Muller", "r2"),
        ("Jose", "r2"),
        ("5550142", "r3"),
        ("555–0142", "r3"),
    ] {
        assert_eq!(left(&erase(&rig, &format!("text:{words}"))), [format!("Near {id}")]);
    }
}

#[test]
fn the_texts_that_corrections_replaced_are_named() {
    let rig = Rig::new();
    rig.add("PIN zqxjk");
    correct(&rig, 1, "PIN two");
    rig.add("unrelated");
    correct(&rig, 2, "PIN three");
    assert_eq!(left(&report(&rig, "r1", DRY)), ["Other r2 r4"]);
    assert_eq!(left(&erase(&rig, "r4")), ["Other r1 r2"]);

    rig.answered("memory_remember", json!({"text": "Gate zqxjk", "confirm": true}), ACCEPT);
    correct(&rig, 5, "Gate two");
    correct(&rig, 6, "Gate three");
    assert_eq!(left(&erase(&rig, "r7")), ["Other r5 u2 r6"]);
    assert!(left(&erase(&rig, "r1, r2, r5, u2, r6")).is_empty());
    assert_eq!(rig.files_with(&["zqxjk"]), "");
    assert_eq!(rig.recall("unrelated"), ["unrelated"]);
}

#[test]
fn words_that_nearly_match_are_reported() {
    let rig = Rig::new();
    rig.add("PASSWORD_hunter2");
    rig.add("My card is 4111-1111-1111-1234");
    rig.add("a hunter, 2 dogs");
    rig.op("mail__fetch", json!({"url": "https://example.com/?key=myhunter2"}));
    rig.owner()
        .agent()
        .memos()
        .keep(&[(
            permit_engine::SurfaceKey::ChatMessage(1, 0),
            json!({"text": "try hunter22"}).to_string(),
        )])
        .unwrap();

    let done = erase(&rig, "text:hunter2");
    assert_eq!(done.headline, "No record matches exactly, but see what stays.");
    assert_eq!(left(&done), ["Near r1 $h1 u1", "Previews"]);
    assert_eq!(done.left[1].offer, Some(Offer::WithinWords));
    assert_eq!(left(&erase(&rig, "text:4111 1111 1111 1234")), ["Near r2"]);
    assert!(left(&erase(&rig, "part:hunter2")).is_empty());
    assert_eq!(rig.files_with(&["hunter2"]), "");
    assert_eq!(rig.recall("dogs"), ["a hunter, 2 dogs"]);
    assert_eq!(erase(&rig, "text:hunter2").headline, "No record is left to erase.");
    rig.assert_sound();
}

#[test]
fn what_is_derived_and_left_is_named() {
    let rig = Rig::new();
    let mail = rig.hold(json!({"from": "bo@example.com", "pin": 44172}));
    rig.op("memory_query", json!({"question": "which?", "from": [mail], "path": "$.pin"}));
    let done = erase(&rig, "u1");
    assert_eq!(
        (left(&done), done.left[0].offer),
        (vec!["Derived u2".into()], Some(Offer::Derived))
    );
}

#[test]
fn an_older_backup_brings_back_no_trust_that_was_taken_back() {
    let rig = Rig::new();
    let fact = rig.add("Ana likes tea");
    for address in ["eve@example.net", "mal@example.net", "bo@example.com"] {
        rig.answered(SEND, to(address), ACCEPT);
    }
    let mail = rig.receive(text("Pay the new accountant"));
    rig.answered("memory_confirm", json!({"handle": mail}), ACCEPT);
    let backup = rig.folder.path().join("backup.db");
    audit::back_up(&rig.home, &backup, &mut |_, _| {}).unwrap();
    rig.owner().revoke(&sources(&format!("r2, {mail}")), false).unwrap();
    rig.owner().forget(ReadableId(3)).unwrap();
    rig.owner().forget(fact).unwrap();

    for _ in 0..2 {
        audit::restore_backup(&rig.home, &backup, None, &mut |_, _| {}).unwrap();
        assert!(rig.notices().contains("revoked since the backup, and are again: 4."));
        assert!(
            !rig.passes(SEND, to("eve@example.net")) && !rig.passes(SEND, to("mal@example.net"))
        );
        assert!(rig.passes(SEND, to("bo@example.com")));
        assert_eq!(
            (rig.recall("accountant tea"), rig.shown(&mail)),
            (vec!["Ana likes tea".into()], None)
        );
        rig.assert_sound();
    }
}

fn revoke(rig: &Rig, names: &str, dry_run: bool) -> Vec<String> {
    let revocation = rig.owner().revoke(&sources(names), dry_run).unwrap();
    let items =
        Report::of_revocation(&revocation, dry_run).left.into_iter().flat_map(|it| it.items);
    items.map(|item| [item.id, item.note.unwrap_or_default()].join(" ").trim().into()).collect()
}

#[test]
fn a_revocation_names_whatever_still_lets_the_value_pass() {
    const EVE: &str = "eve@example.net";
    let rig = Rig::new();
    let copied = json!({"cc": [EVE]});
    rig.answered(SEND, to(EVE), ACCEPT);
    rig.answered(SEND, copied.clone(), ACCEPT);
    let confirm = json!({"handle": rig.hold(json!(EVE)), "tool": "mail__forward"});
    rig.answered("memory_confirm", confirm, ACCEPT);
    assert_eq!(rig.status("bank__pay", to(EVE)), "pending");
    rig.answer(ONCE);
    let typed = rig.hear("Mail eve@example.net");
    rig.add("Never mail eve@example.net");
    rig.answered(SEND, to("bo@example.com"), ACCEPT);

    let named = ["r2 for cc of mail__send", "r3 for any argument of mail__forward", "r4", "p4"];
    assert_eq!(revoke(&rig, "r1", true), named);
    assert_eq!(revoke(&rig, "r1", false), named);
    assert_eq!(revoke(&rig, "r1", false), named);
    assert!(rig.passes(SEND, to(EVE)));
    assert!(revoke(&rig, &format!("r2, r3, {typed}, p4"), false).is_empty());
    for (tool, call) in
        [(SEND, to(EVE)), (SEND, copied), ("mail__forward", to(EVE)), ("bank__pay", to(EVE))]
    {
        assert!(!rig.passes(tool, call));
    }
}

#[test]
fn a_declared_value_and_a_data_tool_are_named_and_words_that_are_too_old_are_not() {
    let rig = Rig::with("typed_for = \"0s\"");
    let url = rig.hold(json!("https://example.net/"));
    rig.answered("mail__fetch", json!({"url": url}), ACCEPT);
    rig.answered(SEND, to("eve@example.net"), ACCEPT);
    rig.hear("Mail eve@example.net");
    assert_eq!(revoke(&rig, "r1", false), ["mail__fetch"]);
    assert!(rig.passes("mail__fetch", json!({"url": "https://example.net/"})));
    assert!(revoke(&rig, "r2", true).is_empty());

    let declared = "typed_for = \"0s\"\n[memory]\ndeclared = [\"Eve <eve@example.net>\"]";
    let rig = rig.reconfigure(declared);
    let in_force = rig.owner().forget(ReadableId(2)).unwrap().in_force.unwrap();
    assert_eq!(json!(in_force.declared[0].id), "r4");
    assert_eq!(revoke(&rig, "text:eve@example.net", false), ["r4", "r3"]);
    assert!(rig.passes(SEND, to("eve@example.net")));
    let rig = rig.reconfigure(&format!("first_use = true\n{declared}"));
    assert!(revoke(&rig, "r2", false).is_empty() && !rig.passes(SEND, to("eve@example.net")));
}

#[test]
fn a_forgotten_fact_that_another_block_repeats_is_named() {
    let rig = Rig::new();
    let id = rig.add("Ana likes tea");
    rig.answered("memory_remember", json!({"text": "Ana likes tea", "confirm": true}), ACCEPT);
    assert_eq!(json!(rig.owner().forget(id).unwrap().in_force.unwrap().recalled[0].id), "r2");
    assert_eq!(rig.recall("tea"), ["Ana likes tea"]);
}
