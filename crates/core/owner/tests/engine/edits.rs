//! Edits of `permit.toml` while an engine runs. No other process opens the home.

use crate::rig::*;
use permit_owner::{Login, Team};
use serde_json::json;
use std::fs;

const READ: &str = "mail__read_inbox";

fn edit(rig: &Rig, old: &str, new: &str) {
    let text = fs::read_to_string(rig.home.config_path()).unwrap();
    assert!(text.contains(old), "{text}");
    fs::write(rig.home.config_path(), text.replace(old, new)).unwrap();
}

#[test]
fn a_tool_taken_out_of_data_tools_asks_at_once() {
    let rig = Rig::new();
    assert!(rig.passes(READ, json!({"folder": "drafts"})));
    edit(&rig, "\"read_inbox\", ", "");
    assert!(!rig.passes(READ, json!({"folder": "drafts"})));
    rig.assert_sound();
}

#[test]
fn an_open_pane_does_not_carry_a_value_that_is_declared_no_more() {
    let rig = Rig::with("[memory]\ndeclared = [\"me@example.com\"]");
    let call = json!({"to": "me@example.com", "body": "Hello there"});
    assert_eq!(rig.status(SEND, call.clone()), "pending");
    assert_eq!(rig.gated(), ["Hello there"]);
    rig.answer(ONCE);
    edit(&rig, "\"me@example.com\"", "");
    assert_eq!(rig.status(SEND, call), "declined");
    assert_eq!(rig.calls(), []);
}

#[test]
fn a_waiting_call_does_not_reach_a_server_that_was_removed() {
    let rig = Rig::with("wait = \"60s\"");
    let call = rig.spawn("bank__pay", to("bo@example.com"));
    rig.until(|| !rig.panes().is_empty());
    rig.answer(ONCE);
    edit(&rig, "[servers.bank]", "[servers.other]");
    assert_eq!(rig.runtime.block_on(call).unwrap()["status"], "declined");
    assert_eq!(rig.calls(), []);
}

#[test]
fn a_shorter_life_ends_a_pane_that_is_open() {
    let rig = Rig::new();
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    edit(&rig, "[gate]", "[gate]\nexpire = \"1ms\"");
    rig.until(|| rig.owner().status().unwrap().open_panes == 0);
}

#[test]
fn a_decider_that_is_removed_while_it_thinks_decides_nothing() {
    let script = "touch asked; until [ -e go ]; do sleep 0.01; done; echo accept";
    let decider = format!("{{ kind = 'command', command = 'sh', args = ['-c', '{script}'] }}, ");
    let rig = Rig::with(&format!("deciders = [{decider}{{ kind = 'person' }}]"));
    assert_eq!(rig.status(SEND, to("eve@example.net")), "pending");
    rig.until(|| rig.home.root().join("asked").exists());
    edit(&rig, &decider, "");
    fs::write(rig.home.root().join("go"), "").unwrap();
    rig.until(|| rig.notices().contains("deciders changed"));
    assert_eq!(rig.status(SEND, to("eve@example.net")), "pending");
}

#[test]
fn a_broken_file_stops_the_agent_and_loses_nothing() {
    let rig = Rig::new();
    let good = fs::read_to_string(rig.home.config_path()).unwrap();
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    rig.answer(ONCE);
    let brake = rig.runtime.block_on(rig.upstream.brake.lock());
    let under_way = rig.spawn(READ, json!({}));
    rig.until(|| rig.calls().len() == 1);

    for broken in ["", "[gate]\nfirst_used = true"] {
        fs::write(rig.home.config_path(), broken).unwrap();
        let recall = json!({"query": "tea"});
        for (tool, call) in
            [(READ, json!({})), (SEND, to("bo@example.com")), ("memory_recall", recall)]
        {
            assert!(rig.try_op(tool, call).unwrap_err().for_agent().contains("permit.toml"));
        }
    }
    drop(brake);
    let handle = rig.runtime.block_on(under_way).unwrap()["handle"].clone();
    assert_eq!(rig.calls().len(), 1);

    fs::write(rig.home.config_path(), good).unwrap();
    assert_eq!(rig.shown(handle.as_str().unwrap()).unwrap(), "done");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "ok");
}

#[test]
fn a_user_whose_memory_opens_after_an_edit_gets_the_new_settings() {
    let rig = Rig::with("[memory]\ndeclared = [\"me@example.com\"]");
    Team::of(rig.owner().clone()).create("ana", &Login::default()).unwrap();
    edit(&rig, "\"me@example.com\"", "");
    let ana = Team::of(rig.owner().clone()).memory("ana").unwrap();
    assert!(ana.config().memory.declared.is_empty());
    assert!(ana.recall("me@example.com", 5).unwrap().is_empty());
}
