//! `init`: the reader model, which only the owner can choose.

use crate::home::{Home, Ran, has};
use crate::ollama::Ollama;
use crate::pty::Pty;
use permit_engine::{Config, Models};
use serde_json::{Value, json};
use std::process::Command;

const AGENT: &str = "[models.agent] # mine\nprovider = 'openai'\nmodel = 'big' # slow\n\
                     base_url = 'https://models.example/v1'\napi_key_env = 'MY_KEY'\ntimeout = '9s'\n";

fn ollama() -> Ollama {
    Ollama::with(&[
        json!({"name": "far:cloud", "remote_host": "https://models.example"}),
        json!({"name": "tiny-embed:latest"}),
        json!({"name": "new:8b"}),
        json!({"name": "old:latest"}),
    ])
}

fn with_keys(mut command: Command) -> Command {
    command.env("ANTHROPIC_API_KEY", "hunter2").env("OPENAI_API_KEY", "hunter2");
    command
}

fn run(ollama: &Ollama, home: &Home, arguments: &[&str]) -> Ran {
    with_keys(ollama.command(home, arguments)).output().unwrap().into()
}

fn models(home: &Home) -> Models {
    Config::parse(&home.config()).unwrap().models
}

#[test]
fn off_a_terminal_no_reader_is_chosen_or_looked_for() {
    let (home, ollama) = (Home::with_config(AGENT), ollama());
    has(&run(&ollama, &home, &["init", "--trust-hints"]).ok(), "No model sees your mail");
    assert_eq!((home.config().as_str(), ollama.requests()), (AGENT, 0));
}

#[test]
fn each_offer_says_who_would_see_the_mail_and_only_its_number_takes_it() {
    let ollama = ollama();
    for (keys, chosen) in [("\n", None), ("\u{4}", None), ("3\n\n", None), ("5\n", Some("big"))] {
        let home = Home::with_config(AGENT);
        let mut pty = Pty::start_after("1\n", with_keys(ollama.command(&home, &["init"])));
        pty.expect("1. new:8b, in Ollama").expect(&ollama.host).expect("2. old:latest");
        pty.expect("3. ").expect("ANTHROPIC_API_KEY").expect("would go to Anthropic.");
        pty.expect("4. ").expect("OPENAI_API_KEY").expect("would go to OpenAI.");
        pty.expect("5. big, the agent's own model").expect("whoever runs models.example.");
        for unclear in ["y\n", "6\n"] {
            pty.expect("Which reader?").press(unclear);
        }
        assert_eq!(pty.expect("Which reader?").press(keys).exit_code(), Some(0));
        assert_eq!(models(&home).reader.map(|it| it.model).as_deref(), chosen, "{keys:?}");
        assert!(!pty.screen().contains("hunter2"));
    }
}

#[test]
fn a_key_that_is_meant_for_another_service_is_not_offered() {
    let (home, ollama) = (Home::new(), Ollama::answering("no list".into()));
    let mut command = with_keys(ollama.command(&home, &["init"]));
    command.env("ANTHROPIC_BASE_URL", "https://models.example");
    let mut pty = Pty::start(command);
    assert_eq!(pty.expect("Which reader?").press("1\n").exit_code(), Some(0));
    assert!(!pty.screen().contains("ANTHROPIC"));
    assert_eq!(models(&home).reader.unwrap().provider.name(), "openai");
}

#[test]
fn the_flag_chooses_and_the_report_says_who_will_see_the_mail() {
    let ollama = ollama();
    let local = format!("the server at {}, on this machine", ollama.host);
    for (choice, model, recipient, variables) in [
        ("ollama", "new:8b", local.as_str(), json!([])),
        ("ollama:old", "old:latest", &local, json!([])),
        ("anthropic:mine", "mine", "Anthropic", json!(["ANTHROPIC_API_KEY"])),
        ("agent", "big", "whoever runs models.example", json!(["MY_KEY"])),
    ] {
        let home = Home::with_config(AGENT);
        for changed in [true, false] {
            let printed = run(&ollama, &home, &["init", "--json", "--reader", choice]).ok();
            let result: Value = serde_json::from_str(&printed).unwrap();
            assert_eq!(result["changed"], changed);
            assert_eq!(result["reader"]["model"], model);
            assert_eq!(result["reader"]["recipient"], recipient);
            assert_eq!(result["variables"], variables);
        }
        let config = home.config();
        assert_eq!(models(&home).reader == models(&home).agent, choice == "agent");
        let refused = run(&ollama, &home, &["init", "--reader", "openai:other"]).failure(1);
        has(&refused, recipient);
        assert_eq!(home.config(), config);
    }
}

#[test]
fn a_reader_that_cannot_be_had_is_named_and_changes_nothing() {
    let home = Home::with_config("# mine\n");
    for (ollama, choice, code, cause) in [
        (ollama(), "ollama:far:cloud", 1, "does not run far:cloud itself, only new:8b, old:latest"),
        (Ollama::with(&[]), "ollama", 1, "ollama pull"),
        (Ollama::answering("<html>".into()), "ollama", 1, "OLLAMA_HOST"),
        (ollama(), "agent", 1, "no [models.agent]"),
        (ollama(), "openai:", 2, ":MODEL"),
        (ollama(), "gemini", 2, ":MODEL"),
    ] {
        has(&run(&ollama, &home, &["init", "--reader", choice]).failure(code), cause);
    }
    assert_eq!(home.config(), "# mine\n");
}
