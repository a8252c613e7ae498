use permit_display::{Style, json, line, zone};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use unicode_width::UnicodeWidthStr;

const PIECES: [&str; 36] = [
    "a",
    "word",
    " ",
    " ",
    "  ",
    "\n",
    "\n",
    "\r",
    "\t",
    "\u{1B}[2J",
    "\u{9B}",
    "\u{202E}",
    "\u{2028}",
    "\u{200B}",
    "\u{A0}",
    "⟨",
    "⟩",
    "⟨LF⟩",
    "⟨empty⟩",
    "␣",
    "│",
    "↪",
    "━",
    "\\",
    "é",
    "\u{301}",
    "京都",
    "😀",
    "\u{FE0F}",
    "कि",
    "\u{93F}",
    "سلام",
    "а",
    "\u{E0041}",
    "\0",
    "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
];

fn plain(text: &str) -> String {
    zone(text, Style::Plain)
}

fn unescape(mut drawn: &str) -> String {
    let mut text = String::new();
    while let Some((before, rest)) = drawn.split_once('⟨') {
        let (name, after) = rest.split_once('⟩').unwrap();
        text += &before.replace('␣', " ");
        text.extend(match name {
            "empty" => None,
            "TAB" => Some('\t'),
            "LF" => Some('\n'),
            "CR" => Some('\r'),
            "ESC" => Some('\u{1B}'),
            _ => char::from_u32(u32::from_str_radix(name.strip_prefix("U+").unwrap(), 16).unwrap()),
        });
        drawn = after;
    }
    text + &drawn.replace('␣', " ")
}

/// What a reader of the screen recovers, who cannot see the blanks at the end of a row.
pub fn read_back<'a>(rows: impl Iterator<Item = &'a str>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for row in rows.map_while(|row| row.trim().strip_prefix('│')) {
        match row.strip_prefix('↪') {
            Some(rest) => lines.last_mut().unwrap().push_str(rest),
            None => lines.push(row.strip_prefix(' ').unwrap_or(row).into()),
        }
    }
    unescape(&lines.join("\n"))
}

pub fn without_colours(text: &str) -> String {
    let codes = ["0", "1", "2", "7", "1;33"];
    codes.iter().fold(text.into(), |text, code| text.replace(&format!("\u{1B}[{code}m"), ""))
}

#[test]
fn every_text_can_be_read_back_but_for_how_its_lines_end() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    for _ in 0..2000 {
        let length = random.random_range(0..40);
        let text: String = (0..length).map(|_| *PIECES.choose(&mut random).unwrap()).collect();
        let drawn = plain(&text);
        let read = read_back(drawn.lines());
        let lines = |text: &str| text.replace("\r\n", "\n").trim_end_matches('\n').to_owned();
        let is_as_stored = read == text || read.trim_end_matches('\n') == lines(&text);
        assert!(is_as_stored, "{text:?}\n{drawn}");
        assert!(read == text || text.contains("\r\n") || text.ends_with('\n'));
        assert_eq!(unescape(line(&text).trim()), text);
        assert_eq!(without_colours(&zone(&text, Style::Ansi)), drawn);
        for row in drawn.lines() {
            assert!(row.width_cjk() <= 80, "{row}");
            let ours = row.starts_with("! Look-alike") || row.starts_with("  and in ");
            assert!(ours || row.trim_start().starts_with('│'), "{row}");
        }
        let hidden =
            |c: char| c.is_control() || "\u{202E}\u{2028}\u{200B}\u{A0}\u{E0041}".contains(c);
        let value = serde_json::json!({text.clone(): text});
        for safe in [drawn.replace('\n', ""), line(&text), json(&value)] {
            assert!(!safe.contains(hidden), "{safe:?}");
        }
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json(&value)).unwrap(), value);
    }
}

#[test]
fn what_cannot_be_seen_is_spelled_out() {
    for (text, drawn) in [
        ("", "│ ⟨empty⟩"),
        ("  a b ", "│ ␣␣a b␣"),
        ("Dear Bo,\r\n\n  see you.\r\n\r\n", "│ Dear Bo,\n│\n│   see you."),
        ("See you.\n", "│ See you."),
        ("a\rb c\r\r\nd\r", "│ a⟨CR⟩b c⟨CR⟩\n│ d⟨CR⟩"),
        ("bo@example.com\r\n", "│ bo@example.com⟨CR⟩⟨LF⟩"),
        ("\u{2800}\u{3164}\u{3000}\u{E000}", "│ ⟨U+2800⟩⟨U+3164⟩⟨U+3000⟩⟨U+E000⟩"),
        ("é e\u{301} \u{212A}", "│ é e⟨U+0301⟩ ⟨U+212A⟩"),
        ("\u{1112}\u{1161}", "│ \u{1112}⟨U+1161⟩"),
        ("\u{301}", "│ ⟨U+0301⟩"),
        ("❤\u{FE0F}", "│ ❤⟨U+FE0F⟩"),
    ] {
        assert_eq!(plain(text), drawn);
    }
    assert_eq!(plain(&format!("ж{}", "\u{300}".repeat(50))).matches('\u{300}').count(), 4);
    assert_eq!(line(" a\nb "), "␣a⟨LF⟩b␣");
}

#[test]
fn a_wrap_differs_from_a_line_feed_and_keeps_an_address_whole() {
    let start = "x".repeat(70);
    assert_eq!(plain(&format!("{start} bo@example.com")), format!("│ {start}␣\n│↪bo@example.com"));
    assert_eq!(plain(&format!("{start}\nbo@example.com")), format!("│ {start}\n│ bo@example.com"));
}

#[test]
fn ordinary_text_in_any_script_is_drawn_as_it_is() {
    for text in [
        "请更新VPN配置，然后发给bo@example.com。",
        "VPNカードを更新",
        "مرحبا بالعالم",
        "किताब पढ़ें, नमस्ते",
        "ฉันชอบกินข้าวที่นี่",
        "Привет, это e-mail от Ани",
        "Việt Nam, kapı, naïve, 서울",
        "👍🏽 🇯🇵 C:\\Users\\bo",
        "it’s 9–5, résumé.pdf",
    ] {
        assert_eq!(plain(text), format!("│ {text}"));
        assert_eq!(line(text), text);
    }
}

#[test]
fn look_alikes_are_flagged_and_spelled_out() {
    for (token, spelled) in [
        ("bo@ex\u{430}mple.com", "bo@ex⟨U+0430⟩mple.com"),
        ("ban\u{43A}", "ban⟨U+043A⟩"),
        ("\u{430}\u{441}\u{435}.example.com", "⟨U+0430⟩⟨U+0441⟩⟨U+0435⟩.example.com"),
        ("b\u{1D428}b", "b⟨U+1D428⟩b"),
        ("example\u{2024}com", "example⟨U+2024⟩com"),
    ] {
        let flag = "! Look-alike characters (mixed scripts), spelled out:";
        assert_eq!(plain(&format!("to {token}")), format!("│ to {token}\n{flag}\n  │ {spelled}"));
        assert_eq!(line(token), spelled);
    }
    assert!(plain("aа bа cа dа eа eа").ends_with("and in 2 more of the words above"));
}
