//! The report as one HTML page, with no script and nothing to fetch.

use super::plots::{Section, sections};
use super::{Agreement, Claim, Report};
use crate::{Strategy, Table};
use permit_protocol::Rules;

const STYLE: &str = include_str!("style.css");

pub(super) fn of(report: &Report) -> String {
    let Rules { quorum, pools, seats, accept_bar, hostile, hostile_seats, .. } = report.study.rules;
    let sections = String::from_iter(sections(&report.tables).iter().map(section));
    let claims = String::from_iter(report.claims.iter().map(claim));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>The risk of a PerMIT community</title>\n<style>\n{STYLE}</style>\n<main>\n\
         <h1>The risk of a PerMIT community</h1>\n\
         <p>The paper's geometry: a quorum of {quorum} from {pools} pools, and {accept_bar} of {seats} seats to \
         vindicate. Of {hostile} hostile identities, {hostile_seats} sits on a panel. Unless a plot says otherwise, {}.</p>\n\
         <p>Our figures come from the protocol code that servers and members run, by an exact solver and by \
         simulation from seed {}. {}</p>\n\
         <h2>The paper's figures beside ours</h2>\n\
         <p><b>{}.</b> A figure <i>agrees</i> if ours rounds to it, and is <i>close</i> if the paper sampled it and \
         came within 15%. The paper's figures are from a summary of it.</p>\n\
         <div class=\"wide\" tabindex=\"0\"><table class=\"claims\">\n\
         <tr><th>Quantity<th>Paper<th>Ours<th>Verdict</tr>\n{claims}</table></div>\n\
         <p>In the plots, a line of chances is exact, and a dot is simulated. Each dot has a bar for its 95% \
         interval, which is mostly too short to see.</p>\n{sections}</main>\n</html>\n",
        report.study.rates.in_words(),
        report.seed,
        report.cross_check(),
        report.verdicts(),
    )
}

impl Report {
    /// How many of the paper's figures have each verdict.
    pub fn verdicts(&self) -> String {
        let counted = Agreement::ALL.map(|agreement| {
            let count = self.claims.iter().filter(|claim| claim.agreement == agreement).count();
            format!("{}: {count}", agreement.name())
        });
        format!("Of {} claims, {}", self.claims.len(), counted.join("; "))
    }
}

fn claim(claim: &Claim) -> String {
    let [quantity, remark, paper, ours] =
        [claim.quantity, &claim.remark, claim.paper, &claim.ours].map(escaped);
    let verdict = claim.agreement.name();
    format!(
        "<tr><td>{quantity}<small>{remark}</small><td>{paper}<td>{ours}<td class=\"verdict {}\">{verdict}</tr>\n",
        verdict.replace(' ', "-")
    )
}

fn section(Section { heading, table, plots }: &Section) -> String {
    let name = table.name;
    let plots =
        plots(table).into_iter().enumerate().map(|(nth, plot)| plot.html(&format!("{name}-{nth}")));
    let glossary = if name == "strategies" { glossary() } else { String::new() };
    format!(
        "<section id=\"{name}\">\n<h2>{heading}</h2>\n{}<p class=\"note\">{}</p>\n{glossary}\
         <details><summary>The numbers, as in {name}.csv</summary>\
         <div class=\"wide\" tabindex=\"0\"><table class=\"numbers\">\n{}</table></div></details>\n</section>\n",
        String::from_iter(plots),
        prose(&table.note),
        rows(table)
    )
}

fn glossary() -> String {
    let entry = |it: Strategy| format!("<dt>{}<dd>{}\n", it.name(), escaped(it.summary()));
    format!("<dl>\n{}</dl>\n", Strategy::POISONING.map(entry).concat())
}

fn rows(table: &Table) -> String {
    let row = |(nth, cells): (usize, Vec<(String, bool)>)| {
        let tag = if nth == 0 { "th" } else { "td" };
        let cells = cells.into_iter().map(|(text, is_words)| {
            format!("<{tag}{}>{}", if is_words { " class=\"words\"" } else { "" }, escaped(&text))
        });
        format!("<tr>{}</tr>\n", String::from_iter(cells))
    };
    table.grid().into_iter().enumerate().map(row).collect()
}

/// Backticks mark a name.
fn prose(text: &str) -> String {
    let part = |(nth, part)| {
        if nth % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) }
    };
    text.split('`').enumerate().map(part).collect()
}

pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
