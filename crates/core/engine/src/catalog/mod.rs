//! All that the agent is told about its tools: our own words, and the pinned definitions.

mod memory_tools;
mod name;
mod widen;

pub use name::agent_name;
pub(crate) use widen::widen;

use crate::{Memory, Result};
use permit_kernel::{Arguments, Facts, Policy, Tool};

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

/// Where the user sees what `memory_show` shows.
#[derive(Clone, Copy)]
enum Previews {
    Inline,
    Elsewhere,
}

impl Memory {
    /// The catalog for a surface that draws previews in the conversation itself.
    pub fn inline_catalog(&self) -> Result<Catalog> {
        self.with_pinned(self.read(|view| Catalog::worded(view.policy(), Previews::Inline))?)
    }

    pub(crate) fn with_pinned(&self, mut catalog: Catalog) -> Result<Catalog> {
        catalog.instructions.extend(self.pinned_text()?.map(|text| format!("\n\n{text}")));
        Ok(catalog)
    }
}

impl Catalog {
    pub(crate) fn of(policy: &Policy) -> Self {
        Self::worded(policy, Previews::Elsewhere)
    }

    fn worded(policy: &Policy, previews: Previews) -> Self {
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
