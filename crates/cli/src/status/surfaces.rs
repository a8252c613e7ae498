//! A guarantee is only as wide as what is mediated, and that differs from surface to surface.

use super::SHELL_WARNING;
use crate::output::{BOLD, Output, wrapped};
use permit_engine::{Config, UserMessages};
use serde_json::{Value, json};

struct Surface {
    key: &'static str,
    title: &'static str,
    /// The setting without which it cannot be used.
    needs: Option<&'static str>,
    sees_typed_input: bool,
    guarantees: [&'static str; 2],
    not_mediated: &'static [&'static str],
}

fn all(config: &Config) -> [Surface; 3] {
    let proxy = &config.proxy;
    let is_typed = proxy.user_messages == UserMessages::Typed;
    let has_provider = proxy.openai_url.is_some() || proxy.anthropic_url.is_some();
    [
        Surface {
            key: "mcp",
            title: "Through MCP",
            needs: None,
            sees_typed_input: false,
            guarantees: [
                "Action Integrity for calls to the servers behind the gateway",
                "Reasoning Integrity for their output",
            ],
            not_mediated: &[
                "the host's built-in tools",
                "servers that the host reaches directly",
                "what you paste into the host",
            ],
        },
        Surface {
            key: "chat",
            title: "In permit chat and permit run",
            needs: config.models.agent.is_none().then_some("[models.agent]"),
            sees_typed_input: true,
            guarantees: [
                "Action Integrity for every tool",
                "Reasoning Integrity for every tool's output, pastes and files",
            ],
            not_mediated: &[],
        },
        Surface {
            key: "proxy",
            title: "Through the model proxy",
            needs: (!has_provider).then_some("[proxy] openai_url or anthropic_url"),
            sees_typed_input: is_typed,
            guarantees: [
                "Action Integrity for every tool that the client runs",
                "Reasoning Integrity for their output and <untrusted> parts",
            ],
            not_mediated: match is_typed {
                true => &[
                    "system prompts",
                    "others' text in user messages: unmarked, it counts as typed",
                ],
                false => &[
                    "system prompts",
                    "user messages: the agent sees them, the gate distrusts them",
                ],
            },
        },
    ]
}

pub fn as_text(config: &Config, output: Output) -> Vec<String> {
    let mut text = Vec::new();
    for surface in all(config) {
        text.push(output.paint(BOLD, surface.title));
        text.extend(surface.needs.map(|setting| format!("  needs         {setting}")));
        let typed =
            if surface.sees_typed_input { "seen" } else { "not seen, so more values are gated" };
        text.push(format!("  your typing   {typed}"));
        text.extend(surface.guarantees.map(|guarantee| format!("  holds         {guarantee}")));
        text.extend(surface.not_mediated.iter().map(|gap| format!("  not mediated  {gap}")));
        text.push(String::new());
    }
    text.push(wrapped(SHELL_WARNING, ""));
    text
}

pub fn as_json(config: &Config) -> Value {
    let each = all(config).into_iter().map(|surface| {
        let row = json!({
            "needs": surface.needs,
            "sees_typed_input": surface.sees_typed_input,
            "guarantees": surface.guarantees,
            "not_mediated": surface.not_mediated,
        });
        (surface.key, row)
    });
    each.collect()
}
