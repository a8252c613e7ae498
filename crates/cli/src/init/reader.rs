//! The reader model. It sees the user's mail, so only the owner chooses one: by its number on a
//! terminal, or by a flag.

use super::draft::Draft;
use crate::context::block_on;
use crate::error::{Error, Result};
use crate::output::wrapped;
use crate::terminal::Terminal;
use permit_display::line;
use permit_models::{ModelConfig, Provider, ollama};
use std::str::FromStr;
use toml_edit::{Table, value};

const INTRODUCTION: &str = "
The agent does not read your mail and files: a reader answers its questions
about them. The built-in reader finds single values. A model can also total,
compare and summarise, and it sees all that it is asked about.
";
/// Ollama gives a model the context that it is asked for, and its default holds only a short mail.
const OLLAMA_CONTEXT_TOKENS: u32 = 16_384;
const OLLAMA_OFFERS: usize = 5;

/// A provider's own service.
struct Hosted {
    provider: Provider,
    /// Its small model, which is enough for reading.
    model: &'static str,
    /// The variable that sends the provider's key to some other service.
    redirect: &'static str,
}

const HOSTED: [Hosted; 2] = [
    Hosted {
        provider: Provider::Anthropic,
        model: "claude-haiku-5-5",
        redirect: "ANTHROPIC_BASE_URL",
    },
    Hosted { provider: Provider::OpenAi, model: "gpt-5.4-mini", redirect: "OPENAI_BASE_URL" },
];

/// The value of `--reader`.
#[derive(Clone)]
pub enum Choice {
    Agent,
    Model(Provider, Option<String>),
}

/// A model, and its table for permit.toml.
struct Offer {
    model: ModelConfig,
    table: Table,
    /// Why it is on offer.
    reason: String,
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (name, model) = text.split_once(':').map_or((text, None), |it| (it.0, Some(it.1)));
        let providers = [Provider::Ollama, Provider::Anthropic, Provider::OpenAi];
        match providers.into_iter().find(|it| it.name().eq_ignore_ascii_case(name)) {
            Some(provider) if model != Some("") => Ok(Self::Model(provider, model.map(Into::into))),
            None if text == "agent" => Ok(Self::Agent),
            _ => Err("give ollama, anthropic or openai, each with an optional :MODEL, or agent"),
        }
    }
}

pub fn choose(draft: &mut Draft, flag: Option<&Choice>, terminal: &mut Option<Terminal>) -> Result {
    let models = &draft.config().models;
    let chosen = match (&models.reader, flag, terminal) {
        (Some(reader), Some(choice), _) if !choice.is(reader, models.agent.as_ref()) => {
            return Err(Error::new(
                format!("permit.toml has another reader already. {}", who_sees(reader)),
                "Remove [models.reader] there, and run this again. Nothing was changed.",
            ));
        }
        (Some(_), ..) | (None, None, None) => None,
        (None, Some(choice), _) => Some(choice.offer(draft)?),
        (None, None, Some(terminal)) => ask(terminal, offers(draft)?)?,
    };
    chosen.map_or(Ok(()), |offer| draft.set_reader(offer.table))
}

pub fn who_sees(model: &ModelConfig) -> String {
    line(&format!("{}: your mail and files go to {}.", model.model, model.recipient()))
}

impl Choice {
    fn is(&self, reader: &ModelConfig, agent: Option<&ModelConfig>) -> bool {
        match self {
            Self::Agent => Some(reader) == agent,
            Self::Model(provider, model) => {
                reader.provider == *provider && model.as_ref().is_none_or(|it| is_named(reader, it))
            }
        }
    }

    fn offer(&self, draft: &Draft) -> Result<Offer> {
        let Self::Model(provider, name) = self else {
            return agents_own(draft)?.ok_or_else(|| {
                Error::new(
                    "permit.toml has no [models.agent], and permit does not know a host's model",
                    "Name that model instead, as in --reader anthropic:MODEL. Nothing was changed.",
                )
            });
        };
        match HOSTED.iter().find(|hosted| hosted.provider == *provider) {
            Some(hosted) => Ok(hosted.offer(name.as_deref())),
            None => one_in_ollama(name.as_deref()),
        }
    }
}

impl Hosted {
    fn offer(&self, name: Option<&str>) -> Offer {
        let model = ModelConfig::new(self.provider, name.unwrap_or(self.model));
        Offer::new(format!("with {}", model.key_variable().unwrap_or_default()), model)
    }

