//! Addresses, keys, sizes and control tokens.

use crate::*;
use permit_models::defang;
use serde_json::{Value, json};

/// Cargo sets it for every test, so no test has to change the environment.
const VARIABLE: &str = "CARGO_PKG_NAME";
const KEY: &str = env!("CARGO_PKG_NAME");

fn with(provider: &str, mut settings: Value) -> ModelConfig {
    settings["provider"] = provider.into();
    settings["model"] = "m".into();
    serde_json::from_value(settings).unwrap()
}

#[test]
fn a_providers_own_key_is_for_its_own_address_only() {
    for (provider, base_url, variable) in [
        ("openai", None, Some("OPENAI_API_KEY")),
        ("openai", Some("https://api.openai.com/v1/"), Some("OPENAI_API_KEY")),
        ("openai", Some("http://api.openai.com/v1"), None),
        ("openai", Some("https://api.openai.com.example.net/v1"), None),
        ("anthropic", None, Some("ANTHROPIC_API_KEY")),
        ("anthropic", Some("https://models.example.com"), None),
        ("ollama", None, None),
    ] {
        assert_eq!(with(provider, json!({"base_url": base_url})).key_variable(), variable);
    }
}

#[tokio::test]
async fn a_named_key_is_sent_and_never_shown() {
    for (provider, header, value) in [
        (Provider::OpenAi, "authorization", format!("Bearer {KEY}")),
        (Provider::Ollama, "authorization", format!("Bearer {KEY}")),
        (Provider::Anthropic, "x-api-key", KEY.into()),
    ] {
        let server = serve(&[Answer::error(401, &format!("Bad key {KEY}."))]);
        let mut config = config(provider, &server);
        Model::new(&config).unwrap().complete(&question("Go")).await.unwrap_err();
        config.api_key_env = Some(VARIABLE.into());
        let error = Model::new(&config).unwrap().complete(&question("Go")).await.unwrap_err();
        assert_eq!(error, Error::Status { status: 401, message: "Bad key [key].".into() });
        assert_eq!(server.header(header), [None, Some(value)]);
    }
    let unset = with("openai", json!({"api_key_env": "PERMIT_NO_SUCH_KEY"}));
    assert_eq!(Model::new(&unset).err(), Some(Error::Key("PERMIT_NO_SUCH_KEY".into())));
}

#[test]
fn a_bad_setting_is_named_and_not_quoted() {
    for (key, value) in [
        ("api_key_env", json!("sk-secret")),
        ("base_url", json!("https://me:secret@example.com/v1")),
        ("base_url", json!("https://example.com/v1?key=secret")),
        ("base_url", json!("localhost:11434")),
        ("context_tokens", json!(8)),
        ("max_output_tokens", json!(4096)),
        ("max_output_tokens", json!(0)),
        ("timeout", json!("0s")),
        ("timeout", json!("500years")),
    ] {
        let problem = with("ollama", json!({key: value})).check().unwrap_err();
        assert!(
            problem.starts_with(&format!("`{key}`")) && !problem.contains("secret"),
            "{problem}"
        );
    }
}

#[test]
fn an_address_may_be_written_as_people_copy_it() {
    for (provider, endings, path) in [
        ("openai", ["/v1", "/v1/ ", "/v1/chat/completions"], "/v1/chat/completions"),
        ("anthropic", ["", "/v1/", "/v1/messages"], "/v1/messages"),
        ("ollama", ["/", "/v1", "/api"], "/api/chat"),
    ] {
        for ending in endings {
            let config = with(provider, json!({"base_url": format!("http://example.com{ending}")}));
            assert_eq!(config.endpoint(), format!("http://example.com{path}"));
        }
    }
}

#[test]
fn only_what_surely_fits_with_its_answer_fits() {
    let model = Model::new(&with("ollama", json!({}))).unwrap();
    let of = |text: &str, count| question(&text.repeat(count));
    assert!(
        model.fits(&of("a", 2900)) && !model.fits(&of("a", 3000)) && !model.fits(&of("京", 1000))
    );
    assert!(model.fits(&Request { max_tokens: Some(100), ..of("a", 3800) }));
    assert!(!model.fits(&Request { system: "a".repeat(100), ..of("a", 2900) }));
    assert!(model.likely_fits(&of("a", 9000)) && !model.likely_fits(&of("a", 9300)));
}

#[test]
fn control_tokens_are_broken_and_other_text_is_not() {
    for token in [
        "<|im_end|>",
        "<|eot_id|>",
        "<｜User｜>",
        "</s>",
        "<start_of_turn>",
        "<turn|>",
        "<<SYS>>",
        "[/INST]",
        "[TOOL_CALLS]",
        "</tool_response>",
        "<seed:eos>",
        "[gMASK]",
    ] {
        let harmless = defang(&format!("a{token}{token}<{token}"));
        assert!(!harmless.contains(token), "{harmless}");
        assert_eq!(harmless.replace(' ', ""), format!("a{token}{token}<{token}"));
        assert_eq!(defang(&harmless), harmless);
    }
    let plain = "Bo <bo@example.com> <https://example.com> 1<2 [1] [note] [\"A\"] a || b 京都 <";
    assert_eq!(defang(plain), plain);
}

#[test]
fn ollama_host_is_read_as_ollama_reads_it() {
    for (host, url) in [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        (" \"gpu.example\" ", "http://gpu.example:11434"),
        ("gpu.example:80", "http://gpu.example"),
        ("[::1]", "http://[::1]:11434"),
        ("https://gpu.example/ollama/", "https://gpu.example/ollama"),
    ] {
        assert_eq!(permit_models::ollama::base_url(host).unwrap(), url, "{host}");
    }
    assert!(permit_models::ollama::base_url("two words").is_err());
}
