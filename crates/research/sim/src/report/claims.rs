//! The paper's figures beside ours. Only the paper's are stored, and each verdict is worked out.

use super::Tables;
use crate::studies::Study;
use crate::{Game, Result, Row, Strategy, Table, one_dispute_law};
use permit_protocol::risk::{Figures, TARGET, format_chance};

/// How far a figure that the paper sampled may be from the exact one. It gives no intervals.
const SAMPLING: f64 = 0.15;

/// One of the paper's figures or statements, beside our result.
#[derive(Debug, Clone)]
pub struct Claim {
    pub quantity: &'static str,
    pub paper: &'static str,
    pub ours: String,
    pub agreement: Agreement,
    pub remark: String,
}

/// How our result compares with the paper's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    /// To the paper's last digit.
    Agrees,
    /// The paper sampled it, and came within 15%.
    Close,
    Differs,
    /// The paper's setting is not known.
    Incomparable,
}

impl Agreement {
    pub const ALL: [Self; 4] = [Self::Agrees, Self::Close, Self::Differs, Self::Incomparable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::Close => "close",
            Self::Differs => "differs",
            Self::Incomparable => "not comparable",
        }
    }
}

impl Claim {
    /// `paper` is a number, with the digits that the paper gives.
    fn figure(quantity: &'static str, paper: &'static str, ours: f64) -> Self {
        let theirs: f64 = paper.parse().unwrap_or(f64::NAN);
        let digits = paper.chars().take_while(|it| *it != 'e').filter(char::is_ascii_digit).count();
        let rounded = |value: f64| format!("{value:.*e}", digits.saturating_sub(1));
        let shown = match ours {
            _ if ours < 0.1 => format!("{ours:.6e}"),
            _ if ours.fract() == 0.0 => ours.to_string(),
            _ => format!("{ours:.*}", if ours < 10.0 { 3 } else { 2 }),
        };
        Self::statement(quantity, paper, shown, rounded(ours) == rounded(theirs))
    }

    fn sampled(quantity: &'static str, paper: &'static str, ours: f64) -> Self {
        let gap = (paper.parse().unwrap_or(f64::NAN) / ours - 1.0).abs();
        let mut claim = Self::figure(quantity, paper, ours);
        if claim.agreement == Agreement::Differs && gap <= SAMPLING {
            claim.agreement = Agreement::Close;
        }
        claim.noting(format!(
            "The paper's is sampled, and is {:.0}% from ours, which is exact.",
            100.0 * gap
        ))
    }

    fn statement(quantity: &'static str, paper: &'static str, ours: String, holds: bool) -> Self {
        let agreement = if holds { Agreement::Agrees } else { Agreement::Differs };
        Self { quantity, paper, ours, agreement, remark: String::new() }
    }

    fn apart(quantity: &'static str, paper: &'static str, ours: String, why: &str) -> Self {
        Self { quantity, paper, ours, agreement: Agreement::Incomparable, remark: why.into() }
    }

    fn noting(self, remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..self }
    }
}

pub(super) fn all(study: &Study, tables: &Tables, attempts: u64) -> Result<Vec<Claim>> {
    let cost = Claim::apart(
        "Cost of the rare-event runs",
        "5e9 attempts, over 50 hours",
        format!("{:.1e} attempts", attempts as f64),
        "For this whole page. The solver needs none, and importance sampling few.",
    );
    Ok([blast(study, &tables.routes)?, adaptive(study, tables)?, growth(study, tables), vec![cost]]
        .concat())
}

fn blast(study: &Study, routes: &Table) -> Result<Vec<Claim>> {
    let figures = Figures::of(&study.rules, study.rates)?;
    let reach = |row: Option<&Row>| row.map_or(f64::NAN, |row| row.number("reach"));
    let opens = reach(routes.rows.iter().find(|row| row.number("panel") > 0.0));
    let peak =
        reach(routes.rows.iter().max_by(|a, b| a.number("total").total_cmp(&b.number("total"))));
    let at = |reach: f64, column| find(routes, &[("reach", reach)], column);
    let total = |reach| format!("{:.6e}", at(reach, "total"));
    let baseline = at(64.0, "baseline");
    Ok(vec![
        Claim::figure("Certified bound, per attempt", "8.96e-3", figures.poison_bound),
        Claim::figure("Panel floor", "8.3e-3", figures.panel_floor),
        Claim::figure("Blast: the reach at which the panel route opens", "21", opens).noting(
            format!(
                "The total is {} just before it, and {} there.",
                total(opens - 1.0),
                total(opens)
            ),
        ),
        Claim::figure("Blast: the reach of the peak", "32", peak)
            .noting(format!("The total there is {}.", total(peak))),
        Claim::figure(
            "Blast at reach 64, by the one-dispute formula",
            "1.057e-14",
            one_dispute_law(&study.rules, study.rates.catch, 64),
        ),
        Claim::sampled("Blast at reach 64, all disputes", "8.0e-6", at(64.0, "total")),
        Claim::statement(
            "With no disputes, promotion as reach grows",
            "nears certainty",
            format!("{baseline:.8} at reach 64"),
            baseline > 0.99,
        ),
    ])
}

