//! `init`: which command or URL gets which profile. Nothing is run or contacted.

use crate::home::Home;
use std::collections::BTreeSet;
use std::path::Path;

/// The profile of a URL, or of a command line that may start with a variable.
fn chosen(home: &Home, launch: &str) -> Option<String> {
    let mut words = shlex::split(launch).unwrap();
    let env = words[0].split_once('=').map(|(name, value)| format!("{name} = '{value}'"));
    words.drain(..usize::from(env.is_some()));
    let env = env.unwrap_or_default();
    let table = match words.remove(0) {
        url if url.contains("://") => format!("url = {url:?}"),
        command => format!("command = {command:?}\nargs = {words:?}\nenv = {{ {env} }}"),
    };
    home.write("home/permit.toml", format!("[servers.caldav-mcp]\n{table}\ndata_tools = []"));
    home.json(&["init", "--no-probe"])["profiles"][0]["profile"].as_str().map(Into::into)
}

#[test]
fn every_file_is_built_in_and_chosen_by_its_usual_launch() {
    let (home, mut seen) = (Home::new(), BTreeSet::new());
    for (launch, profile) in [
        ("uvx mcp-email-server@latest stdio", "mcp-email-server"),
        ("${HOME}/.local/bin/uvx --python 3.12 MCP_Email.Server==1.13.3", "mcp-email-server"),
        ("uv tool run --from mcp-email-server==1.13.3 mcp-email-server", "mcp-email-server"),
        ("/opt/venv/bin/mcp-email-server stdio", "mcp-email-server"),
        ("npx caldav-mcp", "caldav-mcp"),
        ("pnpm dlx caldav-mcp@^0.10.0", "caldav-mcp"),
        ("./node_modules/.bin/caldav-mcp", "caldav-mcp"),
        ("npx -y @modelcontextprotocol/server-filesystem@2026.8.31 -p /a", "server-filesystem"),
        ("node /a/node_modules/@modelcontextprotocol/server-filesystem/i.js", "server-filesystem"),
        (
            "docker run -i --rm --mount type=bind,src=/a,dst=/b mcp/filesystem /b",
            "server-filesystem",
        ),
        ("npx @gongrzhe/server-gmail-autoauth-mcp", "server-gmail-autoauth-mcp"),
        ("bunx @cocal/google-calendar-mcp", "google-calendar-mcp"),
        ("pipx run workspace-mcp --tools gmail", "workspace-mcp"),
        ("npx -y @modelcontextprotocol/server-github", "server-github"),
        ("podman run -i --env=A=b ghcr.io/github/github-mcp-server:v1.10.1", "github-mcp-server"),
        ("docker run -e TOKEN ghcr.io/github/github-mcp-server@sha256:00ff", "github-mcp-server"),
        ("https://api.githubcopilot.com/mcp/", "github-mcp-server"),
        ("https://API.githubcopilot.com:443/mcp/x/issues/readonly", "github-mcp-server"),
    ] {
        assert_eq!(chosen(&home, launch).as_deref(), Some(profile), "{launch}");
        seen.insert(format!("{profile}.toml"));
    }
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("profiles").read_dir().unwrap();
    assert_eq!(seen, files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect());
}

#[test]
fn what_only_looks_like_a_known_server_has_no_profile() {
    let home = Home::new();
    for launch in [
        "npx caldav-mcp-server",
        "npx @other/caldav-mcp",
        "npx other/caldav-mcp",
        "npx ./caldav-mcp",
        "npx CalDAV-MCP",
        "npx other caldav-mcp",
        "npx -p other caldav-mcp",
        "npx --package=other caldav-mcp",
        "npx -y -p caldav-mcp other",
        "npx --registry https://npm.example caldav-mcp",
        "npx -c caldav-mcp",
        "npx caldav-mcp@npm:other",
        "npx caldav-mcp@npm:other@1.0.0",
        "npx caldav-mcp@other/fork",
        "npx caldav-mcp@1.tgz",
        "npx caldav-mcp@..",
        "npx caldav-mcp@${VERSION}",
        "npx mcp-email-server",
        "npx",
        "npm_config_package=other npx caldav-mcp",
        "UV_INDEX_URL=https://pypi.example uvx mcp-email-server",
        "uvx caldav-mcp",
        "uvx mcp-email-server2",
        "uvx --from other mcp-email-server",
        "uvx --from mcp-email-server other",
        "uvx --with other mcp-email-server",
        "uvx --python mcp-email-server other",
        "uvx --index-url https://pypi.example mcp-email-server",
        "uvx mcp-email-server@git+https://git.example/fork",
        "uv run mcp-email-server",
        "sh -c 'npx caldav-mcp'",
        "other --like caldav-mcp",
        "/opt/caldav-mcp/other",
        "/a/node_modules/other/bin/caldav-mcp",
        "node /a/caldav-mcp/index.js",
        "node /a/node_modules/caldav-mcp/../other/index.js",
        "node /a/node_modules/caldav-mcp/node_modules/other/index.js",
        "node --require=/a/node_modules/caldav-mcp/index.js other.js",
        "docker run ghcr.io/other/github-mcp-server",
        "docker run registry.example/mcp/filesystem",
        "docker run -e ghcr.io/github/github-mcp-server other",
        "docker run --entrypoint other ghcr.io/github/github-mcp-server",
        "docker run other ghcr.io/github/github-mcp-server",
        "docker exec mcp/filesystem",
        "http://api.githubcopilot.com/mcp/",
        "https://api.githubcopilot.com:8443/mcp/",
        "https://api.githubcopilot.com.evil.example/mcp/",
        "https://api.githubcopilot.com@evil.example/mcp/",
        "https://${USER}@api.githubcopilot.com/mcp/",
        "https://api.githubcopilot.com${REST}/mcp/",
        "https://evil.example/api.githubcopilot.com/mcp/",
        "https://api.githubcopilot.com/mcp-other",
        "https://api.githubcopilot.com/mcp/../other",
    ] {
        assert_eq!(chosen(&home, launch), None, "{launch}");
    }
}
