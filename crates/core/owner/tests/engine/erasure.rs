//! Erasure: the bytes leave every file of the home, and the log still verifies.

use crate::rig::*;
use permit_kernel::{Outcome, ToolResult};
use permit_owner::audit;
use permit_owner::lineage::{EraseOptions, Erasure, Source};
use permit_store::Store;
use serde_json::{Value, json};

const SECRET: &str = "locker \"zqxjk\" code\n441729038";
/// Whatever form the secret is in, escaped or indexed, holds these.
const TRACES: [&str; 2] = ["zqxjk", "441729038"];
const PLAIN: EraseOptions = EraseOptions { derived: false, dry_run: false, keep_old_files: false };
const DERIVED: EraseOptions = EraseOptions { derived: true, ..PLAIN };
const DRY: EraseOptions = EraseOptions { dry_run: true, ..PLAIN };

pub fn sources(names: &str) -> Vec<Source> {
    names.split(", ").map(|name| name.parse().unwrap()).collect()
}

fn erase(rig: &Rig, names: &str, options: EraseOptions) -> Erasure {
    let erasure = rig.owner().erase(&sources(names), options).unwrap();
    assert_eq!(erasure.unfinished, None);
    erasure
}

fn blocks(erasure: &Erasure) -> String {
    Vec::from_iter(erasure.blocks.iter().map(|it| format!("{} {:?}", it.id, it.reason))).join(", ")
}

#[track_caller]
fn assert_gone(rig: &Rig) {
    assert_eq!(rig.files_with(&TRACES), "");
    assert!(rig.recall("locker zqxjk 441729038").is_empty());
    rig.assert_sound();
}

fn query(rig: &Rig, from: &str, path: &str) -> String {
    rig.handle("memory_query", json!({"question": "which?", "from": [from], "path": path}))
}

