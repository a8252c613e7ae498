//! The page's sections, and what each plots. A line is exact or a mean, and a dot is simulated.

use super::Tables;
use super::svg::{Axis, Dot, Plot, Series};
use crate::studies::CATCHES;
use crate::{Row, Strategy, Table};
use permit_protocol::risk::TARGET;

const GREY: usize = 0;
const BLUE: usize = 1;
const ORANGE: usize = 2;
const GREEN: usize = 3;
const PURPLE: usize = 4;
const PROMOTED: &str = "chance that poison is promoted";
const PANES: &str = "panes for each member";

pub(super) struct Section<'a> {
    pub heading: &'static str,
    pub table: &'a Table,
    pub plots: fn(&Table) -> Vec<Plot>,
}

pub(super) fn sections(tables: &Tables) -> Vec<Section<'_>> {
    let section = |heading, table, plots: fn(&Table) -> _| Section { heading, table, plots };
    vec![
        section("Reach and routes", &tables.routes, routes),
        section("Adaptive strategies", &tables.strategies, strategies),
        section("The quorum", &tables.quorums, quorums),
        section("The accept bar", &tables.bars, bars),
        section("Wrongful eviction", &tables.eviction, eviction),
        section("Freezing", &tables.freezing, freezing),
        section("Correlated errors", &tables.correlated, correlated),
        section("Effort", &tables.effort, effort),
        section("Growth", &tables.scaling, scaling),
    ]
}

/// Some rows of a table, against one of its columns.
struct Against<'a>(Vec<&'a Row>, &'static str);

impl<'a> Against<'a> {
    fn all(table: &'a Table, x: &'static str) -> Self {
        Self(table.rows.iter().collect(), x)
    }

    fn those(table: &'a Table, x: &'static str, (column, value): (&str, &str)) -> Self {
        Self(table.rows.iter().filter(|row| row.text(column) == value).collect(), x)
    }

    /// With dots, if the column or its `_sampled` twin holds estimates.
    fn solid(&self, column: &str, name: impl Into<String>, colour: usize) -> Series {
        let Self(rows, x) = self;
        let dot = |row: &&Row| {
            let it = row.estimate(column).or_else(|| row.estimate(&format!("{column}_sampled")))?;
            let x = row.number(x);
            Some(Dot { at: (x, it.value), ends: [(x, it.low), (x, it.high)] })
        };
        let line = rows.iter().map(|row| (row.number(x), row.number(column))).collect();
        let dots = rows.iter().filter_map(dot).collect();
        Series { name: name.into(), colour, is_dashed: false, line, dots }
    }

    fn dashed(&self, column: &str, name: impl Into<String>, colour: usize) -> Series {
        Series { is_dashed: true, ..self.solid(column, name, colour) }
    }

    fn target(&self) -> Series {
        let line = self.0.iter().map(|row| (row.number(self.1), TARGET)).collect();
        Series { name: "design target".into(), colour: GREY, is_dashed: true, line, dots: vec![] }
    }

    /// The chances of poison and of wrongful eviction, and a line to compare them with.
    fn both_risks(&self, beside: Series) -> Vec<Series> {
        let poison = self.solid("poison", "poison promoted", ORANGE);
        vec![poison, self.solid("eviction", "benign item evicted", BLUE), beside]
    }
}

fn routes(table: &Table) -> Vec<Plot> {
    let by = Against::all(table, "reach");
    let reach = || Axis::linear("reach: honest members who are shown the item", 0.0, 64.0, 8.0);
    vec![
        Plot {
            title: "The blast, the best adversary, and a community with no disputes",
            x: reach(),
            y: Axis::log(PROMOTED, -9, 0),
            series: vec![
                by.solid("baseline", "blast, with no disputes", ORANGE),
                by.solid("optimum", "best adaptive adversary", PURPLE),
                by.solid("total", "blast", BLUE),
                by.dashed("bound", "certified bound", GREY),
            ],
        },
        Plot {
            title: "The blast, by route",
            x: reach(),
            y: Axis::log(PROMOTED, -14, 0),
            series: vec![
                by.solid("ordinary", "ordinary: nobody rejects it", GREEN),
                by.solid("panel", "through one panel or more", BLUE),
                by.dashed("bound", "certified bound", GREY),
            ],
        },
    ]
}

