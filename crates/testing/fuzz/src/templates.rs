//! Handles and templates, through the kernel's step on a real store that is never written again.

use crate::Result;
use permit_kernel::{
    Arguments, Change, Content, Datum, Day, Entry, Event, Handle, Match, Next, NoCommunity,
    Operation, Origin, Payload, Step, ToolDefinition, UntrustedId, Validator, World,
};
use permit_owner::{Home, Owner};
use permit_store::{OWNER, Store};
use regex::{Captures, Regex};
use serde_json::{Value, json};
use std::cell::RefCell;
use tempfile::TempDir;

/// What the first handles hold. References within them must stay as they are.
const HELD: [&str; 2] = ["PLANTED $h2 $$h1", "PLANTED $item.to"];
/// Its dollar signs, its number and its fields. Any character beyond ASCII may belong to a field.
const REFERENCE: &str = r"(\$+)h([0-9]+)((?:\.[0-9A-Za-z_[:^ascii:]]+)*)";

struct Rig {
    store: Store,
    reference: Regex,
    _folder: TempDir,
}

thread_local!(static RIG: RefCell<Option<Rig>> = const { RefCell::new(None) });

pub fn check(input: &[u8]) -> Result<bool> {
    let mut rig = RIG.take().map_or_else(Rig::new, Ok)?;
    let text = String::from_utf8_lossy(input);
    let shown = rig.step("memory_show", json!({"text": text}))?;
    let previews = shown.iter().flat_map(|step| &step.changes).filter_map(|it| match &it.content {
        Content::Preview(preview) => Some(preview.clone()),
        _ => None,
    });
    if let Some(expected) = rig.expanded(&text).filter(|_| !text.is_empty()) {
        assert_eq!(Vec::from_iter(previews), [expected], "{text:?}");
    }

    let value = serde_json::from_str(&text).unwrap_or(json!(text));
    for (tool, arguments) in [
        ("mail__send", json!({"to": value})),
        ("memory_map", json!({"list": "$h3", "tool": "mail__send", "arguments": {"to": value}})),
        ("memory_map", value.clone()),
        ("memory_query", value.clone()),
        ("memory_confirm", value.clone()),
        ("memory_remember", value),
    ] {
        let next = rig.step(tool, arguments)?.map(|step| step.next);
        let let_out = match next {
            Some(Next::Reply(reply)) => reply.to_string(),
            Some(Next::Run(permit)) => {
                json!(Vec::from_iter(permit.calls.into_iter().map(|it| it.into_arguments())))
                    .to_string()
            }
            _ => String::new(),
        };
        assert!(text.contains("LANTED") || !let_out.contains("PLANTED"));
    }
    RIG.set(Some(rig));
    Ok(shown.is_some())
}

impl Rig {
    fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let home = Home::locate(Some(folder.path().into()))?;
        std::fs::write(home.config_path(), "servers.mail.command = 'unused'")?;
        let owner = Owner::open(&home, "fuzz")?;
        let send = ToolDefinition {
            name: "send".into(),
            description: String::new(),
            schema: json!({}),
            output: None,
        };
        let tools = [("mail__send".into(), send)].into();
        owner
            .agent()
            .upstream()
            .offer("mail", permit_kernel::Definitions { instructions: None, tools })?;
        HELD.iter().try_for_each(|text| owner.agent().paste((*text).into(), "").map(drop))?;
        let mut store = Store::open(home.site()?, OWNER, "fuzz")?;
        store.write(0, |transaction| transaction.commit(vec![third_handle()]))?;
        Ok(Self { store, reference: Regex::new(REFERENCE)?, _folder: folder })
    }

    /// `None` if the arguments are no operation.
    fn step(&mut self, tool: &str, arguments: Value) -> Result<Option<Step>> {
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let Ok(operation) = Operation::parse(tool, arguments) else { return Ok(None) };
        Ok(Some(self.store.read(|facts| {
            let world =
                World { facts, validator: &AnySchema, community: &NoCommunity, conversation: &[] };
            permit_kernel::step(world, Event::Agent(operation))
        })?))
    }

    /// A second reading of the syntax. `None` if it names a handle or a part that is not there.
    fn expanded(&self, text: &str) -> Option<String> {
        let mut is_known = true;
        let expanded = self.reference.replace_all(text, |found: &Captures<'_>| {
            let (_, [dollars, digits, fields]) = found.extract();
            let plain = "$".repeat(dollars.len() / 2);
            if dollars.len().is_multiple_of(2) {
                return format!("{plain}h{digits}{fields}");
            }
            let held = digits.parse().ok().and_then(|number| stands_for(number, fields));
            is_known &= held.is_some();
            plain + &held.unwrap_or_default()
        });
        is_known.then(|| expanded.into())
    }
}

/// The fields pick a part of the list. After a text they are text themselves.
fn stands_for(handle: usize, fields: &str) -> Option<String> {
    if handle != 3 {
        return HELD.get(handle.checked_sub(1)?).map(|text| format!("{text}{fields}"));
    }
    let list = list();
    let part = fields.split('.').skip(1).try_fold(&list, |value, field| match value {
        Value::Array(elements) => {
            elements.iter().enumerate().find(|(at, _)| at.to_string() == field).map(|(_, it)| it)
        }
        other => other.get(field),
    })?;
    Some(part.as_str().map_or_else(|| part.to_string(), str::to_owned))
}

/// What the third handle holds, to map over and to take parts of.
fn list() -> Value {
    json!([{"to": "PLANTED", "a": {"b": [1]}}, {"to": 2, "a": {"b": null}}])
}

fn third_handle() -> Change {
    let datum = Datum::of(&list());
    let payload = Payload { datum, about: String::new(), extra: None };
    let entry = Entry::Untrusted {
        id: UntrustedId(3),
        handle: Some(Handle(3)),
        origin: Origin::Paste,
        json_type: payload.datum.json_type,
        day: Day("2026-01-01".into()),
        bytes: payload.bytes() as u64,
    };
    Change { entry, parents: Vec::new(), content: Content::Untrusted(payload) }
}

/// So that every input gets as far as the templates.
struct AnySchema;

impl Validator for AnySchema {
    fn arguments(&self, _: &ToolDefinition, _: &Arguments) -> std::result::Result<(), String> {
        Ok(())
    }

    fn template(&self, _: &ToolDefinition, _: &Arguments) -> std::result::Result<(), String> {
        Ok(())
    }

    fn matches(&self, _: &Match, _: &str) -> bool {
        true
    }

    fn path(&self, _: &str) -> std::result::Result<(), String> {
        Ok(())
    }
}
