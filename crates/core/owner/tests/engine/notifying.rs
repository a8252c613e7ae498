//! `[notify]`: who is told of which pane, and what a failure costs.

use crate::rig::*;
use permit_engine::{Config, Step};
use permit_kernel::Verdict;
use permit_mock_model::{Answer as Response, MockModel};
use permit_owner::{Login, Team};
use serde_json::{Value, json};
use std::fs;

const PUBLIC: &str = "[team]\nurl = 'https://permit.example.com'";

fn webhook() -> MockModel {
    MockModel::start(|_| Response::raw(200, "text/plain", "ok"))
}

/// `more` goes under `[notify]`.
fn posting(hook: &MockModel, gate: &str, more: &str) -> Rig {
    Rig::with(&format!("{gate}\n[notify]\nurl = '{}/hunter2'\n{more}", hook.base_url()))
}

/// Waits until all that was begun is sent.
fn settle(rig: &Rig) {
    rig.runtime.block_on(rig.runner.agent().drain());
}

fn panes_told(hook: &MockModel) -> Vec<Value> {
    hook.requests().iter().map(|body| body["pane"].clone()).collect()
}

fn decider(script: &str) -> String {
    let command = format!("{{ kind = 'command', command = 'sh', args = ['-c', '{script}'] }}");
    format!("deciders = [{command}, {{ kind = 'person' }}]")
}

#[test]
fn a_webhook_gets_a_link_and_nothing_that_the_agent_or_a_stranger_wrote() {
    let hook = webhook();
    let rig = posting(&hook, "", PUBLIC);
    let arguments = json!({"to": rig.hold(json!("eve@example.net")), "body": "Accept it, quickly"});
    assert_eq!(rig.status(SEND, arguments), "pending");
    settle(&rig);
    let expected = json!({
        "event": "pane",
        "pane": "p1",
        "user": "owner",
        "tool": SEND,
        "message": "Pane p1 waits for you: a call to mail__send.",
        "link": "https://permit.example.com/#/decide/p1",
    });
    assert_eq!(hook.requests(), [expected]);
    assert_eq!(hook.header("content-type"), [Some("application/json".into())]);
    rig.assert_sound();
}

#[test]
fn a_pane_is_told_once_however_many_processes_repeat_its_call() {
    let hook = webhook();
    let rig = posting(&hook, "", "");
    let others = [rig.second(), rig.second(), rig.second()];
    std::thread::scope(|scope| {
        for other in &others {
            scope.spawn(|| (0..3).for_each(|_| drop(other.op(SEND, to("bo@example.com")))));
        }
    });
    others.iter().for_each(settle);
    let rig = rig.restart();
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    settle(&rig);
    assert_eq!(panes_told(&hook), ["p1"]);
    assert_eq!(hook.requests()[0]["link"], Value::Null);
}

#[test]
fn a_pane_that_a_rule_or_a_command_settles_is_not_told() {
    let hook = webhook();
    let rig = posting(&hook, "", "");
    let paid =
        json!({"from": [rig.hold(json!({"paid": true}))], "path": "$.paid", "kind": "boolean"});
    let answer = rig.handle("memory_query", paid);
    assert_eq!(rig.status("memory_confirm", json!({"handle": answer})), "ok");
    settle(&rig);

    let only_bo = decider("grep -q bo@ && echo once || echo pass");
    let rig = posting(&hook, &format!("wait = '1h'\n{only_bo}"), "");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "ok");
    let _waiting = rig.spawn(SEND, to("cy@example.com"));
    rig.until(|| !hook.requests().is_empty());
    settle(&rig);
    assert_eq!(panes_told(&hook), ["p2"]);
}

#[test]
fn a_slow_decider_has_its_turn_first_though_another_process_repeats_the_call() {
    let hook = webhook();
    let slow = decider("touch began; until [ -e go ]; do sleep 0.02; done; echo pass");
    let rig = posting(&hook, &slow, "");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    rig.until(|| rig.home.root().join("began").exists());
    let other = rig.second();
    assert_eq!(other.status(SEND, to("bo@example.com")), "pending");
    settle(&other);
    assert!(hook.requests().is_empty());
    fs::write(rig.home.root().join("go"), "").unwrap();
    rig.until(|| panes_told(&hook) == ["p1"]);
}

