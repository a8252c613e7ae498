//! A bundle in the Open Knowledge Format, version 0.2: one concept for each block.

use super::{DRAFT_PREFIX, Exported, Writer, drafting_folder};
use crate::Error;
use serde_json::{Value, json};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const READABLE_TYPE: &str = "Memory";
pub(crate) const UNTRUSTED_TYPE: &str = "Untrusted Text";
/// Each tier's folder, and what the index says of it.
const READABLE: (&str, &str) = ("readable", "What the owner typed or confirmed.");
const UNTRUSTED: (&str, &str) = ("untrusted", "Text that nobody has checked. Keep it from agents.");

/// Writes a folder with a Markdown file for each block.
pub struct Bundle {
    path: PathBuf,
    draft: TempDir,
}

impl Bundle {
    /// A new folder that only its owner can enter.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(DRAFT_PREFIX).permissions(Permissions::from_mode(0o700));
        let draft = builder.tempdir_in(drafting_folder(path)?).map_err(Error::writing(path))?;
        Ok(Self { path: path.into(), draft })
    }

    fn publish(&mut self) -> io::Result<()> {
        let mut index = String::from("---\nokf_version: \"0.2\"\n---\n\n# Memory\n\n");
        for (folder, about) in [READABLE, UNTRUSTED] {
            if self.draft.path().join(folder).exists() {
                index += &format!("* [{folder}]({folder}/) - {about}\n");
            }
        }
        fs::write(self.draft.path().join("index.md"), index)?;
        // A rename would replace an empty folder, so the name is claimed first.
        fs::create_dir(&self.path)?;
        fs::rename(self.draft.path(), &self.path)?;
        self.draft.disable_cleanup(true);
        Ok(())
    }
}

impl Writer for Bundle {
    fn write(&mut self, block: Exported) -> Result<(), Error> {
        let folder =
            self.draft.path().join(if block.is_readable { READABLE.0 } else { UNTRUSTED.0 });
        let file = folder.join(format!("{}.md", block.id()));
        fs::create_dir_all(folder)
            .and_then(|()| File::create_new(file)?.write_all(concept(block).as_bytes()))
            .map_err(Error::writing(&self.path))
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.publish().map_err(Error::writing(&self.path))
    }
}

fn concept(block: Exported) -> String {
    let id = block.id();
    let Exported { text, time, author, acceptor, mut fields, .. } = block;
    let (kind, status, body) = match block.is_readable {
        true => (READABLE_TYPE, if block.is_withdrawn { "deprecated" } else { "stable" }, text),
        false => (UNTRUSTED_TYPE, "draft", fenced(&text)),
    };
    // As text, somebody else's keys can neither strain a YAML parser nor be taken for ours.
    if let Some(claims) = fields.get_mut("claims").filter(|claims| !claims.is_null()) {
        *claims = claims.to_string().into();
    }
    fields.insert("id".into(), id.into());
    let mut front = format!("type: {kind}\nstatus: {status}\n");
    front += &line("generated", &json!({"by": author, "at": time}));
    front.extend(acceptor.map(|by| line("verified", &json!([{"by": by, "at": time}]))));
    front += "permit:\n";
    front.extend(fields.iter().map(|(name, value)| line(&format!("  {name}"), value)));
    format!("---\n{front}---\n\n{body}\n")
}

/// JSON on one line is YAML, and no value can end it. Some readers look for `---` even within a line.
fn line(name: &str, value: &Value) -> String {
    let mut yaml = String::new();
    for c in value.to_string().replace("--", "-\\u002d").chars() {
        match c {
            ' '..='~' => yaml.push(c),
            _ if c.is_alphanumeric() => yaml.push(c),
            _ => yaml += &format!("\\U{:08x}", u32::from(c)),
        }
    }
    format!("{name}: {yaml}\n")
}

/// So that a viewer draws no markup, link or image of it.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}

pub(crate) fn unfenced(body: &str) -> Option<&str> {
    let (fence, rest) = body.split_once('\n').filter(|(fence, _)| fence.starts_with("```"))?;
    rest.strip_suffix(fence)?.strip_suffix('\n')
}
