//! What the owner should notice before some bytes are published. It warns, and proves nothing.

use regex::bytes::RegexSet;
use std::sync::LazyLock;

const PATTERNS: [(&str, &str); 9] = [
    ("a private key", r"-----BEGIN [A-Z ]*PRIVATE KEY"),
    (
        "an access token",
        r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|(?:sk|rk|xox[a-z]|glpat|permit)[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,})",
    ),
    (
        "a password or another secret",
        r#"(?i)(?:pass(?:word|wd|phrase|code)|secret|token|api[ _-]?key|\bpin|\bbearer)["']?\s*(?:[:=]|\bis\b)\s*\S"#,
    ),
    ("a login in a URL", r"://[^/\s:@]+:[^/\s@]+@"),
    ("a mail address", r"[^\s@]+@[\w-]+(?:\.[\w-]+)+"),
    (
        "a phone number",
        r"(?:\+|\b00?)[0-9](?:[ ./()-]{0,2}[0-9]){7,13}\b|\b[0-9]{3}\)?[ .-][0-9]{3}[ .-][0-9]{4}\b",
    ),
    ("a bank account", r"\b[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){3,7}"),
    ("a card number", r"\b[2-6][0-9]{3}(?:[ -]?[0-9]){9,15}\b"),
    ("a social security number", r"\b[0-9]{3}-[0-9]{2}-[0-9]{4}\b"),
];

/// What the text seems to hold, such as `a mail address`.
pub fn warnings(text: &str) -> Vec<String> {
    static SET: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
        RegexSet::new(PATTERNS.map(|(_, pattern)| format!("(?-u){pattern}"))).ok()
    });
    let Some(set) = &*SET else { return vec!["something that could not be checked".into()] };
    set.matches(text.as_bytes())
        .iter()
        .filter_map(|at| Some(PATTERNS.get(at)?.0.to_owned()))
        .collect()
}
