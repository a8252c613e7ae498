//! Members' budgets are renewed at midnight in UTC, which a seeded result must not depend on.

use crate::Result;

pub(super) fn today() -> u64 {
    permit_base::now_ms() / 86_400_000
}

/// Does `work` again if the day changed meanwhile. Only once: work of many hours might never fit.
pub(super) fn within_one<T>(day: impl Fn() -> u64, work: impl Fn() -> Result<T>) -> Result<T> {
    let begun = day();
    let result = work()?;
    if day() == begun { Ok(result) } else { work() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn only_work_that_passed_midnight_is_done_again() {
        let runs = Cell::new(0);
        let work = || Ok(runs.replace(runs.get() + 1));
        assert_eq!(within_one(|| 7, work).unwrap(), 0);
        assert_eq!(within_one(|| runs.get(), work).unwrap(), 2);
    }
}
