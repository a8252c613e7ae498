//! HTML as the text that its reader sees, with the targets of its links.
//!
//! html5gum reads the markup as the HTML standard says. No tree is built, so time and memory grow
//! only with the length, however deep the nesting.

use html5gum::{Error, StartTag, State, Token, Tokenizer};

/// The text, and whether markup that is never closed has hidden the end of it.
pub(super) fn to_text(html: &str) -> (String, bool) {
    let mut tokens = Tokenizer::new(html);
    let mut page = Page::default();
    let mut is_cut = false;
    let mut in_code = false;
    let mut in_title = false;
    while let Some(Ok(token)) = tokens.next() {
        match token {
            Token::StartTag(tag) => {
                in_title = tag.name.as_slice() == b"title" && !tag.self_closing;
                in_code = matches!(tag.name.as_slice(), b"script" | b"style") && !tag.self_closing;
                if in_code {
                    tokens.set_state(State::RawText);
                }
                page.open(&tag);
            }
            Token::EndTag(tag) => {
                (in_code, in_title) = (false, false);
                page.close(&tag.name);
            }
            Token::String(text) if !in_code && !in_title => {
                page.write(&String::from_utf8_lossy(&text.value));
            }
            Token::Error(error) => {
                is_cut |= matches!(
                    error.value,
                    Error::EofInTag | Error::EofInComment | Error::EofInProcessingInstruction
                );
            }
            _ => {}
        }
    }
    page.end_link();
    (page.text, is_cut || in_code || in_title)
}

/// What parts two words. The widest that is asked for wins.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Cell,
    Line,
    Paragraph,
}

impl Gap {
    /// Before and after an element.
    fn around(name: &[u8]) -> Self {
        match name {
            b"blockquote" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"hr" | b"p"
            | b"pre" => Self::Paragraph,
            b"address" | b"article" | b"aside" | b"body" | b"caption" | b"center" | b"dd"
            | b"details" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figcaption" | b"figure"
            | b"footer" | b"form" | b"header" | b"legend" | b"li" | b"main" | b"nav" | b"ol"
            | b"option" | b"section" | b"summary" | b"table" | b"textarea" | b"tr" | b"ul" => {
                Self::Line
            }
            b"button" | b"img" | b"input" | b"label" | b"td" | b"th" => Self::Space,
            _ => Self::None,
        }
    }
}

#[derive(Default)]
struct Page {
    text: String,
    gap: Gap,
    /// The open link's target, and where its words start.
    link: Option<(String, usize)>,
    /// Each open list's next number, if it has numbers.
    lists: Vec<Option<u64>>,
    /// What goes before the next word.
    bullet: Option<String>,
    /// The cells so far in this row, and how many of their ends are not yet written.
    cells: (usize, usize),
    open_pres: usize,
}

impl Page {
    fn open(&mut self, tag: &StartTag<()>) {
        let attribute = |name: &str| {
            let value = String::from_utf8_lossy(&tag.attributes.get(name.as_bytes())?.value);
            Some(Vec::from_iter(value.split_whitespace()).join(" ")).filter(|it| !it.is_empty())
        };
        let number = |name| attribute(name)?.parse().ok();
        self.part(Gap::around(&tag.name));
        match tag.name.as_slice() {
            b"a" => {
                self.end_link();
                let target = attribute("href").filter(|target| !target.starts_with('#'));
                self.link = target.map(|target| (target, self.text.len()));
            }
            b"br" => self.part(if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line }),
            b"img" => self.write(&attribute("alt").map_or(String::new(), |alt| alt + " ")),
            b"ol" => self.lists.push(number("start").or(Some(1))),
            b"ul" => self.lists.push(None),
            b"li" => {
                self.bullet = Some(match self.lists.last_mut() {
                    Some(Some(next)) => {
                        let own = number("value").unwrap_or(*next);
                        *next = own.saturating_add(1);
                        format!("{own}. ")
                    }
                    _ => "- ".into(),
                });
            }
            b"tr" => self.cells = (0, 0),
            b"td" | b"th" => {
                let (seen, owed) = self.cells;
                self.cells = (seen + 1, owed + usize::from(seen > 0));
                self.part(Gap::Cell);
            }
            b"pre" => self.open_pres += 1,
            // Unmarked, these would run into the number beside them.
            b"sup" => self.write("^"),
            b"del" | b"s" | b"strike" => self.write("~~"),
            _ => {}
        }
    }

    fn close(&mut self, name: &[u8]) {
        match name {
            b"a" => self.end_link(),
            b"br" => self.part(Gap::Line),
            b"ol" | b"ul" => drop(self.lists.pop()),
            b"li" => self.bullet = None,
            b"pre" => self.open_pres = self.open_pres.saturating_sub(1),
            b"del" | b"s" | b"strike" => self.write("~~"),
            _ => {}
        }
        self.part(Gap::around(name));
    }

    fn end_link(&mut self) {
        let Some((target, start)) = self.link.take() else { return };
        let words = self.text.get(start..).unwrap_or_default().trim_start_matches([' ', '\n', '|']);
        if words != target.trim_start_matches("mailto:") {
            let after = self.gap;
            self.write(&format!(" ({target})"));
            self.part(after.min(Gap::Space));
        }
    }

    fn part(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn write(&mut self, text: &str) {
        for c in text.chars() {
            if c.is_ascii_whitespace() && self.open_pres == 0 {
                self.part(Gap::Space);
                continue;
            }
            let gap = std::mem::take(&mut self.gap);
            let cells = std::mem::take(&mut self.cells.1);
            match gap {
                _ if self.text.is_empty() => {}
                Gap::None => {}
                Gap::Space => self.text.push(' '),
                // An empty cell keeps its place.
                Gap::Cell => self.text += &(" |".repeat(cells) + " "),
                Gap::Line => self.text.push('\n'),
                Gap::Paragraph => self.text.push_str("\n\n"),
            }
            self.text.extend(self.bullet.take());
            self.text.push(c);
        }
    }
}
