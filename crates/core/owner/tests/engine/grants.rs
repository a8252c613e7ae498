//! Grants as their owner has them: listed, revoked, erased, leased, audited and backed up.

use crate::rig::*;
use permit_engine::for_owner::Memory;
use permit_kernel::{Answer, Event, GrantId, Next, Operation, Outcome, PaneId, ToolResult};
use permit_owner::lineage::{EraseOptions, Erasure, Revocation, Role, Source};
use serde_json::{Value, json};

const BO: &str = "bo@example.com";

fn report(body: &str) -> Value {
    json!({"to": BO, "body": body})
}

/// Answers the one open pane with its default grant.
fn always(rig: &Rig) -> GrantId {
    let pane = rig.pane().pane;
    rig.answer(Answer::Always { grant: pane.default_grant().unwrap(), left_out: [].into() });
    GrantId(pane.id.0)
}

/// Makes a grant on this call, which then runs.
fn grant(rig: &Rig, call: Value) -> GrantId {
    assert_eq!(rig.status(SEND, call.clone()), "pending");
    let grant = always(rig);
    assert_eq!(rig.status(SEND, call), "ok");
    grant
}

fn live(rig: &Rig) -> Vec<GrantId> {
    rig.owner().grants().unwrap().iter().map(|live| live.id).collect()
}

fn source(text: &str) -> [Source; 1] {
    [text.parse().unwrap()]
}

fn revoke(rig: &Rig, text: &str) -> Revocation {
    rig.owner().revoke(&source(text), false).unwrap()
}

fn erase(rig: &Rig, text: &str) -> Erasure {
    rig.owner().erase(&source(text), EraseOptions::default()).unwrap()
}

#[test]
fn a_grant_is_listed_with_its_exact_values_and_todays_uses() {
    let rig = Rig::new();
    grant(&rig, report("Week one"));
    assert!(rig.passes(SEND, report("Week two")));
    assert!(!rig.passes(SEND, json!({"to": "eve@example.net", "body": "Week two"})));
    let [listed] = rig.owner().grants().unwrap().try_into().unwrap();
    assert_eq!(Vec::from_iter(listed.exact_values().map(|it| &it.datum.text)), [BO]);
    assert_eq!((listed.used_today, listed.grant.per_day, listed.ends_ms), (1, 10, None));
    assert_eq!(rig.owner().allowances(Some(SEND), 5).unwrap().tools[0].grants, [listed]);
    rig.assert_sound();
}

#[test]
fn whatever_would_revoke_a_value_of_its_pane_ends_a_grant() {
    let today = format!("day:{}", Rig::new().owner().today());
    let by_origin = ["u1", "h1", "tool:mail__read_inbox", "p1", "decider:person", &today];
    let by_name = ["g1", "allowed:mail__send", "text:bo@example.com", "decider:g1"];
    for selector in by_origin.into_iter().chain(by_name) {
        let rig = Rig::new();
        grant(&rig, json!({"to": rig.hold(json!(BO)), "body": "Week one"}));
        let foreseen = rig.owner().revoke(&source(selector), true).unwrap();
        assert_eq!(json!(foreseen.grants), json!(["g1"]), "{selector}");
        assert!(rig.passes(SEND, report("Week two")), "{selector}");
        assert_eq!(revoke(&rig, selector).grants, foreseen.grants, "{selector}");
        assert!(!rig.passes(SEND, report("Week three")), "{selector}");
        rig.assert_sound();
    }
}

#[test]
fn a_grant_outlasts_the_revocation_of_other_things() {
    let rig = Rig::new();
    let kept = grant(&rig, report("Week one"));
    let other = grant(&rig, json!({"to": "ana@example.com", "body": "Hello there"}));
    assert_eq!(revoke(&rig, "text:Week one").grants, []);
    assert_eq!(json!(revoke(&rig, "text:ana@example.com").grants), json!([other.to_string()]));
    assert_eq!(revoke(&rig, &other.to_string()), Revocation::default());
    assert!(rig.owner().revoke(&source("g9"), false).is_err());
    assert_eq!(live(&rig), [kept]);
}

#[test]
fn revoking_by_id_names_the_calls_that_ran_and_leaves_their_output() {
    let rig = Rig::new();
    grant(&rig, report("Week one"));
    let handle = rig.handle(SEND, report("Week two"));
    let revocation = revoke(&rig, "g1");
    assert_eq!(json!(revocation.calls), json!([handle]));
    assert_eq!((revocation.set_aside, revocation.record), (vec![], None));
    assert_eq!(rig.shown(&handle).unwrap(), "done");
}

#[test]
fn a_grant_that_still_lets_a_withdrawn_value_pass_is_named() {
    let rig = Rig::new();
    grant(&rig, report("Week one"));
    rig.answered("mail__forward", to(BO), ACCEPT);
    let ground = json!([{"id": "g1", "tool": SEND, "argument": "to", "text": BO}]);
    assert_eq!(json!(revoke(&rig, "r1").in_force.grants), ground);

    rig.answered(SEND, json!({"body": "stop"}), ACCEPT);
    let in_force = rig.owner().forget("r2".parse().unwrap()).unwrap().in_force.unwrap();
    let ground = json!([{"id": "g1", "tool": SEND, "argument": "body", "text": "stop"}]);
    assert_eq!(json!(in_force.grants), ground);
}