    fn has_key(&self) -> bool {
        let is_set = |name: &str| std::env::var(name).is_ok_and(|text| !text.trim().is_empty());
        self.offer(None).model.key_variable().is_some_and(is_set) && !is_set(self.redirect)
    }
}

impl Offer {
    fn new(reason: String, model: ModelConfig) -> Self {
        let mut table = Table::new();
        table.insert("provider", value(model.provider.name()));
        table.insert("model", value(&model.model));
        table.extend(model.base_url.as_ref().map(|url| ("base_url", url)));
        table.extend(model.context_tokens.map(|tokens| ("context_tokens", i64::from(tokens))));
        Self { model, table, reason }
    }
}

/// Local models first. An Ollama that does not answer is simply not on offer.
fn offers(draft: &Draft) -> Result<Vec<Offer>> {
    let local = all_in_ollama().unwrap_or_default().into_iter().take(OLLAMA_OFFERS);
    let hosted = HOSTED.iter().filter(|hosted| hosted.has_key()).map(|hosted| hosted.offer(None));
    Ok(local.chain(hosted).chain(agents_own(draft)?).collect())
}

fn ask(terminal: &mut Terminal, mut offers: Vec<Offer>) -> Result<Option<Offer>> {
    if offers.is_empty() {
        return Ok(None);
    }
    terminal.show(&format!("{INTRODUCTION}\n"))?;
    for (Offer { model, reason, .. }, number) in offers.iter().zip(1..) {
        terminal.show(&format!("  {number}. {}, {reason}", line(&model.model)))?;
        let row = format!("     Your mail and files would go to {}.", line(&model.recipient()));
        terminal.show(&wrapped(&row, "     "))?;
    }
    loop {
        let answer = terminal.ask("Which reader? Its number, or Enter for the built-in one:")?;
        let answer = answer.unwrap_or_default();
        match answer.trim_end_matches('.').parse::<usize>() {
            Ok(number) if (1..=offers.len()).contains(&number) => {
                return Ok(Some(offers.swap_remove(number - 1)));
            }
            _ if ["", "n", "no", "none"].contains(&answer.as_str()) => return Ok(None),
            _ => {}
        }
    }
}

fn agents_own(draft: &Draft) -> Result<Option<Offer>> {
    let agent = draft.config().models.agent.clone().zip(draft.agent_model()?);
    let reason = "the agent's own model, in a fresh context".into();
    Ok(agent.map(|(model, table)| Offer { model, table, reason }))
}

fn all_in_ollama() -> Result<Vec<Offer>> {
    let failed = |error: permit_models::Error| {
        Error::new(
            format!("cannot list Ollama's models: {error}"),
            "Start Ollama, or set OLLAMA_HOST to its address. Nothing was changed.",
        )
    };
    let url = ollama::base_url(&std::env::var("OLLAMA_HOST").unwrap_or_default());
    let url = url.map_err(failed)?;
    let names = block_on(async { ollama::local_models(&url).await.map_err(failed) })?;
    let offers = names.into_iter().filter(|name| !name.contains("embed")).map(|name| {
        let mut model = ModelConfig::new(Provider::Ollama, name);
        model.base_url = Some(url.clone());
        model.context_tokens = Some(OLLAMA_CONTEXT_TOKENS);
        Offer::new("in Ollama".into(), model)
    });
    Ok(offers.collect())
}

/// The model of this name, or else the newest.
fn one_in_ollama(name: Option<&str>) -> Result<Offer> {
    let offers = all_in_ollama()?;
    let names: Vec<_> = offers.iter().map(|offer| offer.model.model.clone()).collect();
    let found = offers.into_iter().find(|offer| name.is_none_or(|it| is_named(&offer.model, it)));
    found.ok_or_else(|| {
        let cause = match name.filter(|_| !names.is_empty()) {
            Some(name) => format!("Ollama does not run {name} itself, only {}", names.join(", ")),
            None => "Ollama has no model for text that it runs itself".into(),
        };
        Error::new(cause, "Fetch one with `ollama pull MODEL`. Nothing was changed.")
    })
}

/// Ollama's users leave out the tag `latest`.
fn is_named(model: &ModelConfig, name: &str) -> bool {
    model.model == name || model.model.strip_suffix(":latest") == Some(name)
}
