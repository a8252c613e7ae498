//! What a source touched, and taking it back.

use crate::erasure::sources;
use crate::rig::*;
use permit_owner::lineage::{Role, Source};
use serde_json::json;

const EVE: &str = "eve@example.net";

/// Mail u1 names Eve (u2). She is confirmed (r2) on p1 for call $h3, which lets call $h4 through.
/// Note u5 is made of her name, and p2 is open. Mail u6 and Bo (r3) have nothing to do with it.
fn poisoned() -> Rig {
    let rig = Rig::new();
    rig.hear("Pay the invoices");
    let mail = rig.hold(json!({"from": EVE}));
    let eve =
        rig.handle("memory_query", json!({"question": "?", "from": [mail], "path": "$.from"}));
    rig.answered(SEND, to(&eve), ACCEPT);
    assert!(rig.passes(SEND, to(EVE)));
    rig.handle("memory_remember", json!({"text": format!("Invoices go to {eve}")}));
    assert_eq!(rig.status("mail__forward", to(&eve)), "pending");
    rig.upstream.outputs.lock().unwrap().push_back(text("bo@example.com"));
    let bo = rig.handle("bank__statement", json!({}));
    assert_eq!(rig.status("memory_confirm", json!({"handle": bo, "tool": SEND})), "pending");
    rig.decide(&rig.panes()[1], ACCEPT).unwrap();
    rig.op("memory_confirm", json!({"handle": bo, "tool": SEND}));
    rig
}

fn ids(rig: &Rig, names: &str, role: Role) -> String {
    let nodes = rig.owner().lineage(&sources(names), 100).unwrap().nodes;
    let nodes = nodes.iter().filter(|node| node.role == role);
    Vec::from_iter(nodes.map(|node| node.id.to_string())).join(" ")
}

#[test]
fn a_mail_leads_to_its_notes_confirmations_and_the_calls_that_those_let_through() {
    let rig = poisoned();
    assert_eq!(ids(&rig, "u1", Role::Descendant), "u2 p1 r2 $h3 u3 $h4 u4 u5 p2");
    assert_eq!(ids(&rig, "h4", Role::Ancestor), "$h1 u1 u2 r2");
    assert_eq!(ids(&rig, "h4", Role::Descendant), "");
    let lineage = json!(rig.owner().lineage(&sources("u1"), 4).unwrap());
    assert_eq!((&lineage["omitted"], &lineage["counts"]["call"]), (&json!(7), &json!(2)));
    let confirmation = &lineage["nodes"][2];
    for (member, value) in [
        ("id", json!("r2")),
        ("standing", json!("live")),
        ("text", json!(EVE)),
        ("tool", json!(SEND)),
        ("pane", json!("p1")),
        ("decider", json!("person terminal")),
        ("parents", json!(["u2"])),
    ] {
        assert_eq!(confirmation[member], value, "{member}");
    }
}

#[test]
fn each_kind_of_source_selects_what_it_names() {
    let rig = poisoned();
    assert_eq!(ids(&rig, "tool:bank__statement", Role::Source), "$h6 u6");
    assert_eq!(ids(&rig, "tool:bank__statement", Role::Descendant), "p3 r3");
    assert_eq!(ids(&rig, "allowed:mail__send", Role::Source), "r2 r3");
    assert_eq!(ids(&rig, "decider:person", Role::Source), "p1 r2 $h3 p3 r3");
    assert_eq!(ids(&rig, "p1", Role::Source), "p1 r2 $h3");
    assert_eq!(ids(&rig, "text:invoices", Role::Source), "r1 u5");
    let time_ms = rig.owner().lineage(&sources("r1"), 1).unwrap().nodes[0].time_ms;
    let day = format!("day:{}", permit_store::day_in(&rig.owner().time_zone(), time_ms));
    assert!(ids(&rig, &day, Role::Source).starts_with("r1"));
    for nothing in ["r9", "tool:mail", "decider:model", "day:2001-01-01", "import:"] {
        let refusal = rig.owner().lineage(&sources(nothing), 9).unwrap_err().to_string();
        assert!(refusal.ends_with(&format!("nothing that matches {nothing}")), "{refusal}");
    }
    for bad in ["", "x1", "day:2031-02-30", "tool:", "text:ab", "mail:x"] {
        assert!(bad.parse::<Source>().is_err(), "{bad}");
    }
}

