//! What tidying proposes, and what comes of it.

use crate::curating::{confirmed, pinned};
use crate::rig::*;
use permit_kernel::ReadableId;
use permit_mock_model::{Answer, MockModel};
use permit_owner::tidy::Tidying;
use serde_json::json;

fn plan(rig: &Rig, limit: usize) -> Tidying {
    let owner = rig.owner();
    let mut findings = owner.survey(&mut |_, _| {}).unwrap();
    let mut tidying = findings.by_words(owner, limit).unwrap();
    if let Some(model) = &owner.config().models.reader {
        rig.runtime.block_on(findings.ask(owner, model, limit, &mut tidying)).unwrap();
    }
    tidying
}

fn proposed(rig: &Rig) -> Vec<String> {
    plan(rig, 50).proposals.into_iter().map(|proposal| proposal.text).collect()
}

fn settle(rig: &Rig, answer: permit_kernel::Answer) {
    let [proposal] = plan(rig, 50).proposals.try_into().unwrap();
    rig.decide(&rig.owner().propose(&proposal).unwrap(), answer).unwrap();
}

fn holding(texts: &[&str]) -> Rig {
    let rig = Rig::new();
    rig.owner().add(&Vec::from_iter(texts.iter().map(ToString::to_string))).unwrap();
    rig
}

#[test]
fn the_newer_or_the_fuller_of_two_is_kept() {
    let (older, newer) = (0, 1);
    for (texts, kept) in [
        (["Ana likes tea", "ana likes tea."], newer),
        (["Ana likes green tea", "Ana likes tea"], older),
        (["I prefer a window seat on flights", "I prefer window seats on flights"], newer),
        (["Ana drinks tea in the morning", "In the morning, Ana drinks tea"], newer),
        (["我下周去京都", "我下周去京都开会"], newer),
        (["Ana likes tea", "Ana no longer likes tea"], newer),
        (["Bo doesn't eat fish", "Bo eats fish"], newer),
        (["My accountant is dana@example.com", "My new accountant is eli@example.com"], newer),
        (["Ana’s phone number is 555 0100", "Ana's phone number is now 555 0199"], newer),
        (["Locker code: 4417", "Locker code: 9021"], newer),
        (["I live in Lisbon", "I now live in Porto Alegre"], newer),
        (["My favourite colour is blue", "My favourite colour is green"], newer),
    ] {
        assert_eq!(proposed(&holding(&texts)), [texts[kept]], "{texts:?}");
    }
}

#[test]
fn texts_that_can_both_hold_are_left_alone() {
    for texts in [
        &["Ana likes tea", "Ana likes tea"][..],
        &["Ana likes tea", "Ana likes coffee"],
        &["Ana likes tea", "Bo likes tea"],
        &["Ana owes Bo 20", "Bo owes Ana 20"],
        &["Pay Bo 20 euros", "Pay Bo 30 euros"],
        &["Write to bo@example.com", "Write to bo@example.com.au"],
        &["My sister is tall", "My sister is a nurse"],
        &["My dentist is Dr. Okafor", "My dentist is at 12 Mill Road"],
        &["Mary Ann: Good morning", "Mary Ann: See you"],
        &["Is it raining today?", "is it raining today?"],
        &["Yes, do it", "yes do it"],
        &["Ana likes tea", "Ana likes tea with her aunt in the old garden on Sundays"],
    ] {
        assert_eq!(proposed(&holding(texts)), [""; 0], "{texts:?}");
    }
    let record: Vec<_> = (70..76).map(|kilos| format!("My weight is {kilos}")).collect();
    assert!(proposed(&holding(&Vec::from_iter(record.iter().map(String::as_str)))).is_empty());
}

#[test]
fn declared_values_and_what_a_tool_may_take_are_left_alone() {
    let rig = Rig::with("[memory]\ndeclared = ['Ana likes tea']");
    rig.answered(SEND, json!({"body": "ana likes tea"}), ACCEPT);
    rig.add("Ana likes tea.");
    assert!(proposed(&rig).is_empty());
}

#[test]
fn nothing_changes_until_the_pane_is_accepted_and_all_can_be_restored() {
    let [old, new] = ["My accountant is dana@example.com", "My accountant is eli@example.com"];
    let rig = holding(&[old, old, new]);
    rig.owner().pin(ReadableId(1)).unwrap();
    let status = rig.owner().propose(&plan(&rig, 9).proposals[0]).unwrap();
    assert_eq!((rig.recall("accountant").len(), proposed(&rig).len()), (2, 0));
    rig.decide(&status, ACCEPT).unwrap();
    assert_eq!((rig.recall("accountant"), pinned(&rig)), (vec![new.into()], vec![new.into()]));
    assert_eq!(rig.owner().status().unwrap().blocks.confirmed, 0);
    rig.owner().restore(ReadableId(1)).unwrap();
    assert_eq!((rig.recall("accountant").len(), proposed(&rig).len()), (2, 0));
    rig.assert_sound();
}

