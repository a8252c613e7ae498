//! The same comparison, for the community's protocol.

mod coverage;
mod generate;
mod run;

pub use coverage::Coverage;
pub use generate::generate;
pub use run::Run;

use crate::{Disagreement, Error};

/// How a run of the protocol begins. The driver tells it from the kernel's by this, too.
pub const OPENING: &str = "{\"found\":";

/// Drops events for as long as `judge` still finds a disagreement.
pub fn shrink(
    mut best: Disagreement,
    mut judge: impl FnMut(&Run, &str) -> Result<Option<Disagreement>, Error>,
) -> Result<Disagreement, Error> {
    loop {
        let length = best.inputs.len();
        for place in (1..length).rev() {
            let mut inputs = best.inputs.clone();
            if place < inputs.len() {
                inputs.remove(place);
                let run = Run::replay(&inputs.join("\n"), &mut Coverage::new())?;
                best = judge(&run, &best.source)?.unwrap_or(best);
            }
        }
        if best.inputs.len() == length {
            return Ok(best);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Subject;

    #[test]
    fn a_run_replays_from_its_own_inputs() {
        let run = generate(7, &mut Coverage::new()).unwrap();
        let inputs = str::from_utf8(&run.inputs).unwrap();
        assert!(inputs.starts_with(OPENING));
        assert_eq!(Run::replay(inputs, &mut Coverage::new()).unwrap().steps, run.steps);
    }

    #[test]
    fn shrinking_keeps_only_what_the_disagreement_needs() {
        let judge = |run: &Run, source: &str| {
            let (inputs, steps) = (str::from_utf8(&run.inputs), str::from_utf8(&run.steps));
            let model = steps.unwrap().replace("\"epoch\":2", "\"epoch\":0");
            let subject = Subject::Protocol;
            Ok(Disagreement::find(subject, source, inputs.unwrap(), steps.unwrap(), &model))
        };
        let found = judge(&generate(7, &mut Coverage::new()).unwrap(), "").unwrap().unwrap();
        assert!(found.inputs.len() > 3);
        assert_eq!(shrink(found, judge).unwrap().inputs[1..], ["\"epoch\"", "\"epoch\""]);
    }
}
