//! The side that faces the host. Nothing here can reach an upstream server but through the engine.

mod foreign;
mod http;
mod link;
mod rounds;
mod session;
mod stdio;
mod tenants;

pub use http::serve_http;
pub use stdio::serve_stdio;
