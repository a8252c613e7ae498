//! Listing a server's tools within bounds, and keeping only the words that can be pinned.

use super::connection::describe;
use permit_engine::agent_name;
use permit_kernel::limits::JSON_DEPTH;
use permit_kernel::{Definitions, ToolDefinition};
use rmcp::model::{PaginatedRequestParams, Tool};
use rmcp::{Peer, RoleClient};
use serde_json::Value;

const TOOLS: usize = 1000;
/// The instructions and all tools of one server, as JSON.
const DEFINITION_BYTES: usize = 2 << 20;

pub(super) async fn list(peer: &Peer<RoleClient>) -> Result<Vec<Tool>, String> {
    let mut tools = Vec::new();
    let mut cursor = None;
    let mut bytes = instructions(peer).map_or(0, |text| text.len());
    // Even pages that are empty must come to an end.
    for _ in 0..=TOOLS {
        let request = PaginatedRequestParams::default().with_cursor(cursor);
        let page = peer.list_tools(Some(request)).await;
        let page = page.map_err(|error| format!("it lists no tools: {}", describe(&error)))?;
        bytes += serde_json::to_vec(&page.tools).map_err(|error| error.to_string())?.len();
        if bytes > DEFINITION_BYTES {
            return Err(format!("its definitions are over the limit of {DEFINITION_BYTES} bytes"));
        }
        let schemas =
            page.tools.iter().flat_map(|it| it.output_schema.iter().chain([&it.input_schema]));
        if schemas.flat_map(|schema| schema.values()).any(is_too_deep) {
            return Err(format!("a tool's schema nests deeper than {JSON_DEPTH} levels"));
        }
        tools.extend(page.tools);
        if tools.len() > TOOLS {
            return Err(format!("it has more than {TOOLS} tools, which is the limit"));
        }
        cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err("its list of tools does not end".into())
}

/// Titles, annotations, icons and `serverInfo` are left behind here.
pub(super) fn of(server: &str, peer: &Peer<RoleClient>, tools: Vec<Tool>) -> Definitions {
    let tools = tools.into_iter().map(|tool| {
        let definition = ToolDefinition {
            schema: tool.schema_as_json_value(),
            output: tool.output_schema.map(|schema| Value::Object((*schema).clone())),
            name: tool.name.into_owned(),
            description: tool.description.unwrap_or_default().into_owned(),
        };
        (agent_name(server, &definition.name), definition)
    });
    Definitions { instructions: instructions(peer), tools: tools.collect() }
}

fn instructions(peer: &Peer<RoleClient>) -> Option<String> {
    peer.peer_info()?.instructions.clone()
}

fn is_too_deep(member: &Value) -> bool {
    permit_kernel::json::nests_deeper_than(member, JSON_DEPTH - 1)
}
