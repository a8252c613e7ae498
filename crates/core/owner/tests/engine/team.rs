//! Several users in one home.

use crate::rig::*;
use permit_kernel::{Channel, ReadableId};
use permit_owner::{Error, Home, Login, Owner, Secret, Team, audit};
use serde_json::json;

const KINDS: [Secret; 4] = [Secret::Token, Secret::AdminToken, Secret::Link, Secret::Session];

fn with_ana_and_bo() -> (Rig, Team, Rig, Rig) {
    let owner = Rig::new();
    let team = Team::of(owner.owner().clone());
    let [ana, bo] = ["ana", "bo"].map(|name| {
        team.create(name, &Login::default()).unwrap();
        let rig = Rig::open(owner.home.for_user(name).unwrap(), owner.folder.clone());
        rig.owner().agent().upstream().offer("mail", mail()).unwrap();
        rig
    });
    (owner, team, ana, bo)
}

fn holder(home: &Home, kind: Secret, secret: &str) -> Option<String> {
    Credentials::of(home).holder(kind, secret).unwrap().map(|it| it.user().into())
}

#[test]
fn blocks_handles_panes_and_confirmations_are_each_users_own() {
    let (owner, _, ana, bo) = with_ana_and_bo();
    let id = ana.hear("invoices go to dana@example.com");
    let handle = ana.hold(json!("eli@example.com"));
    ana.answered(SEND, to(&handle), ACCEPT);
    ana.op(SEND, to("open@example.com"));
    let pane = ana.pane();
    for other in [&owner, &bo] {
        assert!(other.recall("invoices eli").is_empty() && other.panes().is_empty());
        assert_eq!(other.shown(&handle), None);
        assert!(other.owner().forget(id).is_err());
        assert!(other.owner().decide(pane.pane.id, pane.digest, ACCEPT, Channel::Page).is_err());
        assert!(
            !other.passes(SEND, to("dana@example.com"))
                && !other.passes(SEND, to("eli@example.com"))
        );
    }
    assert!(ana.pane().is_open());
    [owner, ana, bo].iter().for_each(Rig::assert_sound);
}

#[test]
fn erasing_ana_leaves_bo_his_copy_and_nothing_of_hers() {
    let (owner, team, ana, bo) = with_ana_and_bo();
    for rig in [&ana, &bo] {
        rig.add("The office is closed on Fridays");
    }
    ana.add("locker code zqxjk");
    ana.receive(text("vwxyq wrote to Ana"));
    team.set_login("ana", &Login::new(Some("kkqzv@example.com".into()), None).unwrap()).unwrap();
    let (token, backup) =
        (Credentials::of(&ana.home).token().unwrap(), owner.folder.path().join("backup.db"));
    audit::back_up(&owner.home, &backup, &mut |_, _| {}).unwrap();
    let traces = ["zqxjk", "vwxyq", &token];
    assert_ne!(owner.files_with(&traces), "");

    assert_eq!(team.erase("ana").unwrap(), None);
    assert_eq!(owner.files_with(&traces), "");
    assert_eq!(owner.files_with(&["kkqzv"]), "");
    assert_eq!(bo.recall("office"), ["The office is closed on Fridays"]);
    assert_eq!(holder(&owner.home, Secret::Token, &token), None);
    assert!(ana.owner().add(&["late".into()]).unwrap_err().to_string().contains("was erased"));
    assert!(team.create("ana", &Login::default()).unwrap_err().to_string().contains("was erased"));
    owner.assert_sound();

    audit::restore_backup(&owner.home, &backup, None, &mut |_, _| {}).unwrap();
    assert_eq!(owner.files_with(&traces), "");
    assert_eq!(bo.recall("office").len(), 1);
    owner.assert_sound();
}

