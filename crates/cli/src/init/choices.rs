//! The two choices that loosen the gate: data tools and rules. Only the owner makes them, by an
//! answer on a terminal or by a flag. Otherwise they are written as comments.

use super::draft::Draft;
use super::{Init, Rule};
use crate::context::block_on;
use crate::error::{Error, Result};
use crate::output::wrapped;
use crate::progress;
use crate::terminal::Terminal;
use permit_engine::agent_name;
use permit_gateway::Probed;
use toml_edit::{Array, InlineTable};

const SMALL_ANSWER_BITS: i64 = 128;
const ABOUT_DATA_TOOLS: &str = "
A data tool takes any words that the agent writes, with no question to you.
That suits a tool that only looks things up. Never choose one that sends,
changes or pays, or that fetches a URL.";
const ABOUT_RULES: &str = "
Rules spare you questions by letting a little through. All of it is logged.";
const RULES_COMMENT: &str = r#"Rules spare you questions: see `permit init --help`.
deciders = [
  { kind = "small_answers", bits = 128 },
  # { kind = "round_trip", tools = ["SERVER__TOOL"] },
  { kind = "outcome" },
  { kind = "person" },
]"#;

/// What one server said when it was asked for its tools.
pub struct Probe {
    server: String,
    tools: Result<Vec<Probed>>,
}

/// What became of one server's tools.
pub struct ServerTools {
    pub server: String,
    /// How many it offers, or why that is not known.
    pub offered: std::result::Result<usize, String>,
    pub data_tools: Vec<String>,
    /// Suggested, and still sensitive.
    pub proposed: Vec<String>,
}

pub struct RuleState {
    pub kind: &'static str,
    pub on: bool,
}

/// Starts every server at once, to list its tools.
pub fn probe(draft: &Draft) -> Result<Vec<Probe>> {
    let servers = &draft.config().servers;
    if servers.is_empty() {
        return Ok(Vec::new());
    }
    let probes = servers.iter().map(async |(name, server)| Probe {
        server: name.clone(),
        tools: permit_gateway::probe(server).await.map_err(Error::from),
    });
    let all = async { Ok(futures::future::join_all(probes).await) };
    progress::during("Asking the servers for their tools", |_| block_on(all))
}

pub fn data_tools(
    draft: &mut Draft,
    probes: &[Probe],
    options: &Init,
    terminal: &mut Option<Terminal>,
) -> Result<Vec<ServerTools>> {
    let mut introduction = Some(ABOUT_DATA_TOOLS);
    let mut results = Vec::new();
    for Probe { server, tools } in probes {
        let names = |keep: fn(&Probed) -> bool| -> Vec<String> {
            let tools = tools.iter().flatten().filter(|tool| keep(tool) && is_plain(&tool.name));
            tools.map(|tool| tool.name.clone()).collect()
        };
        let (all, mut proposed) = (names(|_| true), names(looks_harmless));
        if draft.has_data_tools(server)? || all.is_empty() {
            proposed.clear();
        } else {
            let chosen = match terminal {
                _ if options.trust_hints => proposed.clone(),
                Some(terminal) => {
                    introduction.take().map(|text| terminal.show(text)).transpose()?;
                    let offer = format!("\nServer {server} offers: {}", all.join(", "));
                    terminal.show(&wrapped(&offer, "  "))?;
                    pick(terminal, "It calls these read-only", "data tools", &proposed, &all)?
                }
                None => Vec::new(),
            };
            let comment = format!(
                "Read-only, if you believe server {server}. Check them, then uncomment:\n\
                 data_tools = {}",
                proposed.iter().collect::<Array>()
            );
            if !chosen.is_empty() {
                draft.withdraw(&comment)?;
                draft.set_data_tools(server, &chosen)?;
                proposed.clear();
            } else if !proposed.is_empty() {
                draft.suggest(&["servers", server], &comment)?;
            }
        }
        let configured = draft.config().servers.get(server);
        results.push(ServerTools {
            server: server.clone(),
            offered: tools.as_ref().map(Vec::len).map_err(|error| error.cause.clone()),
            data_tools: configured.iter().flat_map(|server| server.data_tools.clone()).collect(),
            proposed,
        });
    }
    Ok(results)
}

