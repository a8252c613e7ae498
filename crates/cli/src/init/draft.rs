//! permit.toml while `init` adds to it. Nothing is removed, and every step must leave it valid.

use super::variables;
use crate::error::{Error, Result};
use permit_engine::Config;
use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};

/// permit.toml, with the edits that are not saved yet.
pub struct Draft {
    path: PathBuf,
    /// The file as it was found.
    original: String,
    text: String,
    config: Config,
}

/// One value within a server's table.
pub struct Setting {
    /// Such as `tools`, `read`, `fixed`, `mark_as_read`.
    pub keys: Vec<String>,
    pub value: Value,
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

    /// Whether the file sets the key at the end of this path of tables.
    pub fn has(&self, keys: &[&str]) -> Result<bool> {
        Ok(find(&self.document()?, keys).is_some())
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

    /// Adds to a server's `data_tools` and to its tools' settings, which are written as dotted keys
    /// so that they stay with the server however its table is spelled.
    pub fn add_to_server(
        &mut self,
        server: &str,
        data_tools: &[String],
        settings: &[Setting],
    ) -> Result {
        let mut document = self.document()?;
        let table = document.get_mut("servers").and_then(|servers| servers.get_mut(server));
        let Some(table) = table.and_then(Item::as_table_like_mut) else { return Ok(()) };
        extend_list(table, "data_tools", data_tools);
        for setting in settings {
            insert_dotted(table, &setting.keys, &setting.value);
        }
        self.replace(document.to_string())
    }

    /// Those of these settings that the server's table lacks.
    pub fn unset(&self, server: &str, mut settings: Vec<Setting>) -> Result<Vec<Setting>> {
        let document = self.document()?;
        settings.retain(|setting| {
            let within = setting.keys.iter().map(String::as_str);
            let keys: Vec<_> = ["servers", server].into_iter().chain(within).collect();
            find(&document, &keys).is_none()
        });
        Ok(settings)
    }

    /// The keys of `[models.agent]`, as they are written.
    pub fn agent_model(&self) -> Result<Option<Table>> {
        let document = self.document()?;
        let keys = find(&document, &["models", "agent"]).and_then(Item::as_table_like);
        let bare = |(key, item): (&str, &Item)| {
            Some((key.to_owned(), item.as_value()?.clone().decorated(" ", "")))
        };
        Ok(keys.map(|keys| keys.iter().filter_map(bare).collect()))
    }

    pub fn set_reader(&mut self, model: Table) -> Result {
        let mut document = self.document()?;
        match document.get_mut("models").and_then(Item::as_inline_table_mut) {
            Some(models) => {
                models.insert("reader", model.into_inline_table().into());
                self.replace(document.to_string())
            }
            None => self.append(&format!("[models.reader]\n{model}")),
        }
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

    /// Puts `comment` under the header of a server's table, unless the file has it already.
    pub fn suggest(&mut self, server: &str, comment: &str) -> Result {
        let comment = commented(comment);
        if self.text.replace('\r', "").contains(&comment) {
            return Ok(());
        }
        let mut document = self.document()?;
        match document.get_mut("servers").and_then(|servers| servers.get_mut(server)) {
            Some(Item::Table(table)) if !table.is_implicit() && !table.is_dotted() => {
                let suffix = table.decor().suffix().and_then(|suffix| suffix.as_str());
                let suffix = format!("{}{comment}", suffix.unwrap_or_default());
                table.decor_mut().set_suffix(suffix);
                self.replace(document.to_string())
            }
            // It has no header, so there is no line on which the suggestion would be right.
            _ => Ok(()),
        }
    }

    /// Removes a suggestion that has been taken up.
    pub fn withdraw(&mut self, comment: &str) -> Result {
        self.replace(self.text.replace(&commented(comment), ""))
    }

    /// Adds to a chain that the file spells out. It goes just before the person, so that the
    /// owner's own programs still see every pane.
    pub fn add_decider(&mut self, decider: InlineTable) -> Result {
        let place = self.place_of("person").unwrap_or(self.config.gate.deciders.len());
        let mut document = self.document()?;
        match chain(&mut document) {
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

    /// Adds to the `tools` of the rule `round_trip`.
    pub fn add_round_trip_tools(&mut self, tools: &[String]) -> Result {
        let mut document = self.document()?;
        let rule = chain(&mut document).zip(self.place_of("round_trip"));
        if let Some(rule) = rule.and_then(|(chain, at)| chain.get_mut(at)?.as_table_like_mut()) {
            extend_list(rule, "tools", tools);
        }
        self.replace(document.to_string())
    }

    /// Where this kind of decider is in the chain.
    pub fn place_of(&self, kind: &str) -> Option<usize> {
        self.config.gate.deciders.iter().position(|decider| decider.kind() == kind)
    }

    /// The environment variables that the servers and the reader need.
    pub fn variables(&self) -> BTreeSet<String> {
        let servers = self.document().map(|document| strings(document.get("servers")));
        let named = servers.into_iter().flatten().flat_map(|text| variables::named_in(&text));
        let key = self.config.models.reader.as_ref().and_then(|reader| reader.key_variable());
        named.filter(|name| name != "HOME").chain(key.map(String::from)).collect()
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

fn find<'a>(document: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(document.as_item(), |item, key| item.get(key))
}

fn chain(document: &mut DocumentMut) -> Option<&mut Item> {
    document.get_mut("gate")?.as_table_like_mut()?.get_mut("deciders")
}

/// A list that would not fit on one line gets a line for each new name.
fn extend_list(table: &mut dyn TableLike, key: &str, names: &[String]) {
    const LINE_BYTES: usize = 60;
    if names.is_empty() {
        return;
    }
    if !table.contains_key(key) {
        table.insert(key, value(Array::new()));
    }
    let Some(list) = table.get_mut(key).and_then(Item::as_array_mut) else { return };
    if names.iter().map(String::len).sum::<usize>() <= LINE_BYTES {
        return list.extend(names);
    }
    if list.trailing().as_str().is_none_or(str::is_empty) {
        list.set_trailing("\n");
    }
    list.set_trailing_comma(true);
    names.iter().for_each(|name| list.push_formatted(Value::from(name).decorated("\n  ", "")));
}

fn insert_dotted(table: &mut dyn TableLike, keys: &[String], new: &Value) {
    let Some((key, rest)) = keys.split_first() else { return };
    if rest.is_empty() {
        table.insert(key, value(new.clone()));
        return;
    }
    if !table.contains_key(key) {
        let mut dotted = Table::new();
        dotted.set_dotted(true);
        table.insert(key, Item::Table(dotted));
    }
    if let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) {
        insert_dotted(inner, rest, new);
    }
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
