//! `init`: data tools and rules, which only the owner can choose.

use crate::home::{Home, column, has};
use crate::pty::Pty;
use crate::upstream::Upstream;
use permit_engine::Config;
use serde_json::json;

fn with_mail_server() -> (Home, Upstream) {
    let (home, upstream) = (Home::new(), Upstream::start());
    let servers = json!({"mail": {"url": upstream.url}, "dead": {"command": "/no/such/program"}});
    home.write("mcp.json", json!({ "mcpServers": servers }).to_string());
    (home, upstream)
}

fn data_tools(config: &str) -> Vec<String> {
    Config::parse(config).unwrap().servers["mail"].data_tools.iter().cloned().collect()
}

fn deciders(home: &Home) -> Vec<String> {
    column(&home.json(&["status"])["gate"]["deciders"], "kind")
}

#[test]
fn off_a_terminal_hints_and_rules_are_only_comments() {
    let (home, _upstream) = with_mail_server();
    let result: serde_json::Value =
        serde_json::from_str(&home.pipe("y\ny\ny\n", &["init", "mcp.json", "--json"]).ok())
            .unwrap();
    assert!(result["probes"][0]["error"].is_string(), "{result}");
    assert_eq!(
        result["probes"][1],
        json!({"server": "mail", "tools": 4, "error": null, "data_tools": [], "proposed": ["read"]})
    );
    let config = home.config();
    assert_eq!((data_tools(&config), deciders(&home)), (vec![], vec!["person".into()]));
    assert_eq!(home.json(&["init", "mcp.json"])["changed"], false);

    // Each suggestion works where it stands.
    let taken = ["data_tools", "deciders", "  ", "]"]
        .iter()
        .fold(config, |text, start| text.replace(&format!("\n# {start}"), &format!("\n{start}")));
    assert_eq!(data_tools(&taken), ["read"]);
    home.write("home/permit.toml", taken);
    assert_eq!(deciders(&home), ["small_answers", "outcome", "person"]);
}

#[test]
fn flags_take_the_proposals_up() {
    let (home, _upstream) = with_mail_server();
    home.ok(&["init", "mcp.json"]);
    has(&home.fails(&["init", "--rule", "round_trip"]), "--trust-hints");
    let result = home.json(&["init", "--trust-hints", "--rule", "round_trip", "--rule", "outcome"]);
    assert_eq!(result["rules"], json!(["round_trip", "outcome"]));
    let config = home.config();
    assert_eq!(data_tools(&config), ["read"]);
    assert_eq!(deciders(&home), ["round_trip", "outcome", "person"]);
    has(&config, r#"tools = ["mail__read"]"#);
    assert!(!config.contains("uncomment") && !config.contains("SERVER__TOOL"), "{config}");
}

#[test]
fn the_owners_own_list_of_data_tools_stands() {
    let upstream = Upstream::start();
    let home =
        Home::with_config(&format!("[servers.mail]\nurl = '{}'\ndata_tools = []\n", upstream.url));
    home.ok(&["init", "--trust-hints"]);
    assert_eq!(data_tools(&home.config()), [""; 0]);
}

#[test]
fn a_rule_goes_after_the_owners_program_in_any_spelling() {
    for config in [
        "[gate]\ndeciders = [{kind = 'command', command = 'policy'}, {kind = 'person'}]",
        "gate = { deciders = [{kind = 'command', command = 'policy'}, {kind = 'person'}] }",
        "gate.deciders = [\n{kind = 'command', command = 'policy'}, # mine\n{kind = 'person'},\n]",
        "[[gate.deciders]]\nkind = 'command'\ncommand = 'policy'\n[memory]\n[[gate.deciders]]\nkind = 'person'",
    ] {
        let home = Home::with_config(config);
        for _ in 0..2 {
            home.ok(&["init", "--rule", "small_answers"]);
            assert_eq!(deciders(&home), ["command", "small_answers", "person"], "{config}");
        }
    }
}

#[test]
fn on_a_terminal_the_owner_chooses() {
    let (home, _upstream) = with_mail_server();
    let mut pty = Pty::start(home.command(&["init", "mcp.json"]));
    pty.expect("It calls these read-only: read").expect("[N]o").press("e\n");
    for (question, keys) in [
        ("fetch?", "y\n"),
        ("read?", "y\n"),
        ("send?", "\n"),
        ("small_answers:", "y\n"),
        ("round-trip tools?", "y\n"),
        ("outcome:", "n\n"),
    ] {
        pty.expect(question).press(keys);
    }
    assert_eq!(pty.expect("Wrote").exit_code(), Some(0));
    assert_eq!(data_tools(&home.config()), ["fetch", "read"]);
    assert_eq!(deciders(&home), ["small_answers", "round_trip", "person"]);
    has(&home.config(), r#"tools = ["mail__read"]"#);
    assert!(!pty.screen().contains("\u{1b}[2J"));
}

#[test]
fn enter_and_the_end_of_input_choose_nothing() {
    let (home, _upstream) = with_mail_server();
    let mut pty = Pty::start_after("y\ny\n", home.command(&["init", "mcp.json"]));
    pty.expect("[N]o").press("\n").expect("[y/N]").press("\u{4}").expect("[y/N]").press("\n");
    assert_eq!(pty.exit_code(), Some(0));
    assert_eq!((data_tools(&home.config()), deciders(&home)), (vec![], vec!["person".into()]));
}

#[test]
fn an_edit_made_while_it_asks_is_not_overwritten() {
    let home = Home::new();
    let mut pty = Pty::start(home.command(&["init"]));
    pty.expect("[y/N]");
    home.write("home/permit.toml", "# edited\n");
    pty.press("y\n").expect("[y/N]").press("y\n").expect("was edited while this command ran");
    assert_eq!((pty.exit_code(), home.config()), (Some(1), "# edited\n".into()));
}
