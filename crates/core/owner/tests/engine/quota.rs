//! The quota: what gives way to what, who is told, and what bounds the transcript's copies.

use crate::erasure::sources;
use crate::rig::*;
use permit_import_export::{Input, Place, Remark};
use permit_kernel::{BlockRef, Change, Content, Entry, EvictionClass, Facts, Origin, UntrustedId};
use permit_owner::lineage::EraseOptions;
use permit_owner::{ImportWatcher, Imported, audit};
use permit_store::Store;
use serde_json::json;

const QUOTA: u64 = 1 << 20;

fn small() -> Rig {
    Rig::with("[memory]\nuntrusted_quota_mib = 1")
}

struct Quiet;

impl ImportWatcher for Quiet {
    fn remark(&mut self, _: Place<'_>, remark: Remark) {
        panic!("{remark:?}");
    }

    fn progress(&mut self, _: u64) {}
}

pub fn import(rig: &Rig, name: &str, records: impl IntoIterator<Item = String>) -> Imported {
    let path = rig.folder.path().join(format!("{name}.jsonl"));
    let rows = records.into_iter().map(|text| format!("{}\n", json!({"memory": text})));
    std::fs::write(&path, String::from_iter(rows)).unwrap();
    rig.owner().import(&Input::open(&path, None).unwrap(), &mut Quiet)
}

fn filler(number: usize, bytes: usize) -> String {
    format!("{number} {}", "=".repeat(bytes))
}

fn note(rig: &Rig, text: &str) -> String {
    rig.handle("memory_remember", json!({"text": text}))
}

fn answer(rig: &Rig, question: &str) -> Option<String> {
    rig.shown(&rig.handle("memory_query", json!({"question": question})))
}

fn bytes_in(rig: &Rig, table: &str) -> u64 {
    rig.texts(table).into_iter().flatten().map(|text| text.len() as u64).sum()
}

#[track_caller]
fn assert_within_quota(rig: &Rig) {
    assert!(rig.owner().status().unwrap().blocks.untrusted_bytes <= QUOTA);
    assert!(bytes_in(rig, "untrusted") <= QUOTA);
    rig.assert_sound();
}

#[test]
fn tool_output_past_the_quota_pushes_out_only_tool_output() {
    let rig = small();
    let noted = note(&rig, "The dentist is on Harbour Street");
    import(&rig, "notes", ["The plumber is called Ingrid".to_owned()]);
    let paste = rig.owner().agent().paste("a pasted letter".into(), "").unwrap();
    rig.owner().add_pasted("pasted for later".into()).unwrap();
    rig.owner().correct(BlockRef::Untrusted(UntrustedId(1)), "an edit", false).unwrap();
    let kept = rig.texts("untrusted");
    let repeated = rig.handle("memory_query", json!({"question": "dentist"}));
    let outputs = Vec::from_iter((0..12).map(|n| rig.receive(text(&filler(n, 300_000)))));

    assert!(!rig.notices().contains("evicted"));
    assert_eq!(rig.texts("untrusted")[..kept.len()], kept);
    assert_eq!([&repeated, &outputs[0]].map(|handle| rig.shown(handle)), [None, None]);
    assert!(rig.shown(&outputs[11]).is_some() && rig.shown(&noted).is_some());
    assert_eq!(rig.shown(&paste.to_string()).unwrap(), "a pasted letter");
    assert!(answer(&rig, "plumber").unwrap().contains("Ingrid"));
    assert_eq!(rig.owner().notes(9).unwrap().len(), 1);
    assert_within_quota(&rig);
    audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    assert_eq!(rig.texts("untrusted")[..kept.len()], kept);
    assert_within_quota(&rig);
}

#[test]
fn notes_without_end_push_out_older_notes_and_only_the_owner_is_told() {
    let (rig, roomy) = (small(), Rig::new());
    import(&rig, "notes", ["The plumber is called Ingrid".to_owned()]);
    let pastes =
        [&rig, &roomy].map(|rig| rig.owner().agent().paste("a letter".into(), "").unwrap());
    for number in 0..30 {
        let remember =
            |rig: &Rig| rig.op("memory_remember", json!({"text": filler(number, 99_000)}));
        assert_eq!(remember(&rig), remember(&roomy));
    }
    assert!(
        rig.notices().contains("no room for more notes, so the oldest were evicted: 1, up to u4")
    );
    assert_eq!(rig.owner().status().unwrap().blocks.evicted_note, Some(UntrustedId(25)));
    assert_eq!((rig.shown("$h2"), rig.shown("$h31")), (None, Some(filler(29, 99_000))));
    assert!(rig.shown(&pastes[0].to_string()).is_some());
    assert!(answer(&rig, "plumber").unwrap().contains("Ingrid"));

    // A tier that is full of notes still holds a tool's output, at no note's cost.
    let before = rig.owner().notes(99).unwrap().len();
    let outputs = Vec::from_iter((0..9).map(|n| rig.receive(text(&filler(n, 100_000)))));
    assert!(rig.shown(&outputs[8]).is_some());
    assert_eq!((before, rig.owner().notes(99).unwrap().len()), (8, 8));
    assert_within_quota(&rig);
}

