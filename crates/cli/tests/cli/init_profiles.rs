//! `init`: profiles. The real servers are in interop/tests/test_week.py.

use crate::home::{Home, column, has};
use crate::ollama::Ollama;
use crate::pty::Pty;
use crate::upstream::Upstream;
use permit_engine::{Config, Server};
use permit_kernel::Match;
use serde_json::json;

const UNLISTED: [&str; 2] = ["init", "--no-probe"];

fn server(home: &Home) -> Server {
    Config::parse(&home.config()).unwrap().servers["it"].clone()
}

/// A home with the test's server, and a profile of its own for it.
fn with_profile(upstream: &Upstream, settings: &str, profile: &str) -> Home {
    let url = &upstream.url;
    let home = Home::with_config(&format!("[servers.it]\nurl = '{url}'\n{settings}"));
    let text = format!("version = '1'\nruns.urls = ['{url}']\n{profile}");
    home.write("home/profiles/mine.toml", text);
    home
}

#[test]
fn a_profile_is_applied_once_however_the_server_is_spelled() {
    let plain = "[servers.it]\ncommand = 'uvx'\nargs = ['mcp-email-server']\n";
    let mut applied = Vec::new();
    for config in [
        &format!("{plain}# a remark\n\n[gate]\n"),
        &format!("{plain}[servers.it.tools.get_emails_content]\n[gate]\n"),
        &format!("{plain}tools = {{ get_emails_content = {{ fixed = {{}} }} }}"),
        "servers = { it = { command = 'uvx', args = ['mcp-email-server'] } }",
        "servers.it.command = 'uvx'\nservers.it.args = ['mcp-email-server']",
    ] {
        let home = Home::with_config(config);
        let said = home.ok(&UNLISTED);
        has(&said, "it: mcp-email-server, written for version 1.13.3; added 8 data tools");
        has(&said, "get_emails_content always gets mark_as_read = false");
        has(&said, "not compared with the server's own list");
        let again = home.json(&UNLISTED);
        assert_eq!(again["changed"], false);
        assert_eq!(column(&again["profiles"], "state"), ["present"]);
        applied.push(server(&home));
    }
    assert!(applied.iter().all(|server| *server == applied[0]));
    assert!(applied[0].data_tools.contains("get_emails_content"));
    assert_eq!(applied[0].tools["get_emails_content"].fixed["mark_as_read"], false);
}

#[test]
fn every_built_in_profile_gives_valid_settings() {
    let npm = |name: &str| json!({"command": "npx", "args": [name]});
    let home = Home::new();
    let servers = json!({
        "a": npm("caldav-mcp"),
        "b": npm("@modelcontextprotocol/server-filesystem"),
        "c": npm("@modelcontextprotocol/server-github"),
        "d": npm("@gongrzhe/server-gmail-autoauth-mcp"),
        "e": npm("@cocal/google-calendar-mcp"),
        "f": {"command": "github-mcp-server"},
        "g": {"command": "workspace-mcp"},
        "h": {"command": "mcp-email-server"},
    });
    home.write("mcp.json", json!({ "mcpServers": servers }).to_string());
    let result = home.json(&["init", "--no-probe", "mcp.json"]);
    assert_eq!(column(&result["profiles"], "state"), ["added"; 8]);
    let servers = Config::parse(&home.config()).unwrap().servers;
    let verbs = ["get", "list", "read", "search", "find", "query", "tree"];
    for tool in servers.values().flat_map(|server| &server.data_tools) {
        assert!(tool.split(['_', '-']).any(|word| verbs.contains(&word)), "{tool}");
    }
}

#[test]
fn a_url_is_held_to_the_written_host_or_else_to_a_path() {
    for (env, origin) in [
        ("CALDAV_BASE_URL = 'https://dav.example.com/a/'", Some("https://dav.example.com")),
        ("CALDAV_BASE_URL = 'http://me:hunter2@dav.example:81'", Some("http://dav.example:81")),
        ("CALDAV_BASE_URL = 'https://dav.example.com/${USER}/'", Some("https://dav.example.com")),
        ("CALDAV_BASE_URL = 'https://dav.example.com${REST}'", None),
        ("CALDAV_BASE_URL = '${URL}'", None),
        ("CALDAV_BASE_URL = 'dav.example.com:5232'", None),
        ("", None),
    ] {
        let config = format!("[servers.it]\ncommand = 'caldav-mcp'\nenv = {{ {env} }}\n");
        let home = Home::with_config(&config);
        let said = home.ok(&UNLISTED);
        assert!(!said.contains("dav.example"));
        assert_eq!(said.contains("takes only a path"), origin.is_none(), "{env}");
        let tools = server(&home).tools;
        let held: Vec<_> = tools.values().filter_map(|it| it.matches.get("calendarUrl")).collect();
        assert_eq!(held.len(), 9);
        for setting in held {
            match (setting, origin) {
                (Match::Origin { origin }, Some(expected)) => assert_eq!(origin, expected),
                (Match::Pattern(_), None) => {}
                _ => panic!("{env}: {setting:?}"),
            }
        }
    }
}