#[test]
fn the_bytes_leave_every_place_that_held_them_while_another_process_has_the_database_open() {
    let rig = Rig::new();
    let other = rig.second();
    rig.add("Ana likes green tea");
    let id = rig.add(SECRET);
    let copy = rig.hear(SECRET);
    // The instruction of a pane, a call's arguments and the `about` of its output.
    rig.answered(SEND, json!({"to": "bo@example.com", "body": "441729038"}), ACCEPT);
    rig.hear("something else");
    assert!(rig.passes("mail__fetch", json!({"url": format!("see {SECRET}")})));
    let note = rig.handle("memory_remember", json!({"text": SECRET}));
    rig.answered("memory_confirm", json!({"handle": note}), ACCEPT);
    rig.shown(&note).unwrap();
    rig.status("memory_show", json!({"text": format!("$h999 {SECRET}")}));
    rig.op("memory_query", json!({"question": SECRET}));
    let nested = json!({"role": "tool", "text": json!({"blocks": [{"text": SECRET}]}).to_string()});
    let memo = |value: &Value| (permit_engine::SurfaceKey::ChatMessage(1, 0), value.to_string());
    rig.owner().agent().memos().keep(&[memo(&json!([SECRET])), memo(&nested)]).unwrap();
    rig.owner().forget(copy).unwrap();
    rig.owner().restore(id).unwrap();
    audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    rig.op("memory_query", json!({"question": "tea"}));
    assert_eq!(other.recall("zqxjk"), [SECRET]);
    let size = rig.owner().revision().unwrap();
    let root =
        |rig: &Rig| audit::evidence(&rig.home, None, Some(size)).unwrap().consistency.unwrap().root;
    let root_before = root(&rig);

    let foreseen = erase(&rig, "r2", DRY);
    assert_eq!(rig.owner().revision().unwrap(), size);
    assert!(rig.files_with(&TRACES).contains(".before-"));
    let erasure = erase(&rig, "r2", PLAIN);
    assert_eq!(blocks(&erasure), blocks(&foreseen));
    assert!(
        blocks(&erasure).starts_with("r2 Named, r3 Copy, u1 Quotes, u2 Quotes, u3 Copy, r6 Copy")
    );
    assert_eq!((erasure.panes, erasure.calls, erasure.previews, erasure.memos), (2, 2, 1, 2));
    assert_gone(&other);
    assert_eq!(root(&rig), root_before);
    assert_eq!(other.recall("tea"), ["Ana likes green tea"]);
    assert!(other.passes(SEND, to("bo@example.com")));
    let kept = rig
        .owner()
        .agent()
        .memos()
        .read(&[permit_engine::SurfaceKey::ChatMessage(1, 0)])
        .unwrap()
        .remove(0)
        .unwrap();
    let redacted = json!({"role": "tool", "text": r#"{"blocks":[{"text":"[erased]"}]}"#});
    assert_eq!(kept, redacted.to_string());
    let salts = "SELECT count(salt) FROM readable WHERE id IN (2, 3, 6)";
    assert_eq!(rig.count(salts), 0);
    assert_eq!(blocks(&erase(&rig, "r2", PLAIN)), "");
}

#[test]
fn no_copy_stays_in_pages_that_were_split_or_in_old_index_segments() {
    let rig = Rig::new();
    for round in 0..40 {
        let texts = (0..20).map(|n| format!("fact {round} {n} {}", "padding ".repeat(n * 3)));
        rig.owner().add(&Vec::from_iter(texts)).unwrap();
        let id = rig.add(&format!("{SECRET} in round {round}"));
        if round % 2 == 0 {
            rig.owner().forget(id).unwrap();
        }
    }
    assert_eq!(erase(&rig, "text:ZQXJK", PLAIN).blocks.len(), 40);
    assert_gone(&rig);
    assert_eq!(rig.owner().status().unwrap().blocks.typed, 800);
}

#[test]
fn other_blocks_that_hold_the_text_are_named_and_left() {
    let rig = Rig::new();
    let mail = rig.hold(json!({"body": "Hello", "code": SECRET}));
    rig.answered("memory_confirm", json!({"handle": query(&rig, &mail, "$.code")}), ACCEPT);
    let erasure = erase(&rig, "r1", PLAIN);
    assert_eq!(blocks(&erasure), "u2 Copy, r1 Named");
    assert_eq!(json!(erasure.left.mentions), json!(["u1"]));
    assert!(rig.shown(&mail).unwrap().contains("zqxjk"));
    erase(&rig, "u1", PLAIN);
    assert_gone(&rig);
}

#[test]
fn what_derives_from_a_mail_goes_only_if_asked_even_later() {
    let rig = Rig::new();
    rig.hear("my own words: bo@example.com");
    let mail =
        rig.hold(json!({"from": "zqxjk@example.net", "cc": "bo@example.com", "pin": 441729038}));
    let sender = query(&rig, &mail, "$.from");
    rig.answered(SEND, to(&sender), ACCEPT);
    assert!(rig.passes(SEND, to("zqxjk@example.net")));
    rig.handle("memory_remember", json!({"text": format!("pin {}", query(&rig, &mail, "$.pin"))}));
    query(&rig, &mail, "$.cc");

    let erasure = erase(&rig, "u1", PLAIN);
    assert_eq!((blocks(&erasure).as_str(), erasure.left.derived_left), ("u1 Named", 7));
    assert!(rig.passes(SEND, to("zqxjk@example.net")));
    assert_eq!(erase(&rig, "u1", DERIVED).left.derived_left, 0);
    assert_gone(&rig);
    assert!(!rig.passes(SEND, to("zqxjk@example.net")));
    assert!(rig.passes(SEND, to("bo@example.com")));
}

#[test]
fn the_fact_that_a_tidying_kept_outlives_the_one_that_it_replaced() {
    let rig = Rig::new();
    let (old, new) = ("Locker code: 4417", "Locker code: 9021");
    rig.add(old);
    rig.add(new);
    let mut findings = rig.owner().survey(&mut |_, _| {}).unwrap();
    rig.owner().propose(&findings.by_words(rig.owner(), 1).unwrap().proposals[0]).unwrap();
    rig.answer(ACCEPT);
    rig.owner()
        .agent()
        .memos()
        .keep(&[(permit_engine::SurfaceKey::ChatMessage(1, 0), format!("{old}, then {new}"))])
        .unwrap();
    let backup = rig.folder.path().join("backup.db");
    audit::back_up(&rig.home, &backup, &mut |_, _| {}).unwrap();
    let assert_only_the_old_is_gone = || {
        let kept = rig
            .owner()
            .agent()
            .memos()
            .read(&[permit_engine::SurfaceKey::ChatMessage(1, 0)])
            .unwrap();
        assert_eq!(kept, [Some(format!("[erased], then {new}"))]);
        assert_eq!(rig.recall("locker"), [new]);
        assert_eq!(rig.files_with(&["code: 4417"]), "");
    };

    let erasure = erase(&rig, "r1", DERIVED);
    assert_eq!((&*blocks(&erasure), erasure.left.mentions.len()), ("r1 Named, u1 Derived", 0));
    assert_only_the_old_is_gone();
    audit::restore_backup(&rig.home, &backup, None, &mut |_, _| {}).unwrap();
    assert_only_the_old_is_gone();
}

#[test]
fn a_backup_brings_back_records_that_the_store_did_not_hold_at_the_erasure() {
    let rig = Rig::new();
    let [early, late] = ["early.db", "late.db"].map(|name| rig.folder.path().join(name));
    rig.add(SECRET);
    audit::back_up(&rig.home, &early, &mut |_, _| {}).unwrap();
    let again = format!("Again: {SECRET}");
    rig.add(&again);
    audit::back_up(&rig.home, &late, &mut |_, _| {}).unwrap();
    audit::restore_backup(&rig.home, &early, None, &mut |_, _| {}).unwrap();
    assert_eq!(blocks(&erase(&rig, "text:zqxjk", PLAIN)), "r1 Named");
    audit::restore_backup(&rig.home, &late, None, &mut |_, _| {}).unwrap();
    assert_eq!(rig.recall("zqxjk"), [again]);
    erase(&rig, "text:zqxjk", PLAIN);
    assert_gone(&rig);
}

#[test]
fn a_short_value_leaves_the_pane_and_the_call_that_confirmed_it() {
    let rig = Rig::new();
    rig.answered(SEND, to("ق"), ACCEPT);
    let records_with_it = || {
        let log = rig.owner().history(0, usize::MAX, true).unwrap();
        log.iter()
            .filter(|it| permit_display::change_json(&it.change).to_string().contains('ق'))
            .count()
    };
    assert_ne!(records_with_it(), 0);
    let erasure = erase(&rig, "r1", PLAIN);
    assert_eq!((erasure.panes, erasure.calls), (1, 1));
    assert_eq!(records_with_it(), 0);
}

#[test]
fn a_pane_on_erased_content_can_be_neither_accepted_nor_spent() {
    let rig = Rig::with(PERSON_ALONE);
    let handle = rig.hold(json!(SECRET));
    assert_eq!(rig.status("mail__forward", to(&handle)), "pending");
    rig.answer(ONCE);
    assert_eq!(rig.status(SEND, to(&handle)), "pending");
    let shown = rig.pane();
    assert_eq!(json!(erase(&rig, "h1", PLAIN).closed_panes), json!(["p1", "p2"]));
    assert!(rig.decide(&shown, ACCEPT).is_err());
    assert!(!rig.passes("mail__forward", to(&handle)) && !rig.passes(SEND, to(&handle)));
    assert_gone(&rig);
}

#[test]
fn an_erased_handle_looks_like_any_empty_one() {
    let replies = |output: ToolResult, is_erased: bool| {
        let rig = Rig::with(PERSON_ALONE);
        let handle = rig.receive(output);
        if is_erased {
            erase(&rig, "h1", PLAIN);
        }
        assert_eq!(rig.shown(&handle), None);
        let asked = [("memory_confirm", json!({"handle": handle})), (SEND, to(&handle))];
        let mut replies = Vec::from(asked.map(|(tool, with)| rig.answered(tool, with, REJECT)));
        replies.push(rig.op("memory_query", json!({"question": "code?", "from": [handle]})));
        replies.push(rig.op("memory_remember", json!({"text": handle})));
        replies
    };
    assert_eq!(replies(text(SECRET), true), replies(ToolResult::empty(Outcome::Succeeded), false));
}

#[test]
fn a_call_that_is_under_way_does_not_bring_the_text_back() {
    let rig = Rig::new();
    rig.hear(SECRET);
    let brake = rig.upstream.brake.try_lock().unwrap();
    rig.upstream.outputs.lock().unwrap().extend([text(SECRET), text("fine")]);
    let carrying = rig.spawn(SEND, json!({"body": SECRET}));
    rig.until(|| rig.calls().len() == 1);
    let unrelated = rig.spawn("mail__read_inbox", json!({}));
    rig.until(|| rig.calls().len() == 2);
    erase(&rig.second(), "r1", PLAIN);
    drop(brake);
    assert_eq!(
        rig.runtime.block_on(carrying).unwrap(),
        json!({"status": "ok", "handle": "$h1", "outcome": "succeeded"})
    );
    rig.runtime.block_on(unrelated).unwrap();
    assert_eq!(rig.shown("$h2").unwrap(), "fine");
    assert_gone(&rig);
}

#[test]
fn nor_does_one_that_a_client_runs() {
    let rig = Rig::new();
    rig.hear(SECRET);
    let client =
        rig.runner.agent().with_tools(definitions("own", &[("send", object(json!({"to": {}})))]));
    let performing = client.begin("own__send", to("441729038").as_object().unwrap().clone());
    let permit_engine::Step::Run(handed) = rig.runtime.block_on(performing).unwrap() else {
        panic!("the call was not handed over");
    };
    erase(&rig, "r1", PLAIN);
    let reply = client.deliver(handed, vec![text("sent to 441729038")]).unwrap();
    assert_eq!(reply.to_string(), r#"{"status":"ok","handle":"$h1","outcome":"succeeded"}"#);
    assert_gone(&rig);
}

#[test]
fn neither_restore_nor_a_database_edit_nor_a_repair_brings_it_back() {
    let rig = Rig::new();
    let id = rig.add(SECRET);
    let copy = rig.copy_database("copy.db");
    erase(&rig, "r1", PLAIN);
    assert!(rig.owner().restore(id).is_err());
    rig.put_back_table(&copy, "readable");
    assert!(rig.owner().restore(id).is_err());
    assert!(rig.alarms().contains("block r1 has content that the log says is gone"));
    assert!(!rig.audit().passed());
    assert_eq!(audit::repair(&rig.home, false, &mut |_, _| {}).unwrap().salvaged, 0);
    erase(&rig, "r1", PLAIN);
    assert_gone(&rig);
}

#[test]
fn an_older_backup_or_a_salvaged_rollback_is_erased_again() {
    let rig = Rig::new();
    rig.add("Ana likes tea");
    rig.add(SECRET);
    rig.owner()
        .agent()
        .memos()
        .keep(&[(
            permit_engine::SurfaceKey::ChatMessage(1, 0),
            json!({"text": SECRET}).to_string(),
        )])
        .unwrap();
    let backup = rig.folder.path().join("backup.db");
    audit::back_up(&rig.home, &backup, &mut |_, _| {}).unwrap();
    let before = rig.copy_database("before.db");
    erase(&rig, "r2", PLAIN);
    audit::restore_backup(&rig.home, &backup, None, &mut |_, _| {}).unwrap();
    assert_gone(&rig);
    let kept =
        rig.owner().agent().memos().read(&[permit_engine::SurfaceKey::ChatMessage(1, 0)]).unwrap();
    assert_eq!(kept, [Some(r#"{"text":"[erased]"}"#.into())]);

    rig.put_back(&before);
    let repair = audit::repair(&rig.home, true, &mut |_, _| {}).unwrap();
    std::fs::remove_file(repair.kept_copy).unwrap();
    assert_gone(&rig);
    assert_eq!(rig.recall("tea"), ["Ana likes tea"]);
}

#[test]
fn content_that_is_missing_with_no_erasure_stays_tampering() {
    let rig = Rig::new();
    rig.add(SECRET);
    rig.add("Ana likes tea");
    erase(&rig, "r1", PLAIN);
    rig.sql("UPDATE readable SET salt = NULL, text = NULL WHERE id = 2");
    let refusal = rig.owner().erase(&sources("r2"), PLAIN).unwrap_err().to_string();
    assert!(refusal.contains("block r2 has lost its content"), "{refusal}");
    assert!(rig.audit().findings.iter().any(|finding| finding.subject == "block r2"));
    rig.sql("UPDATE sets SET erased = zeroblob(0)");
    let refusal = permit_owner::Owner::open(&rig.home, "test").err().unwrap().to_string();
    assert!(refusal.contains("not the signed one"), "{refusal}");
}

#[test]
fn a_reader_that_holds_the_old_pages_delays_the_scrub_and_is_reported() {
    let rig = Rig::new();
    rig.add(SECRET);
    rig.while_reading(|| {
        let erasure = rig.owner().erase(&sources("r1"), PLAIN).unwrap();
        assert!(erasure.unfinished.unwrap().contains("still reading"));
        assert!(rig.recall("zqxjk").is_empty());
        assert_ne!(rig.files_with(&TRACES), "");
    });
    assert_gone(&rig.second());
}

#[test]
fn a_declared_value_must_leave_the_settings_first_and_then_leaves_the_old_ones() {
    let rig = Rig::with("[memory]\ndeclared = [\"zqxjk@example.com\"]");
    let refusal = rig.owner().erase(&sources("r1"), PLAIN).unwrap_err().to_string();
    assert!(refusal.contains("permit.toml declares"), "{refusal}");
    let rig = rig.reconfigure("");
    assert_eq!(erase(&rig, "r1", PLAIN).policies, 3);
    assert_gone(&rig);
}

#[test]
fn erased_bytes_are_freed_once() {
    let rig = Rig::with("[memory]\nuntrusted_quota_mib = 1");
    let large = |letter: &str| rig.receive(text(&letter.repeat(400_000)));
    let [_, second] = ["a", "b"].map(large);
    erase(&rig, "h1", PLAIN);
    let third = large("c");
    assert!(rig.shown(&second).is_some());
    large("d");
    assert!(rig.shown(&second).is_none() && rig.shown(&third).is_some());
    assert_eq!(rig.owner().status().unwrap().blocks.untrusted_bytes, 2 * 400_002);
    rig.assert_sound();
}

#[test]
fn another_users_equal_text_stays() {
    let rig = Rig::new();
    rig.add(SECRET);
    let change = rig.owner().latest_history(1, true).unwrap().remove(0).logged.change;
    let mut bo = Store::open(rig.home.site().unwrap(), "bo", "test").unwrap();
    bo.write(0, |transaction| transaction.commit(vec![change])).unwrap();
    erase(&rig, "text:zqxjk", PLAIN);
    assert!(rig.recall("zqxjk").is_empty());
    assert_eq!(bo.read(|view| permit_kernel::Facts::search(view, "zqxjk", 9).len()).unwrap(), 1);
    rig.assert_sound();
}

#[test]
fn the_vectors_go_with_the_text() {
    let model = tempfile::tempdir().unwrap();
    permit_mock_model::write_embedding_model(model.path(), &[&["locker", "cabinet"]]);
    let rig = Rig::with(&format!("[memory]\nembedding_model = {:?}", model.path()));
    let forgotten = rig.add(SECRET);
    rig.receive(text(SECRET));
    rig.add("Ana likes tea");
    rig.owner().embed_all(&mut |_, _| {}).unwrap();
    assert_eq!(rig.recall("cabinet"), [SECRET]);
    rig.owner().forget(forgotten).unwrap();
    let vectors = || {
        let sql = "SELECT count(*) FROM (SELECT * FROM readable_vectors UNION ALL
                   SELECT * FROM untrusted_vectors) AS both_tiers WHERE key = 1 AND length(vectors) > 0";
        rig.count(sql)
    };
    assert_eq!(vectors(), 2);
    erase(&rig, "r1", PLAIN);
    rig.owner().embed_all(&mut |_, _| {}).unwrap();
    assert_eq!(vectors(), 0);
    assert_gone(&rig);
}

#[test]
fn nor_does_one_whose_result_comes_after_it_was_given_up() {
    let rig = Rig::new();
    rig.hear(SECRET);
    let tools = definitions("own", &[("send", object(json!({"to": {}})))]);
    let client = rig.runner.agent().with_tools(tools);
    let begun = client.begin("own__send", to("441729038").as_object().unwrap().clone());
    let Ok(permit_engine::Step::Run(handed)) = rig.runtime.block_on(begun) else {
        panic!("the call was not handed over");
    };
    erase(&rig, "r1", PLAIN);
    configure(&rig.home, &rig.folder, "expire = '1ms'");
    rig.until(|| rig.owner().upkeep().is_ok() && rig.notices().contains("outcome unknown"));
    client.deliver(handed, vec![text("sent to 441729038")]).unwrap();
    assert_gone(&rig);
}
