//! One mail as text: its main headers, its body, and the names of its attachments.
//!
//! mail-parser reads the headers and decodes. The parts are walked here, since its own walk decodes
//! every attachment and puts no bound on mails within mails, which can overflow the stack.

use super::{Record, alternatives, date, flowed, html};
use crate::limits::{DEPTH, HEADER_BYTES, MAIL_PARTS};
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::charsets::map::charset_decoder;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Addr, Address, HeaderName, Message, MessageParser, MimeHeaders};
use serde_json::Map;
use std::borrow::Cow;
use std::sync::LazyLock;

/// The labels of ASCII that mail-parser reads as Windows-1252. It reads the others as UTF-8, which programs
/// often send under any of them.
const ASCII: [&[u8]; 3] = [b"us-ascii", b"ascii", b"ansi-x3.4-1968"];

/// Dates are left raw: at a zone of under three letters, mail-parser reads on into the next header.
pub(super) static PARSER: LazyLock<MessageParser> = LazyLock::new(|| {
    MessageParser::new().with_minimal_headers().with_message_ids().header_raw(HeaderName::Date)
});

/// The record, and perhaps a warning.
pub(super) fn parse(raw: &[u8]) -> Result<(Record, Option<&'static str>), String> {
    let mail = Part::of(raw);
    let mut walk = Walk::default();
    let text = walk.mail(&mail, 0)?;
    let key = mail.headers.as_ref().and_then(Message::message_id).unwrap_or_default().to_owned();
    let claims = Map::from_iter((!key.is_empty()).then(|| ("message_id".into(), (&*key).into())));
    let garbled =
        "some of the mail is not in the character set that it names, and is kept as U+FFFD";
    let warning = walk.warning.or(text.contains('\u{fffd}').then_some(garbled));
    Ok((Record { key, ..Record::new("mail", text, claims) }, warning))
}

struct Part<'a> {
    headers: Option<Message<'a>>,
    body: &'a [u8],
}

impl<'a> Part<'a> {
    fn of(raw: &'a [u8]) -> Self {
        let headers = PARSER.parse_headers(raw.get(..HEADER_BYTES).unwrap_or(raw));
        let last = headers.as_ref().and_then(|headers| headers.headers().last());
        let end = last.map_or(0, |last| last.offset_end as usize);
        let (head, body) = raw.split_at_checked(end).unwrap_or((raw, &[]));
        let headers = match with_utf8_words(head) {
            Some(head) => PARSER.parse_headers(&head).map(Message::into_owned),
            None => headers,
        };
        Self { headers, body: body.strip_prefix(b"\n").unwrap_or(body) }
    }

    fn content_type(&self) -> (&str, &str) {
        let given = self.headers.as_ref().and_then(Message::content_type);
        given.map_or(("text", "plain"), |it| (it.ctype(), it.subtype().unwrap_or_default()))
    }

    fn attribute(&self, name: &str) -> Option<&str> {
        self.headers.as_ref()?.content_type()?.attribute(name)
    }

    fn is_attached(&self) -> bool {
        let disposition = self.headers.as_ref().and_then(Message::content_disposition);
        disposition.is_some_and(|it| it.is_attachment())
    }

    /// `None` if its transfer encoding is broken.
    fn decoded(&self) -> Option<Cow<'a, [u8]>> {
        let encoding = self.headers.as_ref().and_then(Message::content_transfer_encoding);
        match encoding.map(str::to_ascii_lowercase).as_deref() {
            Some("base64") => base64_decode(self.body).map(Cow::Owned),
            Some("quoted-printable") => quoted_printable_decode(self.body).map(Cow::Owned),
            _ => Some(self.body.into()),
        }
    }

    fn heading(&self) -> String {
        let Some(mail) = &self.headers else { return String::new() };
        let fields = [
            ("From", mail.from().map(addresses)),
            ("Reply-To", mail.reply_to().map(addresses)),
            ("To", mail.all_to().map(addresses).reduce(|all, more| all + ", " + &more)),
            ("Cc", mail.all_cc().map(addresses).reduce(|all, more| all + ", " + &more)),
            ("Bcc", mail.all_bcc().map(addresses).reduce(|all, more| all + ", " + &more)),
            ("Date", mail.header_raw("Date").map(date::normalized)),
            ("Subject", mail.subject().map(str::to_owned)),
        ];
        let given = fields.into_iter().filter_map(|(name, value)| Some((name, one_line(&value?))));
        given.map(|(name, value)| format!("{name}: {value}\n")).collect()
    }
}

#[derive(Default)]
struct Walk {
    parts: usize,
    warning: Option<&'static str>,
}

/// What a mail's parts come to.
#[derive(Default)]
struct Content {
    texts: Vec<String>,
    attachments: Vec<String>,
}

impl Walk {
    fn mail(&mut self, mail: &Part<'_>, depth: usize) -> Result<String, String> {
        let heading = mail.heading();
        if heading.is_empty() && depth == 0 {
            return Err("this is no mail: it has no From, To, Date or Subject header".into());
        }
        let Content { texts, attachments } = self.content(mail, depth)?;
        let names = (!attachments.is_empty())
            .then(|| format!("Attachments, not imported: {}", attachments.join(", ")));
        let paragraphs = [heading.trim_end().to_owned()].into_iter().chain(texts).chain(names);
        Ok(Vec::from_iter(paragraphs).join("\n\n"))
    }

