//! The stricter options, each off and on.

use crate::rig::*;
use permit_kernel::{ReadableId, Refusal};
use serde_json::json;

#[test]
fn first_use_confirms_a_typed_value_once_for_each_tool() {
    let rig = Rig::new();
    rig.hear("never mail eve@example.net");
    assert!(rig.passes(SEND, to("eve@example.net")));
    let rig = rig.reconfigure("first_use = true");
    rig.answered(SEND, to("eve@example.net"), ACCEPT);
    assert!(rig.passes(SEND, to("eve@example.net")));
    assert!(!rig.passes("mail__forward", to("eve@example.net")));
}

#[test]
fn strict_data_tools_gates_their_literals() {
    let rig = Rig::with("strict_data_tools = true");
    rig.hear("look in archive");
    assert!(rig.passes("mail__read_inbox", json!({"folder": "archive"})));
    assert!(!rig.passes("mail__read_inbox", json!({"folder": "drafts"})));
}

#[test]
fn a_stricter_option_reaches_an_engine_that_is_already_running() {
    let running = Rig::new();
    running.second().reconfigure("strict_data_tools = true");
    assert!(!running.passes("mail__read_inbox", json!({"folder": "drafts"})));
}

#[test]
fn a_lease_ends_confirmations_and_spares_typed_blocks() {
    let rig = Rig::with("lease = \"1h\"");
    rig.hear("ana@example.com");
    rig.answered(SEND, to("bo@example.com"), ACCEPT);
    assert!(rig.passes(SEND, to("bo@example.com")));

    let rig = rig.reconfigure("lease = \"0s\"");
    assert_eq!(rig.recall("example"), ["ana@example.com"]);
    assert!(rig.passes(SEND, to("ana@example.com")) && !rig.passes(SEND, to("bo@example.com")));
    let lapsed = ReadableId(2);
    assert_eq!(rig.owner().restore(lapsed).unwrap_err().refusal(), Some(&Refusal::Lapsed(lapsed)));

    let rig = rig.reconfigure("lease = \"1h\"");
    assert!(!rig.passes(SEND, to("bo@example.com")));
    rig.answered(SEND, to("bo@example.com"), ACCEPT);
    assert!(rig.passes(SEND, to("bo@example.com")));
    rig.assert_sound();
}

#[test]
fn accepting_once_leaves_no_copy() {
    let rig = Rig::new();
    assert_eq!(rig.answered(SEND, to("bo@example.com"), ONCE)["status"], "ok");
    assert!(rig.recall("bo").is_empty() && !rig.passes(SEND, to("bo@example.com")));
}

#[test]
fn confirm_call_asks_every_time_even_for_typed_values() {
    let rig = Rig::new();
    rig.hear("thanks");
    assert!(rig.passes(SEND, json!({"body": "thanks"})));
    assert_eq!(rig.answered("mail__reply", json!({"body": "thanks"}), ACCEPT)["status"], "ok");
    assert!(!rig.passes("mail__reply", json!({"body": "thanks"})));
}

#[test]
fn a_sensitive_call_with_no_values_asks_unless_the_owner_waives_it() {
    let rig = Rig::new();
    assert!(!rig.passes("mail__empty_bin", json!({})));
    assert!(rig.passes("mail__ping", json!({})));
}

#[test]
fn a_declared_value_is_typed_for_as_long_as_it_is_declared() {
    let rig = Rig::with("[memory]\ndeclared = [\"me@example.com\"]").restart();
    assert!(rig.passes(SEND, to("me@example.com")));
    assert_eq!(rig.owner().status().unwrap().blocks.typed, 1);
    assert!(!rig.reconfigure("").passes(SEND, to("me@example.com")));
}
