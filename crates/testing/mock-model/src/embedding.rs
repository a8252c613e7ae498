//! A tiny embedding model, in the files of a real one.

use serde_json::{Map, json};
use std::path::Path;

const WIDTH: usize = 64;
const POSITIONS: usize = 128;

/// Writes a BERT with no layers. The words within one of `meanings` mean the same, and any other
/// word of ASCII letters and digits means nothing.
#[expect(clippy::expect_used, reason = "a test cannot go on without its model")]
pub fn write_embedding_model(folder: &Path, meanings: &[&[&str]]) {
    try_write(folder, meanings).expect("the stand-in could not write its model");
}

fn try_write(folder: &Path, meanings: &[&[&str]]) -> std::io::Result<()> {
    let letters = ('a'..='z').chain('0'..='9').flat_map(|c| [c.to_string(), format!("##{c}")]);
    let mut vocabulary = Vec::from_iter(["[UNK]", "[CLS]", "[SEP]"].map(String::from));
    vocabulary.extend(letters);
    let mut words = vec![0.0; vocabulary.len() * WIDTH];
    for (meaning, synonyms) in meanings.iter().enumerate() {
        for word in *synonyms {
            vocabulary.push(word.to_string());
            words.extend((0..WIDTH).map(|dimension| f32::from(dimension == meaning)));
        }
    }
    let size = vocabulary.len();
    let mut header = Map::new();
    let mut data = Vec::new();
    for (name, shape, values) in [
        ("word_embeddings.weight", vec![size, WIDTH], words),
        ("position_embeddings.weight", vec![POSITIONS, WIDTH], vec![0.0; POSITIONS * WIDTH]),
        ("token_type_embeddings.weight", vec![1, WIDTH], vec![0.0; WIDTH]),
        ("LayerNorm.weight", vec![WIDTH], vec![1.0; WIDTH]),
        ("LayerNorm.bias", vec![WIDTH], vec![0.0; WIDTH]),
    ] {
        let start = data.len();
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        let about = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
        header.insert(format!("embeddings.{name}"), about);
    }
    let header = json!(header).to_string();
    let weights = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat();
    let shape = json!({
        "model_type": "bert", "hidden_act": "gelu", "vocab_size": size, "type_vocab_size": 1,
        "max_position_embeddings": POSITIONS, "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_hidden_layers": 0, "num_attention_heads": 1, "layer_norm_eps": 1e-12,
    });
    let pooling = json!({"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true});
    std::fs::create_dir_all(folder.join("1_Pooling"))?;
    std::fs::write(folder.join("1_Pooling/config.json"), pooling.to_string())?;
    std::fs::write(folder.join("config.json"), shape.to_string())?;
    std::fs::write(folder.join("tokenizer_config.json"), r#"{"do_lower_case": true}"#)?;
    std::fs::write(folder.join("vocab.txt"), vocabulary.join("\n"))?;
    std::fs::write(folder.join("model.safetensors"), weights)
}
