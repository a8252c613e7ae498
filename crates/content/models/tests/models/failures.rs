//! An answer is whole and well formed, or it is an error that names the cause.

use crate::*;
use serde_json::json;
use std::time::{Duration, Instant};

/// The error, which must be the same streamed or not, and must not be retried.
async fn error_of(provider: Provider, answer: Answer, request: &Request) -> Error {
    let server = serve(&[answer]);
    let model = model(provider, &server);
    let error = model.complete(request).await.unwrap_err();
    assert_eq!(streamed(&model, request).await.0.unwrap_err(), error);
    assert_eq!(server.requests().len(), 2, "{error}");
    error
}

fn busy(pause: &str) -> Answer {
    Answer::error(429, "Slow down.").header("retry-after", pause)
}

#[tokio::test]
async fn cut_off_and_malformed_output_are_told_apart() {
    let wants_json = Request { schema: Some(json!({"type": "object"})), ..question("Go") };
    for provider in PROVIDERS {
        for answer in [Answer::text("{\"a\":"), Answer::calls(&[("send", json!({}))])] {
            assert_eq!(error_of(provider, answer.cut_off(), &wants_json).await, Error::CutOff);
        }
        for (answer, cause) in [
            (Answer::text("{\"a\":"), "not the JSON asked for"),
            (Answer::text("Not this: ```json\n{}\n```"), "not the JSON asked for"),
            (Answer::text("```json\n{}\n```\n```json\n{}\n```"), "not the JSON asked for"),
            (Answer::calls(&[("send", json!([1]))]), "not a JSON object"),
            (Answer::calls(&[("", json!({}))]), "no name"),
            (Answer::raw(200, "text/html", "<h1>Sign in</h1>"), "did not send JSON"),
            (Answer::raw(200, "application/json", "{\"status\":\"up\"}"), "holds no answer"),
            (Answer::raw(200, "text/event-stream", "data: {\n\n"), "did not send JSON"),
        ] {
            let error = error_of(provider, answer, &wants_json).await;
            assert!(matches!(&error, Error::Malformed(why) if why.contains(cause)), "{error}");
        }
    }
}

#[tokio::test]
async fn json_that_was_asked_for_may_come_in_a_code_block() {
    let wants_json = Request { schema: Some(json!({"type": "object"})), ..question("Go") };
    for said in ["```json\n{\"a\": \"```\"}\n```\n", " ```{\"a\": \"```\"}```"] {
        let server = serve(&[Answer::text(said)]);
        let model = model(Provider::OpenAi, &server);
        assert_eq!(model.complete(&wants_json).await.unwrap().text, "{\"a\": \"```\"}");
        assert_eq!(model.complete(&question("Go")).await.unwrap().text, said);
    }
}

#[tokio::test]
async fn a_full_context_is_named_whether_the_server_refuses_or_cuts() {
    for (provider, answer) in [
        (
            Provider::OpenAi,
            Answer::error(400, "This model's maximum context length is 8192 tokens."),
        ),
        (Provider::Anthropic, Answer::error(400, "prompt is too long: 210000 tokens")),
        (Provider::Ollama, Answer::error(500, "the input length exceeds the context length")),
        (Provider::OpenAi, Answer::text("Fine.").input_tokens(4096)),
    ] {
        assert_eq!(error_of(provider, answer, &question("Go")).await, Error::ContextFull);
    }
    let roomier = serve(&[Answer::text("Fine.").input_tokens(5000)]);
    model(Provider::OpenAi, &roomier).complete(&question("Go")).await.unwrap();
}

#[tokio::test]
async fn a_refusal_is_no_answer() {
    let choice = json!({"message": {"refusal": "No."}, "finish_reason": "stop"});
    for (provider, body) in [
        (Provider::OpenAi, json!({"choices": [choice]})),
        (Provider::OpenAi, json!({"choices": [{"finish_reason": "content_filter"}]})),
        (Provider::Anthropic, json!({"type": "message", "stop_reason": "refusal"})),
    ] {
        let answer = Answer::raw(200, "application/json", body.to_string());
        assert_eq!(error_of(provider, answer, &question("Go")).await, Error::Refused);
    }
}