#[test]
fn one_step_revokes_it_all_and_one_undoes_that() {
    let rig = poisoned();
    let (pane, search) = (rig.pane(), json!({"question": "example.net", "kind": "email"}));
    let found = |rig: &Rig| rig.shown(&rig.handle("memory_query", search.clone()));
    assert_eq!(found(&rig).unwrap(), EVE);
    let foreseen = rig.owner().revoke(&sources("u1"), true).unwrap();
    assert_eq!(rig.recall("eve"), [EVE]);
    let revocation = rig.owner().revoke(&sources("u1"), false).unwrap();
    let record = revocation.record.unwrap();
    assert_eq!(
        json!(revocation),
        json!({
            "withdrawn": ["r2"], "set_aside": foreseen.set_aside, "panes": ["p2"],
            "in_force": permit_owner::lineage::InForce::default(),
            "calls": ["$h3", "$h4"], "typed": [], "grants": [], "record": record,
            "held_elsewhere": {"records": [], "imports": []},
        })
    );
    assert!(rig.decide(&pane, ACCEPT).is_err());
    assert!(!rig.passes(SEND, to(EVE)) && rig.passes(SEND, to("bo@example.com")));
    assert_eq!((rig.shown("$h1"), rig.owner().notes(9).unwrap().len()), (None, 0));
    assert_ne!(found(&rig).as_deref(), Some(EVE));
    permit_owner::audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    assert_eq!(rig.shown("$h1"), None);
    found(&rig);

    let back = rig.owner().undo_revocation(record).unwrap().restored;
    assert_eq!(back.len(), 1 + revocation.set_aside.len());
    assert!(rig.passes(SEND, to(EVE)) && rig.shown("$h1").is_some());
    let indexed = rig.either(
        "SELECT count(*) FROM untrusted_index_docsize WHERE id = 1",
        "SELECT count(DISTINCT key) FROM untrusted_index WHERE key = 1",
    );
    found(&rig);
    assert_eq!(rig.count(indexed), 1);
    assert_eq!(rig.owner().undo_revocation(record).unwrap().restored, []);
    assert!(rig.owner().undo_revocation(record - 1).is_err());
    rig.assert_sound();
}

#[test]
fn the_owners_words_are_revoked_only_by_their_id() {
    let rig = poisoned();
    let revocation = rig.owner().revoke(&sources("text:the invoices"), false).unwrap();
    assert_eq!(json!([revocation.typed, revocation.withdrawn]), json!([["r1"], []]));
    rig.add("Pay the invoices");
    let revocation = rig.owner().revoke(&sources("r1"), false).unwrap();
    assert_eq!(json!(revocation.withdrawn), json!(["r1", "r4"]));
    assert!(rig.recall("invoices").is_empty());
}

#[test]
fn a_value_does_not_go_on_passing_by_a_copy_from_elsewhere() {
    let rig = Rig::with("lease = \"1d\"");
    for _ in 0..2 {
        rig.answered(SEND, to(&rig.hold(json!(EVE))), ACCEPT);
    }
    let revocation = rig.owner().revoke(&sources("u1"), false).unwrap();
    assert_eq!(json!(revocation.withdrawn), json!(["r1", "r2"]));
    assert!(!rig.passes(SEND, to(EVE)));
}

#[test]
fn no_edit_of_the_database_hides_a_descendant() {
    let rig = poisoned();
    let whole = ids(&rig, "u1", Role::Descendant);
    rig.sql("DELETE FROM untrusted WHERE id = 2; DELETE FROM events WHERE pane = 1");
    assert_eq!(ids(&rig, "u1", Role::Descendant), whole);
    assert!(rig.alarms().contains("block u2 is missing"));
    let edited = rig.either(
        r#"CAST(substr(leaf, 1, 33) || replace(CAST(substr(leaf, 34) AS TEXT), '[{"untrusted":2}]', '[]') AS BLOB)"#,
        r#"replace(leaf, '[{"untrusted":2}]', '[]')"#,
    );
    rig.sql(&format!(
        "UPDATE log SET leaf = {edited} WHERE key = (SELECT record FROM readable WHERE id = 2)"
    ));
    let refusal = rig.owner().lineage(&sources("u1"), 9).unwrap_err().to_string();
    assert!(refusal.contains("not the ones that were signed"), "{refusal}");
}

#[test]
fn the_owner_sees_and_revokes_what_a_tool_may_take() {
    let rig = poisoned();
    let of = |tool| rig.owner().allowances(Some(tool), 9).unwrap().tools.remove(0);
    let values = Vec::from_iter(of(SEND).values.into_iter().map(|it| (it.text, it.uses)));
    assert_eq!(values, [("bo@example.com".into(), 0), (EVE.into(), 1)]);
    assert!(of("mail__fetch").any_literal && !of(SEND).any_literal);
    rig.owner().revoke(&sources("allowed:mail__send"), false).unwrap();
    assert_eq!(of(SEND).total, 0);
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
}
