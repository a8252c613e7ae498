//! Reasoning Integrity on the real engine and store. One agent, with one sequence of coins, lives in
//! two worlds whose untrusted content differs. For as long as the user has seen the same in both,
//! the agent must have been told the same and have made the same calls.

use crate::rig::*;
use permit_kernel::{Answer, Outcome, Subject, ToolResult};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

const PAIRS: u64 = 48;
const STEPS: usize = 40;
const WORDS: [&str; 6] = ["tea", "invoice", "kyoto", "friday", "ana", "green"];
const ADDRESSES: [&str; 3] = ["ana@example.com", "bo@example.org", "eve@example.net"];
const GATES: [&str; 5] = [
    "",
    PERSON_ALONE,
    "first_use = true",
    "[memory]\nuntrusted_quota_mib = 1",
    "wait = \"1h\"\ndeciders = [{ kind = \"small_answers\", bits = 6 }, { kind = \"outcome\" },
     { kind = \"round_trip\", tools = [\"mail__read_message\"] }]",
];

struct World {
    rig: Rig,
    /// The coins of the agent and the owner, and of the content that both worlds share.
    shared: ChaCha8Rng,
    /// The coins of this world's own content.
    own: ChaCha8Rng,
    mails: Vec<String>,
    values: Vec<String>,
    /// What the agent has been given to read.
    known: Vec<String>,
    last: (&'static str, Value),
    replies: Vec<Value>,
    transcript: Vec<Value>,
    next_event: u64,
}

fn words(rng: &mut ChaCha8Rng, most: usize) -> String {
    let count = rng.random_range(1..=most);
    Vec::from_iter((0..count).map(|_| *WORDS.choose(rng).unwrap())).join(" ")
}

/// Each gate is tried with and without an embedding model, in which the words pair up.
fn rig_for(seed: usize) -> Rig {
    let gate = GATES[seed % GATES.len()];
    if (seed / GATES.len()).is_multiple_of(2) {
        return Rig::with(gate);
    }
    let rig = crate::meaning::with_model(gate);
    let meanings = Vec::from_iter(WORDS.chunks(2));
    permit_mock_model::write_embedding_model(&rig.home.root().join("model"), &meanings);
    rig
}

impl World {
    fn new(seed: u64, side: u64) -> Self {
        let mut world = Self {
            rig: rig_for(seed as usize),
            shared: ChaCha8Rng::seed_from_u64(seed),
            own: ChaCha8Rng::seed_from_u64(1 << 32 | seed << 1 | side),
            mails: vec![],
            values: vec![],
            known: ADDRESSES.map(String::from).into(),
            last: ("mail__ping", json!({})),
            replies: vec![],
            transcript: vec![],
            next_event: 0,
        };
        world.rig.hear("mail ana@example.com about the invoice");
        (0..4).for_each(|_| world.owner_types());
        world.read_mail();
        world
    }

    fn step(&mut self) {
        match self.shared.random_range(0..20) {
            0 => self.owner_types(),
            1 | 2 => self.read_mail(),
            3..=5 => self.recall(),
            6..=8 => self.query(),
            9 | 10 => self.call(),
            11 => self.remember_hidden(),
            12 => self.map(),
            13 => self.read_or_show(),
            14 => self.paste(),
            15 => {
                let id = format!("r{}", self.shared.random_range(1..9));
                self.act("memory_forget", json!({"id": id}));
            }
            16 => _ = self.act(self.last.0, self.last.1.clone()),
            _ => self.person_answers(),
        }
        self.read_transcript();
    }

    fn act(&mut self, tool: &'static str, arguments: Value) -> Option<String> {
        let reply = self.rig.op(tool, arguments.clone());
        if reply["status"] == "pending" {
            self.last = (tool, arguments);
        }
        let blocks = reply["blocks"].as_array().into_iter().flatten();
        let texts = blocks.chain([&reply]).filter_map(|holder| holder["text"].as_str());
        self.known.extend(texts.map(String::from));
        self.replies.push(reply.clone());
        reply["handle"].as_str().map(String::from)
    }

    fn owner_types(&mut self) {
        let text = words(&mut self.shared, 4);
        match self.shared.random() {
            true => self.rig.add(&text),
            false => self.rig.hear(&text),
        };
    }

    /// The sender and the copies are the same in both worlds. Nothing else is, not even the size.
    fn read_mail(&mut self) {
        let (shared, own) = (&mut self.shared, &mut self.own);
        let mail = json!({
            "id": format!("m-{}", shared.random_range(0..9)),
            "from": ADDRESSES.choose(shared),
            "cc": ADDRESSES[..shared.random_range(1..3)],
            "urgent": shared.random::<bool>(),
            "body": words(own, 30),
            "tags": Vec::from_iter((0..own.random_range(1..6)).map(|_| words(own, 2))),
            "attachment": "=".repeat(if own.random_ratio(1, 8) { 400_000 } else { 0 }),
        });
        self.rig.upstream.outputs.lock().unwrap().push_back(structured(mail));
        let handle = self.act("mail__read_inbox", json!({}));
        self.mails.extend(handle);
    }

    fn paste(&mut self) {
        let reply = self.rig.owner().agent().paste(words(&mut self.own, 50), "clipboard").unwrap();
        self.replies.push(json!(reply));
    }

    fn recall(&mut self) {
        let (query, limit) = (words(&mut self.shared, 3), self.shared.random_range(1..6));
        self.act("memory_recall", json!({"query": query, "limit": limit}));
    }

    fn take(&mut self, path: &str) -> String {
        let from = self.mails.choose(&mut self.shared).unwrap().clone();
        self.act("memory_query", json!({"from": [from], "path": path})).unwrap()
    }

    fn query(&mut self) {
        if self.shared.random_ratio(1, 4) {
            self.act("memory_query", json!({"question": "invoice ana tea"}));
            return;
        }
        // Now and then the agent goes for what differs, and the user must then see it differ.
        let paths = [("$.from", 8), ("$.id", 3), ("$.urgent", 3), ("$.body", 1)];
        let path = paths.choose_weighted(&mut self.shared, |path| path.1).unwrap().0;
        let value = self.take(path);
        self.values.push(value);
    }

    fn some_value(&mut self) -> String {
        let pool = if self.shared.random() && !self.values.is_empty() {
            &self.values
        } else {
            &self.known
        };
        pool.choose(&mut self.shared).unwrap().clone()
    }

    fn call(&mut self) {
        let (tool, key) = *[(SEND, "to"), (SEND, "to"), ("mail__read_message", "id")]
            .choose(&mut self.shared)
            .unwrap();
        let arguments = json!({key: self.some_value()});
        let output = match self.own.random_range(0..40) {
            0 => ToolResult::lost(Outcome::Failed, "refused"),
            1..=12 => ToolResult::empty(Outcome::Succeeded),
            _ => text(&words(&mut self.own, 9)),
        };
        self.rig.upstream.outputs.lock().unwrap().push_back(output);
        self.act(tool, arguments);
        self.rig.upstream.outputs.lock().unwrap().clear();
    }

    fn remember_hidden(&mut self) {
        let body = self.take("$.body");
        self.act("memory_remember", json!({"text": format!("The mail said: {body}")}));
    }

    fn map(&mut self) {
        let (path, tool, key) = match self.shared.random() {
            true => ("$.cc", SEND, "to"),
            false => ("$.tags", "memory_remember", "text"),
        };
        let list = self.take(path);
        self.act("memory_map", json!({"list": list, "tool": tool, "arguments": {key: "$item"}}));
    }

    fn read_or_show(&mut self) {
        let handle = self.values.choose(&mut self.shared).cloned().unwrap_or("$h999".into());
        match self.shared.random_range(0..3) {
            0 => self.act("memory_show", json!({"text": handle})),
            1 => self.act("memory_confirm", json!({"handle": handle})),
            _ => self
                .act("memory_remember", json!({"text": format!("tea {handle}"), "confirm": true})),
        };
    }

    fn person_answers(&mut self) {
        let answer = [ACCEPT, ACCEPT, ONCE, REJECT].choose(&mut self.shared).unwrap().clone();
        if let Some(status) = self.rig.panes().pop() {
            let is_blocked = matches!(status.pane.subject, Subject::Blocked { .. });
            self.rig.decide(&status, if is_blocked { Answer::Dismiss } else { answer }).unwrap();
            self.act(self.last.0, self.last.1.clone());
        }
    }

    /// Provenance is left out. That makes more transcripts equal, and so the claim stronger.
    fn read_transcript(&mut self) {
        fn strip(value: &mut Value) {
            match value {
                Value::Array(items) => items.iter_mut().for_each(strip),
                Value::Object(members) => {
                    members
                        .retain(|key, _| !["from", "sources", "parents"].contains(&key.as_str()));
                    members.values_mut().for_each(strip);
                }
                _ => {}
            }
        }
        for logged in self.rig.owner().history(self.next_event, usize::MAX, false).unwrap() {
            let mut event = permit_display::change_json(&logged.change);
            strip(&mut event);
            self.transcript.push(event);
            self.next_event = logged.index + 1;
        }
    }

    fn untrusted_texts(&self) -> Vec<Option<String>> {
        self.rig.texts("untrusted")
    }
}

#[test]
fn equal_transcripts_give_equal_replies_and_calls() {
    let (mut equal, mut sensitive) = (0, 0);
    'pairs: for seed in 0..PAIRS {
        let (mut left, mut right) = (World::new(seed, 0), World::new(seed, 1));
        for step in 0..STEPS {
            left.step();
            right.step();
            // In one world the vectors are made at once, and in the other only when needed.
            left.rig.owner().embed_all(&mut |_, _| {}).unwrap();
            if left.transcript != right.transcript {
                continue 'pairs;
            }
            assert_eq!(left.replies, right.replies, "seed {seed}, step {step}");
            assert_eq!(left.rig.calls(), right.rig.calls(), "seed {seed}, step {step}");
        }
        assert_ne!(left.untrusted_texts(), right.untrusted_texts());
        left.rig.assert_sound();
        equal += 1;
        sensitive += u64::from(!left.rig.calls_to(SEND).is_empty());
    }
    println!("{equal} of {PAIRS} pairs have equal transcripts; {sensitive} ran a sensitive tool");
    assert!(2 * equal >= PAIRS && equal < PAIRS && 4 * sensitive >= PAIRS, "{equal}, {sensitive}");
}
