//! permit.toml while `init` adds to it. Nothing is removed, and every step must leave it valid.

use super::variables;
use crate::error::{Error, Result};
use permit_engine::Config;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value, value};

/// permit.toml, with the edits that are not saved yet.
pub struct Draft {
    path: PathBuf,
    /// The file as it was found.
    original: String,
    text: String,
    config: Config,
}

impl Draft {
    pub fn open(path: &Path) -> Result<Self> {
        // A link into the owner's dotfiles stays a link.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let original = fs::read_to_string(&path).map_err(|error| unwritable(&path, &error))?;
        Ok(Self { config: Config::parse(&original)?, text: original.clone(), original, path })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// If there is a server of this name, whether it is reached in the same way.
    pub fn has_server(&self, name: &str, table: &Table) -> Result<Option<bool>> {
        let document = self.document()?;
        let Some(server) = document.get("servers").and_then(|servers| servers.get(name)) else {
            return Ok(None);
        };
        let same = |key| strings(server.get(key)) == strings(table.get(key));
        Ok(Some(["command", "args", "url"].into_iter().all(same)))
    }

    /// Whether the owner has said which of this server's tools are data tools, even if none.
    pub fn has_data_tools(&self, server: &str) -> Result<bool> {
        let document = self.document()?;
        let server = document.get("servers").and_then(|servers| servers.get(server));
        Ok(server.and_then(|server| server.get("data_tools")).is_some())
    }

    pub fn add_server(&mut self, name: &str, table: Table) -> Result {
        let mut document = self.document()?;
        match document.get_mut("servers").and_then(Item::as_inline_table_mut) {
            Some(servers) => {
                servers.insert(name, table.into_inline_table().into());
                self.replace(document.to_string())
            }
            None => self.append(&format!("[servers.{name}]\n{table}")),
        }
    }

    pub fn set_data_tools(&mut self, server: &str, tools: &[String]) -> Result {
        let mut document = self.document()?;
        let table = document.get_mut("servers").and_then(|servers| servers.get_mut(server));
        if let Some(table) = table.and_then(Item::as_table_like_mut) {
            table.insert("data_tools", value(tools.iter().collect::<Array>()));
        }
        self.replace(document.to_string())
    }

    pub fn set_embedding_model(&mut self, folder: &str) -> Result {
        if !self.document()?.contains_key("memory") {
            self.append("[memory]\n")?;
        }
        let mut document = self.document()?;
        if self.config.memory.embedding_model.as_deref() != Some(Path::new(folder))
            && let Some(memory) = document.get_mut("memory").and_then(Item::as_table_like_mut)
        {
            memory.insert("embedding_model", value(folder));
            self.replace(document.to_string())?;
        }
        Ok(())
    }

    /// Puts `comment` under the header of the table at `keys`, unless the file has it already.
    pub fn suggest(&mut self, keys: &[&str], comment: &str) -> Result {
        let comment = commented(comment);
        if self.text.replace('\r', "").contains(&comment) {
            return Ok(());
        }
        let mut document = self.document()?;
        let item = keys
            .iter()
            .try_fold(document.as_item_mut(), |item, key| item.as_table_like_mut()?.get_mut(key));
        match item {
            None => self.append(&format!("[{}]{comment}\n", keys.join("."))),
            Some(Item::Table(table)) if !table.is_implicit() && !table.is_dotted() => {
                let suffix = table.decor().suffix().and_then(|suffix| suffix.as_str());
                let suffix = format!("{}{comment}", suffix.unwrap_or_default());
                table.decor_mut().set_suffix(suffix);
                self.replace(document.to_string())
            }
            // It has no header, so there is no line on which the suggestion would be right.
            Some(_) => Ok(()),
        }
    }

    /// Removes a suggestion that has been taken up.
    pub fn withdraw(&mut self, comment: &str) -> Result {
        self.replace(self.text.replace(&commented(comment), ""))
    }

    /// The kinds in the chain of deciders, as written.
    pub fn decider_kinds(&self) -> Result<Vec<String>> {
        let document = self.document()?;
        let chain = document.get("gate").and_then(|gate| gate.get("deciders"));
        let deciders = (0..).map_while(|place: usize| chain?.get(place));
        Ok(deciders.filter_map(|decider| Some(decider.get("kind")?.as_str()?.to_owned())).collect())
    }

    /// It goes just before the person, so that the owner's own programs still see every pane.
    pub fn add_decider(&mut self, decider: InlineTable) -> Result {
        if !self.document()?.contains_key("gate") {
            self.append("[gate]\n")?;
        }
        let kinds = self.decider_kinds()?;
        let place = kinds.iter().position(|kind| kind == "person").unwrap_or(kinds.len());
        let mut document = self.document()?;
        let gate = document.get_mut("gate").and_then(Item::as_table_like_mut);
        match gate.map(|gate| gate.entry("deciders").or_insert(value(person_alone()))) {
            Some(Item::Value(Value::Array(chain))) => {
                let on_its_own_line = Value::from(decider).decorated("\n  ", "");
                chain.insert_formatted(place, on_its_own_line);
            }
            Some(Item::ArrayOfTables(chain)) => {
                let mut table = decider.into_table();
                table.set_position(chain.get(place).and_then(Table::position));
                chain.insert(place, table);
            }
            _ => {}
        }
        self.replace(document.to_string())
    }

    /// The environment variables that the servers need.
    pub fn variables(&self) -> BTreeSet<String> {
        let servers = self.document().map(|document| strings(document.get("servers")));
        let named = servers.into_iter().flatten().flat_map(|text| variables::named_in(&text));
        named.filter(|name| name != "HOME").collect()
    }

    /// Writes it whole or not at all, for the owner's eyes only. False if there was no change.
    pub fn save(self) -> Result<bool> {
        if self.text == self.original {
            return Ok(false);
        }
        let failed = |error| unwritable(&self.path, &error);
        if fs::read_to_string(&self.path).map_err(failed)? != self.original {
            return Err(Error::new(
                format!("{} was edited while this command ran", self.path.display()),
                "That edit is kept, and nothing was added. Run the command again.",
            ));
        }
        write_atomically(&self.path, &self.text).map_err(failed)?;
        Ok(true)
    }

    /// A new table goes at the very end, so that no comment is parted from the table above it.
    fn append(&mut self, table: &str) -> Result {
        let before = self.text.trim_end();
        self.replace(format!("{before}{}{table}", if before.is_empty() { "" } else { "\n\n" }))
    }

    fn replace(&mut self, text: String) -> Result {
        self.config = Config::parse(&text)?;
        self.text = text;
        Ok(())
    }

    fn document(&self) -> Result<DocumentMut> {
        self.text.parse().map_err(|error: toml_edit::TomlError| {
            let cause = format!("cannot edit {}: {}", self.path.display(), error.message());
            Error::new(cause, "Add the servers by hand. The file is as it was.")
        })
    }
}

fn commented(comment: &str) -> String {
    comment.lines().map(|line| format!("\n# {line}")).collect()
}

fn person_alone() -> Array {
    let mut chain = Array::new();
    chain.push_formatted(
        Value::from(InlineTable::from_iter([("kind", "person")])).decorated("\n  ", ""),
    );
    chain.set_trailing_comma(true);
    chain.set_trailing("\n");
    chain
}

/// Every string within, in order.
fn strings(item: Option<&Item>) -> Vec<String> {
    let Some(item) = item else { return Vec::new() };
    if let Some(table) = item.as_table_like() {
        return table.iter().flat_map(|(_, item)| strings(Some(item))).collect();
    }
    let elements = item.as_array().into_iter().flatten().filter_map(Value::as_str);
    item.as_str().into_iter().chain(elements).map(str::to_owned).collect()
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    fs::File::open(folder)?.sync_all()
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::new(
        format!("cannot update {}: {error}", path.display()),
        "Check that you may write to its folder, and that the disk has room.",
    )
}