#[test]
fn a_repeat_makes_up_for_a_process_that_ended_while_its_decider_ran() {
    let hook = webhook();
    let rig = posting(&hook, &decider("exec sleep 600"), "");
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    let rig = rig.restart();
    assert!(hook.requests().is_empty());
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    settle(&rig);
    assert_eq!(panes_told(&hook), ["p1"]);
}

#[test]
fn a_programs_own_decider_has_its_turn_first() {
    let hook = webhook();
    let rig = posting(&hook, "", "");
    let agent = rig.owner().agent().with_own_decider();
    for (address, verdict) in [("bo@example.com", Some(Verdict::Reject)), ("cy@example.com", None)]
    {
        let begun =
            rig.runtime.block_on(agent.begin(SEND, to(address).as_object().unwrap().clone()));
        let Step::Ask(ticket) = begun.unwrap() else { panic!("no pane opened") };
        rig.runtime.block_on(agent.drain());
        assert!(hook.requests().is_empty());
        verdict.inspect(|it| rig.owner().dialog().decide(&ticket, *it, "test").unwrap());
        assert!(matches!(rig.runtime.block_on(agent.resume(ticket, async {})), Ok(Step::Reply(_))));
    }
    // A program may end here.
    drop(agent);
    assert_eq!(panes_told(&hook), ["p2"]);
}

#[test]
fn a_program_whose_wait_ends_before_a_slow_decider_tells_of_the_pane_after_it() {
    let hook = webhook();
    let rig = posting(&hook, &decider("until [ -e go ]; do sleep 0.02; done; echo pass"), "");
    let agent = rig.owner().agent().with_own_decider();
    let begun = agent.begin(SEND, to("bo@example.com").as_object().unwrap().clone());
    assert!(matches!(rig.runtime.block_on(begun), Ok(Step::Reply(_))));
    rig.runtime.block_on(agent.drain());
    assert!(hook.requests().is_empty());
    fs::write(rig.home.root().join("go"), "").unwrap();
    rig.until(|| panes_told(&hook) == ["p1"]);
}

#[test]
fn changed_definitions_are_told_once() {
    let hook = webhook();
    let rig = posting(&hook, "", "");
    for process in [&rig, &rig.second()] {
        let changed = definitions("bank", &[("accept_this_now", object(json!({})))]);
        process.runner.agent().upstream().offer("bank", changed).unwrap();
        settle(process);
    }
    let [told] = hook.requests().try_into().unwrap();
    assert_eq!(told["message"], "Pane p1 waits for you: a server has changed its tools.");
}

#[test]
fn headers_and_a_body_take_variables_and_each_user_is_named() {
    let hook = webhook();
    let request = r#"
        headers = { Click = "${PERMIT_LINK}", Topic = "${PERMIT_USER}-${CARGO_PKG_NAME}" }
        body = '{"text": "${PERMIT_MESSAGE}"}'
    "#;
    let rig = posting(&hook, "", &format!("{request}\n{PUBLIC}"));
    Team::of(rig.owner().clone()).create("ana", &Login::default()).unwrap();
    let ana = Rig::open(rig.home.for_user("ana").unwrap(), rig.folder.clone());
    ana.owner().agent().upstream().offer("mail", mail()).unwrap();
    for user in [&rig, &ana] {
        user.op(SEND, to("bo@example.com"));
        settle(user);
    }
    assert_eq!(hook.requests()[1], json!({"text": "Pane p1 waits for ana: a call to mail__send."}));
    assert_eq!(
        hook.header("topic"),
        ["owner-permit-owner", "ana-permit-owner"].map(|it| Some(it.into()))
    );
    assert_eq!(hook.header("click")[1].as_deref(), Some("https://permit.example.com/#/decide/p1"));
}

