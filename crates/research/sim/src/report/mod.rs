//! All the studies at the paper's geometry, as one page and as CSV.

mod claims;
mod page;
mod plots;
mod svg;

pub use claims::{Agreement, Claim};

use crate::studies::{CATCHES, Study};
use crate::{Result, Row, Runner, Strategy, Table, Workload};

/// The paper's longest.
const REACH: u32 = 64;

/// Every study's table, and the comparison with the paper.
pub struct Report {
    study: Study,
    seed: u64,
    pub claims: Vec<Claim>,
    tables: Tables,
}

struct Tables {
    routes: Table,
    strategies: Table,
    quorums: Table,
    bars: Table,
    eviction: Table,
    freezing: Table,
    correlated: Table,
    effort: Table,
    scaling: Table,
}

impl Report {
    pub fn of_the_paper(
        runner: &mut Runner,
        attempts: u64,
        runs: u32,
        most_members: u32,
    ) -> Result<Self> {
        let study = Study::paper(attempts, runs);
        let workload = Workload::default();
        let rates = CATCHES.map(|catch| study.rates.catching(catch));
        // The quick ones go first, so that a bad setting is refused at once.
        let tables = Tables {
            effort: runner.part(0.02, |runner| study.effort(runner, workload, true))?,
            correlated: runner.part(0.05, |runner| study.correlated(runner, None))?,
            freezing: runner.part(0.02, |runner| study.freezing(runner, workload))?,
            eviction: runner.part(0.05, |runner| study.eviction(runner, None))?,
            strategies: runner.part(0.15, |runner| {
                study.strategies(runner, &Strategy::POISONING, &rates, REACH)
            })?,
            quorums: study.quorums()?,
            bars: study.bars()?,
            routes: runner.part(0.7, |runner| study.routes(runner, REACH))?,
            scaling: runner.part(1.0, |runner| study.scaling(runner, most_members))?,
        };
        let claims = claims::all(&study, &tables, runner.attempts)?;
        Ok(Self { study, seed: runner.seed, claims, tables })
    }

    fn all_tables(&self) -> impl Iterator<Item = &Table> {
        plots::sections(&self.tables).into_iter().map(|section| section.table)
    }

    /// Each with its name.
    pub fn files(&self) -> Vec<(String, String)> {
        let paper = self.comparison();
        let tables = self.all_tables().chain([&paper]);
        let tables = tables.map(|table| (format!("{}.csv", table.name), table.csv()));
        [("report.html".into(), page::of(self))].into_iter().chain(tables).collect()
    }

    pub fn comparison(&self) -> Table {
        let row = |claim: &Claim| {
            Row::default()
                .words("quantity", claim.quantity)
                .words("paper", claim.paper)
                .words("ours", &claim.ours)
                .words("verdict", claim.agreement.name())
                .words("remark", &claim.remark)
        };
        Table { name: "paper", note: String::new(), rows: self.claims.iter().map(row).collect() }
    }

    /// How the simulator and the solver bear each other out.
    pub fn cross_check(&self) -> String {
        let samples = self.all_tables().flat_map(Table::samples);
        let samples = Vec::from_iter(samples.filter(|(_, exact)| *exact > 0.0));
        let within =
            |stretch| samples.iter().filter(|(it, exact)| it.is_near(*exact, stretch)).count();
        format!(
            "Of {} simulated chances, {} hold the solver's exact value in their 95% interval, and {} in \
             one twice as wide.",
            samples.len(),
            within(1.0),
            within(2.0)
        )
    }
}
