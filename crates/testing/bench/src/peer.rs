//! The two ends around the gateway, kept bare so that their own time hardly counts.

use crate::Result;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

const REVISION: &str = "2025-11-25";

/// An MCP host, with the gateway that it started.
pub struct Host {
    gateway: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    requests: u64,
}

impl Host {
    pub fn connect(permit: &Path, home: &Path) -> Result<Self> {
        let mut command = Command::new(permit);
        command.arg("--home").arg(home).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut gateway = command.spawn().map_err(|error| {
            format!("{}: {error}. Build permit-cli with this program.", permit.display())
        })?;
        let (input, output) = gateway.stdin.take().zip(gateway.stdout.take()).ok_or("no pipes")?;
        let mut host = Self { gateway, input, output: BufReader::new(output), requests: 0 };
        let client = json!({"name": "bench", "version": "0"});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        host.request("initialize", hello)?;
        host.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(host)
    }

    /// Any other status is an error, so that no figure times a failure.
    pub fn call(&mut self, tool: &str, arguments: &Value, status: &str) -> Result<Value> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let reply = result.get("structuredContent");
        let expected = reply.filter(|reply| reply.get("status") == Some(&status.into()));
        expected.cloned().ok_or_else(|| format!("{tool} should be {status}: {result}").into())
    }

    pub fn resident_mib(&self) -> Result<f64> {
        let id = self.gateway.id().to_string();
        let listed = Command::new("ps").args(["-o", "rss=", "-p", &id]).output()?;
        Ok(String::from_utf8(listed.stdout)?.trim().parse::<f64>()? / 1024.0)
    }

    pub fn hang_up(mut self) -> Result<()> {
        drop(self.input);
        self.gateway.wait()?;
        Ok(())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        let id = self.requests;
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))?;
        for line in (&mut self.output).lines() {
            let mut message: Value = serde_json::from_str(&line?)?;
            if message.get("id") == Some(&id.into()) {
                let result = message.get_mut("result").map(Value::take);
                return result.ok_or_else(|| message.to_string().into());
            }
        }
        Err("the gateway ended".into())
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self.input.write_all(format!("{message}\n").as_bytes())?)
    }
}

/// A server whose one tool, `send`, does nothing.
pub fn serve_upstream() -> Result<()> {
    let schema = json!({"type": "object", "properties": {"to": {"type": "string"}}});
    for line in std::io::stdin().lines() {
        let message: Value = serde_json::from_str(&line?)?;
        let Some(id) = message.get("id") else { continue };
        let (key, body) = match message.get("method").and_then(Value::as_str) {
            Some("initialize") => {
                let server = json!({"name": "mail", "version": "0"});
                let capabilities = json!({"tools": {}});
                let hello = json!({
                    "protocolVersion": REVISION, "capabilities": capabilities, "serverInfo": server,
                });
                ("result", hello)
            }
            Some("tools/list") => {
                ("result", json!({"tools": [{"name": "send", "inputSchema": schema}]}))
            }
            Some("tools/call") => {
                ("result", json!({"content": [{"type": "text", "text": "sent"}]}))
            }
            _ => ("error", json!({"code": -32601, "message": "no such method"})),
        };
        let reply = json!({"jsonrpc": "2.0", "id": id, key: body});
        std::io::stdout().write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}
