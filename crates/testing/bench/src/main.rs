//! Measures the `permit` binary beside a bare SQLite commit. `docs/benchmarks.md` gives the method.

mod corpus;
mod measure;
mod peer;

use clap::Parser;
use measure::{Bench, ROWS};
use permit_bench::Result;
use std::io::Write;
use std::path::PathBuf;

#[derive(Parser)]
struct Options {
    /// How many readable blocks each store holds
    #[arg(long, value_delimiter = ',', default_value = "10000,100000")]
    blocks: Vec<usize>,
    /// How often each operation is timed
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// Where to put the stores. It must be on a real disk [default: beside this program]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Act as the upstream server
    #[arg(long, hide = true)]
    upstream: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.upstream {
        return peer::serve_upstream();
    }
    let permit = std::env::current_exe()?.with_file_name("permit");
    let folder = options.folder.unwrap_or_else(|| permit.with_file_name(""));
    let prepare = |blocks: &usize| Bench::prepare(&permit, &folder, *blocks);
    let mut benches = options.blocks.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    // Sizes take turns, so that a noisy spell falls on all of them alike.
    for round in 0..options.samples {
        benches.iter_mut().try_for_each(|bench| bench.sample(round, options.samples))?;
    }
    let columns = benches.into_iter().map(Bench::finish).collect::<Result<Vec<_>>>()?;

    let mut out = std::io::stdout().lock();
    let sizes: String = options.blocks.iter().map(|size| format!(" {size} blocks |")).collect();
    writeln!(out, "| Median |{sizes} Growth |\n|---|{}---|", "---|".repeat(columns.len()))?;
    for row in ROWS {
        let figures: Vec<f64> = columns.iter().filter_map(|all| all.get(row).copied()).collect();
        let cells: String = figures.iter().map(|figure| format!(" {figure:.2} |")).collect();
        let growth = figures.last().zip(figures.first()).map_or(1.0, |(last, first)| last / first);
        writeln!(out, "| {row} |{cells} {growth:.2}× |")?;
    }
    Ok(())
}