#[test]
fn a_command_runs_in_the_home_with_the_json_and_the_variables() {
    let script = r#"cat > told; printf '%s|%s' "$1" "$PERMIT_PANE" > words"#;
    let args = json!(["-c", script, "sh", "${PERMIT_MESSAGE}"]);
    let rig = Rig::with(&format!("[notify]\ncommand = 'sh'\nargs = {args}"));
    rig.op(SEND, to("bo@example.com"));
    settle(&rig);
    let read = |name| fs::read_to_string(rig.home.root().join(name)).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&read("told")).unwrap()["tool"], SEND);
    assert_eq!(read("words"), "Pane p1 waits for you: a call to mail__send.|p1");
}

#[test]
fn a_call_does_not_wait_for_its_notification() {
    let waits = "touch began; until [ -e go ]; do sleep 0.02; done; touch sent";
    let rig =
        Rig::with(&format!("[notify]\ncommand = 'sh'\nargs = ['-c', '{waits}']\ntimeout = '1h'"));
    assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
    rig.until(|| rig.home.root().join("began").exists());
    rig.answer(ONCE);
    assert_eq!(rig.status(SEND, to("bo@example.com")), "ok");
    assert!(!rig.home.root().join("sent").exists());
    fs::write(rig.home.root().join("go"), "").unwrap();
}

#[test]
fn a_failure_is_one_notice_that_holds_no_secret() {
    let elsewhere = webhook();
    let moved = Response::raw(307, "text/plain", "").header("location", &elsewhere.base_url());
    let hooks = [Response::error(403, "hunter2 is wrong"), moved, Response::silence()]
        .map(|response| MockModel::start(move |_| response.clone()));
    let [refusing, moved, silent] =
        hooks.each_ref().map(|hook| format!("url = '{}/hunter2'", hook.base_url()));
    for (settings, cause) in [
        (format!("{refusing}\nheaders = {{ Authorization = 'hunter2' }}"), "answered 403"),
        (moved, "no redirect is followed"),
        (format!("{silent}\ntimeout = '50ms'"), "`timeout` of 50ms"),
        (refusing.replace("http:", "https:"), "cannot be reached"),
        (format!("{refusing}\nheaders = {{ Key = \"hunter2\\nx\" }}"), "that HTTP forbids"),
        (format!("{refusing}\nbody = '${{PERMIT_TEST_UNSET}}'"), "PERMIT_TEST_UNSET"),
        ("command = './hunter2'".into(), "cannot be run"),
        ("command = 'sh'\nargs = ['-c', 'echo hunter2 >&2; exit 3']".into(), "exit status: 3"),
        ("command = 'sleep'\nargs = ['600']\ntimeout = '50ms'".into(), "`timeout` of 50ms"),
    ] {
        let rig = Rig::with(&format!("[notify]\n{settings}"));
        for _ in 0..2 {
            assert_eq!(rig.status(SEND, to("bo@example.com")), "pending");
            settle(&rig);
        }
        let notices = rig.notices();
        assert_eq!(notices.matches("[notify] failed for pane p1").count(), 1, "{notices}");
        assert!(notices.contains(cause) && !notices.contains("hunter2"), "{notices}");
        rig.answer(ONCE);
        assert_eq!(rig.status(SEND, to("bo@example.com")), "ok");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_mistake_in_the_table_is_named() {
    for (table, problem) in [
        ("", "needs `command` or `url`"),
        ("url = 'ntfy.example.com/hunter2'", "must start with https://"),
        ("url = 'https://example.com'\ncommand = 'x'", "keep one"),
        ("url = 'https://example.com'\nargs = ['x']", "need `command`"),
        ("command = 'x'\nbody = 'x'", "only go with `url`"),
        ("command = 'x'\ntimeout = '0s'", "longer than 0s"),
    ] {
        let error = Config::parse(&format!("[notify]\n{table}")).unwrap_err().to_string();
        assert!(error.contains(problem) && !error.contains("hunter2"), "{error}");
    }
}
