//! The two halves of a sign-in, and the check of an ID token.

use super::http::send;
use crate::{Error, Identity, Registration, Result, is_private};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreIdTokenVerifier,
    CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm as Algorithm, CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, IdToken, IssuerUrl, Nonce, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, RequestTokenError, Scope, TokenResponse,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// So long may a provider's new key be unknown here, or a withdrawn one still count.
const DISCOVERY_LIFE: Duration = Duration::from_mins(1);
/// None has a shared secret, which a member of a community would hold too.
const ALGORITHMS: [Algorithm; 9] = [
    Algorithm::RsaSsaPkcs1V15Sha256,
    Algorithm::RsaSsaPkcs1V15Sha384,
    Algorithm::RsaSsaPkcs1V15Sha512,
    Algorithm::RsaSsaPssSha256,
    Algorithm::RsaSsaPssSha384,
    Algorithm::RsaSsaPssSha512,
    Algorithm::EcdsaP256Sha256,
    Algorithm::EcdsaP384Sha384,
    Algorithm::EdDsa,
];

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// One sign-in. All of it follows from the verifier, which only the one who began it holds.
pub struct Attempt {
    pub verifier: String,
    pub nonce: String,
    redirect: RedirectUrl,
}

impl Attempt {
    pub fn begin(redirect: &str) -> Result<Self> {
        Self::resume(redirect, hex::encode(permit_base::random::<32>().map_err(Error::unusable)?))
    }

    pub fn resume(redirect: &str, verifier: String) -> Result<Self> {
        let redirect = RedirectUrl::new(redirect.into()).map_err(Error::unusable)?;
        Ok(Self { nonce: derived("nonce", &verifier), verifier, redirect })
    }

    pub fn state(&self) -> String {
        derived("state", &self.verifier)
    }
}

fn derived(purpose: &str, verifier: &str) -> String {
    hex::encode(Sha256::digest(format!("permit sign-in {purpose} {verifier}")))
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims(Map<String, Value>);

impl AdditionalClaims for OtherClaims {}

/// A client of one OpenID Connect provider.
pub struct Provider {
    registration: Registration,
    issuer: IssuerUrl,
    discovered: Mutex<Option<(Instant, CoreProviderMetadata)>>,
}

impl Provider {
    /// It connects when it is first used.
    pub fn new(registration: Registration) -> Result<Self> {
        let issuer = IssuerUrl::new(registration.issuer.clone()).ok();
        let issuer = issuer.filter(|issuer| is_private(issuer.url()));
        let issuer = issuer.ok_or_else(|| Error::Address(registration.issuer.clone()))?;
        Ok(Self { registration, issuer, discovered: Mutex::default() })
    }

    /// Where to send the person's browser.
    pub async fn authorization_url(&self, attempt: &Attempt) -> Result<String> {
        let client = self.client(attempt).await?;
        let nonce = Nonce::new(attempt.nonce.clone());
        // Made from our own verifier, since the library panics on one of another length.
        let verifier = PkceCodeVerifier::new(derived("verifier", &attempt.verifier));
        let scopes = ["email".into()].into_iter().chain(self.registration.scopes.clone());
        let state = CsrfToken::new(attempt.state());
        let (url, ..) = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(scopes.map(Scope::new))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .url();
        match is_private(&url) {
            true => Ok(url.into()),
            false => Err(Error::Address(url.origin().ascii_serialization())),
        }
    }

    /// Exchanges the code that the browser came back with for an ID token, which is not yet checked.
    pub async fn redeem(&self, attempt: &Attempt, code: String) -> Result<String> {
        let client = self.client(attempt).await?;
        let request =
            client.exchange_code(AuthorizationCode::new(code)).map_err(Error::unusable)?;
        let verifier = PkceCodeVerifier::new(derived("verifier", &attempt.verifier));
        let tokens = match request.set_pkce_verifier(verifier).request_async(&send).await {
            Err(RequestTokenError::ServerResponse(why)) => {
                return Err(Error::Refused(why.to_string()));
            }
            answer => answer.map_err(Error::unusable)?,
        };
        let token = tokens.id_token().map(ToString::to_string);
        token.ok_or_else(|| Error::Unusable("it gave no ID token".into()))
    }

    /// Checks the signature, the issuer, the audience, the expiry and the nonce.
    pub async fn verify(&self, id_token: &str, nonce: &str) -> Result<Identity> {
        type Token =
            IdToken<OtherClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, Algorithm>;
        let token: Token = id_token.parse().map_err(Error::refused)?;
        let us = ClientId::new(self.registration.client_id.clone());
        let keys = self.metadata().await?;
        let verifier =
            CoreIdTokenVerifier::new_public_client(us, self.issuer.clone(), keys.jwks().clone());
        let verifier = verifier.set_allowed_algs(ALGORITHMS);
        let claims = token.claims(&verifier, &Nonce::new(nonce.into())).map_err(Error::refused)?;
        let all = serde_json::to_value(claims).and_then(serde_json::from_value);
        let issuer = claims.issuer().to_string();
        let subject = claims.subject().to_string();
        Ok(Identity::new(issuer, subject, all.map_err(Error::refused)?))
    }

    /// Fails as a sign-in would if the provider cannot be reached.
    pub async fn probe(&self) -> Result<()> {
        self.metadata().await.map(drop)
    }

    async fn client(&self, attempt: &Attempt) -> Result<Client> {
        let Registration { client_id, client_secret, .. } = self.registration.clone();
        let id = ClientId::new(client_id);
        let secret = client_secret.map(ClientSecret::new);
        let client = CoreClient::from_provider_metadata(self.metadata().await?, id, secret);
        Ok(client.set_redirect_uri(attempt.redirect.clone()))
    }

    async fn metadata(&self) -> Result<CoreProviderMetadata> {
        let mut discovered = self.discovered.lock().await;
        if let Some((_, known)) =
            discovered.as_ref().filter(|(at, _)| at.elapsed() < DISCOVERY_LIFE)
        {
            return Ok(known.clone());
        }
        let found = CoreProviderMetadata::discover_async(self.issuer.clone(), &send).await;
        Ok(discovered.insert((Instant::now(), found.map_err(Error::unusable)?)).1.clone())
    }
}