#[test]
fn a_secret_is_good_for_one_user_and_one_purpose_and_outlives_a_new_key() {
    let (owner, _, ana, _) = with_ana_and_bo();
    let secrets = KINDS.map(|kind| Credentials::of(&ana.home).issue(kind).unwrap());
    audit::rotate_key(&owner.home).unwrap();
    for (issued, secret) in KINDS.into_iter().zip(&secrets) {
        for kind in KINDS {
            assert_eq!(
                holder(&owner.home, kind, secret).as_deref(),
                (kind == issued).then_some("ana")
            );
        }
        assert_eq!(owner.files_with(&[secret]), "");
    }
    let token = Credentials::of(&owner.home).token().unwrap();
    assert!(accepts_token(&owner.home, &token) && !accepts_token(&ana.home, &token));
    assert_eq!(Credentials::of(&owner.home).token().unwrap(), token);
    assert!(accepts_token(&owner.home, &Credentials::of(&owner.home).rotate_token().unwrap()));
    assert!(!accepts_token(&owner.home, &token) && accepts_token(&ana.home, &secrets[0]));
    ana.add("after the rotation");
    owner.assert_sound();
}

#[test]
fn a_suspension_shuts_a_user_out_and_keeps_their_memory() {
    let (owner, team, ana, _) = with_ana_and_bo();
    ana.add("likes tea");
    let (token, session) = (
        team.issue_token("ana").unwrap(),
        Credentials::of(&ana.home).issue(Secret::Session).unwrap(),
    );
    assert!(team.suspend("ana").unwrap().suspended);
    assert!(!accepts_token(&ana.home, &token));
    assert!(matches!(Owner::open(&ana.home, "test"), Err(Error::Suspended(_))));
    assert!(matches!(team.issue_token("ana"), Err(Error::Suspended(_))));

    team.resume("ana").unwrap();
    assert!(accepts_token(&ana.home, &token));
    assert_eq!(holder(&owner.home, Secret::Session, &session), None);
    assert_eq!(ana.recall("tea"), ["likes tea"]);
    team.revoke_tokens("ana").unwrap();
    assert!(!accepts_token(&ana.home, &token));
    assert!([owner, ana].iter().all(|rig| rig.notices().contains("User ana was suspended.")));
}

#[test]
fn tampering_with_one_user_alarms_them_and_the_owner_and_stops_nobody_else() {
    let (owner, team, ana, bo) = with_ana_and_bo();
    ana.add("likes tea");
    let earlier = owner.copy_database("earlier.db");
    ana.owner().forget(ReadableId(1)).unwrap();
    owner.put_back(&earlier);
    assert!(ana.try_op("memory_recall", json!({"query": "tea"})).is_err());
    assert!(ana.alarms().contains("rolled back") && owner.alarms().contains("for user ana"));
    assert!(!ana.audit().passed() && !owner.audit().passed());
    bo.add("likes coffee");
    bo.assert_sound();
    assert!(team.suspend("ana").unwrap().suspended);
}

#[test]
fn what_cannot_be_done_is_refused_by_name() {
    let (owner, team, ana, _) = with_ana_and_bo();
    let login = |email: &str| Login::new(Some(email.into()), None);
    team.set_login("ana", &login(" Ana@Example.com").unwrap()).unwrap();
    let refusals = [
        (team.create("ana", &Login::default()).map(drop), "already"),
        (team.create("../cy", &Login::default()).map(drop), "not a user name"),
        (team.create("cy", &login("ana@example.com").unwrap()).map(drop), "another user signs in"),
        (login("Ana <ana@example.com>").map(drop), "one plain address"),
        (team.suspend("cy").map(drop), "no user cy"),
        (team.erase("cy").map(drop), "no user cy"),
        (team.erase("owner").map(drop), "owner"),
        (Owner::open(&owner.home.for_user("cy").unwrap(), "test").map(drop), "no user cy"),
        (audit::rotate_key(&ana.home).map(drop), "whole home"),
        (
            audit::back_up(&ana.home, &owner.folder.path().join("all.db"), &mut |_, _| {})
                .map(drop),
            "whole home",
        ),
        (Team::of(ana.owner().clone()).memory("bo").map(drop), "whole home"),
    ];
    for (refusal, cause) in refusals {
        assert!(
            refusal.as_ref().is_err_and(|error| error.to_string().contains(cause)),
            "{cause}: {refusal:?}"
        );
    }
    let names = Vec::from_iter(team.accounts().unwrap().into_iter().map(|it| it.name));
    assert_eq!(names, ["ana", "bo", "owner"]);
}
