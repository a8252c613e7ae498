//! The `match` setting: patterns, and the origins of URLs.

use permit_kernel::Match;
use regex::Regex;
use url::{ParseError, Url};

/// A `match` setting, ready to judge values.
pub(crate) enum Matcher {
    Pattern(Regex),
    Origin(Url),
}

impl Matcher {
    /// The error completes "its `match` for ARGUMENT …".
    pub fn new(setting: &Match) -> Result<Self, String> {
        match setting {
            // It is compiled alone first, so that `a)|(b` cannot escape the anchors.
            Match::Pattern(pattern) => Regex::new(pattern)
                .and_then(|_| Regex::new(&format!(r"\A(?:{pattern})\z")))
                .map(Self::Pattern)
                .map_err(|error| format!("is no regular expression: {error}")),
            Match::Origin { origin } => Url::parse(origin)
                .ok()
                .filter(|url| url.origin().is_tuple() && is_bare(url))
                .map(Self::Origin)
                .ok_or_else(|| {
                    "needs an origin such as https://dav.example.com, with no path".into()
                }),
        }
    }

    pub fn admits(&self, text: &str) -> bool {
        match self {
            Self::Pattern(pattern) => pattern.is_match(text),
            Self::Origin(origin) => stays_within(origin, text),
        }
    }
}

fn is_bare(url: &Url) -> bool {
    url.path() == "/" && url.query().is_none() && url.fragment().is_none() && !has_user(url)
}

fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// The server has a URL parser of its own, so whatever parsers disagree on is refused.
fn stays_within(origin: &Url, text: &str) -> bool {
    let is_disputed = |it: char| it == '\\' || it.is_whitespace() || it.is_control();
    let url = match Url::parse(text) {
        Err(ParseError::RelativeUrlWithoutBase) => origin.join(text),
        absolute => absolute,
    };
    // Some servers put a relative value straight after their host's name.
    let could_extend_the_host =
        !text.starts_with('/') && !text.starts_with(&format!("{}://", origin.scheme()));
    !text.contains(is_disputed)
        && !could_extend_the_host
        && url.is_ok_and(|url| url.origin() == origin.origin() && !has_user(&url))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_must_resolve_to_the_origin_under_any_parser() {
        let origin =
            Matcher::new(&Match::Origin { origin: "https://dav.example.com".into() }).unwrap();
        for good in [
            "/ana/work/",
            "https://dav.example.com/a?b=https://x.example",
            "https://DAV.example.com:443/",
            "/a@b/",
        ] {
            assert!(origin.admits(good), "{good}");
        }
        for bad in [
            "//evil.example/",
            "///evil.example/",
            "/\\evil.example/",
            "/\t/evil.example/",
            " //evil.example/",
            "http://dav.example.com/",
            "https://dav.example.com:8443/",
            "https://dav.example.com.evil.example/",
            "https://dav.example.com@evil.example/",
            "https://evil.example@dav.example.com/",
            "https://dav.example.com\\@evil.example/",
            "https:evil.example",
            "blob:https://dav.example.com/a",
            ".evil.example/",
            "@evil.example/",
            "",
        ] {
            assert!(!origin.admits(bad), "{bad}");
        }
    }

    #[test]
    fn a_pattern_is_for_the_whole_value() {
        let pattern = Matcher::new(&Match::Pattern("[0-9]+|none".into())).unwrap();
        assert!(pattern.admits("42") && pattern.admits("none"));
        assert!(!pattern.admits("42x") && !pattern.admits("xnone") && !pattern.admits("42\n"));
        assert!(Matcher::new(&Match::Pattern("a)|(b".into())).is_err());
        assert!(
            Matcher::new(&Match::Origin { origin: "https://example.com/path".into() }).is_err()
        );
    }
}
