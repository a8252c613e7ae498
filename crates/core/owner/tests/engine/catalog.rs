//! The tools as the agent sees them.

use crate::rig::*;
use permit_engine::agent_name;
use serde_json::{Value, json};

/// A rig whose `bank__pay` has this schema, and the schema that the agent is given for it. With no
/// rule, even a handle that holds nothing opens a pane.
fn pinned(schema: Value) -> (Rig, Value) {
    let rig = Rig::with(PERSON_ALONE);
    rig.owner().agent().upstream().offer("bank", definitions("bank", &[("pay", schema)])).unwrap();
    rig.answer(ACCEPT);
    let tools = rig.owner().agent().catalog().unwrap().tools;
    let pay = tools.into_iter().find(|tool| tool.name == "bank__pay").unwrap();
    (rig, pay.schema.into())
}

#[test]
fn a_handle_fits_anywhere_and_a_wrong_literal_still_does_not() {
    let (rig, widened) = pinned(json!({
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "amount": {"type": "integer", "minimum": 1},
            "unit": {"enum": ["eur", "usd"], "description": "The currency."},
            "iban": {"type": "string", "pattern": "^[A-Z]{2}", "minLength": 8},
            "scan": {"type": "string", "contentEncoding": "base64"},
            "legs": {"type": "array", "items": {"$ref": "#/$defs/leg"}},
            "payee": {"type": "object", "properties": {"vip": {"type": "boolean"}}},
            "also": {"$ref": "#/properties/payee/properties/vip"},
            "when": {"oneOf": [{"type": "null"}, {"type": "number"}]},
        },
        "$defs": {"leg": {"type": "object", "properties": {"share": {"type": "number"}}}},
    }));
    let fits = |arguments: &Value| jsonschema::is_valid(&widened, arguments);
    for key in ["amount", "unit", "iban", "legs", "payee", "also", "when"] {
        assert!(fits(&json!({key: "$h1"})), "{key}");
        assert!(!fits(&json!({key: "plain"})), "{key}");
    }
    let inner = json!({"legs": ["$h1", {"share": "$h2"}], "payee": {"vip": "$h3"}, "amount": 5});
    assert!(fits(&inner) && jsonschema::draft7::is_valid(&widened, &json!({"scan": "$h1"})));
    assert_eq!(rig.status("bank__pay", inner), "pending");
    assert!(!fits(&json!({"amount": 0})) && !fits(&json!({"other": "$h1"})));
    assert_eq!(widened["properties"]["unit"]["description"], "The currency.");

    let misfit = rig.op("bank__pay", json!({"amount": "$h1", "unit": "yen"}));
    assert!(misfit["message"].as_str().unwrap().contains("eur"), "{misfit}");
}

#[test]
fn what_already_takes_a_handle_is_listed_as_its_server_wrote_it() {
    let roomy = json!({"type": "string", "minLength": 1, "maxLength": 256, "title": "Name"});
    let schema = object(json!({"name": roomy, "note": {"anyOf": [roomy, {"type": "null"}]}}));
    let (rig, listed) = pinned(schema.clone());
    assert_eq!(listed, schema);
    let tools = rig.owner().agent().catalog().unwrap().tools;
    assert!(tools.iter().any(|tool| tool.description == "Does pay."));

    let tight = object(
        json!({"pin": {"minLength": 4}, "id": {"maxLength": 10}, "sum": {"type": "number"}}),
    );
    let (rig, listed) = pinned(tight);
    assert!(jsonschema::is_valid(&listed, &json!({"pin": "$h1", "id": "$item.email_id"})));
    let misfit = rig.op("bank__pay", json!({"pin": "$h1", "sum": "$5"}));
    assert!(misfit["message"].as_str().unwrap().contains("/sum"), "{misfit}");
}

#[test]
fn a_fixed_argument_is_not_listed_and_what_refers_to_it_still_holds() {
    let (rig, _) = pinned(json!({
        "type": "object",
        "properties": {"account": {"type": "integer"}, "to": {"$ref": "#/properties/account"}},
        "required": ["account", "to"],
        "allOf": [{"required": ["account"]}],
        "additionalProperties": false,
    }));
    let rig = rig.reconfigure("[servers.bank.tools.pay]\nfixed = { account = 7 }");
    let tools = rig.owner().agent().catalog().unwrap().tools;
    let listed = tools.into_iter().find(|tool| tool.name == "bank__pay").unwrap().schema.into();
    let fits = |arguments: Value| jsonschema::is_valid(&listed, &arguments);
    assert!(fits(json!({"to": 8})) && fits(json!({"to": "$h1"})));
    assert!(
        !fits(json!({"to": 8, "account": 7})) && !fits(json!({"to": true})) && !fits(json!({}))
    );
    rig.answered("bank__pay", json!({"to": 8}), ONCE);
    assert_eq!(rig.calls_to("bank__pay"), [json!({"account": 7, "to": 8})]);
}