/// The grant accepts the call, and the agent does not go on to collect it.
fn leave_accepted(rig: &Rig, call: Value) {
    let memory = Memory::open(&rig.home, "test").unwrap();
    let call = Operation::parse(SEND, call.as_object().unwrap().clone()).unwrap();
    let Next::Wait(pane) = memory.submit(Event::Agent(call)).unwrap() else { panic!() };
    memory.submit(Event::ConsultGrants(pane)).unwrap();
}

#[test]
fn a_call_that_a_grant_accepted_stops_with_the_grant() {
    for is_erased in [false, true] {
        let rig = Rig::new();
        grant(&rig, report("Week one"));
        leave_accepted(&rig, report("Week two"));
        assert_eq!(rig.owner().calls_not_repeated().unwrap(), [PaneId(2)]);
        let closed =
            if is_erased { erase(&rig, "p1").closed_panes } else { revoke(&rig, "g1").panes };
        assert_eq!(json!(closed), json!(["p2"]));
        assert_eq!(rig.status(SEND, report("Week two")), "pending");
        assert_eq!(rig.calls_to(SEND), [report("Week one")]);
        rig.assert_sound();
    }
}

#[test]
fn the_call_that_the_person_accepted_outlasts_its_grant_and_is_named() {
    let rig = Rig::new();
    rig.op(SEND, report("Week one"));
    always(&rig);
    assert_eq!(json!(revoke(&rig, "g1").in_force.accepted), json!(["p1"]));
    assert_eq!(rig.status(SEND, report("Week one")), "ok");
}

#[test]
fn undoing_a_revocation_says_that_its_grant_stays_ended() {
    let rig = Rig::new();
    grant(&rig, json!({"to": rig.hold(json!(BO)), "body": "Week one"}));
    let back = rig.owner().undo_revocation(revoke(&rig, "u1").record.unwrap()).unwrap();
    assert_eq!(json!(back), json!({"restored": ["u1", "u2"], "ended_grants": ["g1"]}));
    assert!(!rig.passes(SEND, report("Week two")));
}

#[test]
fn erasing_its_pane_or_an_exact_value_ends_a_grant_in_the_log() {
    for selector in ["p1", "g1", "text:bo@example.com"] {
        let rig = Rig::new();
        let id = grant(&rig, report("Week one"));
        assert_eq!(json!(erase(&rig, selector).ended_grants), json!(["g1"]), "{selector}");
        let log = rig.owner().history(0, usize::MAX, true).unwrap();
        let ended = permit_kernel::Entry::GrantEnded { grant: id };
        assert!(log.iter().any(|logged| logged.change.entry == ended), "{selector}");
        assert_eq!(rig.files_with(&[BO]), "");
        assert!(!rig.passes(SEND, report("Week two")));
        rig.assert_sound();
    }
}

#[test]
fn a_lease_ends_a_grant() {
    let rig = Rig::with("lease = \"1h\"");
    grant(&rig, report("Week one"));
    let [listed] = rig.owner().grants().unwrap().try_into().unwrap();
    assert_eq!(listed.ends_ms, Some(listed.made_ms + 3_600_000));
    let rig = rig.reconfigure("lease = \"1ms\"");
    rig.until(|| live(&rig).is_empty());
    let rig = rig.reconfigure("");
    assert!(!rig.passes(SEND, report("Week two")));
    rig.assert_sound();
}

#[test]
fn the_lineage_of_a_use_has_its_grant_and_the_reverse() {
    let rig = Rig::new();
    grant(&rig, json!({"to": rig.hold(json!(BO)), "body": "Week one"}));
    let handle = rig.handle(SEND, report("Week two"));
    let nodes = |text: &str| -> Vec<_> {
        let nodes = rig.owner().lineage(&source(text), 50).unwrap().nodes.into_iter();
        nodes.filter(|it| it.grant.is_some()).map(|it| (it.id.to_string(), it.role)).collect()
    };
    assert_eq!(nodes(&handle), [("p1".into(), Role::Ancestor), (handle.clone(), Role::Source)]);
    assert!(nodes("u1").contains(&(handle.clone(), Role::Descendant)));
    assert!(nodes("g1").contains(&(handle, Role::Descendant)));
}

#[test]
fn the_audit_counts_the_bits_of_outcomes_of_found_and_of_grants() {
    let rig = Rig::new();
    let mut before = 0;
    let mut added = || {
        let bits = rig.audit().bits_released;
        bits - std::mem::replace(&mut before, bits)
    };
    let inbox = rig.hold(json!({"from": BO}));
    assert_eq!(added(), 1);
    rig.op("memory_query", json!({"from": [inbox], "path": "$.from"}));
    assert_eq!(added(), 1);
    assert_eq!(rig.status(SEND, to("$h99")), "invalid");
    assert_eq!(added(), 2);
    grant(&rig, report("Week one"));
    assert_eq!(added(), 1);
    assert!(rig.passes(SEND, report("Week two")));
    assert_eq!(added(), 2);
}

