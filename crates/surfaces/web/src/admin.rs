//! The admin API, for a program that looks after a team's users. `docs/teams.md` lists its routes.

use crate::api::blocking;
use crate::error::{Error, Result, respond};
use crate::session::read;
use crate::sign_in::AppState;
use axum::Router;
use axum::body::Body;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{StatusCode, request::Parts};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post, put};
use permit_owner::import_export::JsonLines;
use permit_owner::{Credentials, Login, Secret, Selection, Team};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::io;
use tokio::sync::mpsc::{Sender, channel};

const REQUEST_BYTES: usize = 4096;

pub(crate) fn routes() -> Router<AppState> {
    Router::new()
        .route("/health", get(health))
        .route("/admin/users", get(list).post(create))
        .route(
            "/admin/users/{name}",
            get(async |it: User| it.apply(Team::account).await).delete(erase),
        )
        .route("/admin/users/{name}/login", put(set_login))
        .route("/admin/users/{name}/suspend", post(async |it: User| it.apply(Team::suspend).await))
        .route("/admin/users/{name}/resume", post(async |it: User| it.apply(Team::resume).await))
        .route(
            "/admin/users/{name}/tokens",
            post(issue_token).delete(async |it: User| it.apply(Team::revoke_tokens).await),
        )
        .route("/admin/users/{name}/export", get(export))
}

struct Admin(Team);

/// The user whom an admin's request names. It is never the owner, who makes the admins.
struct User(Team, String);

impl FromRequestParts<AppState> for Admin {
    type Rejection = Error;

    async fn from_request_parts(
        request: &mut Parts,
        AppState { team, .. }: &AppState,
    ) -> Result<Self> {
        let offered =
            request.headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        let token = offered.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let holder = Credentials::of(team.home())
            .holder(Secret::AdminToken, token.unwrap_or_default().1.trim());
        holder.map_err(Error::for_anyone)?.map(|_| Self(team.clone())).ok_or_else(|| {
            let hint =
                "Send `Authorization: Bearer TOKEN`, with one from `permit users admin-token`.";
            Error::new(StatusCode::UNAUTHORIZED, "the request has no admin's token", hint)
        })
    }
}

impl FromRequestParts<AppState> for User {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, state: &AppState) -> Result<Self> {
        let Admin(team) = Admin::from_request_parts(request, state).await?;
        let name = Path::from_request_parts(request, state)
            .await
            .map_or_else(|_| String::new(), |Path(it)| it);
        match team.home().for_user(&name)?.is_owner() {
            true => Err(permit_owner::Error::IsTheOwner.into()),
            false => Ok(Self(team, name)),
        }
    }
}

impl User {
    async fn apply<T: Serialize>(
        self,
        work: impl FnOnce(&Team, &str) -> permit_owner::Result<T> + Send + 'static,
    ) -> Result<Response> {
        blocking(move || Ok(respond(work(&self.0, &self.1)?))).await
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserLogin {
    #[serde(default)]
    name: String,
    email: Option<String>,
    subject: Option<String>,
}

async fn read_login(body: Body) -> Result<(String, Login)> {
    let hint = "Send a JSON object with `name`, `email` or `subject`.";
    let UserLogin { name, email, subject } =
        read(body, REQUEST_BYTES).await.map_err(|it| it.with_hint(hint))?;
    Ok((name, Login::new(email, subject)?))
}

/// For a load balancer, so it needs no token.
async fn health(State(AppState { team, .. }): State<AppState>) -> Result<Response> {
    let revision = move || team.memory(team.home().user())?.revision();
    blocking(move || revision().map_err(Error::for_anyone)).await?;
    Ok(respond(json!({"status": "ok"})))
}

async fn list(Admin(team): Admin) -> Result<Response> {
    blocking(move || Ok(respond(json!({"users": team.accounts()?})))).await
}

async fn create(Admin(team): Admin, body: Body) -> Result<Response> {
    let (name, login) = read_login(body).await?;
    let created = User(team, name).apply(move |team, name| team.create(name, &login)).await?;
    Ok((StatusCode::CREATED, created).into_response())
}

async fn set_login(user: User, body: Body) -> Result<Response> {
    let (_, login) = read_login(body).await?;
    user.apply(move |team, name| team.set_login(name, &login)).await
}

async fn issue_token(user: User) -> Result<Response> {
    user.apply(|team, name| Ok(json!({"token": team.issue_token(name)?}))).await
}

async fn erase(user: User) -> Result<Response> {
    user.apply(|team, name| Ok(json!({"erased": name, "unfinished": team.erase(name)?}))).await
}

/// An export that lacks anything is broken off, so that it cannot pass for a whole one.
async fn export(User(team, name): User) -> Result<Response> {
    let owner = blocking(move || Ok(team.memory_to_export(&name)?)).await?;
    let (chunks, mut received) = channel(4);
    tokio::task::spawn_blocking(move || {
        let all = Selection { readable: true, untrusted: true, withdrawn: true };
        let lines = JsonLines::to("the response", Box::new(Chunks(chunks.clone())));
        if !owner.export(all, Box::new(lines), &mut |_, _| {}).is_ok_and(|it| it.refused == 0) {
            let _ = chunks.blocking_send(Err(io::ErrorKind::InvalidData.into()));
        }
    });
    let stream = futures::stream::poll_fn(move |context| received.poll_recv(context));
    Ok(([(CONTENT_TYPE, "application/jsonl")], Body::from_stream(stream)).into_response())
}

struct Chunks(Sender<io::Result<Vec<u8>>>);

impl io::Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.blocking_send(Ok(bytes.into()));
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
