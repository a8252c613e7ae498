//! All that the agent is told about its tools: our own words, and the pinned definitions.

mod memory_tools;
mod widen;

pub(crate) use widen::widen;

use permit_kernel::{Arguments, Policy, Tool};

/// What a surface tells the model: instructions for its system prompt, and its tools.
#[derive(Debug, Clone, PartialEq)]
pub struct Catalog {
    pub instructions: String,
    pub tools: Vec<AgentTool>,
}

/// A tool as the agent sees it, with room in its schema for handles.
#[derive(Debug, Clone, PartialEq)]
pub struct AgentTool {
    pub name: String,
    pub description: String,
    pub schema: Arguments,
}

/// Where the user sees what `memory_show` shows.
#[derive(Clone, Copy)]
pub(crate) enum Previews {
    /// In the conversation, where the surface draws it.
    Inline,
    /// In `permit review` and on the page.
    Elsewhere,
}

impl Catalog {
    pub(crate) fn of(policy: &Policy, previews: Previews) -> Self {
        let place = match previews {
            Previews::Inline => "at once",
            Previews::Elsewhere => "in `permit review`",
        };
        let mut instructions =
            include_str!("instructions.txt").trim_end().replace("{previews}", place);
        for (server, pin) in &policy.pins {
            if let Some(words) = &pin.definitions.instructions
                && policy.settings.servers.contains_key(server)
            {
                instructions += &format!("\n\nThe server `{server}` describes itself:\n{words}");
            }
        }
        let upstream = policy.tools().map(|tool| upstream_tool(tool, policy));
        Self {
            instructions,
            tools: memory_tools::all(previews).into_iter().chain(upstream).collect(),
        }
    }
}

/// Some hosts drop a server's instructions, so each tool says what it returns.
fn upstream_tool(tool: Tool<'_>, policy: &Policy) -> AgentTool {
    let asks = match tool.is_data() && !policy.settings.strict_data_tools {
        true => "",
        false => " The user approves any value that they have not just typed or approved for good.",
    };
    let description = format!(
        "{}\n\nReturns a handle such as $h1, not the output: see memory_query and memory_show. Any \
         argument may be a handle.{asks}",
        tool.definition.description
    );
    AgentTool {
        name: tool.name.to_owned(),
        description: description.trim_start().to_owned(),
        schema: widen(&tool.definition.schema),
    }
}
