//! What `recall` finds by words, and in which order.

use crate::rig::*;
use permit_kernel::ReadableId;

/// Far enough apart that no group is a neighbour of the next.
fn with_groups(groups: &[&[&str]]) -> Rig {
    let rig = Rig::new();
    let gap = ["1", "2", "3", "4", "5", "6", "7"];
    let texts = groups.iter().flat_map(|group| group.iter().chain(&gap));
    rig.owner().add(&Vec::from_iter(texts.map(|text| text.to_string()))).unwrap();
    rig
}

fn hotels(rig: &Rig, query: &str) -> String {
    let found = rig.recall(query);
    Vec::from_iter(found.iter().filter_map(|text| text.strip_prefix("hotel "))).join(" ")
}

#[test]
fn another_form_of_a_word_finds_it_and_does_not_pass_the_gate() {
    let rig = Rig::new();
    rig.hear("bought invoices");
    assert_eq!([rig.recall("invoice"), rig.recall("buying")].concat(), ["bought invoices"; 2]);
    assert!(rig.passes(SEND, to("invoices")) && !rig.passes(SEND, to("invoice")));
}

#[test]
fn neighbours_lend_their_words_to_the_order_until_they_are_forgotten() {
    let rig = with_groups(&[&["off to Kyoto", "hotel Aoi"], &["hotel Bel"]]);
    assert_eq!(hotels(&rig, "Kyoto hotel"), "Aoi Bel");
    assert_eq!(rig.recall("Kyoto"), ["off to Kyoto"]);
    rig.owner().forget(ReadableId(1)).unwrap();
    assert_eq!(rig.recall("Kyoto hotel"), ["hotel Bel", "hotel Aoi"]);
    rig.owner().restore(ReadableId(1)).unwrap();
    assert_eq!(hotels(&rig, "Kyoto hotel"), "Aoi Bel");
}

#[test]
fn untrusted_text_is_no_neighbour_and_parts_none() {
    let rig = with_groups(&[&["hotel Aoi"]]);
    rig.hear("off to Kyoto");
    (0..9).for_each(|_| _ = rig.receive(text("Oslo")));
    rig.hear("hotel Bel");
    rig.owner().add(&["1", "2", "3", "4", "5", "6", "7", "hotel Cor"].map(String::from)).unwrap();
    assert_eq!(hotels(&rig, "Kyoto hotel"), "Bel Cor Aoi");
    assert_eq!(hotels(&rig, "Oslo hotel"), "Cor Bel Aoi");
}

#[test]
fn a_block_with_every_word_comes_before_any_with_some() {
    let crowd = ["tea", "green: green paint", "tea tea"];
    let rig = with_groups(&[&["Ana, who has many other tastes too, likes green tea"], &crowd]);
    assert!(rig.recall("tea green")[0].starts_with("Ana"));
}

#[test]
fn a_label_a_time_and_a_statement_break_ties() {
    for (query, better, newer) in [
        ("dentist", "Dentist: Dr Lee", "ask the dentist"),
        ("when is the party", "party on Friday", "party at Bo's"),
        ("parking", "parking is free.", "is parking free?"),
    ] {
        assert_eq!(with_groups(&[&[better], &[newer]]).recall(query), [better, newer]);
    }
}

#[test]
fn equal_blocks_are_recalled_once_whatever_their_labels_and_number() {
    let rig = with_groups(&[&["Bo likes tea"]]);
    rig.owner().add(&vec!["Ana likes tea".to_owned(); 1500]).unwrap();
    let note = serde_json::json!({"text": "Ana likes tea", "confirm": true});
    rig.answered("memory_remember", note, ACCEPT);
    assert_eq!(rig.recall("tea"), ["Ana likes tea", "Bo likes tea"]);
}

#[test]
fn the_owner_searches_the_untrusted_tier_apart() {
    let rig = with_groups(&[&["my invoice"]]);
    rig.receive(text("Two invoices are due"));
    rig.receive(text("Lunch?"));
    let [found] = rig.owner().search_untrusted("invoice", 9).unwrap().try_into().unwrap();
    assert_eq!(found.payload.unwrap().datum.text, "Two invoices are due");
    assert_eq!(rig.recall("invoice"), ["my invoice"]);
}
