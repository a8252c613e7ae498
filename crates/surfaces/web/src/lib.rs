//! The review page, on which the owner decides panes and looks after the memory. It holds no rule.
//!
//! The files in `assets/` are the same for everyone, and hold nothing of a store. All else comes from
//! `POST /api/NAME`, for a browser that is signed in, and from `/admin`, for an admin's token. Whoever
//! mounts [`routes`] must check `Host` and `Origin`.

mod access;
mod admin;
mod api;
mod assets;
mod owner;
mod problem;
mod sign_in;

pub use access::Access;
pub use permit_engine::LINK_LIFE;

use axum::Router;
use axum::middleware::map_response;
use permit_engine::Memory;

pub fn routes(memory: Memory) -> Router {
    let guarded = api::routes().merge(admin::routes()).with_state(sign_in::AppState::of(memory));
    assets::routes().merge(guarded).layer(map_response(assets::lock_down))
}
