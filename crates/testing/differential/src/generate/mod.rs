//! Seeded runs. A run is a setup and then short stories, each a likely order of moves, with other
//! moves in between. Moves look at the kernel's state only to choose inputs that are mostly valid.

mod agent;
mod conversations;
mod fitting;
mod grants;
mod keeping;
mod limits;
mod others;
mod owner;
mod rng;
mod round_trips;
mod servers;
mod sharing;
mod themes;
mod values;

use crate::input::Input;
use crate::world::Memory;
use permit_kernel::{Event, Job, Next, Operation, PaneId, Reading};
pub use rng::Rng;
use std::collections::VecDeque;

/// `None` if there is nothing to make the move on.
type Move = fn(&mut Generator, &Memory) -> Option<Event>;

/// Each with its weight.
type Stories = &'static [(usize, &'static [Move])];

use Generator as G;

#[rustfmt::skip]
const STORIES: Stories = &[
    (12, &[G::call, G::decide, G::collect, G::returned]),
    (6, &[G::call, G::decide, G::collect, G::collect, G::returned, G::collect, G::repeat]),
    (6, &[G::call_on_known, G::decide, G::collect, G::returned]),
    (6, &[G::call_on_known, G::wait_out, G::decide, G::disturb, G::repeat, G::returned]),
    (3, &[G::call, G::decide, G::offer, G::accept, G::repeat, G::returned]),
    (3, &[G::call, G::decide, G::disturb, G::decide, G::repeat, G::repeat]),
    (8, &[G::list_mail, G::returned, G::query_path, G::answered, G::read_mail, G::round_trip,
        G::collect, G::returned]),
    (2, &[G::list_mail, G::round_trip, G::configure, G::round_trip, G::collect]),
    (8, &[G::query, G::answered, G::confirm, G::small_answer, G::decide, G::collect]),
    (3, &[G::confirm, G::small_answer, G::collect, G::repeat, G::small_answer, G::collect]),
    (6, &[G::query_list, G::answered, G::map, G::decide, G::collect, G::returned]),
    (4, &[G::pasted, G::show, G::confirm, G::decide, G::collect, G::collect]),
    (4, &[G::remember, G::review, G::decide, G::collect, G::recall]),
    (4, &[G::deposit, G::deposit, G::deposit, G::review, G::decide, G::recall]),
    (2, &[G::deposit, G::review, G::review, G::forget_replaced, G::accept, G::restore]),
    (2, &[G::deposit_item, G::review, G::accept, G::publish, G::decide, G::collect]),
    (2, &[G::publish, G::publish, G::disturb, G::small_answer, G::decide, G::publish]),
    (2, &[G::pin, G::pin, G::forget, G::retyped, G::recall_pinned]),
    (1, &[G::retyped, G::call_on_message]),
    (1, &[G::confirm, G::accept, G::pin_and_lapse, G::recall_pinned]),
    (3, &[G::query_list, G::answered, G::confirm_for_tool, G::accept_most, G::call_on_known]),
    (2, &[G::offer, G::offer, G::decide, G::offer]),
    (2, &[G::typed, G::call_on_message, G::recall]),
    (6, &[G::heard, G::call_on_message, G::wait_out, G::accept_most, G::disturb, G::repeat,
        G::returned]),
    (10, &[G::call_to_keep, G::accept_most, G::collect, G::call_on_kept, G::recall]),
    (4, &[G::query_list, G::answered, G::map_to_keep, G::accept_most, G::call_on_kept]),
    (2, &[G::forget, G::recall, G::restore]),
    (2, &[G::list_mail, G::returned, G::read_part, G::round_trip, G::collect, G::returned]),
    (3, &[G::query_list, G::answered, G::map_on_field]),
    (2, &[G::call_with_digits, G::decide, G::collect, G::returned]),
    (3, &[G::remember_all, G::decide, G::collect, G::collect, G::recall]),
    (2, &[G::query_list, G::answered, G::map_to_grant, G::leave_out, G::collect, G::returned]),
    (3, &[G::call_to_grant, G::always, G::collect, G::call_like_grant, G::consult_grants,
        G::collect, G::returned]),
    (5, &[G::call_to_grant, G::wait_out, G::accept_most, G::run_accepted, G::race, G::race,
        G::race, G::race]),
    (2, &[G::call_on_message, G::accept_most, G::disturb, G::run_accepted, G::race, G::repeat]),
    (1, &[G::query_list, G::answered, G::map_to_grant, G::leave_out, G::run_accepted, G::race]),
];

#[rustfmt::skip]
const ASIDES: &[(usize, &[Move])] = &[
    (4, &[G::call, G::recall, G::show, G::remember, G::confirm, G::map, G::repeat, G::heard]),
    (3, &[G::decide, G::collect, G::returned, G::answered, G::query, G::review]),
    (1, &[G::typed, G::call_on_kept]),
    (5, &[G::forget, G::restore, G::lapse, G::evict, G::expire, G::unanswered, G::abandon, G::day]),
    (2, &[G::configure, G::offer, G::notice, G::pasted, G::small_answer, G::round_trip]),
    (1, &[G::deposit, G::retyped, G::pin, G::recall_pinned, G::deposit_item, G::publish]),
    (2, &[G::consult_grants, G::end_grant, G::run_accepted, G::always, G::leave_out, G::schema]),
];

