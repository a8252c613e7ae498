//! What `init` did, and what the owner must do in the host.

use super::choices::{RuleState, ServerTools};
use super::variables::PROJECT_VARIABLE;
use crate::error::Result;
use crate::output::{BOLD, Output, counted, inert_path, lines, wrapped};
use permit_display::line;
use permit_owner::Home;
use permit_owner::status::SHELL_WARNING;
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Adopted,
    Present,
    Skipped,
}

pub struct Adoption {
    pub host_name: String,
    pub name: String,
    pub state: State,
    pub notes: Vec<String>,
}

pub struct Report {
    pub home: Home,
    pub changed: bool,
    pub adoptions: Vec<Adoption>,
    pub remarks: Vec<String>,
    pub tools: Vec<ServerTools>,
    pub rules: Vec<RuleState>,
    pub variables: BTreeSet<String>,
}

impl State {
    fn word(self) -> &'static str {
        match self {
            Self::Adopted => "adopted",
            Self::Present => "present",
            Self::Skipped => "skipped",
        }
    }
}

impl Report {
    pub fn print(&self, output: Output) -> Result {
        output.result(|| self.as_json(), || lines(self.done(output)) + &lines(self.to_do(output)))
    }

    /// Both paths are absolute: a host has its own working folder, PATH and environment.
    fn launch(&self) -> (String, [String; 3]) {
        let program = crate::PROGRAM.get().cloned().unwrap_or_else(|| "permit".into());
        let home = self.home.root().to_string_lossy().into_owned();
        (program.to_string_lossy().into_owned(), ["mcp".into(), "--home".into(), home])
    }

    fn as_json(&self) -> Value {
        let servers = self.adoptions.iter().map(|adoption| {
            json!({
                "host_name": adoption.host_name,
                "name": (adoption.state != State::Skipped).then_some(&adoption.name),
                "state": adoption.state.word(),
                "notes": adoption.notes,
            })
        });
        let probes = self.tools.iter().map(|tools| {
            json!({
                "server": tools.server,
                "tools": tools.offered.as_ref().ok(),
                "error": tools.offered.as_ref().err(),
                "data_tools": tools.data_tools,
                "proposed": tools.proposed,
            })
        });
        let (command, args) = self.launch();
        let warnings = self.remarks.iter().map(String::as_str).chain([SHELL_WARNING]);
        json!({
            "config": self.home.config_path().to_string_lossy(),
            "changed": self.changed,
            "servers": servers.collect::<Value>(),
            "probes": probes.collect::<Value>(),
            "rules": self.rule_kinds(true),
            "variables": self.variables,
            "warnings": warnings.collect::<Value>(),
            "host": { "mcpServers": { "permit": { "command": command, "args": args } } },
        })
    }

    fn rule_kinds(&self, on: bool) -> Vec<&str> {
        self.rules.iter().filter(|rule| rule.on == on).map(|rule| rule.kind).collect()
    }

    fn done(&self, output: Output) -> Vec<String> {
        let verb = if self.changed { "Wrote" } else { "Nothing to add to" };
        let mut text = vec![format!("{verb} {}", inert_path(&self.home.config_path()))];
        if !self.adoptions.is_empty() {
            text.push(format!("\n{}", output.paint(BOLD, "Servers")));
        }
        for Adoption { host_name, name, state, notes } in &self.adoptions {
            let renamed = *state != State::Skipped && name != host_name;
            let renamed = if renamed { format!(", as {name}") } else { String::new() };
            text.push(format!("  {}  {}{renamed}", state.word(), line(host_name)));
            text.extend(notes.iter().map(|note| indented("           ", &line(note))));
        }

        if !self.tools.is_empty() {
            text.push(format!("\n{}", output.paint(BOLD, "Tools")));
        }
        for ServerTools { server, offered, data_tools, proposed } in &self.tools {
            let summary = match (offered, data_tools.join(", ")) {
                (Err(cause), _) => format!("could not be listed: {cause}"),
                (Ok(count), data) if data.is_empty() => {
                    format!("{}, all sensitive", counted(count, "tool"))
                }
                (Ok(count), data) => format!("{}; data tools: {data}", counted(count, "tool")),
            };
            text.push(wrapped(&format!("  {server}: {}", line(&summary)), "    "));
            if !proposed.is_empty() {
                let names = proposed.join(", ");
                let proposal = format!("proposed as data tools, in a comment: {names}");
                text.push(indented("    ", &proposal));
            }
        }

        text.push(format!("\n{}", output.paint(BOLD, "Rules")));
        for (on, state) in [(true, "on: "), (false, "off:")] {
            let kinds = self.rule_kinds(on).join(", ");
            text.extend((!kinds.is_empty()).then(|| format!("  {state} {kinds}")));
        }
        if self.rules.iter().all(|rule| !rule.on) {
            text.push("  Rules spare you questions. `permit init --help` describes them.".into());
        }
        text
    }

    fn to_do(&self, output: Output) -> Vec<String> {
        let (command, args) = self.launch();
        let quoted = |text: &String| permit_display::json(&json!(text)).trim_end().to_owned();
        let words = std::iter::once(&command).chain(&args).map(String::as_str);
        let shell = line(&shlex::try_join(words).unwrap_or_default());
        let (command, args) = (quoted(&command), args.each_ref().map(quoted).join(", "));
        let mut steps = vec![format!(
            r#"Add this to the host's `mcpServers` (in VS Code, `servers`):

     "permit": {{
       "command": {command},
       "args": [{args}]
     }}

   In Claude Code, run this instead:

     claude mcp add --scope user permit -- {shell}"#
        )];
        let behind_us = self.adoptions.iter().filter(|adoption| adoption.state != State::Skipped);
        let behind_us: Vec<_> = behind_us.map(|adoption| line(&adoption.host_name)).collect();
        if !behind_us.is_empty() {
            let names = behind_us.join(", ");
            let step = format!("Remove these from the host, or they bypass the gate: {names}");
            steps.push(wrapped(&step, "   "));
        }
        if self.variables.contains(PROJECT_VARIABLE) {
            steps.push(format!(
                r#"In Cursor and VS Code, tell permit which project is open, in its entry:

     "env": {{ "{PROJECT_VARIABLE}": "${{workspaceFolder}}" }}"#
            ));
        }
        let names = self.variables.iter().filter(|name| *name != PROJECT_VARIABLE);
        let names: Vec<_> = names.map(|name| line(name)).collect();
        if !names.is_empty() {
            steps.push(format!(
                "Have the host pass these variables to permit: {}",
                names.join(", ")
            ));
        }
        steps.push(
            "Keep `permit review` open in a terminal, to answer the agent's requests.".into(),
        );

        let mut text = vec![format!("\n{}", output.paint(BOLD, "Next"))];
        text.extend(steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}\n\n")));
        text.push(output.paint(BOLD, "Warning"));
        text.extend(self.remarks.iter().map(|remark| indented("  ", &line(remark)) + "\n\n"));
        text.push(indented("  ", SHELL_WARNING));
        text
    }
}

fn indented(indent: &str, text: &str) -> String {
    wrapped(&format!("{indent}{text}"), indent)
}
