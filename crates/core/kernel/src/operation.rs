//! What the agent may ask, and the checks that need nothing but the request itself.

use crate::datum::{excerpt, nests_deeper_than};
use crate::limits::{
    BLOCK_BYTES, JSON_DEPTH, LIST_LENGTH, QUERY_FIELDS, QUESTION_BYTES, REVIEW_BLOCKS,
};
use crate::{Datum, Handle, JsonType, ReadableId, Reply};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::str::FromStr;

pub type Arguments = Map<String, Value>;

/// One call of the agent, parsed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Recall {
        query: String,
        limit: usize,
    },
    Query(Query),
    Show {
        text: String,
    },
    Confirm {
        handle: Handle,
        tool: Option<String>,
    },
    Remember {
        text: String,
        confirm: bool,
    },
    /// Several notes, which share a pane if they are to be confirmed.
    RememberAll {
        texts: Vec<String>,
        confirm: bool,
    },
    Forget {
        id: ReadableId,
    },
    /// Asks for a tool's pinned output schema.
    Schema {
        tool: String,
    },
    Call {
        tool: String,
        arguments: Arguments,
    },
    Map {
        list: Handle,
        each: Repeated,
    },
}

/// The template of a `map`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeated {
    Call { tool: String, arguments: Arguments },
    Remember { text: String },
}

/// What `memory_query` asks the reader.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub question: String,
    /// Empty for the whole store.
    pub from: Vec<Handle>,
    pub kind: Option<Kind>,
    pub choices: Vec<String>,
    pub path: Option<String>,
    /// What to fill each named field with. The answer is then an object or, for a list, one for each record.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, String>,
}

/// The form that a query's answer must have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    List,
    Email,
    Url,
    Number,
    Date,
    Boolean,
    Choice,
}

impl Query {
    /// The kind asked for; `choices` imply one.
    pub fn wanted(&self) -> Option<Kind> {
        self.kind.or((!self.choices.is_empty()).then_some(Kind::Choice))
    }

    /// What was asked, for later panes to say where a value came from.
    pub(crate) fn about(&self) -> String {
        let fields = self.fields.iter().map(|(name, wanted)| format!("{name}: {wanted}"));
        let asked = self.path.as_ref().unwrap_or(&self.question).clone();
        let parts = [asked].into_iter().filter(|asked| !asked.is_empty()).chain(fields);
        parts.collect::<Vec<_>>().join("; ")
    }