/// Makes the inputs of one run, from its seed.
pub struct Generator {
    rng: Rng,
    /// Inputs that come next, whatever the state.
    script: VecDeque<Input>,
    /// The only stories of a run that has a theme.
    theme: Option<Stories>,
    story: &'static [Move],
    moves_left: usize,
    /// What the kernel has asked for so far. A job comes with its number of calls.
    jobs: Vec<(Job, usize)>,
    readings: Vec<Reading>,
    /// The pane that the kernel last said to wait on.
    pane: Option<PaneId>,
    /// The operations that had to wait.
    waiting: Vec<Operation>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng(seed);
        let theme = themes::stories(seed);
        let (script, moves_left) = match limits::script(seed) {
            Some(script) => (script, 10),
            None if theme.is_some() => (rng.themed_setup(), 40 + rng.below(160)),
            None => (rng.setup(), 40 + rng.below(160)),
        };
        let mut script: VecDeque<_> = script.into_iter().map(Input::Event).collect();
        script.extend(rng.maybe(50, Rng::listings));
        if seed % 64 == 63 {
            script.extend(limits::crowd().map(Input::Event));
        }
        let (jobs, readings, waiting) = Default::default();
        Self { rng, script, theme, story: &[], moves_left, jobs, readings, pane: None, waiting }
    }

    pub fn next(&mut self, memory: &Memory) -> Option<Input> {
        if let Some(input) = self.script.pop_front() {
            return Some(input);
        }
        self.moves_left = self.moves_left.checked_sub(1)?;
        if self.rng.percent(3) {
            return Some(self.rng.conversation(memory));
        }
        if self.rng.percent(4) {
            return Some(self.change_world());
        }
        loop {
            let event = self.next_move().and_then(|chosen| chosen(self, memory));
            if let Some(event) = event {
                return Some(Input::Event(event));
            }
            if let Some(input) = self.script.pop_front() {
                return Some(input);
            }
        }
    }

    /// Notes what the kernel asked for, so that later moves can answer it.
    pub fn follow(&mut self, memory: &Memory, event: &Event, next: &Next) {
        match next {
            Next::Run(permit) => self.jobs.push((permit.job.clone(), permit.calls.len())),
            Next::Read(reading) => self.readings.push(reading.clone()),
            Next::Stored(id) => self.list_message(memory, event, *id),
            Next::Wait(pane) => {
                self.pane = Some(*pane);
                if let Event::Agent(operation) = event {
                    self.waiting.push(operation.clone());
                }
            }
            _ => {}
        }
        if matches!(event, Event::Agent(_)) && !matches!(next, Next::Wait(_)) {
            self.pane = None;
        }
    }

    fn next_move(&mut self) -> Option<Move> {
        if self.rng.percent(if self.theme.is_some() { 3 } else { 15 }) {
            let asides = self.weighted(ASIDES)?;
            return self.rng.pick(asides).copied();
        }
        if self.story.is_empty() {
            self.story = self.weighted(self.theme.unwrap_or(STORIES))?;
        }
        self.story.split_off_first().copied()
    }

    fn weighted(&mut self, table: &[(usize, &'static [Move])]) -> Option<&'static [Move]> {
        let mut roll = self.rng.below(table.iter().map(|(weight, _)| weight).sum());
        let hit =
            |(weight, _): &&(usize, _)| roll.checked_sub(*weight).map(|left| roll = left).is_none();
        table.iter().find(hit).map(|(_, moves)| *moves)
    }
}

impl Rng {
    fn setup(&mut self) -> Vec<Event> {
        let mut events = vec![Event::Configure(self.settings())];
        for server in ["mail", "bank"] {
            let definitions = self.definitions(server, 25);
            events.push(Event::Offer { server: server.into(), definitions });
        }
        events.push(Event::Heard(self.sentence()));
        events.push(Event::Pasted { text: self.word(), about: "clipboard".into() });
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::Run;

    fn run(seed: u64) -> Run {
        let (mut generator, mut run) = (Generator::new(seed), Run::default());
        while let Some(input) = generator.next(&run.memory) {
            run.feed(input, |memory, event, step| generator.follow(memory, event, &step.next))
                .unwrap();
        }
        run
    }

    #[test]
    fn a_seed_fixes_its_run() {
        assert!(run(1).inputs == run(1).inputs);
        assert!(run(1).inputs != run(2).inputs);
    }

    #[test]
    fn printed_inputs_replay_to_the_same_steps() {
        for generated in (0..20).map(run) {
            let mut replayed = Run::default();
            for input in serde_json::Deserializer::from_slice(&generated.inputs).into_iter() {
                replayed.feed(input.unwrap(), |_, _, _| {}).unwrap();
            }
            assert!(replayed.inputs == generated.inputs && replayed.steps == generated.steps);
        }
    }
}
