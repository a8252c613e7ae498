use crate::records::Scene;
use permit_display::web;
use permit_kernel::{Digest, PaneStatus};
use serde_json::json;

#[test]
fn a_value_is_highlighted_in_its_passage() {
    let scene =
        Scene::picked(&json!("Hello,\r\nwrite to eve@example.net\r\n"), "to", "eve@example.net");
    let (pane, digest) = (scene.pane.clone(), Digest([0; 32]));
    let status = PaneStatus { pane, digest, decision: None, closing: None };
    let card = json!(web::card(&status, &scene.details()));
    let runs = card["values"][0]["records"][0]["fields"][0][1]["runs"].as_array().unwrap().iter();
    let runs = runs.map(|run| (run["text"].as_str().unwrap(), run["highlighted"] == true));
    let expected =
        [("Hello,", false), ("\n", false), ("write to ", false), ("eve@example.net", true)];
    assert_eq!(Vec::from_iter(runs), expected);
}

#[test]
fn lines_that_right_to_left_text_can_reorder_are_repeated() {
    let reordered = |text: &str| json!(web::zone(text, 1000))["reordered"].clone();
    for line in ["א 1234 5678", "ب 12-34", "א@ב.example", "١٢ ٣٤", "١٢ ب"] {
        assert_eq!(reordered(&format!("Pay 5\n{line}\nשלום")), json!([line]));
    }
    for text in ["שלום, עולם!", "مرحبا\n1234 5678", "١٢٣", "Привет 12 34"] {
        assert_eq!(reordered(text), json!([]), "{text}");
    }
}