#[test]
fn the_instructions_follow_the_reader_and_the_rules() {
    let told = |settings, words| {
        Rig::with(settings).owner().agent().catalog().unwrap().instructions.contains(words)
    };
    let model = "[models.reader]\nprovider = 'ollama'\nmodel = 'm'";
    assert!(told("", "cannot summarise") && !told(model, "cannot summarise"));
    assert!(told("", "look-up tools unasked") && !told(PERSON_ALONE, "look-up tools unasked"));
}

#[test]
fn a_schema_that_is_broken_remote_or_circular_still_has_its_values_gated() {
    for schema in [
        json!({"type": "nonsense"}),
        json!({"properties": {"to": {"$ref": "https://example.com/address.json"}}}),
        json!({"properties": {"to": {"$ref": "#/properties/to"}}, "allOf": [{"$ref": "#"}]}),
        json!(true),
    ] {
        let (rig, widened) = pinned(schema);
        assert_eq!(widened["type"], "object");
        assert!(!rig.passes("bank__pay", to("eve@example.net")));
        assert!(!rig.passes("bank__pay", to("$h1")));
    }
}

#[test]
fn a_deep_misfit_under_a_recursive_schema_is_refused_without_being_explained() {
    let branch = |word| {
        let terms = json!({"type": "array", "items": {"$ref": "#/$defs/filter"}});
        json!({"type": "object", "properties": {"op": {"const": word}, "terms": terms}})
    };
    let (rig, _) = pinned(json!({
        "properties": {"filter": {"$ref": "#/$defs/filter"}},
        "$defs": {"filter": {"anyOf": [branch("and"), branch("or")]}},
    }));
    let deep = (0..24).fold(json!(7), |inner, _| json!({"op": "or", "terms": [inner]}));
    let reply = rig.op("bank__pay", json!({"filter": deep}));
    assert!(reply["message"].as_str().unwrap().contains("nested arguments"), "{reply}");
}

#[test]
fn a_schema_too_deep_to_read_back_is_refused_and_harms_nothing() {
    let rig = Rig::new();
    let deep = (0..126).fold(json!({}), |inner, _| json!({"items": inner}));
    assert!(
        rig.owner()
            .agent()
            .upstream()
            .offer("bank", definitions("bank", &[("pay", deep)]))
            .is_err()
    );
    rig.restart().assert_sound();
}

#[test]
fn names_are_stable_distinct_and_fit_any_host() {
    assert_eq!(agent_name("mail", "search"), "mail__search");
    let long = "search_".repeat(10);
    let names = [
        agent_name("mail", &long),
        agent_name("mail", &format!("{long}2")),
        agent_name("web", &long),
        agent_name("a", "b__c"),
        agent_name("a__b", "c"),
        agent_name("a_", "b"),
        agent_name("a", "_b"),
        agent_name("a", "b.c"),
        agent_name("a", "b_c"),
        agent_name("a", "搜索"),
    ];
    assert_eq!(std::collections::BTreeSet::from_iter(&names).len(), names.len());
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    assert!(names.iter().all(|name| name.len() <= 64 && name.bytes().all(is_allowed)));
    // The hash is that of `printf 'a\0b.c' | sha256sum`.
    assert_eq!(names[7], "a__b_c_ad8a94abc874");
}

#[test]
fn each_memory_tool_takes_the_arguments_that_it_advertises() {
    let rig = Rig::with(PERSON_ALONE);
    let samples = json!({
        "query": "tea", "limit": 1, "question": "who", "from": ["$h1"], "kind": "choice",
        "choices": ["a"], "path": "$.a", "text": "tea", "handle": "$h1", "tool": SEND,
        "confirm": false, "id": "r1", "list": "$h1", "arguments": {"to": "$item"},
        "fields": {},
    });
    let tools = rig.owner().agent().catalog().unwrap().tools;
    let ours: Vec<_> = tools.iter().filter(|tool| !tool.name.contains("__")).collect();
    assert_eq!(ours.len(), 8);
    for tool in ours {
        let keys = tool.schema["properties"].as_object().unwrap().keys();
        let arguments: Value = keys.map(|key| (key.clone(), samples[key].clone())).collect();
        assert!(jsonschema::is_valid(&tool.schema.clone().into(), &arguments), "{}", tool.name);
        assert_ne!(rig.status(&tool.name, arguments), "invalid", "{}", tool.name);
    }
}
