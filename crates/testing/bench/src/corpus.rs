//! Seeded sentences whose words are as unevenly frequent as a language's.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

const VOCABULARY: f64 = 30_000.0;

/// An endless source of sentences.
pub struct Corpus(ChaCha8Rng);

impl Corpus {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// Eight to twenty words.
    pub fn sentence(&mut self) -> String {
        let length = self.0.random_range(8..=20);
        Vec::from_iter((0..length).map(|_| self.word())).join(" ")
    }

    /// A run of `length` words from one of the sentences.
    pub fn phrase(&mut self, sentences: &[String], length: usize) -> String {
        let sentence = sentences.choose(&mut self.0).map_or("", String::as_str);
        let words: Vec<&str> = sentence.split(' ').collect();
        words.windows(length).choose(&mut self.0).unwrap_or_default().join(" ")
    }

    /// A log-uniform rank follows Zipf's law.
    fn word(&mut self) -> String {
        format!("w{}", VOCABULARY.powf(self.0.random()) as u32)
    }
}