fn adaptive(study: &Study, tables: &Tables) -> Result<Vec<Claim>> {
    let solve = |strategy| Game::new(&study.rules, study.rates, strategy, 12).solve();
    let blast = solve(Strategy::Blast)?;
    let stopping = solve(Strategy::StopAtRejection)?;
    let most = |over: &str, under: &str| {
        let scripted = tables
            .strategies
            .rows
            .iter()
            .filter(|row| row.text("strategy") != Strategy::Optimal.name());
        let shares = scripted.map(|row| row.number(over) / row.number(under));
        shares.fold(0.0, f64::max)
    };
    let of_optimum = most("exact", "optimum");
    let of_bound = most("optimum", "bound");
    let bound = |quorum| {
        find(&tables.quorums, &[("catch", study.rates.catch), ("quorum", quorum)], "bound")
    };
    Ok(vec![
        Claim::sampled(
            "Stopping at the first rejection, at reach 12: times the blast's success",
            "42.8",
            stopping.chance / blast.chance,
        ),
        Claim::figure("The same: times less exposure", "7.2", blast.exposure / stopping.exposure),
        Claim::statement(
            "Adaptive strategies, at catch rates of 0.5, 0.6 and 0.7",
            "nine, all under the bound",
            format!("the optimum reaches {:.2}% of it", 100.0 * of_bound),
            of_bound <= 1.0 && of_optimum <= 1.0 + 1e-9,
        )
        .noting(format!(
            "The best of our strategies reaches {:.2}% of the optimum.",
            100.0 * of_optimum
        )),
        Claim::figure(
            "Times that the bound falls, from quorum 3 to 14",
            "58",
            bound(3.0) / bound(14.0),
        )
        .noting("Ours is at the geometry above. The paper's summary gives none for this figure."),
    ])
}

fn growth(study: &Study, Tables { bars, correlated, effort, scaling, .. }: &Tables) -> Vec<Claim> {
    let at_the_bar = |column| find(bars, &[("accept_bar", study.rules.accept_bar.into())], column);
    let poison = at_the_bar("poison");
    let eviction = at_the_bar("eviction");
    let over = correlated.rows.iter().find(|row| row.number("poison") > TARGET);
    let effort = |quorum: f64, column| find(effort, &[("quorum", quorum)], column);
    let quorum = f64::from(study.rules.quorum);
    let workload = "The paper's summary gives no workload. Ours was not tuned to match.";
    let change = |table: &Table, column: &str, show: fn(f64) -> String| {
        let [first, last] = [table.rows.first(), table.rows.last()]
            .map(|row| row.map_or(f64::NAN, |row| row.number(column)));
        format!("{} to {}", show(first), show(last))
    };
    let ends = |column: &str| {
        [scaling.rows.first(), scaling.rows.last()].map(|row| row.map(|row| row.number(column)))
    };
    let falls = |column| matches!(ends(column), [Some(first), Some(last)] if last < first);
    let rises = |column| correlated.rows.is_sorted_by_key(|row| row.number(column));
    let panes = |value: f64| format!("{value:.1}");
    vec![
        Claim::statement(
            "Both risks, with 20 of 31 seats as the bar",
            "under 1e-2",
            format!("{} and {}", format_chance(poison), format_chance(eviction)),
            poison.max(eviction) < TARGET,
        )
        .noting(format!("For independent members, and a benign rate of {}, which is ours.", study.rates.benign)),
        Claim::statement(
            "Correlated errors",
            "raise both risks",
            format!("{}, and {}", change(correlated, "poison", format_chance), change(correlated, "eviction", format_chance)),
            rises("poison") && rises("eviction"),
        )
        .noting(over.map_or_else(String::new, |row| {
            format!("Poison is over 1e-2 at a correlation of {} already.", row.text("correlation"))
        })),
        Claim::apart(
            "Approvals saved for each of 120 users",
            "2.36 (38%)",
            format!("{:.2} ({:.0}%)", effort(quorum, "saved"), effort(quorum, "percent_saved")),
            workload,
        ),
        Claim::apart(
            "Approvals added, from quorum 3 to 14",
            "0.64",
            format!("{:.2}", effort(14.0, "shared") - effort(3.0, "shared")),
            workload,
        ),
        Claim::statement(
            "As a community grows",
            "both risks fall, and effort does not rise",
            format!("poison {}; panes {}", change(scaling, "poison", format_chance), change(scaling, "shared", panes)),
            ["poison", "eviction", "shared"].into_iter().all(falls),
        )
        .noting(format!(
            "From 12 to 100,000 members, on our schedule, if epochs shorten. If they do not, panes go from {}.",
            change(scaling, "long_epochs", panes)
        )),
    ]
}

fn find(table: &Table, keys: &[(&str, f64)], column: &str) -> f64 {
    let row =
        table.rows.iter().find(|row| keys.iter().all(|(key, value)| row.number(key) == *value));
    row.map_or(f64::NAN, |row| row.number(column))
}
