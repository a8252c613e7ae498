//! A local sentence-embedding model, and its download.
//!
//! A [`Model`] has no state and embeds one text at a time, so no text can sway another's vector,
//! not even by the padding of a batch.

mod encoder;
mod error;
pub mod hub;
mod weights;
mod wordpiece;

pub use error::{Error, Result};

use encoder::{Encoder, Shape};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use std::io::Read;
use std::path::Path;
use wordpiece::WordPiece;

/// Longer inputs cost much more, and sentence models are not trained on them.
const TOKENS: usize = 256;
const FILE_BYTES: u64 = 2 << 30;

const SHAPE: &str = "config.json";
const CASING: &str = "tokenizer_config.json";
const POOLING: &str = "1_Pooling/config.json";
const VOCABULARY: &str = "vocab.txt";
const WEIGHTS: &str = "model.safetensors";

/// A BERT model in the layout of sentence-transformers.
pub struct Model {
    tokenizer: WordPiece,
    encoder: Encoder,
    pooling: Pooling,
    fingerprint: String,
}

#[derive(Deserialize)]
struct Casing {
    do_lower_case: bool,
}

#[derive(Deserialize)]
struct Pooling {
    pooling_mode_cls_token: bool,
    pooling_mode_mean_tokens: bool,
}

impl Model {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut files = Files { folder, digest: Sha256::new() };
        let shape: Shape = files.json(SHAPE)?;
        shape.check().map_err(files.unfit(SHAPE))?;
        let Casing { do_lower_case } = files.json(CASING)?;
        let pooling: Pooling = files.json(POOLING)?;
        if pooling.pooling_mode_cls_token == pooling.pooling_mode_mean_tokens {
            return Err(files.unfit(POOLING)("it must pool by the mean or the first token".into()));
        }
        let tokenizer = WordPiece::new(&files.text(VOCABULARY)?, do_lower_case);
        let tokenizer = tokenizer.map_err(files.unfit(VOCABULARY))?;
        let encoder = Encoder::new(&shape, tokenizer.size(), &files.read(WEIGHTS)?);
        let encoder = encoder.map_err(files.unfit(WEIGHTS))?;
        Ok(Self { tokenizer, encoder, pooling, fingerprint: hex::encode(files.digest.finalize()) })
    }

    /// It differs between models whose vectors may differ.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// `None` if the model knows too few of the words, as in a script that it was not trained on.
    /// All such texts would come out alike.
    pub fn embed(&self, text: &str) -> Option<Vec<f32>> {
        let tokens = self.tokenizer.encode(text, TOKENS.min(self.encoder.positions()))?;
        let states = self.encoder.run(&tokens);
        Some(match self.pooling.pooling_mode_cls_token {
            true => states.rows().into_iter().next()?.to_vec(),
            false => states.mean_axis(ndarray::Axis(0))?.to_vec(),
        })
    }
}

struct Files<'a> {
    folder: &'a Path,
    digest: Sha256,
}

impl Files<'_> {
    fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(name);
        let mut bytes = Vec::new();
        let read = std::fs::File::open(&path).and_then(|mut file| match file.metadata()? {
            about if about.is_file() && about.len() <= FILE_BYTES => file.read_to_end(&mut bytes),
            _ => Err(std::io::Error::other("it is not a file of at most 2 GiB")),
        });
        read.map_err(|error| self.unfit(name)(error.to_string()))?;
        self.digest.update(Sha256::digest(&bytes));
        Ok(bytes)
    }

    fn text(&mut self, name: &str) -> Result<String> {
        let mut text = String::new();
        let decoded = permit_base::text::decoder(&*self.read(name)?).read_to_string(&mut text);
        decoded.map_err(|_| self.unfit(name)("it is not UTF-8 text".into()))?;
        Ok(text)
    }

    fn json<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        serde_json::from_str(&self.text(name)?).map_err(|error| self.unfit(name)(error.to_string()))
    }

    fn unfit(&self, name: &str) -> impl FnOnce(String) -> Error {
        let path = self.folder.join(name);
        |problem| Error::Unfit { path, problem }
    }
}
