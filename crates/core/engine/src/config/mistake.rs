//! Saying what is wrong with a TOML file that a person wrote.

/// A parser's error in words that quote no value, since a value may be a secret.
pub struct Mistake {
    /// Counted from 1.
    pub line: Option<usize>,
    pub problem: String,
}

impl Mistake {
    /// `text` is what was parsed.
    pub fn of(error: &toml::de::Error, text: &str) -> Self {
        let message = error.message();
        let mut problem =
            match (message.split_once("string \""), message.rsplit_once("\", expected")) {
                (Some((before, _)), Some((_, after))) => format!("{before}string, expected{after}"),
                _ => message.to_owned(),
            };
        let Some((before, after)) = error.span().and_then(|span| text.split_at_checked(span.start))
        else {
            return Self { line: None, problem };
        };
        let start = before.rsplit('\n').next().unwrap_or_default();
        let line = format!("{start}{}", after.lines().next().unwrap_or_default());
        if line.starts_with("```") {
            problem = "a Markdown code fence was pasted with the settings".into();
        } else if let Some(odd) = line.chars().find(|c| !c.is_ascii() && !c.is_alphanumeric()) {
            problem += &format!(" (the line holds the character U+{:04X})", u32::from(odd));
        }
        Self { line: Some(before.matches('\n').count() + 1), problem }
    }
}
