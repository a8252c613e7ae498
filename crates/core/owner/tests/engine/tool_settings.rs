//! `fixed`, `hidden` and `match`.

use crate::rig::*;
use permit_engine::Config;
use serde_json::json;

const FETCH: &str = "mail__fetch";
const OWN_ORIGIN: &str =
    "[servers.mail.tools.fetch]\nmatch.url = { origin = 'https://mail.example.com' }";

#[test]
fn a_fixed_argument_reaches_the_tool_unasked_and_the_agent_cannot_set_it() {
    let rig = Rig::with(
        "[servers.mail.tools]\nsend.fixed = { cc = ['me@example.com'] }\nempty_bin.fixed = { all = true }",
    );
    rig.hear("mail bo@example.com");
    assert!(rig.passes(SEND, to("bo@example.com")));
    assert_eq!(rig.calls_to(SEND), [json!({"to": "bo@example.com", "cc": ["me@example.com"]})]);
    let reply = rig.op(SEND, json!({"to": "bo@example.com", "cc": []}));
    assert_eq!(reply["status"], "invalid");
    assert!(!reply.to_string().contains("me@example.com"));
    // It gives an action with no values of its own no way past the person.
    assert!(!rig.passes("mail__empty_bin", json!({})));
}

#[test]
fn an_accepted_call_does_not_run_once_its_fixed_values_have_changed() {
    let rig = Rig::with("[servers.mail.tools.send]\nfixed.body = 'old'");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    rig.answer(ONCE);
    let rig = rig.reconfigure("[servers.mail.tools.send]\nfixed.body = 'new'");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "declined");
    assert_eq!(rig.calls(), []);
}

#[test]
fn a_hidden_tool_is_neither_listed_nor_run() {
    let rig = Rig::with("[servers.mail.tools.ping]\nhidden = true");
    let tools = rig.runner.agent().catalog().unwrap().tools;
    assert!(tools.iter().any(|tool| tool.name == SEND));
    assert!(tools.iter().all(|tool| tool.name != "mail__ping"));
    assert_eq!(rig.status("mail__ping", json!({})), "invalid");
}

#[test]
fn match_lets_its_own_servers_urls_go_back_and_a_foreign_one_never_runs() {
    let rig = Rig::with(OWN_ORIGIN);
    let listing = rig.hold(json!({
        "own": "https://mail.example.com/a/1?b=2", "relative": "/a/2/",
        "foreign": "https://evil.example/", "sly": "//evil.example/",
    }));
    for own in ["own", "relative"] {
        assert!(rig.passes(FETCH, json!({"url": format!("{listing}.{own}")})));
    }
    for url in
        [format!("{listing}.foreign"), format!("{listing}.sly"), "https://evil.example/".into()]
    {
        assert_eq!(rig.status(FETCH, json!({"url": url})), "invalid");
    }
    // It fits, but its server never wrote it.
    assert!(!rig.passes(FETCH, json!({"url": format!("/b/{listing}.own")})));
    assert_eq!(rig.calls_to(FETCH).len(), 2);
}

#[test]
fn a_value_that_fails_match_does_not_run_whoever_accepts_it() {
    let rig = Rig::with(PERSON_ALONE);
    let call = json!({"url": rig.hold(json!("https://evil.example/"))});
    assert_eq!(rig.status(FETCH, call.clone()), "pending");
    rig.answer(ONCE);
    let rig = rig.reconfigure(&format!("{PERSON_ALONE}\n{OWN_ORIGIN}"));
    assert_eq!(rig.status(FETCH, call.clone()), "declined");
    assert_eq!(rig.status(FETCH, call), "pending");
    assert!(rig.decide(&rig.pane(), ACCEPT).is_err());
    assert_eq!(rig.calls(), []);
}

#[test]
fn match_reaches_each_element_and_an_argument_that_the_schema_does_not_declare() {
    let rig = Rig::with(
        "[servers.mail.tools.read_inbox]\nmatch = { folder = '[a-z]+', extra = '[0-9]+' }",
    );
    let status = |arguments| rig.status("mail__read_inbox", arguments);
    assert_eq!(status(json!({"folder": "inbox", "extra": [1, "2"]})), "ok");
    assert_eq!(status(json!({"folder": "inbox/.."})), "invalid");
    assert_eq!(status(json!({"extra": [1, {"a": "x"}]})), "invalid");
}

#[test]
fn a_faulty_match_is_refused_with_its_tool_and_argument() {
    for (setting, cause) in [
        ("'('", "tool t: its `match` for a is no regular expression"),
        ("{ origin = 'dav.example.com' }", "needs an origin such as"),
        ("{ host = 'dav.example.com' }", "expected a pattern in quotes"),
    ] {
        for table in ["[servers.s]\ncommand = 's'", "[proxy]"] {
            let error =
                Config::parse(&format!("{table}\ntools.t.match.a = {setting}")).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[test]
fn a_setting_for_an_argument_that_the_tool_lacks_is_reported_and_a_hidden_tool_is_not() {
    let settings =
        "send = { match = { too = 'a', to = '.*' }, keep = ['meta.x'], fixed = { bcc = '' } }";
    let rig = Rig::with(&format!("[servers.mail.tools]\n{settings}\nping.hidden = true"));
    let servers = rig.owner().status().unwrap().servers;
    let mail = servers.iter().find(|server| server.name == "mail").unwrap();
    assert_eq!(mail.unknown_arguments, ["send.bcc", "send.too"]);
    assert!(mail.unknown_tools.is_empty());
}
