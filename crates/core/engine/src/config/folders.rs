//! The folders that a server's settings give it.

use super::{Endpoint, Server};
use std::path::{Path, PathBuf};

/// These say where the user and their programs are, and give a server no folder to serve.
const NO_FOLDERS: [&str; 2] = ["HOME", "PATH"];

impl Server {
    /// Words for the owner, if `args`, `env` or `cwd` name a folder that holds the home. A relative
    /// path counts from the folder that this process is in.
    pub fn warn_of_exposed_home(&self, name: &str, home: &Path) -> Option<String> {
        let root = home.canonicalize().ok()?;
        let folders = self.named_paths().into_iter().filter_map(|path| path.canonicalize().ok());
        let folder = folders.into_iter().find(|folder| root.starts_with(folder))?;
        Some(format!(
            "Server {name} is given the folder {}, which holds permit's home. Its tools could read \
             the keys and the memory, and edit permit.toml. Give it a narrower folder, or move the \
             home.",
            folder.display()
        ))
    }

    fn named_paths(&self) -> Vec<PathBuf> {
        let Ok(Endpoint::Command { args, env, cwd, .. }) = self.endpoint_so_far() else {
            return Vec::new();
        };
        let env = env.into_iter().filter(|(name, _)| !NO_FOLDERS.contains(&name.as_str()));
        let values = Vec::from_iter(args.into_iter().chain(env.map(|(_, value)| value)));
        // As in `--root=/a`, `/a,/b`, Docker's `/a:/data`, or a shell's line.
        let parts = values.iter().flat_map(|value| value.split(['=', ',', ':', ' ']));
        let words = values.iter().map(String::as_str).chain(parts).filter(|it| !it.is_empty());
        let start = cwd.clone().unwrap_or_default();
        let path = |word| match (Path::new(word).strip_prefix("~"), dirs::home_dir()) {
            (Ok(rest), Some(user)) => user.join(rest),
            _ => start.join(word),
        };
        words.map(path).chain(cwd).collect()
    }
}