#[tokio::test]
async fn a_retry_waits_as_long_as_the_server_asks() {
    let server = serve(&[busy("1"), Answer::text("Hi")]);
    let start = Instant::now();
    assert_eq!(
        model(Provider::OpenAi, &server).complete(&question("Go")).await.unwrap().text,
        "Hi"
    );
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn retries_are_bounded_in_number_and_in_time() {
    for (answer, requests) in [
        (busy("0"), 3),
        (busy("3600").header("retry-after-ms", "1"), 3),
        (busy("3600"), 1),
        (busy("1e300"), 1),
        (busy("Fri, 01 Jan 2100 00:00:00 GMT"), 1),
        (busy("0").header("x-should-retry", "false"), 1),
    ] {
        let server = serve(&[answer]);
        let error =
            model(Provider::Anthropic, &server).complete(&question("Go")).await.unwrap_err();
        assert_eq!(error, Error::Status { status: 429, message: "Slow down.".into() });
        assert_eq!(server.requests().len(), requests);
    }
}

#[tokio::test]
async fn a_broken_stream_is_retried_only_before_its_first_text() {
    for provider in PROVIDERS {
        let server = serve(&[Answer::text("Hello").broken_off(), Answer::text("Again")]);
        let (answer, pieces) = streamed(&model(provider, &server), &question("Go")).await;
        assert!(matches!(answer, Err(Error::Interrupted(_))), "{answer:?}");
        assert_eq!((&*pieces.concat(), server.requests().len()), ("Hello", 1));

        let server =
            serve(&[Answer::calls(&[("send", json!({}))]).broken_off(), Answer::text("Again")]);
        let answer = streamed(&model(provider, &server), &question("Go")).await.0.unwrap();
        assert_eq!((&*answer.text, answer.calls), ("Again", vec![]));
    }
}

#[tokio::test]
async fn an_error_inside_a_stream_is_reported() {
    let text = json!({"type": "content_block_delta", "delta": {"text": "Hi"}});
    let error = json!({"type": "error", "error": {"message": "Overloaded"}});
    let server = serve(&[Answer::raw(
        200,
        "text/event-stream",
        format!("data: {text}\n\ndata: {error}\n\n"),
    )]);
    let answer = streamed(&model(Provider::Anthropic, &server), &question("Go")).await.0;
    assert_eq!(answer, Err(Error::Interrupted("Overloaded".into())));
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = serve(&[Answer::text("Hi")]);
    let location = format!("{}/chat/completions", elsewhere.base_url());
    let moved = Answer::raw(307, "text/plain", "").header("location", &location);
    let error = error_of(Provider::OpenAi, moved, &question("Go")).await;
    assert!(error.hint().contains("Redirects"), "{error}");
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn silence_ends_at_the_timeout() {
    let server = serve(&[Answer::silence()]);
    let (mut config, limit) = (config(Provider::OpenAi, &server), Duration::from_millis(50));
    config.timeout = Some(limit);
    assert_eq!(
        Model::new(&config).unwrap().complete(&question("Go")).await,
        Err(Error::TimedOut(limit))
    );
}

#[tokio::test]
async fn an_oversized_body_is_refused_in_every_framing() {
    for kind in ["application/json", "text/event-stream", "application/x-ndjson"] {
        let server = serve(&[Answer::raw(200, kind, "x".repeat(33 << 20))]);
        let answer = model(Provider::OpenAi, &server).complete(&question("Go")).await;
        assert_eq!(answer, Err(Error::TooLarge(32 << 20)), "{kind}");
    }
    for size in [10_000, 1 << 20] {
        let error =
            error_of(Provider::OpenAi, Answer::error(400, &"é".repeat(size)), &question("Go"))
                .await;
        assert!(error.to_string().chars().count() < 500);
    }
}