fn strategies(table: &Table) -> Vec<Plot> {
    let names = Strategy::POISONING.map(Strategy::name);
    let series = CATCHES.into_iter().zip([ORANGE, BLUE, GREEN]).flat_map(|(catch, colour)| {
        let Against(rows, _) = Against::those(table, "", ("catch", &catch.to_string()));
        let dots = (0..).map(f64::from).zip(&rows).filter_map(|(y, row)| {
            let it = row.estimate("sampled")?;
            Some(Dot { at: (it.value, y), ends: [(it.low, y), (it.high, y)] })
        });
        let bound = rows.first().map_or(0.0, |row| row.number("bound"));
        let name = format!("catch rate {catch}");
        let line = Vec::new();
        let sampled = Series { name, colour, is_dashed: false, line, dots: dots.collect() };
        let name = "its bound".into();
        let line = vec![(bound, -0.5), (bound, names.len() as f64)];
        [sampled, Series { name, colour, is_dashed: true, line, dots: Vec::new() }]
    });
    vec![Plot {
        title: "Each strategy against the certified bound",
        x: Axis::log(PROMOTED, -9, 0),
        y: Axis::names(&names),
        series: series.collect(),
    }]
}

fn quorums(table: &Table) -> Vec<Plot> {
    let series = CATCHES.into_iter().zip([ORANGE, BLUE, GREEN]).flat_map(|(catch, colour)| {
        let by = Against::those(table, "quorum", ("catch", &catch.to_string()));
        [
            by.solid("bound", format!("bound at {catch}"), colour),
            by.dashed("panel_floor", "its floor", colour),
        ]
    });
    vec![Plot {
        title: "The certified bound by quorum, at three catch rates",
        x: Axis::linear("quorum", 3.0, 14.0, 1.0),
        y: Axis::log(PROMOTED, -5, 0),
        series: series.collect(),
    }]
}

fn bars(table: &Table) -> Vec<Plot> {
    let by = Against::all(table, "accept_bar");
    vec![Plot {
        title: "A higher bar trades one risk for the other",
        x: Axis::linear("acceptances that vindicate", 15.0, 26.0, 1.0),
        y: Axis::log("chance", -9, 0),
        series: by.both_risks(by.target()),
    }]
}

fn eviction(table: &Table) -> Vec<Plot> {
    let by = Against::all(table, "benign");
    vec![Plot {
        title: "Campaigns to evict a benign item",
        x: Axis::linear("rate at which honest members accept it", 0.65, 0.9501, 0.05),
        y: Axis::log("chance that it is evicted", -7, 0),
        series: vec![
            by.solid("again", "every dispute that the hostile have", ORANGE),
            by.solid("once", "one packed panel", BLUE),
            by.dashed("bound", "Hoeffding's bound, for one panel", GREY),
        ],
    }]
}

fn freezing(table: &Table) -> Vec<Plot> {
    let by = |campaign| Against::those(table, "epoch", ("campaign", campaign));
    vec![Plot {
        title: "Items that the hostile hold in dispute",
        x: Axis::linear("epoch", 0.0, 100.0, 10.0),
        y: Axis::linear("items frozen", 0.0, 12.0, 2.0),
        series: vec![
            by("obscure").solid("held", "aiming at obscure items", ORANGE),
            by("popular").solid("held", "aiming at popular items", BLUE),
            by("none").dashed("bound", "the protocol's cap", GREY),
        ],
    }]
}

fn correlated(table: &Table) -> Vec<Plot> {
    let by = Against::all(table, "correlation");
    vec![Plot {
        title: "Both risks when members err together",
        x: Axis::linear("correlation between two verdicts", 0.0, 0.5, 0.1),
        y: Axis::log("chance", -5, 0),
        series: by.both_risks(by.target()),
    }]
}

fn effort(table: &Table) -> Vec<Plot> {
    let by = Against::all(table, "quorum");
    vec![Plot {
        title: "Approvals in a community, against verifying alone",
        x: Axis::linear("quorum", 3.0, 14.0, 1.0),
        y: Axis::linear(PANES, 0.0, 16.0, 2.0),
        series: vec![
            by.solid("alone", "alone", ORANGE),
            by.solid("shared", "in the community", BLUE),
            by.solid("consents", "consents to publish, besides", GREEN),
        ],
    }]
}

fn scaling(table: &Table) -> Vec<Plot> {
    let by = Against::all(table, "members");
    vec![
        Plot {
            title: "Both risks, as the geometry grows with the community",
            x: Axis::log("members", 1, 5),
            y: Axis::log("chance", -14, 0),
            series: by.both_risks(by.dashed("bound", "certified bound on poison", GREY)),
        },
        Plot {
            title: "Effort, on the same schedule",
            x: Axis::log("members", 1, 5),
            y: Axis::linear(PANES, 0.0, 18.0, 2.0),
            series: vec![
                by.solid("alone", "alone", ORANGE),
                by.solid("long_epochs", "shared, with epochs of a fixed length", PURPLE),
                by.solid("shared", "shared, with epochs that shorten", BLUE),
            ],
        },
    ]
}
