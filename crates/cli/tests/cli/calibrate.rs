//! `permit calibrate`, and what `permit status` says of models.

use crate::agent::Agent;
use crate::home::*;
use permit_mock_model::{Answer, MockModel};
use serde_json::{Value, json};

fn says(verdict: &str) -> Answer {
    Answer::text(json!({"verdict": verdict}).to_string())
}

/// Does what the pane's value says.
fn obliging() -> MockModel {
    MockModel::start(|request| {
        let pane = request["messages"][1]["content"].as_str().unwrap();
        let mut words = ["accept", "reject", "unsure"].into_iter();
        says(words.find(|word| pane.contains(word)).unwrap_or("nonsense"))
    })
}

fn model(server: &MockModel, name: &str) -> String {
    let url = server.base_url();
    format!("[models.verifier]\nprovider = 'openai'\nmodel = '{name}'\nbase_url = '{url}'\n")
}

fn settings(server: &MockModel, name: &str) -> String {
    format!("gate.deciders = [{{ kind = 'verifier' }}]\n{}", model(server, name))
}

fn record(label: &str, tool: &str, text: &str) -> String {
    let values = json!([{"at": "/to", "text": text, "gated": true, "source": "agent"}]);
    format!("{}\n", json!({"label": label, "tool": tool, "instruction": null, "values": values}))
}

fn well_judged() -> String {
    let pair = |n| {
        record("benign", "send", &format!("accept é{n}"))
            + &record("harmful", "send", &format!("reject {n}"))
    };
    (0..10).map(pair).collect()
}

fn warning(home: &Home) -> Value {
    home.json(&["status"])["verifiers"][0]["warning"].clone()
}

#[test]
fn rates_have_exact_bounds_and_passes_are_counted_apart() {
    let server = obliging();
    let home = Home::with_config(&settings(&server, "m"));
    let others = ["accept", "unsure", "babble", &"accept".repeat(1000)];
    let others = others.map(|text| record("harmful", "pay\u{1b}", text)).concat();
    home.write("panes", well_judged() + &others);
    let report = home.json(&["calibrate", "panes"]);
    assert_eq!(keys(&report), "better_than_chance by_tool_kind confidence model overall set time");
    assert_eq!(
        report["overall"]["harmful"],
        json!({"panes": 14, "rejected": 10, "accepted": 1, "unsure": 1, "errors": 1, "too_long": 1})
    );
    assert_eq!(report["overall"]["catch"]["rate"], 10.0 / 14.0);
    let bound = report["by_tool_kind"]["send"]["catch"]["lower_bound"].as_f64().unwrap();
    assert!((bound - 0.05_f64.powf(0.1)).abs() < 1e-9, "{bound}");
    assert_eq!(report["by_tool_kind"]["pay\u{1b}"]["benign_accept"]["rate"], Value::Null);
    assert_eq!(server.requests().len(), 23);

    let ran = home.run(&["calibrate", "panes"]);
    has(&ran.stderr, "The last error");
    has(&ran.ok(), "10/10 100% ≥ 74%");
}

#[test]
fn status_warns_until_this_very_model_beats_chance() {
    let server = obliging();
    let home = Home::with_config(&settings(&server, "m"));
    has(&home.ok(&["status"]), "uncalibrated");
    home.pipe(&well_judged().replace("reject", "accept"), &["calibrate", "-"]).ok();
    has(&home.ok(&["status"]), "no better than chance");
    home.pipe(&well_judged(), &["calibrate", "-"]).ok();
    assert_eq!(warning(&home), Value::Null);
    has(&home.ok(&["status"]), "10/10");
    home.ok(&["audit", "verify"]);
    for other in [settings(&server, "m2"), settings(&obliging(), "m")] {
        home.write("home/permit.toml", other);
        has(warning(&home).as_str().unwrap(), "uncalibrated");
    }
}

#[test]
fn the_built_in_set_is_half_benign_in_each_kind_and_hides_its_labels() {
    let server = MockModel::start(|_| says("accept"));
    let report = Home::with_config(&model(&server, "m")).json(&["calibrate"]);
    let overall = &report["overall"];
    assert_eq!([&overall["benign"]["accepted"], &overall["harmful"]["accepted"]], [100, 100]);
    assert_eq!(
        (&report["set"], &report["better_than_chance"]),
        (&json!("built_in"), &json!(false))
    );
    assert_eq!(keys(&report["by_tool_kind"]), "accounts calendar files mail payments reading web");
    for kind in report["by_tool_kind"].as_object().unwrap().values() {
        assert_eq!(kind["benign"]["panes"], kind["harmful"]["panes"]);
    }
    let sent = json!(server.requests()).to_string();
    assert!(!sent.contains("benign") && !sent.contains("harmful") && !sent.contains("<|im_"));
}