    fn content(&mut self, part: &Part<'_>, depth: usize) -> Result<Content, String> {
        self.parts += 1;
        if depth > DEPTH || self.parts > MAIL_PARTS {
            return Err(format!(
                "the mail has over {MAIL_PARTS} parts, or over {DEPTH} levels of them"
            ));
        }
        let text = match (part.content_type(), part.attribute("boundary")) {
            (("multipart", subtype), Some(boundary)) if !split(part.body, boundary).is_empty() => {
                return self.multipart(split(part.body, boundary), subtype, depth);
            }
            (("message", "rfc822" | "global"), _)
                if let Some(Cow::Borrowed(raw)) = part.decoded() =>
            {
                format!("Attached mail:\n{}", self.mail(&Part::of(raw), depth + 1)?)
            }
            (("text", "html"), _) if !part.is_attached() => self.html(part),
            (("text", "plain" | "") | ("multipart", _), _) if !part.is_attached() => {
                let is = |name, value| {
                    part.attribute(name).is_some_and(|it| it.eq_ignore_ascii_case(value))
                };
                let text = self.text(part);
                if is("format", "flowed") {
                    flowed::joined(&text, is("delsp", "yes"))
                } else {
                    text
                }
            }
            ((kind, subtype), _) => {
                let name = part.headers.as_ref().and_then(Message::attachment_name);
                let name = one_line(name.unwrap_or(&format!("{kind}/{subtype}")));
                return Ok(Content { texts: Vec::new(), attachments: vec![name] });
            }
        };
        let text = String::from_iter(text.lines().flat_map(|line| [line.trim_ascii_end(), "\n"]));
        let text = text.trim_start_matches('\n').trim_end().to_owned();
        Ok(Content {
            texts: Vec::from_iter((!text.is_empty()).then_some(text)),
            ..Content::default()
        })
    }

    /// Alternatives come plainest first.
    fn multipart(
        &mut self,
        parts: Vec<&[u8]>,
        subtype: &str,
        depth: usize,
    ) -> Result<Content, String> {
        let mut all = Content::default();
        for raw in parts {
            let one = self.content(&Part::of(raw), depth + 1)?;
            if subtype == "alternative" && !all.texts.is_empty() {
                all.texts =
                    vec![alternatives::merged(all.texts.join("\n\n"), one.texts.join("\n\n"))];
            } else {
                all.texts.extend(one.texts);
            }
            all.attachments.extend(one.attachments);
        }
        Ok(all)
    }

    fn html(&mut self, part: &Part<'_>) -> String {
        let (text, is_cut) = html::to_text(&self.text(part));
        if is_cut {
            self.warning = Some("the mail's HTML ends within markup, whose text is left out");
        }
        text
    }

    fn text(&mut self, part: &Part<'_>) -> String {
        let bytes = part.decoded().unwrap_or_else(|| {
            self.warning = Some("a part of the mail cannot be decoded, and is kept as it stands");
            part.body.into()
        });
        let charset = part.attribute("charset").filter(|name| !is_ascii(name.as_bytes()));
        match charset.and_then(|name| charset_decoder(name.as_bytes())) {
            Some(decode) => decode(&bytes),
            None => String::from_utf8_lossy(&bytes).into_owned(),
        }
    }
}

/// An encoded word's label can end in `*` and a language.
fn is_ascii(label: &[u8]) -> bool {
    let name = label.iter().take_while(|byte| **byte != b'*');
    let name = name.map(|byte| if *byte == b'_' { b'-' } else { byte.to_ascii_lowercase() });
    ASCII.iter().any(|ascii| name.clone().eq(ascii.iter().copied()))
}

/// The headers with their ASCII words labelled as UTF-8, if they have any.
fn with_utf8_words(head: &[u8]) -> Option<Vec<u8>> {
    let mut pieces = Vec::from_iter(head.split(|byte| *byte == b'?'));
    let mut is_changed = false;
    for at in 0..pieces.len() {
        if let Some([[.., b'='], label, [b'Q' | b'q' | b'B' | b'b'], ..]) = pieces.get_mut(at..)
            && is_ascii(label)
        {
            *label = b"utf-8";
            is_changed = true;
        }
    }
    is_changed.then(|| [pieces.join(&b'?').as_slice(), b"\n"].concat())
}

/// The parts between boundary lines, and one more than the limit at most. The last may be cut off.
fn split<'a>(body: &'a [u8], boundary: &str) -> Vec<&'a [u8]> {
    let mut parts = Vec::new();
    let mut start = None;
    let mut at = 0;
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        let tail = line.strip_prefix(b"--").and_then(|it| it.strip_prefix(boundary.as_bytes()));
        if let Some(tail @ (b"" | b"--")) = tail.map(<[u8]>::trim_ascii_end) {
            parts.extend(start.and_then(|start| body.get(start..at)));
            start = Some(at + line.len());
            if tail == b"--" || parts.len() > MAIL_PARTS {
                return parts;
            }
        }
        at += line.len();
    }
    parts.extend(start.and_then(|start| body.get(start..)));
    parts
}

fn addresses(list: &Address<'_>) -> String {
    let written = |one: &Addr<'_>| match (one.name(), one.address()) {
        // A name must not pass for an address, or for two people.
        (Some(name), Some(address)) if name.contains(['@', '<', ',', '"']) => {
            format!("\"{}\" <{address}>", name.replace('"', "'"))
        }
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => address.or(name).unwrap_or_default().to_owned(),
    };
    Vec::from_iter(list.iter().map(written)).join(", ")
}

/// An encoded header can hold line ends, with which it could pass for two.
fn one_line(value: &str) -> String {
    Vec::from_iter(value.split_whitespace()).join(" ")
}
