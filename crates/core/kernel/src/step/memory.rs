//! The agent's operations on memory.

use super::{Turn, invalid, unknown_tool, untrusted_refs};
use crate::limits::{LIST_LENGTH, RECALL_BLOCKS, RECALL_BYTES};
use crate::template::Resolver;
use crate::{
    Content, Entry, Handle, JsonType, Next, Obstacle, Query, ReadableId, Reading, Reply, Request,
    Scope, UntrustedId, Withdrawer,
};
use serde_json::Value;

impl Turn<'_> {
    pub(super) fn recall(&self, query: &str, limit: usize) -> Next {
        let limit = limit.min(RECALL_BLOCKS);
        let mut found = self.world.recall(query, limit + 1);

        let (mut blocks, mut too_large, mut room) = (Vec::new(), Vec::new(), RECALL_BYTES);
        for block in found.by_ref().take(limit) {
            match room.checked_sub(block.text.len()) {
                Some(left) => {
                    room = left;
                    blocks.push(block);
                }
                None => too_large.push(format!("{} ({} bytes)", block.id, block.text.len())),
            }
        }
        let mut left_out = Vec::new();
        if !too_large.is_empty() {
            left_out.push(format!(
                "Left out, since a reply holds {RECALL_BYTES} bytes of text: {}. memory_query can \
                 search within them.",
                too_large.join(", ")
            ));
        }
        if found.next().is_some() {
            left_out.push(format!("More blocks match than these {limit}, which were left out."));
        }
        Next::Reply(Reply::recalled(blocks, (!left_out.is_empty()).then(|| left_out.join(" "))))
    }

    pub(super) fn query(&mut self, query: Query) -> Next {
        if let Some(Err(reason)) = query.path.as_deref().map(|path| self.world.validator.path(path))
        {
            return invalid(format!("`path` is not a JSONPath such as $.items[0].id: {reason}."));
        }
        let handle = self.next_handle();
        self.log(Entry::Started { handle, tool: None, pane: None });
        Next::Read(Reading { handle, query })
    }

    pub(super) fn schema(&self, name: &str) -> Next {
        let Some(tool) = self.policy().tool(name) else { return unknown_tool(name) };
        let schema = tool.definition.output.as_ref();
        Next::Reply(schema.map_or_else(Reply::no_schema, |it| Reply::released(it.to_string())))
    }

    pub(super) fn show(&mut self, text: &str) -> Next {
        match Resolver::new(self.world.facts).string(text, None) {
            Ok((datum, from)) => {
                self.emit(Entry::Preview, untrusted_refs(&from), Content::Preview(datum.text));
            }
            Err(obstacle) => {
                self.notify(
                    format!("A preview is not shown: {}.", obstacle.describe()),
                    Some(text),
                );
            }
        }
        Next::Reply(Reply::ok())
    }

    pub(super) fn confirm(
        &mut self,
        request: Request,
        handle: Handle,
        tool: Option<String>,
    ) -> Next {
        let scope = match tool {
            Some(tool) if self.policy().tool(&tool).is_none() => return unknown_tool(&tool),
            Some(tool) => Scope::Tool(tool),
            None => Scope::Read,
        };
        let held = Resolver::new(self.world.facts).held(handle);
        self.ask_to_release(request, scope, held, Vec::new())
    }

    pub(super) fn forget(&mut self, id: ReadableId) -> Next {
        if self.state.pinned.contains(&id) {
            let message = format!(
                "The agent asked to forget {id}, which you pinned, so it stays. `permit forget {id}` \
                 withdraws it."
            );
            self.notify(message, None);
        } else if self.world.live(id).is_some() {
            self.log(Entry::Withdrawn { id, by: Withdrawer::Agent });
            self.notify(
                format!("The agent forgot {id}. `permit restore {id}` brings it back."),
                None,
            );
        }
        Next::Reply(Reply::ok())
    }
}

/// The elements of the list that a `map` names, and the block that holds it.
pub(super) fn elements(
    resolver: &mut Resolver<'_>,
    list: Handle,
) -> Result<(UntrustedId, Vec<Value>), Obstacle> {
    let (block, datum) = resolver.held(list)?;
    match (datum.json_type == JsonType::Array).then(|| datum.to_json()) {
        Some(Value::Array(elements)) if elements.is_empty() => Err(Obstacle::EmptyList),
        Some(Value::Array(elements)) if elements.len() > LIST_LENGTH => Err(Obstacle::ListTooLong),
        Some(Value::Array(elements)) => Ok((block, elements)),
        _ => Err(Obstacle::NotAList),
    }
}
