//! One target for each parser that this project wrote. A target panics if a property fails.

mod events;
mod history;
mod imports;
mod records;
mod templates;
mod words;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A fuzz target. It says whether the parser took the input, so that its properties were put to the
/// test.
pub type Target = fn(&[u8]) -> Result<bool>;

pub const TARGETS: [(&str, Target); 6] = [
    ("events", events::check),
    ("history", history::check),
    ("imports", imports::check),
    ("records", records::check),
    ("templates", templates::check),
    ("words", words::check),
];

#[test]
fn every_seed_is_taken_and_holds() {
    for (name, target) in TARGETS {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name);
        for seed in std::fs::read_dir(folder).unwrap().map(|seed| seed.unwrap().path()) {
            assert!(target(&std::fs::read(&seed).unwrap()).unwrap(), "{seed:?}");
        }
    }
}