    /// Whether a reader's answer has the form that was asked for.
    pub(crate) fn admits(&self, answer: &Datum) -> bool {
        match self.wanted() {
            None => self.fields.is_empty() || answer.json_type == JsonType::Object,
            Some(Kind::Text | Kind::Email | Kind::Url) => answer.json_type == JsonType::String,
            Some(Kind::List) => answer.json_type == JsonType::Array,
            Some(Kind::Number) => answer.json_type == JsonType::Number,
            Some(Kind::Boolean) => answer.json_type == JsonType::Boolean,
            Some(Kind::Date) => answer.is_date(),
            Some(Kind::Choice) => {
                answer.json_type == JsonType::String && self.choices.contains(&answer.text)
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        if (self.wanted() == Some(Kind::Choice)) == self.choices.is_empty() {
            return Err(
                "`choices` and the kind `choice` go together: give both, or neither.".into()
            );
        }
        if self.from.len().max(self.choices.len()) > LIST_LENGTH {
            return Err(format!("`from` and `choices` take at most {LIST_LENGTH} entries each."));
        }
        self.check_fields()?;
        within("`question`", self.question.len(), QUESTION_BYTES)?;
        within("`path`", self.path.as_ref().map_or(0, String::len), QUESTION_BYTES)?;
        within("`choices`", self.choices.iter().map(String::len).sum(), QUESTION_BYTES)
    }

    fn check_fields(&self) -> Result<(), String> {
        if self.fields.is_empty() {
            return Ok(());
        }
        if !matches!(self.wanted(), None | Some(Kind::List)) {
            return Err("`fields` goes with the kind `list`, or with no kind.".into());
        }
        let is_name = |name: &String| {
            !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        if self.fields.len() > QUERY_FIELDS || !self.fields.keys().all(is_name) {
            return Err(format!(
                "`fields` takes at most {QUERY_FIELDS} names, made of ASCII letters, digits and `_`."
            ));
        }
        let bytes = self.fields.iter().map(|(name, wanted)| name.len() + wanted.len()).sum();
        within("`fields`", bytes, QUESTION_BYTES)
    }
}

impl Operation {
    /// Reads a tool call as a model writes it. The error is the `invalid` reply.
    pub fn parse(tool: &str, arguments: Arguments) -> Result<Self, Reply> {
        if let Some(number) = arguments.values().find_map(crate::json::marked) {
            return Err(Reply::invalid(format!(
                "The number {} cannot be passed on without rounding, so nothing ran. Give it as a \
                 string if the tool takes one, and otherwise tell the user.",
                excerpt(number)
            )));
        }
        let mut fields = Fields(arguments);
        let operation = match tool {
            "memory_recall" => fields.recall(),
            "memory_query" => fields.query().map(Self::Query),
            "memory_show" => fields.required("text").map(|text| Self::Show { text }),
            "memory_confirm" => fields.confirm(),
            "memory_remember" => fields.remember(),
            "memory_forget" => fields.id("id").map(|id| Self::Forget { id }),
            "memory_schema" => fields.required("tool").map(|tool| Self::Schema { tool }),
            "memory_map" => fields.map(),
            _ => return Ok(Self::Call { tool: tool.to_owned(), arguments: fields.0 }),
        };
        operation.and_then(|operation| fields.finish().map(|()| operation)).map_err(Reply::invalid)
    }

    /// The limits that an operation can break on its face.
    pub(crate) fn check(&self) -> Result<(), String> {
        match self {
            Self::Recall { query, .. } => within("`query`", query.len(), QUESTION_BYTES),
            Self::Query(query) => query.check(),
            Self::Show { text }
            | Self::Remember { text, .. }
            | Self::Map { each: Repeated::Remember { text }, .. } => check_text(text),
            Self::RememberAll { texts, .. } => {
                if !(1..=REVIEW_BLOCKS).contains(&texts.len()) {
                    return Err(format!("`text` takes a list of 1 to {REVIEW_BLOCKS} notes."));
                }
                texts.iter().try_for_each(|text| check_text(text))?;
                within("`text`", texts.iter().map(String::len).sum(), BLOCK_BYTES)
            }
            Self::Call { arguments, .. }
            | Self::Map { each: Repeated::Call { arguments, .. }, .. } => {
                if arguments.values().any(|value| nests_deeper_than(value, JSON_DEPTH)) {
                    return Err(format!("An argument nests deeper than {JSON_DEPTH} levels."));
                }
                Ok(())
            }
            Self::Confirm { .. } | Self::Forget { .. } | Self::Schema { .. } => Ok(()),
        }
    }
}

fn check_text(text: &str) -> Result<(), String> {
    if text.is_empty() {
        return Err("`text` is empty.".into());
    }
    within("`text`", text.len(), BLOCK_BYTES)
}

fn within(what: &str, bytes: usize, limit: usize) -> Result<(), String> {
    if bytes > limit {
        return Err(format!("{what} has {bytes} bytes, and the limit is {limit}. Send less."));
    }
    Ok(())
}

/// The arguments of a memory tool that have not been read yet.
struct Fields(Arguments);

impl Fields {
    /// Models write `null` for an argument that they mean to leave out.
    fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, String> {
        serde_json::from_value(self.0.remove(name).unwrap_or_default())
            .map_err(|error| format!("`{name}`: {}.", excerpt(&error.to_string())))
    }

    fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, String> {
        self.optional(name)?.ok_or_else(|| format!("`{name}` is required."))
    }

    fn id<T: FromStr<Err = crate::IdError>>(&mut self, name: &str) -> Result<T, String> {
        parse_id(name, &self.required(name)?)
    }

    fn finish(&self) -> Result<(), String> {
        match self.0.keys().next() {
            Some(name) => Err(format!("This tool has no argument `{}`.", excerpt(name))),
            None => Ok(()),
        }
    }

    fn recall(&mut self) -> Result<Operation, String> {
        let limit = self.optional("limit")?.unwrap_or(10);
        Ok(Operation::Recall { query: self.required("query")?, limit })
    }

    fn query(&mut self) -> Result<Query, String> {
        let from: Vec<Value> = self.optional("from")?.unwrap_or_default();
        let path: Option<String> = self.optional("path")?;
        let fields: BTreeMap<_, _> = self.optional("fields")?.unwrap_or_default();
        Ok(Query {
            question: match path.is_some() || !fields.is_empty() {
                true => self.optional("question")?.unwrap_or_default(),
                false => self.required("question")?,
            },
            from: from.iter().map(|handle| parse_id("from", handle)).collect::<Result<_, _>>()?,
            kind: self.optional("kind")?,
            choices: self.optional("choices")?.unwrap_or_default(),
            path,
            fields,
        })
    }

    fn confirm(&mut self) -> Result<Operation, String> {
        Ok(Operation::Confirm { handle: self.id("handle")?, tool: self.optional("tool")? })
    }

    fn remember(&mut self) -> Result<Operation, String> {
        let confirm = self.optional("confirm")?.unwrap_or(false);
        Ok(match self.0.get("text") {
            Some(Value::Array(_)) => {
                Operation::RememberAll { texts: self.required("text")?, confirm }
            }
            _ => Operation::Remember { text: self.required("text")?, confirm },
        })
    }

    fn map(&mut self) -> Result<Operation, String> {
        let list = self.id("list")?;
        let tool: String = self.required("tool")?;
        let each = match Operation::parse(&tool, self.required("arguments")?) {
            Ok(Operation::Call { tool, arguments }) => Repeated::Call { tool, arguments },
            Ok(Operation::Remember { text, confirm: false }) => Repeated::Remember { text },
            _ => {
                return Err(
                    "`tool` must be a server's tool, or memory_remember with `text` as its \
                            only argument."
                        .into(),
                );
            }
        };
        Ok(Operation::Map { list, each })
    }
}

fn parse_id<T: FromStr<Err = crate::IdError>>(name: &str, value: &Value) -> Result<T, String> {
    Datum::of(value).text.parse().map_err(|error| format!("`{name}`: {error}."))
}
