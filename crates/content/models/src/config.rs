//! A `[models.ROLE]` table, and the address and key that follow from it.

use crate::Error;
use reqwest::Url;
use serde::Deserialize;
use std::time::Duration;

/// The API that a model's server speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Provider {
    OpenAi,
    Anthropic,
    Ollama,
}

/// The settings of one model.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelConfig {
    pub provider: Provider,
    pub model: String,
    pub base_url: Option<String>,
    /// The name of the variable that holds the key.
    pub api_key_env: Option<String>,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    /// For one answer, with its retries.
    #[serde(default, with = "humantime_serde")]
    pub timeout: Option<Duration>,
}

impl Provider {
    /// As it is written in the file.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Ollama => "ollama",
        }
    }

    fn home(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com",
            Self::Ollama => "http://127.0.0.1:11434",
        }
    }

    /// People copy an address with none, some or all of its path.
    fn endpoint(self, base: &str) -> String {
        let (endings, path): (&[_], _) = match self {
            Self::OpenAi => (&["/chat/completions"], "/chat/completions"),
            Self::Anthropic => (&["/v1/messages", "/v1"], "/v1/messages"),
            Self::Ollama => (&["/api/chat", "/api", "/v1"], "/api/chat"),
        };
        let base = base.trim().trim_end_matches('/');
        endings.iter().find_map(|ending| base.strip_suffix(ending)).unwrap_or(base).to_owned()
            + path
    }
}

impl ModelConfig {
    /// A model at its provider's own address, with every default.
    pub fn new(provider: Provider, model: impl Into<String>) -> Self {
        Self {
            provider,
            model: model.into(),
            base_url: None,
            api_key_env: None,
            context_tokens: None,
            max_output_tokens: None,
            timeout: None,
        }
    }

    /// Touches neither the network nor the environment. The error quotes no value, since a key
    /// may have been pasted into any of them.
    pub fn check(&self) -> Result<(), String> {
        self.url()?;
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
                && name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
        };
        let problem = if self.model.is_empty() || self.model.trim() != self.model {
            "`model` is empty, or has white space around it"
        } else if !self.api_key_env.as_deref().is_none_or(is_name) {
            "`api_key_env` must be the name of a variable in capitals, such as MY_KEY, not the key"
        } else if self.context() < 512 {
            "`context_tokens` must be at least 512"
        } else if !(1..self.context()).contains(&self.max_output()) {
            "`max_output_tokens` must be at least 1, and less than `context_tokens` (4096 for a \
             server of your own, unless you set it)"
        } else if self.time_limit().is_zero() || self.time_limit() > Duration::from_hours(24) {
            "`timeout` must be longer than 0s, and at most 24h"
        } else {
            return Ok(());
        };
        Err(problem.into())
    }

    /// Where requests go. It holds no secret, once `check` has passed.
    pub fn endpoint(&self) -> String {
        self.provider.endpoint(self.base_url.as_deref().unwrap_or(self.provider.home()))
    }

    /// A provider's own key goes to that provider only.
    pub fn key_variable(&self) -> Option<&str> {
        self.api_key_env.as_deref().or(match self.provider {
            Provider::OpenAi if self.is_hosted() => Some("OPENAI_API_KEY"),
            Provider::Anthropic if self.is_hosted() => Some("ANTHROPIC_API_KEY"),
            _ => None,
        })
    }

    /// Who gets what the model is shown, in words.
    pub fn recipient(&self) -> String {
        match (self.provider, self.url()) {
            (Provider::OpenAi, _) if self.is_hosted() => "OpenAI".into(),
            (Provider::Anthropic, _) if self.is_hosted() => "Anthropic".into(),
            (_, Ok(url)) if permit_base::http::is_loopback(&url) => {
                format!("the server at {}, on this machine", url.authority())
            }
            (_, Ok(url)) => format!("whoever runs {}", url.authority()),
            (_, Err(_)) => "nobody, since its address is wrong".into(),
        }
    }

    pub(crate) fn url(&self) -> Result<Url, String> {
        let url = Url::parse(&self.endpoint()).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or("`base_url` must be an address that starts with http:// or https://")?;
        let has_login = !url.username().is_empty() || url.password().is_some();
        if has_login || url.query().is_some() || url.fragment().is_some() {
            return Err(
                "`base_url` may hold no login, `?` or `#`: name a key in `api_key_env`".into()
            );
        }
        Ok(url)
    }

    pub(crate) fn key(&self) -> Result<Option<String>, Error> {
        let Some(variable) = self.key_variable() else { return Ok(None) };
        let key = std::env::var(variable).unwrap_or_default().trim().to_owned();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Key(variable.into()));
        }
        Ok(Some(key))
    }

    /// Whether it is OpenAI's or Anthropic's own service.
    pub(crate) fn is_hosted(&self) -> bool {
        self.provider != Provider::Ollama
            && self.endpoint() == self.provider.endpoint(self.provider.home())
    }

    /// The hosted services refuse a prompt that is too long. Another server may cut it silently,
    /// so it is assumed to be small.
    pub(crate) fn context(&self) -> u32 {
        self.context_tokens.unwrap_or(if self.is_hosted() { 128_000 } else { 4096 })
    }

    pub(crate) fn max_output(&self) -> u32 {
        self.max_output_tokens.unwrap_or((self.context() / 4).min(8192))
    }

    pub(crate) fn time_limit(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_mins(10))
    }
}
