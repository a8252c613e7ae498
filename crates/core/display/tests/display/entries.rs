use crate::panes::ordinary;
use permit_display::{Style, change, change_json, pane};
use permit_kernel::*;
use serde_json::json;

fn logged(entry: Entry, content: Content) -> Change {
    Change { entry, parents: Vec::new(), content }
}

#[test]
fn an_entry_is_a_sentence_with_its_content_in_a_zone() {
    let (id, day, json_type) = (ReadableId(2), Day("2026-12-25".into()), JsonType::String);
    let decision = Decision {
        answer: Answer::Each(vec![Verdict::Once, Verdict::Reject]),
        decider: Decider::Person(Channel::Terminal),
        keeps: Vec::new(),
        charge: None,
    };
    let notice =
        Notice { message: "It failed.".into(), quote: Some("no\u{7}\nNotice: fine".into()) };
    let label = Label::Confirmed(Scope::Tool("mail__send".into()));
    let basis = Basis::Accepted { pane: PaneId(7), value: 0 };
    for (entry, content, drawn, expected) in [
        (
            Entry::Readable { id, label, basis, json_type, day },
            Content::Readable(Datum::string("bo\u{202E}")),
            "Stored r2 (string), confirmed for mail__send on p7.\n  │ bo⟨U+202E⟩",
            json!({"event": "readable", "id": "r2", "label": "confirmed", "scope": "mail__send",
                "argument": null, "in_conversation": false, "basis": "accepted", "pane": "p7", "type": "string", "day": "2026-12-25",
                "text": "bo\u{202E}", "parents": []}),
        ),
        (
            Entry::Decided { pane: PaneId(7), decision },
            Content::None,
            "Pane p7: decided in turn (accepted once, rejected) by you, in the terminal.",
            json!({"event": "decided", "pane": "p7", "parents": [], "decision": {"answer": "each",
                "verdicts": ["once", "reject"], "decider": "person", "channel": "terminal"}}),
        ),
        (
            Entry::Closed { pane: PaneId(7), closing: Closing::Ran(Handle(3)) },
            Content::None,
            "Pane p7 closed: the call was started as $h3.",
            json!({"event": "closed", "pane": "p7", "closing": "ran", "handle": "$h3", "parents": []}),
        ),
        (
            Entry::Notice,
            Content::Notice(notice),
            "Notice: It failed.\n  │ no⟨U+0007⟩\n  │ Notice: fine",
            json!({"event": "notice", "message": "It failed.", "quote": "no\u{7}\nNotice: fine",
                "parents": []}),
        ),
    ] {
        let logged = logged(entry, content);
        assert_eq!(change(&logged, Style::Plain), drawn);
        assert_eq!(change_json(&logged), expected);
    }
}

#[test]
fn an_opened_pane_is_logged_as_it_was_shown() {
    let opened = logged(Entry::Opened { pane: PaneId(7) }, Content::Pane(Box::new(ordinary())));
    assert_eq!(change(&opened, Style::Plain), pane(&ordinary(), Style::Plain));
    assert_eq!(change_json(&opened)["shown"]["arguments"]["to"], "eve@example.net");
}
