//! Admitting a key, by an invitation or by the word of the team's provider.

use super::error::{ApiError, json};
use super::{HttpResult, Server, ServerState, receive};
use crate::{Admission, Issuer};
use axum::body::Body;
use axum::extract::State;
use permit_base::now_ms;
use permit_member::{Application, Digest, Grant, Invitation, Key, Refusal, Welcome};
use permit_member::{joining_nonce, ticket_of};
use permit_oidc::Provider;
use serde_json::json;

const APPLICATION_BYTES: usize = 16 << 10;

pub(super) struct ProviderAdmission {
    provider: Provider,
    admission: Admission,
    weight: u8,
}

impl Server {
    /// Also admits those whom the issuer's provider vouches for, if it has one.
    pub fn with_provider_of(self, issuer: &Issuer) -> crate::Result<Self> {
        let Some(admission) = issuer.admission.clone() else { return Ok(self) };
        let provider =
            Provider::new(admission.provider.clone()).map_err(permit_member::Error::from)?;
        // Only an invitation makes a reviewer.
        let weight = u8::from(!issuer.charter.rules.curated);
        Ok(Self {
            provider_admission: Some(ProviderAdmission { provider, admission, weight }),
            ..self
        })
    }

    async fn redeem(
        &self,
        Application { key, credential, .. }: &Application,
    ) -> Result<(Digest, Grant), ApiError> {
        if let Some(invitation) = Invitation::parse(credential) {
            return Ok(invitation.redeem(self.community, now_ms())?);
        }
        let ProviderAdmission { provider, admission, weight } =
            self.provider_admission.as_ref().ok_or(Refusal::BadInvitation)?;
        let person = match provider.verify(credential, &joining_nonce(self.community, *key)).await {
            Err(permit_oidc::Error::Refused(_)) => return Err(Refusal::NotVouched.into()),
            verified => verified
                .map_err(|_| ApiError::unavailable("it cannot reach its sign-in provider"))?,
        };
        Ok((
            ticket_of(self.community, &person),
            admission.grant(&person, *weight).ok_or(Refusal::NotVouched)?,
        ))
    }
}

pub(super) async fn welcome(State(server): ServerState) -> HttpResult {
    let provider =
        server.provider_admission.as_ref().ok_or(Refusal::NoProvider)?.admission.provider.clone();
    Ok(json(&json!(Welcome { community: server.community, provider })))
}

pub(super) async fn join(State(server): ServerState, body: Body) -> HttpResult {
    let body = receive(body, APPLICATION_BYTES).await?;
    let application: Application = serde_json::from_slice(&body).map_err(|_| Refusal::Malformed)?;
    application.verify(server.community)?;
    let (ticket, grant) = server.redeem(&application).await?;
    server.limiter.spend(Key(ticket.0), 1)?;
    server.worker.write(move |log| log.admit(application.key, ticket, grant)).await?;
    Ok(json(&json!({"community": server.community})))
}
