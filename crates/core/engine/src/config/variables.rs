//! `${NAME}` in a setting.

use crate::{Error, Result};

pub(crate) type LookUp<'a> = &'a mut dyn FnMut(&str) -> Result<String>;

pub(crate) fn variable(name: &str) -> Result<String> {
    std::env::var(name).map_err(|_| Error::Variable(name.into()))
}

/// Only `${NAME}` is special, and `$${` is a plain `${`: an argument may well be a shell script.
pub(crate) fn expand(mut text: &str, look_up: LookUp<'_>) -> Result<String> {
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        let reference = after.split_once('}').filter(|(name, _)| is_name(name));
        text = match (before.strip_suffix('$'), reference) {
            (None, Some((name, rest))) => {
                expanded.extend([before, &look_up(name)?]);
                rest
            }
            (escaped, _) => {
                expanded.extend([escaped.unwrap_or(before), "${"]);
                after
            }
        };
    }
    Ok(expanded + text)
}

/// What a program needs to run at all. The host's keys and `PERMIT_HOME` are not among them.
const INHERITED: &[&str] = if cfg!(windows) {
    &[
        "APPDATA",
        "HOMEDRIVE",
        "HOMEPATH",
        "LOCALAPPDATA",
        "PATH",
        "PATHEXT",
        "PROGRAMFILES",
        "SYSTEMDRIVE",
        "SYSTEMROOT",
        "TEMP",
        "USERNAME",
        "USERPROFILE",
    ]
} else {
    &["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"]
};

/// The part of our environment that every server's process gets.
pub fn inherited_environment() -> impl Iterator<Item = (&'static str, std::ffi::OsString)> {
    INHERITED.iter().filter_map(|name| Some((*name, std::env::var_os(name)?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_braced_names_are_expanded_and_only_once() {
        let expanded = |text| expand(text, &mut |name| Ok(format!("<${{{name}}}>"))).unwrap();
        assert_eq!(expanded("Bearer ${A_1}${B}."), "Bearer <${A_1}><${B}>.");
        assert_eq!(expanded("$${A} $A ${} ${a b} ${A"), "${A} $A ${} ${a b} ${A");
    }
}
