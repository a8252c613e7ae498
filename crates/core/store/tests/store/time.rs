//! What falls due, at times that the test chooses.

use crate::writing::*;
use permit_kernel::*;

const HOUR: u64 = 3_600_000;

/// Block `n` is written at hour `n`, under a lease of ten hours.
fn leased() -> Home {
    let mut home = Home::new();
    let settings = Settings { lease_ms: Some(10 * HOUR), ..Settings::default() };
    let policy = Box::new(Policy { settings, ..Policy::default() });
    home.commit(0, vec![change(Entry::Policy, Content::Policy(policy))]).unwrap();
    (1..=9).for_each(|id| home.commit(id * HOUR, vec![typed(id, "tea")]).unwrap());
    home
}

fn lapse_at(home: &mut Home, time_ms: u64) -> Option<u64> {
    match home.store.read(|view| view.due_lapse(time_ms)).unwrap()? {
        Event::Lapse { through } => Some(through.0),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_lapse_covers_exactly_the_blocks_that_are_old_enough() {
    let mut home = leased();
    assert_eq!(lapse_at(&mut home, 11 * HOUR - 1), None);
    for hour in 11..=20 {
        assert_eq!(lapse_at(&mut home, hour * HOUR), Some((hour - 10).min(9)));
    }
}

#[test]
fn no_edit_and_no_clock_set_back_stretches_a_lease() {
    let mut home = leased();
    assert_eq!(lapse_at(&mut home, 0), Some(9));
    let edits = "UPDATE readable SET record = 10 WHERE id < 3; DELETE FROM readable WHERE id = 3";
    home.database().execute_batch(edits).unwrap();
    assert_eq!(lapse_at(&mut home, 14 * HOUR), Some(4));
}

#[test]
fn a_pane_expires_on_time_or_as_soon_as_its_age_cannot_be_shown() {
    let mut home = Home::new();
    home.commit(HOUR, vec![opened("tea")]).unwrap();
    let expires = |home: &mut Home, now| home.store.read(|v| v.due_expiry(now, HOUR)).unwrap();
    assert_eq!(expires(&mut home, 2 * HOUR - 1), None);
    assert_eq!(expires(&mut home, 2 * HOUR), Some(Event::Expire(PaneId(1))));
    home.database().execute_batch("DELETE FROM events").unwrap();
    assert_eq!(expires(&mut home, HOUR), Some(Event::Expire(PaneId(1))));
}
