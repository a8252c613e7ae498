//! A set of small numbers with one encoding: number `n` is bit `n % 8` of byte `n / 8`.

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Bitmap(pub Vec<u8>);

impl Bitmap {
    pub fn contains(&self, number: u64) -> bool {
        self.0.get(byte_of(number)).is_some_and(|byte| byte & bit_of(number) != 0)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|byte| u64::from(byte.count_ones())).sum()
    }

    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        (0..8 * self.0.len() as u64).filter(|number| self.contains(*number))
    }

    pub fn insert(&mut self, number: u64) {
        self.0.resize(self.0.len().max(byte_of(number).saturating_add(1)), 0);
        if let Some(byte) = self.0.get_mut(byte_of(number)) {
            *byte |= bit_of(number);
        }
    }

    pub fn remove(&mut self, number: u64) {
        if let Some(byte) = self.0.get_mut(byte_of(number)) {
            *byte &= !bit_of(number);
        }
        while self.0.pop_if(|byte| *byte == 0).is_some() {}
    }
}

fn byte_of(number: u64) -> usize {
    usize::try_from(number / 8).unwrap_or(usize::MAX)
}

fn bit_of(number: u64) -> u8 {
    1 << (number % 8)
}
