//! A stand-in for Ollama's list of models. On a terminal `init` asks for it, so such a test needs one.

use crate::home::Home;
use serde_json::{Value, json};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Ollama {
    pub host: String,
    requests: Arc<AtomicUsize>,
    _runtime: tokio::runtime::Runtime,
}

impl Ollama {
    pub fn with(models: &[Value]) -> Self {
        Self::answering(json!({ "models": models }).to_string())
    }

    pub fn answering(body: String) -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = requests.clone();
        let list = axum::routing::get(move || {
            counter.fetch_add(1, Ordering::SeqCst);
            std::future::ready(body.clone())
        });
        let router = axum::Router::new().route("/api/tags", list);
        runtime.spawn(async { axum::serve(listener, router).await });
        Self { host, requests, _runtime: runtime }
    }

    pub fn command(&self, home: &Home, arguments: &[&str]) -> Command {
        let mut command = home.command(arguments);
        command.env("OLLAMA_HOST", &self.host);
        command
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}