pub fn rules(
    draft: &mut Draft,
    probes: &[Probe],
    options: &Init,
    terminal: &mut Option<Terminal>,
) -> Result<Vec<RuleState>> {
    let present = draft.decider_kinds()?;
    let mut terminal = terminal.as_mut().filter(|_| options.rules.is_empty());
    let mut introduction = Some(ABOUT_RULES);
    let mut states = Vec::new();
    for (rule, kind) in [
        (Rule::SmallAnswers, "small_answers"),
        (Rule::RoundTrip, "round_trip"),
        (Rule::Outcome, "outcome"),
    ] {
        if present.iter().any(|present| present == kind) {
            states.push(RuleState { kind, on: true });
            continue;
        }
        if let Some(terminal) = &terminal {
            introduction.take().map(|text| terminal.show(text)).transpose()?;
        }
        let asked_for = options.rules.contains(&rule);
        let mut agrees = |question| terminal.as_mut().map_or(Ok(asked_for), |t| t.agrees(question));
        let mut decider = InlineTable::from_iter([("kind", kind)]);
        let on = match rule {
            Rule::SmallAnswers => {
                decider.insert("bits", SMALL_ANSWER_BITS.into());
                agrees(
                    "small_answers: let the agent read a yes or no, one of its own choices,\n\
                     a number or a date, within a small daily budget?",
                )?
            }
            Rule::Outcome => agrees("outcome: tell the agent whether each call succeeded?")?,
            Rule::RoundTrip => {
                let tools = round_trip_tools(draft, probes, asked_for, terminal.as_deref_mut())?;
                decider.insert("tools", tools.iter().collect::<Array>().into());
                !tools.is_empty()
            }
        };
        if on {
            draft.withdraw(RULES_COMMENT)?;
            draft.add_decider(decider)?;
        }
        states.push(RuleState { kind, on });
    }
    if draft.decider_kinds()?.is_empty() {
        draft.suggest(&["gate"], RULES_COMMENT)?;
    }
    Ok(states)
}

/// Data tools, by the agent's names for them. Unasked, only those that stay within their server.
fn round_trip_tools(
    draft: &Draft,
    probes: &[Probe],
    asked_for: bool,
    terminal: Option<&mut Terminal>,
) -> Result<Vec<String>> {
    let (mut all, mut proposed) = (Vec::new(), Vec::new());
    for (server, settings) in &draft.config().servers {
        let probe = probes.iter().filter(|probe| probe.server == *server);
        let probed: Vec<_> = probe.flat_map(|probe| probe.tools.iter().flatten()).collect();
        for tool in &settings.data_tools {
            all.push(agent_name(server, tool));
            if probed.iter().any(|probed| probed.name == *tool && looks_harmless(probed)) {
                proposed.push(agent_name(server, tool));
            }
        }
    }
    match terminal {
        Some(terminal) if !all.is_empty() => {
            terminal
                .show("round_trip: let an id from a server's output go back to its data tools.")?;
            pick(terminal, "These stay within their server", "round-trip tools", &proposed, &all)
        }
        _ if !asked_for => Ok(Vec::new()),
        _ if !proposed.is_empty() => Ok(proposed),
        _ => Err(Error::new(
            "round_trip needs a data tool that its server calls read-only, and there is none",
            "Add --trust-hints, or write the rule in permit.toml. Nothing was changed.",
        )),
    }
}

/// The proposal, none, or the owner's own choice among `all`.
fn pick(
    terminal: &mut Terminal,
    claim: &str,
    role: &str,
    proposed: &[String],
    all: &[String],
) -> Result<Vec<String>> {
    let answer = if proposed.is_empty() {
        terminal.ask(&format!("Choose {role}? [e]ach in turn, [N]o"))?
    } else {
        terminal.show(&wrapped(&format!("{claim}: {}", proposed.join(", ")), "  "))?;
        terminal.ask(&format!("Make them {role}? [y]es, [e]ach in turn, [N]o"))?
    };
    let mut chosen = Vec::new();
    match answer.as_str() {
        "y" | "yes" if !proposed.is_empty() => chosen.extend_from_slice(proposed),
        "e" | "each" | "y" | "yes" => {
            for tool in all {
                if terminal.agrees(&format!("  {tool}?"))? {
                    chosen.push(tool.clone());
                }
            }
        }
        _ => {}
    }
    Ok(chosen)
}

/// A read-only tool that reaches the outside world can still carry a secret out, as in a URL.
fn looks_harmless(tool: &Probed) -> bool {
    tool.read_only && !tool.open_world
}

/// A server picks its tools' names, and these go onto the terminal and into comments.
fn is_plain(name: &str) -> bool {
    (1..=128).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:".contains(&byte))
}
