//! What one path may cost, over all of its documents. Work is counted, never timed.

use permit_kernel::limits::BLOCK_BYTES;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use serde_json::Value;
use std::collections::BTreeMap;

/// This also bounds memory, since each node that is held costs a step.
const STEPS: usize = 10_000_000;
/// Bytes are compared much faster than nodes are visited.
const BYTES_PER_STEP: usize = 32;
const PATTERNS: usize = 16;
const PATTERN_BYTES: usize = 1024;
const COMPILED_BYTES: usize = 1 << 20;
/// A search costs its text's length times its automaton's size, at worst.
const SEARCH_AREA_PER_STEP: usize = 4096;

/// The work and the memory that a path has left.
pub(super) struct Budget {
    steps: usize,
    result_bytes: usize,
    patterns: BTreeMap<String, Option<Regex>>,
}

impl Budget {
    pub fn new() -> Self {
        Self { steps: STEPS, result_bytes: BLOCK_BYTES, patterns: BTreeMap::new() }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), String> {
        let left = self.steps.checked_sub(steps);
        self.steps =
            left.ok_or_else(|| format!("the path takes more than {STEPS} steps; narrow it"))?;
        Ok(())
    }

    pub fn scan(&mut self, text: &str) -> Result<(), String> {
        self.spend(1 + text.len() / BYTES_PER_STEP)
    }

    /// Counts a node towards the result before it is copied.
    pub fn keep(&mut self, node: &Value) -> Result<(), String> {
        let bytes = match node {
            Value::String(text) => text.len(),
            Value::Array(elements) => elements.len(),
            Value::Object(members) => members.keys().map(|key| key.len() + 4).sum(),
            _ => 0,
        };
        self.result_bytes = self.result_bytes.checked_sub(bytes.max(1)).ok_or_else(|| {
            format!("the matches come to more than {BLOCK_BYTES} bytes; narrow the path")
        })?;
        super::select::children(node).try_for_each(|child| self.keep(child))
    }

    /// As the RFC says, a malformed pattern matches nothing.
    pub fn is_match(&mut self, pattern: &str, text: &str, whole: bool) -> Result<bool, String> {
        if pattern.len() > PATTERN_BYTES {
            return Err(too_large());
        }
        self.scan(pattern)?;
        let pattern = if whole { format!(r"\A(?:{pattern})\z") } else { pattern.to_owned() };
        if !self.patterns.contains_key(&pattern) {
            if self.patterns.len() == PATTERNS {
                return Err(format!("the path uses more than {PATTERNS} regular expressions"));
            }
            self.patterns.insert(pattern.clone(), compile(&pattern)?);
        }
        let regex = self.patterns.get(&pattern).and_then(Option::as_ref);
        let area = regex.map_or(0, Regex::memory_usage).saturating_mul(text.len());
        self.scan(text)?;
        self.spend(area / SEARCH_AREA_PER_STEP)?;
        Ok(self.patterns.get(&pattern).and_then(Option::as_ref).is_some_and(|r| r.is_match(text)))
    }
}

fn compile(pattern: &str) -> Result<Option<Regex>, String> {
    let limits = Regex::config().nfa_size_limit(Some(COMPILED_BYTES)).onepass(false).dfa(false);
    let syntax = syntax::Config::new().crlf(true).nest_limit(32);
    match Regex::builder().configure(limits).syntax(syntax).build(pattern) {
        Err(error) if error.size_limit().is_some() => Err(too_large()),
        built => Ok(built.ok()),
    }
}

fn too_large() -> String {
    "a regular expression in the path is too large".into()
}
