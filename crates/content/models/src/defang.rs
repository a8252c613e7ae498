//! Some servers turn the text `<|im_end|>` in a message into the real control token, so that
//! untrusted text could end its turn and speak as the system.

/// Puts a space after the bracket that opens anything shaped like a control token: `<|…`, `<｜…`,
/// a bare tag such as `</s>` or `<start_of_turn>`, and capitals such as `[/INST]`. Each family of
/// models has its own, so it goes by shape. Apply it last, to the text as it will be sent.
pub fn defang(text: &str) -> String {
    let mut harmless = String::with_capacity(text.len());
    let mut rest = text.chars();
    while let Some(next) = rest.next() {
        harmless.push(next);
        if opens_a_token(next, rest.as_str()) {
            harmless.push(' ');
        }
    }
    harmless
}

fn opens_a_token(bracket: char, after: &str) -> bool {
    let name = after.strip_prefix('/').unwrap_or(after);
    let closes = |is_part: fn(char) -> bool, end: char| {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.trim_start_matches(is_part).starts_with(end)
    };
    match bracket {
        '<' if after.starts_with(['|', '｜']) => true,
        '<' => closes(|c| c.is_ascii_alphanumeric() || "_-:|▁".contains(c), '>'),
        '[' => after.starts_with("gMASK]") || closes(|c| c.is_ascii_uppercase() || c == '_', ']'),
        _ => false,
    }
}
