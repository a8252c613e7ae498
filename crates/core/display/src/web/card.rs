//! A pane, laid out so that who, where and how much come first.

use super::batch::{self, Batch};
use super::zones::{Part, Zone, ZoneWriter};
use crate::batch::Table;
use crate::canvas::Canvas;
use crate::names::{plain, question, tool_of};
use crate::pane::{draw_blocked, draw_replaced};
use crate::provenance::draw_unusual_name;
use crate::records::Field;
use crate::values::{Shown, Values};
use crate::{Details, definitions, grant_arguments, sharing};
use permit_kernel::{Pane, PaneStatus, PaneValue, Subject};
use serde::Serialize;

/// A pane, as the page lays it out.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Card {
    id: String,
    digest: String,
    day: String,
    age_ms: Option<u64>,
    kind: &'static str,
    question: String,
    /// The tool that would run, if its name may stand among our words.
    tool: Option<String>,
    open: bool,
    /// What accepting it keeps, if an agent asks and there is anything to keep.
    kept: Option<String>,
    /// Whether its values may be answered one by one.
    each: bool,
    body: Vec<Part>,
    values: Vec<CardValue>,
    /// The places of the values that stand outside a batch's table, in the order of showing.
    order: Vec<usize>,
    batch: Option<Batch>,
    /// The arguments that a grant may loosen, if the pane takes one.
    grant: Option<Vec<CardArgument>>,
    /// What the grant allows that it was answered with.
    granted: Vec<Part>,
    sources: Vec<Part>,
    /// What the user last typed, and on which day.
    instruction: Option<(Zone, String)>,
    /// False if any of what the pane decides was cut. It must then not be accepted.
    pub whole: bool,
}

/// One value of a pane.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct CardValue {
    name: String,
    /// Its JSON Pointer, if `name` cannot say where it is.
    place: Option<Zone>,
    r#type: &'static str,
    text: Zone,
    gated: bool,
    fixed: bool,
    /// Whether it says what, and not to whom or how much.
    content: bool,
    /// Whether it says who, where or how much.
    leading: bool,
    /// Whether accepting it leaves a confirmed copy.
    kept: bool,
    reason: String,
    history: Option<String>,
    /// How it stands in the community, and whether the answer is shared.
    community: Option<String>,
    disputed: bool,
    replaces: Vec<Part>,
    records: Vec<CardRecord>,
    /// Why the first record may not be the one, and whether that is cause for alarm.
    doubt: Option<(String, bool)>,
}

/// A record that a value came from. The names of its fields are the source's words too.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct CardRecord {
    caption: String,
    fields: Vec<(Option<Zone>, Zone)>,
}

/// An argument, as the grant that is first offered has it.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct CardArgument {
    keys: Vec<String>,
    name: String,
    free: bool,
    /// The least ceiling that covers it, if it can have one.
    amount: Option<u64>,
}

pub fn card(status: &PaneStatus, details: &Details) -> Card {
    let pane = &status.pane;
    let (words, mut writer) = (Values::of(pane, details), ZoneWriter::for_a_pane());
    let (mut body, mut sources) = (Canvas::recording(), Canvas::recording());
    if let Some(tool) = tool_of(pane) {
        draw_unusual_name(&mut body, 0, tool);
    }
    let kind = match &pane.subject {
        Subject::Call { batch: true, .. } => "batch",
        Subject::Call { .. } => "call",
        Subject::Definitions { server, pinned, offered } => {
            definitions::draw(&mut body, server, pinned, offered);
            "definitions"
        }
        Subject::Blocked { obstacle, .. } => {
            draw_blocked(&mut body, &pane.request, obstacle);
            "blocked"
        }
        Subject::Publish { warnings } => {
            sharing::draw_consent(&mut body, pane, warnings);
            "publish"
        }
        Subject::Keep { .. } => "keep",
        Subject::Release { .. } => "release",
    };
    words.provenance.draw(&mut sources);
    // A consent's value is in its body.
    let listed = pane.values.iter().enumerate().filter(|_| kind != "publish");
    let values: Vec<_> = listed.map(|each| value(&words, each, &mut writer)).collect();
    let table = Table::of(&words);
    let mut order = table.as_ref().map_or(&words.order.places, |table| &table.shared).clone();
    order.retain(|place| *place < values.len());
    let answer = status.decision.as_ref().map(|decision| &decision.answer);
    let granted = answer.and_then(|it| Some(super::grant(pane, it.grant()?, it.left_out())));
    Card {
        id: pane.id.to_string(),
        digest: hex::encode(status.digest.0),
        day: crate::line(&pane.day.0),
        age_ms: details.age_ms,
        kind,
        question: question(pane),
        tool: tool_of(pane).filter(|_| pane.rows() > 0).and_then(plain).map(String::from),
        open: status.is_open(),
        kept: crate::kept(pane),
        each: pane.takes_each(),
        body: writer.parts(body),
        values,
        order,
        batch: table.map(|table| batch::batch(table, &words)),
        grant: arguments(pane, details),
        granted: granted.unwrap_or_default(),
        sources: ZoneWriter::for_a_pane().parts(sources),
        instruction: pane.instruction.as_ref().map(|typed| {
            (ZoneWriter::for_a_pane().zone(&typed.text, None), crate::line(&typed.day.0))
        }),
        whole: writer.is_whole,
    }
}

fn arguments(pane: &Pane, details: &Details) -> Option<Vec<CardArgument>> {
    let offered = pane.default_grant()?;
    let arguments = grant_arguments(pane, details).into_iter().map(|it| CardArgument {
        free: offered.free.contains(&it.argument),
        keys: it.argument.0,
        name: it.name,
        amount: it.amount,
    });
    Some(arguments.collect())
}

/// Records are abridged already, and take nothing from the room of what is decided.
fn record(Shown { caption, fields }: Shown<'_>) -> CardRecord {
    let field = |Field { name, text, highlight }: &Field| {
        let mut writer = ZoneWriter::for_a_pane();
        (name.as_ref().map(|name| writer.zone(name, None)), writer.zone(text, highlight.clone()))
    };
    CardRecord { caption, fields: fields.into_iter().map(field).collect() }
}

fn value(
    words: &Values<'_>,
    (place, value): (usize, &PaneValue),
    writer: &mut ZoneWriter,
) -> CardValue {
    let gated = value.standing.is_gated();
    let mut replaces = Canvas::recording();
    words.provenance.draw_own_source(&mut replaces, value);
    draw_replaced(&mut replaces, words.pane, place);
    CardValue {
        name: words.places.name(place),
        place: words.places.path(value).is_none().then(|| writer.zone(&value.at, None)),
        r#type: value.datum.json_type.name(),
        text: writer.zone(&value.datum.text, None),
        gated,
        fixed: words.order.is_fixed(place),
        content: value.target.as_ref().is_some_and(|target| target.is_content),
        leading: words.order.is_leading(place),
        kept: gated && words.pane.kept_scope(value).is_some(),
        reason: crate::line(&words.reason(place, value)),
        history: gated.then(|| words.history(value).join(" ")),
        community: sharing::standing(words.pane, value),
        disputed: value.listing.as_ref().is_some_and(|listing| listing.disputed),
        replaces: writer.parts(replaces),
        records: words.records(place).into_iter().map(record).collect(),
        doubt: words.doubt(place),
    }
}