#[test]
fn what_a_profile_does_not_know_stays_sensitive() {
    let upstream = Upstream::start();
    let profile = "match.id = '[0-9]+'\n[data_tools]\nfetch = ['id', 'mark', 'older']\n\
                   send = ['id']\ngone = []\n[tools]\nfetch.fixed = { mark = false, older = 1 }";
    let home = with_profile(&upstream, "", profile);
    let result = home.json(&["init", "--trust-hints"]);
    has(&result["profiles"][0]["notes"].to_string(), "send stays sensitive");
    let server = server(&home);
    assert_eq!(Vec::from_iter(&server.data_tools), ["fetch"]);
    assert_eq!(json!(server.tools["fetch"].fixed), json!({"mark": false}));
    assert!(server.tools["read"].matches.contains_key("id"));
}

#[test]
fn the_owners_choices_stand_until_they_ask_for_the_profile() {
    let upstream = Upstream::start();
    let profile = "[data_tools]\nfetch = ['id', 'mark']\nread = ['id', 'mark']\n[tools]\n\
                   fetch.fixed.mark = false\nread = { title = ['theirs'], content = ['id'] }";
    let settings = "data_tools = ['send'] # mine\ntools.fetch.fixed.mark = true\n\
                    tools.read.title = ['mine']\n";
    let ollama = Ollama::with(&[]);
    for on_terminal in [false, true] {
        let home = with_profile(&upstream, settings, profile);
        let before = home.config();
        has(&home.ok(&["init"]), "`permit init --update-profiles` would add");
        let answer = |keys| {
            let mut pty = Pty::start(ollama.command(&home, &["init"]));
            pty.expect("Data tools: read").expect("[y/N]").press(keys).exit_code()
        };
        assert_eq!((answer("\n"), home.config()), (Some(0), before));
        if on_terminal {
            assert_eq!(answer("y\n"), Some(0));
        } else {
            has(&home.ok(&["init", "--update-profiles"]), "fetch stays sensitive");
        }
        let server = server(&home);
        assert_eq!(Vec::from_iter(&server.data_tools), ["read", "send"]);
        assert_eq!(server.tools["fetch"].fixed["mark"], true);
        assert_eq!(server.tools["read"].title, ["mine"]);
        assert_eq!(json!(server.tools["read"].content), json!(["id"]));
        has(&home.config(), "# mine");
    }
}

#[test]
fn an_own_profile_comes_first_however_it_was_saved() {
    let clean = "version = '2'\n[runs]\nprograms = ['caldav-mcp']\n[data_tools]\nmine = []\n";
    for text in [clean.into(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let home = Home::with_config("[servers.it]\ncommand = 'caldav-mcp'\n");
        home.write("home/profiles/My Fork.TOML", text);
        for stray in [".#fork.toml", "fork.toml~", "README.md"] {
            home.write(&format!("home/profiles/{stray}"), "not a profile");
        }
        assert_eq!(column(&home.json(&UNLISTED)["profiles"], "profile"), ["My Fork"]);
        assert_eq!(Vec::from_iter(server(&home).data_tools), ["mine"]);
    }
}

#[test]
fn a_bad_profile_is_named_and_changes_nothing() {
    let config = "[servers.it]\ncommand = 'mine'\n";
    let home = Home::with_config(config);
    let start = "version = '1'\nruns.programs = ['mine']\n";
    for (text, cause) in [
        (String::new(), "missing field `version`"),
        ("version = '1'\n[runs]".into(), "[runs] needs one of"),
        ("version = '1'\nruns.urls = ['mcp.example.com']".into(), "whole addresses"),
        (format!("{start}datatools = []"), "line 3: unknown field `datatools`"),
        (format!("```toml\n{start}```"), "a Markdown code fence"),
        (format!("{start}source\u{a0}= 'x'"), "U+00A0"),
        (format!("{start}match.id = {{ origin = 'x' }}"), "origin_of"),
        (format!("{start}data_tools.a = ['id']\ntools.a.fixed.mrak = 1"), "no such argument"),
        (format!("{start}tools.a.match.id = '('"), "no regular expression"),
    ] {
        home.write("home/profiles/bad.toml", text);
        let message = home.fails(&UNLISTED);
        has(&message, cause);
        has(&message, "bad");
    }
    home.write("home/profiles/bad.toml", start);
    home.write("home/profiles/twin.toml", start);
    has(&home.fails(&UNLISTED), "bad and twin are for the same server");
    assert_eq!(home.config(), config);
}
