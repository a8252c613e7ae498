//! How every part of permit connects to PostgreSQL.

use rustls_platform_verifier::BuilderVerifierExt;
use std::sync::Arc;
use std::time::Duration;
use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

/// How long a server may stay silent before it counts as gone.
pub const TIMEOUT: Duration = Duration::from_secs(10);

/// The statement that keeps a session's commits durable, whatever the server's settings are.
pub const DURABLE: &str = "SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') <> 'remote_apply'";

/// The settings for a URL, or what is wrong with it. With `sslmode=require` the certificate is
/// verified; otherwise there is no TLS.
pub fn parse_url(url: &str) -> Result<(Config, Option<MakeRustlsConnect>), String> {
    let mut config: Config = url.parse().map_err(|error| crate::with_causes(&error))?;
    config.target_session_attrs(TargetSessionAttrs::ReadWrite).application_name("permit");
    config.connect_timeout(TIMEOUT).tcp_user_timeout(TIMEOUT).keepalives_idle(TIMEOUT);
    if config.get_ssl_mode() != SslMode::Require {
        return Ok((config, None));
    }
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let tls = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(BuilderVerifierExt::with_platform_verifier)
        .map_err(|error| error.to_string())?;
    Ok((config, Some(MakeRustlsConnect::new(tls.with_no_client_auth()))))
}
