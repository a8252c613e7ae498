//! The client against the stand-in, in all three dialects.
#![cfg(test)]

mod dialects;
mod failures;
mod settings;

use permit_mock_model::{Answer, MockModel};
use permit_models::{Completion, Error, Message, Model, ModelConfig, Provider, Request};
use std::sync::atomic::{AtomicUsize, Ordering};

const PROVIDERS: [Provider; 3] = [Provider::OpenAi, Provider::Anthropic, Provider::Ollama];

/// Gives these answers in turn, and then the last one again.
fn serve(answers: &[Answer]) -> MockModel {
    let (answers, next) = (answers.to_vec(), AtomicUsize::new(0));
    MockModel::start(move |_| {
        answers[next.fetch_add(1, Ordering::SeqCst).min(answers.len() - 1)].clone()
    })
}

fn config(provider: Provider, server: &MockModel) -> ModelConfig {
    let mut config = ModelConfig::new(provider, "m");
    config.base_url = Some(server.base_url());
    config
}

fn model(provider: Provider, server: &MockModel) -> Model {
    Model::new(&config(provider, server)).unwrap()
}

fn question(text: &str) -> Request {
    Request { messages: vec![Message::User { text: text.into() }], ..Request::default() }
}

/// The answer, and the pieces of text that came before it.
async fn streamed(model: &Model, request: &Request) -> (Result<Completion, Error>, Vec<String>) {
    let mut pieces = Vec::new();
    (model.stream(request, &mut |piece| pieces.push(piece.to_owned())).await, pieces)
}
