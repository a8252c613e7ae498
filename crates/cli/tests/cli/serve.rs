//! Starting and stopping `serve` and `mcp`.

use crate::home::{Home, eventually, has};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

struct Running(Child);

impl Running {
    fn exit_code_after(&mut self, signal: Signal) -> Option<i32> {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
        eventually(|| self.0.try_wait().unwrap()).unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn serve_tells_its_port_and_stops_cleanly() {
    let home = Home::new();
    for signal in [Signal::INT, Signal::TERM] {
        let mut server =
            Running(home.command(&["serve", "--listen", "127.0.0.1:0"]).spawn().unwrap());
        let line = BufReader::new(server.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        let address =
            line.strip_prefix("Listening on http://").unwrap().strip_suffix("/mcp").unwrap();
        let mut stream = TcpStream::connect(address).unwrap();
        write!(stream, "GET /mcp HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n")
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        has(&response, "401");
        assert_eq!(server.exit_code_after(signal), Some(0));
    }
}

#[test]
fn an_address_that_cannot_be_used_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    for address in [&taken.local_addr().unwrap().to_string(), "7437", "127.0.0.1:99999"] {
        has(&Home::new().fails(&["serve", "--listen", address]), address);
    }
}

#[test]
fn mcp_prints_only_messages_and_ends_on_a_signal_or_with_its_input() {
    let home = Home::new();
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client});
    let mut gateway = Running(home.command(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap());
    writeln!(gateway.0.stdin.as_ref().unwrap(), "{hello}").unwrap();
    let line = BufReader::new(gateway.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&line).unwrap()["result"]["serverInfo"]["name"],
        "permit"
    );
    assert_eq!(gateway.exit_code_after(Signal::TERM), Some(0));
    assert_eq!(home.ok(&["mcp"]), "");
}
