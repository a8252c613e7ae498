//! Times the simulator's blast beside a bare C loop over the same law, which it compiles with `cc`.
//!
//! `cargo run --release -p permit-sim --example blast-bench [ATTEMPTS]`

use permit_sim::studies::Study;
use permit_sim::{Game, Method, Runner, Strategy};
use std::process::{Command, ExitCode};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const REACH: u32 = 32;
const SEED: u64 = 1;
const ROUNDS: usize = 5;

fn main() -> ExitCode {
    compare().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compare() -> Result<()> {
    let attempts: u64 = (std::env::args().nth(1).map_or(Ok(20_000_000), |word| word.parse()))
        .map_err(|_| "the only argument is the number of attempts")?;
    let threads = std::thread::available_parallelism()?;
    let Study { rules, rates, .. } = Study::paper(attempts, 0);
    let game = Game::new(&rules, rates, Strategy::Blast, REACH);

    let folder = tempfile::tempdir()?;
    let (source, program) = (folder.path().join("bare.c"), folder.path().join("bare"));
    std::fs::write(&source, include_str!("bare.c"))?;
    output_of(Command::new("cc").args(["-O2", "-pthread", "-o"]).args([&program, &source]))?;
    let mut bare = Command::new(program);
    bare.args(
        [rules.quorum, rules.seats, rules.accept_bar, rules.hostile].map(|it| it.to_string()),
    );
    bare.args([rates.catch.to_string(), REACH.to_string(), attempts.to_string()]);
    bare.args([SEED.to_string(), threads.to_string()]);

    let (mut ours, mut theirs, mut promoted) = (Vec::new(), Vec::new(), 0);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        promoted = game
            .sample(&mut Runner::new(SEED, threads, &mut |_, _| {}), attempts, Method::Plain)?
            .hits;
        ours.push(attempts as f64 / start.elapsed().as_secs_f64() / 1e6);
        let start = Instant::now();
        let count: u64 = output_of(&mut bare)?.trim().parse()?;
        theirs.push(attempts as f64 / start.elapsed().as_secs_f64() / 1e6);
        if count != promoted {
            return Err(
                format!("the protocol promoted {promoted}, and the bare loop {count}").into()
            );
        }
    }
    println!("The paper's geometry, reach {REACH}, {attempts} attempts, {threads} threads.");
    println!(
        "Both promoted {promoted}; the solver expects {:.0}.",
        game.solve()?.chance * attempts as f64
    );
    println!("Millions of attempts a second, in {ROUNDS} rounds: median (least to most)");
    let [ours, theirs] =
        [("the protocol", ours), ("bare C loop", theirs)].map(|(name, mut rates)| {
            rates.sort_by(f64::total_cmp);
            let [least, median, most] =
                [0, ROUNDS / 2, ROUNDS - 1].map(|nth| rates.get(nth).copied().unwrap_or_default());
            println!("  {name:12}  {median:6.2} ({least:.2} to {most:.2})");
            median
        });
    println!("The bare loop is {:.1} times as fast.", theirs / ours);
    Ok(())
}

fn output_of(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{name} failed: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}
