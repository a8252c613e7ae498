//! `embeddings` and `eval recall`.

use crate::home::*;
use permit_mock_model::write_embedding_model;
use serde_json::{Value, json};

const MEANINGS: &[&[&str]] = &[&["tea", "beverage"]];

/// The first question is found by all, the second only by meaning, and the third by half.
fn conversation() -> (Value, Value) {
    let turn = |speaker, id, text| json!({"speaker": speaker, "dia_id": id, "text": text});
    let ask = |question, category, evidence: &[&str]| json!({"question": question, "category": category, "evidence": evidence});
    let sessions = json!({
        "session_10": [turn("Bo", "D10:1", "The hotel\nwas fine")],
        "session_2": [turn("Ana", "D2:1", "I like tea"), turn("Bo", "D2:2", "Off to Kyoto")],
        "session_2_date_time": "1:56 pm on 8 May, 2031",
    });
    let questions = json!([
        ask("Which hotels?", 1, &["D10:1"]),
        ask("Which beverage?", 2, &["D2:1"]),
        ask("Kyoto?", 2, &["D2:2", "D2:1"]),
        ask("Which hotel?", 5, &["D10:1"]),
        ask("Which hotel?", 1, &["D10:1", "D9:9"]),
        ask("Which hotel?", 1, &[]),
    ]);
    (sessions, questions)
}

#[test]
fn eval_recall_scores_either_layout_of_the_data() {
    let (home, (mut sessions, qa)) = (Home::new(), conversation());
    home.write(
        "all.json",
        json!([{"sample_id": "c", "conversation": sessions, "qa": qa}]).to_string(),
    );
    sessions["qa"] = qa;
    home.write("data/c.json", format!("\u{feff}{sessions}\r\n"));
    write_embedding_model(&home.path("model"), MEANINGS);
    let scores =
        |report: Value| json!(["questions", "fts5", "no_model", "hybrid"].map(|key| &report[key]));
    assert_eq!(scores(home.json(&["eval", "recall", "all.json"])), json!([3, 0.5, 0.5, null]));
    let hybrid = ["eval", "recall", "data", "--model", "model"];
    assert_eq!(scores(home.json(&hybrid)), json!([3, 0.5, 0.5, 2.5 / 3.0]));
    has(&home.ok(&hybrid), "category 2             2       0.250     0.250   0.750");
    assert_eq!(home.recalled("tea"), [""; 0]);
}

#[test]
fn eval_recall_names_data_that_it_cannot_use() {
    let home = Home::new();
    home.write("empty/README", "");
    home.write("torn.json", "{\"qa\": [");
    home.write("other.json", "{\"qa\": []}");
    for (path, cause) in [
        ("empty", "no .json file"),
        ("torn.json", "torn.json is not LoCoMo data: EOF"),
        ("other.json", "no question"),
        ("missing", "cannot read missing"),
    ] {
        has(&home.fails(&["eval", "recall", path]), cause);
    }
}

#[test]
fn a_model_in_a_named_folder_is_used_once_it_is_set() {
    let home = Home::new();
    home.ok(&["add", "Ana likes tea"]);
    has(&home.fails(&["embeddings", "update"]), "permit embeddings download");
    home.write("home/permit.toml", "[memory]\nembedding_model = \"../model\"\n");
    has(&home.fails(&["recall", "tea"]), "model/config.json");
    write_embedding_model(&home.path("model"), MEANINGS);
    assert_eq!(home.json(&["embeddings", "update"])["embedded"], 1);
    home.pipe("Bo too\n", &["add", "--lines", "-"]).ok();
    assert_eq!(home.json(&["embeddings", "update"])["embedded"], 0);
    assert_eq!(home.recalled("beverage"), ["Ana likes tea"]);
}

#[test]
fn a_download_that_fails_leaves_the_settings_alone() {
    let home = Home::with_config("# mine\n");
    let mut download = home.command(&["embeddings", "download"]);
    let ran = Ran::from(download.env("HF_HUB_OFFLINE", "1").output().unwrap());
    has(&ran.failure(1), "HF_HUB_OFFLINE");
    assert_eq!(home.config(), "# mine\n");
}
