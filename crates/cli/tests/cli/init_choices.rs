//! `init`: the rules, and the data tools of a server with no profile.

use crate::home::{Home, column, has};
use crate::ollama::Ollama;
use crate::pty::Pty;
use crate::upstream::Upstream;
use permit_engine::Config;
use serde_json::json;

const DEFAULT_CHAIN: [&str; 4] = ["round_trip", "small_answers", "outcome", "person"];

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
fn off_a_terminal_hints_are_only_a_comment() {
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
    assert_eq!((data_tools(&config), &result["profiles"]), (vec![], &json!([])));
    assert_eq!(deciders(&home), DEFAULT_CHAIN);
    assert_eq!(home.json(&["init", "mcp.json"])["changed"], false);

    // The suggestion works where it stands.
    assert_eq!(data_tools(&config.replace("\n# data_tools", "\ndata_tools")), ["read"]);
}

#[test]
fn a_flag_takes_the_proposals_up_and_leaves_the_default_chain() {
    let (home, _upstream) = with_mail_server();
    home.ok(&["init", "mcp.json"]);
    let result = home.json(&["init", "--trust-hints", "--rule", "round_trip", "--rule", "outcome"]);
    assert_eq!(result["rules"], json!(DEFAULT_CHAIN[..3]));
    let config = home.config();
    assert_eq!(data_tools(&config), ["read"]);
    assert!(!config.contains("uncomment") && !config.contains("deciders"), "{config}");
}

#[test]
fn round_trip_is_extended_only_when_asked() {
    let server = "[servers.mail]\ncommand = 'x'\ndata_tools = ['list', 'read']\n[gate]\n";
    for (gate, said) in [
        ("deciders = [{kind = 'round_trip', tools = ['mail__read']}]", "leaves out 1 data tool"),
        ("[[gate.deciders]]\nkind = 'round_trip'\ntools = []", "leaves out 2 data tools"),
        ("strict_data_tools = true\ndeciders = [{kind = 'person'}]", "off: round_trip"),
    ] {
        let home = Home::with_config(&format!("{server}{gate}"));
        has(&home.ok(&["init", "--no-probe"]), said);
        assert_eq!(home.config(), format!("{server}{gate}"));
        assert!(!home.ok(&["init", "--no-probe", "--rule", "round_trip"]).contains(said));
        let covered = Config::parse(&home.config()).unwrap().settings().round_trip;
        assert_eq!(Vec::from_iter(covered), ["mail__list", "mail__read"], "{gate}");
    }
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
    let ((home, _upstream), ollama) = (with_mail_server(), Ollama::with(&[]));
    home.write("home/permit.toml", "[gate]\ndeciders = [{ kind = 'person' }]\n");
    let mut pty = Pty::start(ollama.command(&home, &["init", "mcp.json"]));
    pty.expect("It calls these read-only: read").expect("[n]o").press("e\n");
    for (topic, keys) in [
        ("fetch?", "y\n"),
        ("read?", "y\n"),
        ("send?", "\n"),
        ("rule round_trip", "y\n"),
        ("rule small_answers", "\n"),
        ("rule outcome", "y\n"),
    ] {
        pty.expect(topic).expect("[y/N]").press(keys);
    }
    assert_eq!(pty.expect("Wrote").exit_code(), Some(0));
    assert_eq!(data_tools(&home.config()), ["fetch", "read"]);
    assert_eq!(deciders(&home), ["round_trip", "outcome", "person"]);
    assert!(!pty.screen().contains("\u{1b}[2J"));
}

#[test]
fn enter_accepts_the_proposals_unless_it_was_early_or_pasted() {
    let ollama = Ollama::with(&[]);
    for (keys, chosen) in
        [("\n", &["read"][..]), ("n\n", &[]), ("\u{4}", &[]), ("\n\n", &[]), ("what?\n", &[])]
    {
        let (home, _upstream) = with_mail_server();
        let mut pty = Pty::start_after("\ny\n", ollama.command(&home, &["init", "mcp.json"]));
        assert_eq!(pty.expect("[n]o").press(keys).exit_code(), Some(0));
        assert_eq!(data_tools(&home.config()), chosen, "{keys:?}");
    }
}

#[test]
fn an_edit_made_while_it_asks_is_not_overwritten() {
    let ((home, _upstream), ollama) = (with_mail_server(), Ollama::with(&[]));
    let mut pty = Pty::start(ollama.command(&home, &["init", "mcp.json"]));
    pty.expect("[n]o");
    home.write("home/permit.toml", "# edited\n");
    pty.press("\n").expect("was edited while this command ran");
    assert_eq!((pty.exit_code(), home.config()), (Some(1), "# edited\n".into()));
}
