use permit_differential::{Comparison, Error, QUICK_SEEDS};
use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "\
Usage: permit-differential                    the kept cases and the first seeds of both
       permit-differential seeds FROM TO      the kernel's runs of the seeds FROM to TO - 1
       permit-differential protocol FROM TO   the protocol's runs of those seeds
       permit-differential replay FILE        one case";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let seed = |text: &std::ffi::OsStr| text.to_str()?.parse::<u64>().ok();
    match arguments.as_slice() {
        [] => compare(|comparison| {
            comparison.kept_cases()?;
            comparison.seeds(QUICK_SEEDS)?;
            comparison.protocol_seeds(QUICK_SEEDS)?;
            print!("Kernel\n{}", comparison.coverage());
            print!("Protocol\n{}", comparison.protocol_coverage());
            comparison.require_coverage()
        }),
        [command, from, to]
            if (command == "seeds" || command == "protocol")
                && let (Some(from), Some(to)) = (seed(from), seed(to))
                && from < to =>
        {
            compare(|comparison| {
                if command == "seeds" {
                    comparison.seeds(from..to)?;
                    print!("{}", comparison.coverage());
                } else {
                    comparison.protocol_seeds(from..to)?;
                    print!("{}", comparison.protocol_coverage());
                }
                print!("Seeds {from} to {to}: ");
                Ok(())
            })
        }
        [command, file] if command == "replay" => {
            compare(|comparison| comparison.case(Path::new(file)))
        }
        _ => {
            eprintln!("{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn compare(work: impl FnOnce(&mut Comparison) -> Result<(), Error>) -> ExitCode {
    let steps = Comparison::start().and_then(|mut comparison| match work(&mut comparison) {
        Ok(()) => Ok(comparison.steps()),
        Err(Error::Disagreement(found)) => Err(Error::Disagreement(comparison.shrink(found)?)),
        Err(failure) => Err(failure),
    });
    match steps {
        Ok(steps) => {
            println!("{steps} steps agree.");
            ExitCode::SUCCESS
        }
        Err(failure) => {
            eprintln!("{failure}");
            ExitCode::FAILURE
        }
    }
}