#[test]
fn no_sweep_takes_a_live_grants_pane() {
    let rig = Rig::with("[memory]\nuntrusted_quota_mib = 1");
    let long = |week: usize| report(&format!("Week {week}. {}", "word ".repeat(5000)));
    grant(&rig, long(0));
    for week in 1..4 {
        let large = rig.receive(text(&format!("{week} {}", "mail ".repeat(80_000))));
        assert!(rig.shown(&large).is_some());
    }
    assert!(rig.notices().contains("Its text is no longer kept"));
    assert!(rig.passes(SEND, report("Week five")));
    rig.assert_sound();
}

#[test]
fn a_repair_and_a_backup_keep_grants_but_bring_no_ended_one_back() {
    let rig = Rig::on_file();
    let kept = grant(&rig, report("Week one"));
    let ended = grant(&rig, json!({"to": "ana@example.com", "body": "Hello there"}));
    let backup = rig.folder.path().join("backup.db");
    permit_owner::audit::back_up(&rig.home, &backup, &mut |_, _| {}).unwrap();
    permit_owner::audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    assert_eq!(live(&rig), [kept, ended]);
    revoke(&rig, &ended.to_string());
    permit_owner::audit::restore_backup(&rig.home, &backup, None, &mut |_, _| {}).unwrap();
    let rig = rig.restart();
    assert_eq!(live(&rig), [kept]);
    assert!(rig.passes(SEND, report("Week two")));
    rig.assert_sound();
}

#[test]
fn a_repair_ends_a_grant_whose_pane_is_lost_and_says_so_first() {
    let rig = Rig::on_file();
    grant(&rig, report("Week one"));
    let database = rusqlite::Connection::open(rig.home.root().join("memory.db")).unwrap();
    let change = "UPDATE events SET text = replace(text, 'bo@', 'eve@') WHERE pane = 1";
    database.execute(change, []).unwrap();
    assert_eq!(rig.audit().losses.grants, 1);
    permit_owner::audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    assert_eq!(revoke(&rig, "g1").grants, []);
    assert!(!rig.passes(SEND, json!({"to": "eve@example.com", "body": "Week two"})));
}

/// Accepts the one open pane and runs its call, as a gateway does while the agent is away.
fn accept_and_run(rig: &Rig) {
    let pane = rig.pane().pane.id;
    rig.answer(ACCEPT);
    let memory = Memory::open(&rig.home, "test").unwrap();
    let Next::Run(permit) = memory.submit(Event::RunAccepted(pane)).unwrap() else { panic!() };
    let results = vec![ToolResult::empty(Outcome::Succeeded)];
    memory.submit(Event::Returned { job: permit.job, results }).unwrap();
}

#[test]
fn a_pane_that_has_run_is_not_closed_by_a_revocation_or_a_repair() {
    let rig = Rig::on_file();
    rig.op(SEND, to(BO));
    accept_and_run(&rig);
    let revocation = revoke(&rig, "p1");
    assert_eq!(json!([revocation.panes, revocation.in_force.accepted]), json!([[], []]));
    assert_eq!(json!(revocation.calls), json!(["$h1"]));
    permit_owner::audit::repair(&rig.home, false, &mut |_, _| {}).unwrap();
    assert_eq!(rig.handle(SEND, to(BO)), "$h1");
    assert_eq!(rig.calls(), []);
    rig.assert_sound();
}

#[test]
fn the_repeat_of_a_call_whose_pane_is_erased_runs_nothing() {
    let rig = Rig::new();
    rig.hear("Tell him about the zebra crossing");
    rig.op(SEND, to(BO));
    accept_and_run(&rig);
    let erasure = erase(&rig, "text:zebra crossing");
    assert_eq!(
        (erasure.panes, erasure.closed_panes, erasure.unrecognised_repeats),
        (1, vec![], vec![])
    );
    rig.assert_sound();
    assert_eq!(rig.second().handle(SEND, to(BO)), "$h1");
    assert_eq!(rig.owner().calls_not_repeated().unwrap(), []);
    // The accepted address passes, so only the first repeat is one.
    assert_eq!(rig.handle(SEND, to(BO)), "$h2");
    erase(&rig, "h1");
    erase(&rig, "text:bo@example.com");
    assert_eq!(rig.files_with(&[BO, "zebra"]), "");
    rig.assert_sound();
}

#[test]
fn where_the_call_is_erased_too_the_owner_is_warned_and_the_repeat_asks() {
    let rig = Rig::new();
    rig.op(SEND, to(BO));
    accept_and_run(&rig);
    let erasure = erase(&rig, "text:bo@example.com");
    assert_eq!(json!([erasure.closed_panes, erasure.unrecognised_repeats]), json!([[], ["p1"]]));
    assert_eq!(rig.files_with(&[BO]), "");
    assert_eq!(rig.status(SEND, to(BO)), "pending");
    let rig = rig.reconfigure("expire = \"1ms\"");
    rig.until(|| rig.panes().is_empty());
    rig.assert_sound();
}
