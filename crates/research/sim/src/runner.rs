//! Runs seeded work on several threads, so that the result does not depend on how many.

use crate::Result;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

/// What progress is counted out of.
const WHOLE: u64 = 1_000_000;

/// Spreads seeded jobs over threads, and reports their progress.
pub struct Runner<'a> {
    pub(crate) seed: u64,
    /// Each run takes the next of these.
    seeds: SplitMix64,
    threads: NonZero<usize>,
    progress: &'a mut dyn FnMut(u64, u64),
    /// The part of the whole that the present work stands for: its start and its length.
    span: (f64, f64),
    pub(crate) attempts: u64,
}

/// One job's random numbers.
pub(crate) struct Rng(Xoshiro256PlusPlus);

/// A chance, in the form that [`Rng`] compares fastest.
#[derive(Clone, Copy)]
pub(crate) struct Probability(u64);

const RESOLUTION: f64 = (1_u64 << 53) as f64;

impl From<f64> for Probability {
    fn from(chance: f64) -> Self {
        Self((chance * RESOLUTION) as u64)
    }
}

impl Rng {
    pub fn happens(&mut self, Probability(below): Probability) -> bool {
        self.0.next_u64() >> 11 < below
    }

    /// From 0, and below 1.
    pub fn fraction(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / RESOLUTION
    }
}

impl<'a> Runner<'a> {
    /// `progress` is told how much of how much is done.
    pub fn new(seed: u64, threads: NonZero<usize>, progress: &'a mut dyn FnMut(u64, u64)) -> Self {
        let seeds = SplitMix64::seed_from_u64(seed);
        Self { seed, seeds, threads, progress, span: (0.0, 1.0), attempts: 0 }
    }

    /// Does `work` on each item in turn, with an equal part of the progress for each.
    pub(crate) fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut work: impl FnMut(&mut Self, I) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = Vec::from_iter(items);
        let items = (1..=items.len()).rev().zip(items);
        items
            .map(|(left, item)| self.part(1.0 / left as f64, |runner| work(runner, item)))
            .collect()
    }

    /// Does `work`, which stands for this share of what is left of the present work.
    pub(crate) fn part<T>(&mut self, share: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let (start, length) = self.span;
        self.span = (start, share * length);
        let result = work(self);
        self.span = (start + share * length, (1.0 - share) * length);
        self.report(0.0);
        result
    }

    /// Each job has its own generator, and `collect` gets the results in the order of the jobs.
    pub(crate) fn run<T: Send>(
        &mut self,
        jobs: u64,
        work: impl Fn(u64, Rng) -> T + Sync,
        mut collect: impl FnMut(T),
    ) {
        let seed = self.seeds.next_u64();
        let taken = AtomicU64::new(0);
        let take = || {
            let job = Some(taken.fetch_add(1, Ordering::Relaxed)).filter(|job| *job < jobs)?;
            Some((job, work(job, Rng(Xoshiro256PlusPlus::seed_from_u64(seed ^ job)))))
        };
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            for _ in 1..jobs.min(self.threads.get() as u64) {
                let sender = sender.clone();
                let take = &take;
                let help = move || std::iter::from_fn(take).try_for_each(|done| sender.send(done));
                // If the system has no thread to give, the others do its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, help);
            }
            drop(sender);
            let mut early = BTreeMap::new();
            let mut next = 0;
            while let Some((job, result)) =
                receiver.try_recv().ok().or_else(take).or_else(|| receiver.recv().ok())
            {
                early.insert(job, result);
                while let Some(result) = early.remove(&next) {
                    collect(result);
                    next += 1;
                }
                self.report(next as f64 / jobs as f64);
            }
        });
    }

    fn report(&mut self, done: f64) {
        (self.progress)(((self.span.0 + done * self.span.1) * WHOLE as f64).round() as u64, WHOLE);
    }
}
