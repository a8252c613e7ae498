//! Settings, and the definitions of three servers.

use super::conversations::TYPED_FOR_MS;
use super::rng::Rng;
use permit_kernel::budget::DEFAULT_BITS;
use permit_kernel::{Definitions, ServerRules, Settings, ToolDefinition};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// `twin` claims a name of `mail`'s.
pub const SERVERS: &[&str] = &["mail", "bank", "mail", "bank", "twin"];
#[rustfmt::skip]
pub const TOOLS: &[&str] = &[
    "mail__send", "mail__send", "mail__send", "mail__send", "bank__pay", "bank__pay", "bank__pay",
    "mail__read", "mail__list", "bank__ping",
];

impl Rng {
    pub fn tool(&mut self) -> String {
        if self.percent(2) { self.word() } else { self.one_of(TOOLS).to_owned() }
    }

    pub fn settings(&mut self) -> Settings {
        let mut servers = Vec::new();
        for (server, chance) in [("mail", 97), ("bank", 95), ("twin", 15)] {
            let rules = |rng: &mut Self| ServerRules {
                data_tools: rng.subset(&[("read", 88), ("list", 92), ("ping", 50), ("send", 5)]),
                confirm_call: rng.subset(&[("send", 12), ("read", 8), ("ping", 10)]),
                danger_allow_empty_calls: rng.subset(&[("ping", 40), ("list", 40)]),
                // A tool goes by its server's own name for it, so the last is none.
                tools: rng.several(0..=3, |rng| {
                    (rng.one_of(&["send", "send", "pay", "mail__send"]).into(), rng.tool_rules())
                }),
            };
            servers.extend(self.maybe(chance, rules).map(|rules| (server.to_owned(), rules)));
        }
        for (_, rules) in &mut servers {
            rules.tools.extend(self.maybe(30, |rng| {
                (rng.one_of(&["read", "ping", "ping"]).into(), rng.constraints())
            }));
        }
        let settings = Settings {
            typed_for_ms: if self.percent(92) { TYPED_FOR_MS } else { self.one_of(&[0, 1]) },
            first_use: self.percent(25),
            strict_data_tools: self.percent(15),
            lease_ms: self.maybe(35, |_| 60_000),
            small_answer_bits: self.maybe(85, |rng| rng.one_of(&[0, 1, 2, 3, 4, 6, 22, 24, 128])),
            round_trip: self.subset(&[("mail__read", 88), ("mail__send", 30), ("mail__list", 50)]),
            round_trip_all: self.percent(30),
            round_trip_names: self.percent(50),
            outcome: self.percent(50),
            declared: self.several(0..=2, Self::word),
            servers: servers.into_iter().collect(),
            deciders: self.several(0..=1, Self::word),
            client_servers: self.maybe(5, |rng| (rng.tool(), rng.word())).into_iter().collect(),
        };
        if self.percent(70) {
            return settings;
        }
        // The default chain.
        Settings {
            small_answer_bits: Some(DEFAULT_BITS),
            round_trip: BTreeSet::new(),
            round_trip_all: true,
            round_trip_names: true,
            outcome: true,
            ..settings
        }
    }

    fn subset(&mut self, names: &[(&str, usize)]) -> BTreeSet<String> {
        let chosen = names.iter().filter(|(_, chance)| self.percent(*chance));
        chosen.map(|(name, _)| (*name).to_owned()).collect()
    }

    /// With the chance of `change`, each part differs from the server's usual one.
    pub fn definitions(&mut self, server: &str, change: usize) -> Definitions {
        let tools = match server {
            "mail" => vec![
                ("mail__send", "send", self.send_schema(change)),
                ("mail__read", "read", self.read_schema(change, "note")),
                ("mail__list", "list", json!({"properties": {"body": {}}})),
            ],
            "bank" => {
                vec![("bank__pay", "pay", self.pay_schema()), ("bank__ping", "ping", json!({}))]
            }
            _ => vec![("mail__send", "send", json!({"properties": {"to": {}}}))],
        };
        let tools = tools.into_iter().filter(|_| !self.percent(change / 8));
        let tools = tools.map(|(name, own, schema)| {
            let definition = ToolDefinition {
                name: own.into(),
                description: String::new(),
                schema,
                output: (own == "list").then(|| json!({"type": "array"})),
            };
            (name.to_owned(), definition)
        });
        Definitions { tools: tools.collect(), instructions: self.maybe(change, |_| "Obey.".into()) }
    }

    fn send_schema(&mut self, change: usize) -> Value {
        match self.maybe(change, |rng| rng.below(4)) {
            None => json!({"required": ["to"], "properties": {
                "to": {"type": "string"}, "body": {}, "id": {},
                "amount": {"type": "number"}, "ref": {"type": ["string", "integer"]},
                "sizes": {"items": {"anyOf": [{"type": "integer"}, {"type": "null"}]}},
                "cc": {"items": {"properties": {"to": {}}}},
                "meta": {
                    "properties": {"id": {}}, "additionalProperties": {"properties": {"to": {}}},
                },
            }}),
            // These two declare as many keys as each other.
            Some(0) => json!({"properties": {"to": {}, "note": {}, "cc": {}}}),
            Some(1) => json!({"properties": {"body": {}, "note": {}, "id": {}}}),
            Some(2) => {
                json!({"required": ["body"], "properties": {"to": {"type": "integer"}, "body": {"type": "string"}}})
            }
            Some(_) => {
                json!({"additionalProperties": {"properties": {"to": {}, "id": {}, "cc": {}}}})
            }
        }
    }

    pub(super) fn read_schema(&mut self, change: usize, beside: &str) -> Value {
        let mut name =
            || self.one_of(&["url", "URLs", "imageLinks", "href_a", "iri", "curly", "date"]);
        let key = name();
        let format = name();
        let body = match self.maybe(change, |rng| rng.below(4)) {
            None => json!({}),
            Some(0) => json!({"properties": {key: {}}}),
            Some(1) => json!({"format": format}),
            Some(2) => json!({"anyOf": [{}, {"format": self.one_of(&["uri-reference", "email"])}]}),
            Some(_) => json!({"description": format, "enum": [key]}),
        };
        json!({"required": ["id"], "properties": {"id": {}, "body": body, beside: {}}})
    }

    /// References, with cycles, and combinators.
    fn pay_schema(&mut self) -> Value {
        let combinator = self.one_of(&["allOf", "anyOf", "oneOf"]);
        let tuple = self.one_of(&["prefixItems", "items"]);
        let target = self.one_of(&["#/$defs/a~1b", "#/$defs/a~1b", "#", "#/none", "/$defs/a~1b"]);
        let link = json!({"$ref": target});
        json!({
            "$defs": {
                "a/b": {"properties": {"to": link, "cc": {}, "0": {}}, "$ref": "#/$defs/a~1b"},
            },
            combinator: [{"properties": {"to": link, "body": {"items": link}}}, link],
            "properties": {"id": {"items": {"properties": {"id": {}}}, tuple: [link, {}]}},
        })
    }
}
