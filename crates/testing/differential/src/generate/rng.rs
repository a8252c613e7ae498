//! SplitMix64, so that a seed means the same run on every platform and with every dependency.

/// A seeded source of choices.
pub struct Rng(pub u64);

impl Rng {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(mixed ^ (mixed >> 31)) * bound as u128) >> 64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn one_of<T: Clone + Default>(&mut self, items: &[T]) -> T {
        self.pick(items).cloned().unwrap_or_default()
    }

    /// Usually the last of `items`.
    pub fn recent<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        if self.percent(80) { items.last() } else { self.pick(items) }
    }

    /// Usually the `last` id given out, and now and then one that was never given out.
    pub fn id(&mut self, last: u64) -> u64 {
        if self.percent(70) { last } else { self.any_id(last) }
    }

    pub fn any_id(&mut self, last: u64) -> u64 {
        if self.percent(95) {
            1 + self.below(last as usize) as u64
        } else {
            self.one_of(&[0, last + 1])
        }
    }

    pub fn maybe<T>(&mut self, chance: usize, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.percent(chance).then(|| make(self))
    }

    pub fn several<T, C: FromIterator<T>>(
        &mut self,
        counts: std::ops::RangeInclusive<usize>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> C {
        let count = counts.start() + self.below(counts.end() - counts.start() + 1);
        (0..count).map(|_| make(self)).collect()
    }
}
