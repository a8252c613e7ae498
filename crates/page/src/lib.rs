//! The review page, on which the owner decides panes and looks after the memory. It holds no rule.
//!
//! The files in `assets/` are the same for everyone, and hold nothing of a store. All else comes from
//! `POST /api/NAME`, for a browser that [`Access`] has signed in. Whoever mounts [`routes`] must check
//! `Host` and `Origin`.

mod access;
mod api;
mod assets;
mod owner;
mod problem;

pub use access::{Access, LINK_LIFE};

use axum::Router;
use axum::middleware::map_response;
use permit_engine::Memory;

pub fn routes(memory: Memory) -> Router {
    assets::routes().merge(api::routes().with_state(memory)).layer(map_response(assets::lock_down))
}
