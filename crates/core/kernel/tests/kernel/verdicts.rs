//! Which decisions count as verdicts for the community.

use permit_kernel::Verdict::{Accept, Once, Reject};
use permit_kernel::*;

const PERSON: Decider = Decider::Person(Channel::Terminal);

/// Gated, and listed.
fn listed(text: &str) -> PaneValue {
    let (item, tool) = ("c1".into(), "send".into());
    let argument = Some(Argument(vec!["to".into()]));
    PaneValue {
        listing: Some(Listing { item, tool, endorsements: 1, quorum: 3, disputed: false }),
        target: Some(Target {
            argument,
            is_kept: true,
            is_content: false,
            servers: Default::default(),
        }),
        ..PaneValue::new(Datum::string(text), Standing::FromHandle, Vec::new())
    }
}

fn unlisted(text: &str) -> PaneValue {
    PaneValue { listing: None, ..listed(text) }
}

fn typed(text: &str) -> PaneValue {
    PaneValue { standing: Standing::Typed(ReadableId(1)), ..unlisted(text) }
}

fn pane(request: Request, subject: Subject, values: &[PaneValue]) -> Pane {
    let (id, day, values) = (PaneId(1), Day("2027-01-01".into()), values.to_vec());
    Pane {
        id,
        day,
        request,
        subject,
        values,
        sources: Vec::new(),
        instruction: None,
        takes_grant: false,
    }
}

fn calls(batch: bool, values: &[PaneValue]) -> Pane {
    let operation = Operation::Call { tool: "send".into(), arguments: Arguments::new() };
    let subject = Subject::Call { tool: "send".into(), calls: Vec::new(), batch };
    pane(Request::Agent(operation), subject, values)
}

fn call(values: &[PaneValue]) -> Pane {
    calls(false, values)
}

fn release(values: &[PaneValue]) -> Pane {
    let operation = Operation::Confirm { handle: Handle(1), tool: None };
    let subject = Subject::Release { scope: Scope::Read, datum: Datum::string("a") };
    pane(Request::Agent(operation), subject, values)
}

fn review(values: &[PaneValue]) -> Pane {
    pane(Request::Review(Vec::new()), Subject::Keep { replaces: Vec::new() }, values)
}

fn verdicts(pane: &Pane, answer: Answer, decider: Decider) -> Vec<(&str, bool)> {
    let verdicts = pane.verdicts(&Decision { answer, decider, keeps: Vec::new(), charge: None });
    verdicts.into_iter().map(|(value, accepts)| (value.datum.text.as_str(), accepts)).collect()
}

#[test]
fn an_answer_on_a_single_gated_value_counts_from_a_person_a_command_or_a_model() {
    for pane in [call(&[typed("t"), listed("a")]), release(&[listed("a")])] {
        for decider in [PERSON, Decider::Command("verify".into()), Decider::Model("small".into())] {
            for (verdict, accepts) in [(Accept, true), (Once, true), (Reject, false)] {
                let counted = verdicts(&pane, Answer::All(verdict), decider.clone());
                assert_eq!(counted, [("a", accepts)], "{verdict:?} by {decider:?}");
            }
        }
    }
}

#[test]
fn a_rule_gives_no_verdict() {
    let (release, call) = (release(&[listed("a")]), call(&[listed("a")]));
    for (pane, rule) in [(release, Rule::SmallAnswers), (call, Rule::RoundTrip)] {
        assert_eq!(verdicts(&pane, Answer::All(Once), Decider::Rule { rule, bits: 8 }), []);
    }
}

#[test]
fn a_grant_gives_no_verdict() {
    let grant = Decider::Grant { grant: GrantId(1), uses: 1 };
    assert_eq!(verdicts(&call(&[listed("a")]), Answer::All(Once), grant), []);
}

#[test]
fn a_batch_gives_no_verdict_even_with_one_gated_value() {
    for verdict in [Accept, Once, Reject] {
        assert_eq!(verdicts(&calls(true, &[listed("a")]), Answer::All(verdict), PERSON), []);
    }
}

#[test]
fn a_dismissal_gives_no_verdict() {
    assert_eq!(verdicts(&call(&[listed("a")]), Answer::Dismiss, PERSON), []);
}

#[test]
fn one_answer_for_several_gated_values_gives_no_verdict_either_way() {
    for other in [listed("b"), unlisted("b")] {
        let pane = call(&[listed("a"), other]);
        for verdict in [Accept, Once, Reject] {
            assert_eq!(verdicts(&pane, Answer::All(verdict), PERSON), []);
        }
    }
}

#[test]
fn once_on_a_review_gives_no_verdict() {
    assert_eq!(verdicts(&review(&[listed("a")]), Answer::All(Once), PERSON), []);
    let pane = review(&[listed("a"), listed("b"), listed("c")]);
    let each = Answer::Each(vec![Accept, Once, Reject]);
    assert_eq!(verdicts(&pane, each, PERSON), [("a", true), ("c", false)]);
}

#[test]
fn an_unlisted_value_gets_no_verdict() {
    for verdict in [Accept, Reject] {
        assert_eq!(verdicts(&call(&[unlisted("a")]), Answer::All(verdict), PERSON), []);
    }
}

#[test]
fn value_by_value_each_listed_value_gets_its_own_verdict() {
    let pane = call(&[typed("t"), listed("a"), unlisted("b"), listed("c"), listed("d")]);
    let each = Answer::Each(vec![Reject, Reject, Accept, Once]);
    assert_eq!(verdicts(&pane, each, PERSON), [("a", false), ("c", true), ("d", true)]);
}

#[test]
fn a_decision_on_content_or_on_what_is_not_kept_is_no_verdict() {
    for (is_kept, is_content) in [(true, true), (false, false)] {
        let target = Some(Target { is_kept, is_content, ..listed("").target.unwrap() });
        let pane = call(&[PaneValue { target, ..listed("a") }, listed("b")]);
        assert_eq!(verdicts(&pane, Answer::Each(vec![Reject, Reject]), PERSON), [("b", false)]);
    }
}
