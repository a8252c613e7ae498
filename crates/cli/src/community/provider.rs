//! `permit community provider`.

use super::{name, operator};
use crate::context::{Context, block_on};
use crate::error::Result;
use clap::{ArgGroup, Args};
use permit_member::Name;
use permit_oidc::Registration;
use permit_sequencer::{Admission, Pool};
use serde_json::json;

#[derive(Args)]
#[command(group(ArgGroup::new("pools").args(["pool", "pool_claim"])), after_help = "Example:
  permit community provider --issuer https://id.example.com --client-id permit \\
      --admit groups=staff --pool-claim department --scope groups

Register a public client there, with the redirect http://127.0.0.1/ on any port.")]
pub struct Provider {
    /// The provider's issuer URL
    #[arg(long, value_name = "URL", required_unless_present = "none", requires_all = ["client_id", "admit", "pools"])]
    issuer: Option<String>,
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// For a provider that gives one to public clients; anyone can read it from the server
    #[arg(long, value_name = "TEXT")]
    client_secret: Option<String>,
    /// Admit only those whose ID token has this; may be repeated, and all must hold
    #[arg(long, value_name = "CLAIM=VALUE", value_parser = claim)]
    admit: Vec<(String, String)>,
    /// The pool of all who join this way
    #[arg(long, value_name = "P", value_parser = name)]
    pool: Option<Name>,
    /// The claim that names a newcomer's pool; it must be one that people cannot edit
    #[arg(long, value_name = "CLAIM")]
    pool_claim: Option<String>,
    /// Also ask for this scope; may be repeated
    #[arg(long = "scope", value_name = "SCOPE")]
    scopes: Vec<String>,
    /// Admit by invitation only
    #[arg(long, conflicts_with = "issuer")]
    none: bool,
}

pub fn set(context: &Context, options: Provider) -> Result {
    let Provider { issuer, client_id, client_secret, admit, pool, pool_claim, scopes, .. } =
        options;
    let pool =
        pool.map(|name| Pool::Named(name.as_str().into())).or(pool_claim.map(Pool::FromClaim));
    let admission = issuer.zip(client_id).zip(pool).map(|((issuer, client_id), pool)| Admission {
        provider: Registration { issuer, client_id, client_secret, scopes },
        required: admit,
        pool,
    });
    let community = operator::issuer(context)?;
    if let Some(Admission { provider, .. }) = &admission {
        let provider = permit_oidc::Provider::new(provider.clone())?;
        block_on(async { Ok(provider.probe().await?) })?;
    }
    community.set_admission(admission.clone())?;
    context.output.result(
        || json!({"admission": admission}),
        || "Saved. Copy community/issuer.json to every server, and restart them.".into(),
    )
}

fn claim(text: &str) -> std::result::Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(claim, value)| !claim.is_empty() && !value.is_empty());
    pair.map(|(claim, value)| (claim.into(), value.into()))
        .ok_or("expected CLAIM=VALUE, such as groups=staff")
}