#[test]
fn pastes_without_end_push_out_older_pastes_and_no_note() {
    let rig = small();
    let noted = note(&rig, "The dentist is on Harbour Street");
    (0..12).for_each(|n| _ = rig.owner().agent().paste(filler(n, 200_000), "").unwrap());
    assert!(rig.notices().contains("no room for more pastes"));
    assert!(rig.shown(&noted).is_some() && rig.shown("$h2").is_none());
    assert_within_quota(&rig);
}

#[test]
fn an_import_takes_the_place_of_tool_output_and_leaves_room_for_the_agent() {
    let rig = small();
    let outputs = Vec::from_iter((0..3).map(|n| rig.receive(text(&filler(n, 300_000)))));
    let imported = import(&rig, "large", (0..12).map(|n| filler(n, 100_000)));
    assert_eq!(imported.stored, 7);
    assert!(imported.stopped.unwrap().hint().contains("Raise `untrusted_quota_mib`"));
    assert_eq!(rig.shown(&outputs[0]), None);
    let fresh = [note(&rig, &filler(0, 50_000)), rig.receive(text(&filler(0, 120_000)))];
    assert!(fresh.iter().all(|handle| rig.shown(handle).is_some()));
    assert_eq!(rig.owner().imports().unwrap()[0].records, 7);
    assert_within_quota(&rig);

    rig.owner().erase(&sources("import:"), EraseOptions::default()).unwrap();
    assert_eq!(import(&rig, "other", (0..7).map(|n| filler(n, 100_000))).stored, 7);
    assert_within_quota(&rig);
}

#[test]
fn a_lower_quota_takes_no_note_or_import_to_make_room_for_output() {
    let rig = Rig::new();
    import(&rig, "large", (0..12).map(|n| filler(n, 100_000)));
    (0..4).for_each(|n| drop(note(&rig, &filler(n, 100_000))));
    let kept = rig.texts("untrusted");
    let rig = rig.reconfigure("[memory]\nuntrusted_quota_mib = 1");
    let outputs = Vec::from_iter((0..4).map(|n| rig.receive(text(&filler(n, 100_000)))));
    assert_eq!(outputs.iter().filter_map(|handle| rig.shown(handle)).count(), 1);
    assert_eq!(rig.texts("untrusted")[..kept.len()], kept);
    rig.assert_sound();
}

#[test]
fn an_eviction_of_every_class_keeps_its_bytes_and_its_meaning() {
    let rig = small();
    let handles = [note(&rig, "a note"), rig.receive(text("output")), note(&rig, "later")];
    let logged = r#"{"evicted":{"through":2,"bytes":14}}"#;
    let entry: Entry = serde_json::from_str(logged).unwrap();
    assert_eq!(serde_json::to_string(&entry).unwrap(), logged);
    let mut store = Store::open(rig.home.site().unwrap(), "owner", "test").unwrap();
    let change = Change { entry, parents: Vec::new(), content: Content::None };
    store.write(0, |transaction| transaction.commit(vec![change])).unwrap();
    assert_eq!(store.read(|view| view.state().evicted_through).unwrap(), 2);
    assert_eq!(rig.count("SELECT count(*) FROM users WHERE head LIKE '%usage%'"), 0);
    assert_eq!(handles.each_ref().map(|it| rig.shown(it).is_some()), [false, false, true]);

    (0..4).for_each(|n| drop(rig.receive(text(&filler(n, 400_000)))));
    assert_eq!(rig.shown(&handles[2]).unwrap(), "later");
    assert_within_quota(&rig);
}

#[test]
fn what_repeats_other_blocks_goes_with_tool_output() {
    let reader = Origin::Reader { by_path: false, choices: 0, verbatim: true };
    for origin in [reader, Origin::Notes, Origin::Tidy, Origin::Community] {
        assert!(origin.repeats_others());
        assert_eq!(EvictionClass::of(&origin, None), Some(EvictionClass::Output));
    }
}

#[test]
fn one_large_output_previewed_fifty_times_is_bounded() {
    let rig = Rig::new();
    let (small, output) = (rig.receive(text("small")), filler(0, 2_000_000));
    rig.shown(&small);
    let handle = rig.receive(text(&output));
    for _ in 0..50 {
        assert_eq!(rig.op("memory_show", json!({"text": handle})), json!({"status": "ok"}));
    }
    assert!(bytes_in(&rig, "events") < 36 << 20);
    let transcript = rig.transcript();
    assert!(transcript.iter().any(|it| it.content == Content::Preview("small".into())));
    assert!(transcript.last().unwrap().content == Content::Preview(output));
    assert!(rig.notices().contains("Its text is no longer kept"));
    rig.assert_sound();
}

#[test]
fn large_panes_go_once_they_have_come_to_nothing_and_those_that_were_decided_stay() {
    let rig = small();
    let handle = rig.receive(text(&filler(0, 50_000)));
    let send = |number: usize| json!({"body": format!("{number} {handle}")});
    rig.answered(SEND, send(0), REJECT);
    rig.answered(SEND, send(1), ONCE);
    (2..12).for_each(|number| assert_eq!(rig.status(SEND, send(number)), "pending"));
    assert_eq!(rig.panes().len(), 10);

    let rig = rig.reconfigure("expire = \"1ms\"\n[memory]\nuntrusted_quota_mib = 1");
    rig.until(|| rig.panes().is_empty());
    rig.shown(&handle).unwrap();
    let is_pane = |change: &Change| matches!(change.content, Content::Pane(_));
    assert_eq!(rig.transcript().into_iter().filter(is_pane).count(), 2);
    audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    rig.assert_sound();
}
