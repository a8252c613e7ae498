//! Checks the tokenizer and the encoder on the real model: `reference FOLDER` downloads it there.
//!
//! The expected values are every 64th dimension of the mean, from ONNX Runtime 1.32 and Hugging
//! Face's tokenizers 0.22 on `Xenova/all-MiniLM-L6-v2`, which holds the same weights.

use permit_embed::Model;
use permit_embed::hub::{DEFAULT, Hub};
use std::path::PathBuf;

const TOLERANCE: f32 = 2e-4;
const CASES: [(&str, usize, [f32; 6]); 5] = [
    ("tea", 1, [-0.5006, 0.0958, -0.158, -0.0957, -0.3501, -0.5067]),
    (
        "Ana's dentist is Dr. Müller, on Königstraße 12 (2nd floor)!",
        1,
        [-0.0271, -0.4816, -0.0354, 0.0299, -0.4383, 0.2157],
    ),
    (
        "Pay £1,250.50 to bo@example.com — unaffordability notwithstanding…",
        1,
        [-0.0845, 0.2535, 0.3077, -0.368, -0.3019, -0.0896],
    ),
    (
        "Kyoto 京都 in spring\tis\u{200b} lovely ☕ and green",
        1,
        [0.439, 0.4763, 0.3985, -0.1092, -0.6993, 0.1493],
    ),
    ("the quick brown fox ", 100, [-0.0679, 0.0502, 0.0359, 0.2535, -0.0018, -0.0197]),
];

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: reference FOLDER")?);
    Hub::new(|name| std::env::var(name).ok()).download(&DEFAULT, &folder, &mut |_, _| {}).await?;
    let model = Model::load(&folder)?;
    for (text, times, expected) in CASES {
        let embedding = model.embed(&text.repeat(times)).ok_or("a text has no embedding")?;
        let found = Vec::from_iter(embedding.into_iter().step_by(64));
        let agrees = |(found, expected): (&f32, f32)| (found - expected).abs() < TOLERANCE;
        if found.len() != expected.len() || !found.iter().zip(expected).all(agrees) {
            return Err(format!("{text:?} gives {found:?}, not {expected:?}").into());
        }
    }
    println!("All {} texts agree with the reference.", CASES.len());
    Ok(())
}