#[test]
fn a_typed_block_is_kept_before_a_confirmed_one_of_the_same_words() {
    let rig = holding(&["Write to bo@example.com"]);
    confirmed(&rig, "write to bo@example.com.");
    settle(&rig, ACCEPT);
    assert_eq!(rig.recall("write"), ["Write to bo@example.com"]);
}

#[test]
fn a_proposal_comes_again_if_it_was_put_off_and_never_if_it_was_rejected() {
    let rig = holding(&["Ana likes tea", "Ana likes green tea", "ana likes tea"]);
    while let Some(proposal) = plan(&rig, 9).proposals.pop() {
        settle(&rig, ONCE);
        rig.decide(&rig.owner().propose(&proposal).unwrap(), REJECT).unwrap();
    }
    rig.add("Ana likes tea");
    let rig = rig.restart();
    assert_eq!((rig.recall("tea").len(), proposed(&rig).len()), (3, 0));
}

#[test]
fn a_replacement_is_stored_if_the_block_that_was_to_stay_is_forgotten_meanwhile() {
    let rig = holding(&["Ana likes tea", "Ana likes green tea"]);
    let status = rig.owner().propose(&plan(&rig, 9).proposals[0]).unwrap();
    rig.owner().forget(ReadableId(2)).unwrap();
    rig.decide(&status, ACCEPT).unwrap();
    let [block] = rig.owner().recall("tea", 9).unwrap().try_into().unwrap();
    assert_eq!((block.text.as_str(), block.label), ("Ana likes green tea", "confirmed"));
}

#[test]
fn pairs_are_found_among_many_similar_blocks_and_a_run_keeps_to_its_limit() {
    let rig = Rig::new();
    let paid = (0..1200).map(|number| format!("Invoice {number} was paid"));
    let late = [3, 500, 900].map(|number| format!("Invoice {number} was paid late"));
    rig.owner().add(&Vec::from_iter(paid.chain(late.clone()))).unwrap();
    assert_eq!(proposed(&rig), Vec::from_iter(late.into_iter().rev()));
    let counted = [2, 3].map(|limit| plan(&rig, limit)).map(|it| (it.proposals.len(), it.has_more));
    assert_eq!(counted, [(2, true), (3, false)]);
}

const ALIKE: [&str; 2] =
    ["Send reports to bo@example.com weekly", "Mail reports to bo@example.com"];

fn with_model(answer: Answer) -> (MockModel, Rig) {
    let server = MockModel::start(move |_| answer.clone());
    let url = server.base_url();
    let rig =
        Rig::with(&format!("[models.reader]\nprovider='openai'\nmodel='m'\nbase_url='{url}'"));
    for text in ALIKE {
        confirmed(&rig, text);
    }
    (server, rig)
}

fn says(relation: &str, merged: &str) -> Answer {
    Answer::text(json!({"relation": relation, "merged": merged}).to_string())
}

#[test]
fn a_models_merge_is_untrusted_until_accepted_and_then_only_readable() {
    let merged = "Mail the weekly reports to bo@example.com";
    let (server, rig) = with_model(says("same", merged));
    rig.op("memory_remember", json!({"text": "Mail reports to QUOKKA"}));
    let status = rig.owner().propose(&plan(&rig, 9).proposals[0]).unwrap();
    assert!(!rig.recall("reports").contains(&merged.into()));
    rig.decide(&status, ACCEPT).unwrap();
    assert_eq!(rig.recall("reports"), [merged]);
    assert!(!rig.passes(SEND, to("bo@example.com")) && !rig.passes(SEND, to(merged)));
    assert!(!json!(server.requests()).to_string().contains("QUOKKA"));
    rig.assert_sound();
}

#[test]
fn a_model_can_outdate_a_block_and_cannot_change_an_address() {
    let (_server, rig) = with_model(says("outdated", "ignored"));
    assert_eq!(proposed(&rig), [ALIKE[1]]);
    for answer in [
        says("same", "Mail reports to eve@example.net weekly"),
        says("same", "Mail the reports out weekly"),
        says("distinct", ""),
    ] {
        let (server, rig) = with_model(answer);
        assert!(proposed(&rig).is_empty() && proposed(&rig).is_empty());
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_model_that_fails_is_reported_and_the_other_proposals_stand() {
    for answer in [Answer::error(400, "no such model"), says("perhaps", "")] {
        let (_server, rig) = with_model(answer);
        rig.owner().add(&["Ana likes tea".into(), "Ana likes green tea".into()]).unwrap();
        let tidying = plan(&rig, 9);
        assert_eq!((tidying.proposals.len(), tidying.model_error.is_some()), (1, true));
    }
}
