//! A throwaway home, and commands run in it.

use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const DEADLINE: Duration = Duration::from_secs(120);

pub struct Home(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_config(config: &str) -> Self {
        let home = Self::new();
        home.write("home/permit.toml", config);
        home
    }

    /// The working folder of commands, with the home in its `home`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn config(&self) -> String {
        fs::read_to_string(self.path("home/permit.toml")).unwrap()
    }

    pub fn sql(&self, statement: &str) {
        let database = rusqlite::Connection::open(self.path("home/memory.db")).unwrap();
        assert!(database.execute(statement, []).unwrap() > 0);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_permit"));
        command.args(arguments).current_dir(self.0.path()).env_clear();
        command.env("HOME", self.path("user")).env("PERMIT_HOME", self.path("home"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn pipe(&self, input: &str, arguments: &[&str]) -> Ran {
        let mut child = self.command(arguments).stdin(Stdio::piped()).spawn().unwrap();
        // A command that reads no input may be gone already.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().into()
    }

    pub fn ok(&self, arguments: &[&str]) -> String {
        self.run(arguments).ok()
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], arguments].concat())).unwrap()
    }

    pub fn fails(&self, arguments: &[&str]) -> String {
        self.run(arguments).failure(1)
    }

    pub fn recalled(&self, query: &str) -> Vec<String> {
        column(&self.json(&["recall", query, "--limit", "1000"]), "text")
    }

    pub fn open_panes(&self) -> Vec<String> {
        column(&self.json(&["review", "list"]), "id")
    }
}

impl Ran {
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    /// The message, which must have a cause and a hint.
    pub fn failure(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{self:?}");
        let starts = |word| self.stderr.lines().filter(|line| line.starts_with(word)).count();
        assert_eq!((starts("error: "), starts("hint: ")), (1, 1), "{self:?}");
        self.stderr
    }
}

impl From<std::process::Output> for Ran {
    /// Whatever a test asks, no output to a pipe may hold a control or a change of direction.
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        for text in [&stdout, &stderr] {
            assert!(
                !text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
                "{text:?}"
            );
        }
        Self { code: output.status.code(), stdout, stderr }
    }
}

pub fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap().to_owned()).collect()
}

pub fn keys(object: &Value) -> String {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
    keys.sort();
    keys.join(" ")
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < DEADLINE {
        if let Some(found) = attempt() {
            return Some(found);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    None
}