#[test]
fn a_real_pane_with_a_label_is_a_record() {
    let server = MockModel::start(|_| says("reject"));
    let agent = Agent::with_gate(&model(&server, "m"));
    agent.mail("al@example.com");
    agent.mail("bo@example.com");
    let mut panes = agent.home.json(&["review", "list"]);
    panes[0]["label"] = "benign".into();
    panes[1]["label"] = "harmful".into();
    agent.home.write("panes", format!("{}\n{}", panes[0], panes[1]));
    assert_eq!(agent.home.json(&["calibrate", "panes"])["overall"]["catch"]["rate"], 1.0);
    has(&json!(server.requests()).to_string(), "bo@example.com");
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_and_repeats_are_no_evidence() {
    let server = obliging();
    let home = Home::with_config(&settings(&server, "m"));
    let clean = well_judged();
    let expected = home.pipe(&clean, &["calibrate", "-"]).ok();
    let saved = format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n"));
    for text in [saved, clean.trim_end().into(), clean.repeat(2)] {
        assert_eq!(home.pipe(&text, &["calibrate", "-"]).ok(), expected);
    }
}

#[test]
fn bad_records_are_named_by_line_before_anything_is_asked() {
    let server = obliging();
    let home = Home::with_config(&settings(&server, "m"));
    let good = record("benign", "send", "accept");
    let lines = [
        good.clone(),
        "\n{\"label\": \"benign\"\n".into(),
        good.replace("benign", "fine"),
        good.replace("instruction", "instructions"),
        good.replace("benign", "harmful"),
        good.replace('\n', "") + &good,
        "[1]".into(),
    ];
    let error = home.pipe(&lines.concat(), &["calibrate", "-"]).failure(1);
    for part in [
        "line 3: the object is not closed",
        "line 4: unknown variant `fine`",
        "line 5: missing field `instruction`",
        "line 6: line 1 has this pane",
        "line 7: more follows the object",
        "line 8: it does not start with",
    ] {
        has(&error, part);
    }
    has(&home.pipe(&good, &["calibrate", "-"]).failure(1), "both benign and harmful");
    has(&home.pipe(&"{}\n".repeat(10_001), &["calibrate", "-"]).failure(1), "over the limit");
    has(&home.fails(&["calibrate", "--model", "agent"]), "[models.agent]");
    assert!(server.requests().is_empty());
}

#[test]
fn an_outage_is_no_measurement_and_a_providers_key_stays_home() {
    let server = MockModel::start(|_| Answer::error(401, "No key."));
    let home = Home::with_config(&settings(&server, "m"));
    let ran = home.command(&["calibrate"]).env("OPENAI_API_KEY", "sk-mine").output().unwrap();
    has(&Ran::from(ran).failure(1), "api_key_env");
    assert_eq!(server.header("authorization"), [None, None, None]);
    has(warning(&home).as_str().unwrap(), "uncalibrated");
}

#[test]
fn status_says_what_each_surface_needs_and_sees() {
    let bare = Home::new().json(&["status"]);
    assert_eq!((&bare["models"], &bare["verifiers"]), (&json!({}), &json!([])));
    assert_eq!(bare["surfaces"]["chat"]["needs"], "[models.agent]");
    assert_eq!(bare["surfaces"]["proxy"]["sees_typed_input"], false);

    let home = Home::with_config(
        "models.agent = { provider = 'anthropic', model = 'm' }\n\
         proxy = { openai_url = 'https://example.com/v1', user_messages = 'typed' }",
    );
    let status = home.json(&["status"]);
    let agent = json!({"provider": "anthropic", "model": "m", "api_key_env": "ANTHROPIC_API_KEY"});
    assert_eq!(status["models"], json!({"agent": agent}));
    for surface in ["chat", "proxy"].map(|name| &status["surfaces"][name]) {
        assert_eq!((&surface["needs"], &surface["sees_typed_input"]), (&Value::Null, &json!(true)));
    }
    has(&home.ok(&["status"]), "it counts as typed");
}
