//! All that the agent is told about its tools: our own words, and the pinned definitions.

mod memory_tools;
mod name;
mod widen;

pub use name::agent_name;
pub(crate) use widen::widen;

use permit_kernel::{Arguments, Policy, Tool};

#[derive(Debug, Clone, PartialEq)]
pub struct Catalog {
    pub instructions: String,
    pub tools: Vec<AgentTool>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AgentTool {
    pub name: String,
    pub description: String,
    pub schema: Arguments,
}

impl Catalog {
    pub(crate) fn of(policy: &Policy) -> Self {
        let mut instructions = include_str!("instructions.txt").trim_end().to_owned();
        for (server, pin) in &policy.pins {
            if let Some(words) = &pin.definitions.instructions {
                instructions += &format!("\n\nThe server `{server}` describes itself:\n{words}");
            }
        }
        let upstream = policy.tools().map(|tool| upstream_tool(tool, policy));
        Self { instructions, tools: memory_tools::all().into_iter().chain(upstream).collect() }
    }
}

/// Some hosts drop a server's instructions, so each tool says what it returns.
fn upstream_tool(tool: Tool<'_>, policy: &Policy) -> AgentTool {
    let asks = match tool.is_data() && !policy.settings.strict_data_tools {
        true => "",
        false => " The user approves any value that they have not typed or approved before.",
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
