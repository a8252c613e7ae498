//! What the benchmarks share.

pub mod http;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The `permit` that was built beside this program.
pub fn permit(home: &Path, words: &[&str]) -> Result<Command> {
    let program = std::env::current_exe()?.with_file_name("permit");
    if !program.exists() {
        return Err(format!("{} is missing. Build permit-cli too.", program.display()).into());
    }
    let mut command = Command::new(program);
    command.arg("--home").arg(home).args(words).env_remove("OPENAI_API_KEY");
    command.env_remove("PERMIT_COMMUNITY_DATABASE");
    Ok(command)
}

/// A `permit` that listens on a free port until this is dropped.
pub struct Server {
    child: Child,
    pub address: String,
}

impl Server {
    pub fn start(home: &Path, words: &[&str]) -> Result<Self> {
        let child = permit(home, words)?
            .args(["--listen", "127.0.0.1:0"])
            .stderr(Stdio::piped())
            .spawn()?;
        let mut server = Self { child, address: String::new() };
        let mut said = String::new();
        BufReader::new(server.child.stderr.as_mut().ok_or("no pipe")?).read_line(&mut said)?;
        let (_, url) =
            said.split_once("http://").ok_or_else(|| format!("permit did not start: {said}"))?;
        server.address = url.trim_end().trim_end_matches("/mcp").into();
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
