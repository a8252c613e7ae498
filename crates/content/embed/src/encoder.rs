//! BERT's forward pass (Devlin et al., 2019), for one text.

use crate::weights::Weights;
use ndarray::{Array1, Array2, Axis};
use serde::Deserialize;

/// The part of `config.json` that matters here.
#[derive(Deserialize)]
pub(crate) struct Shape {
    model_type: String,
    hidden_act: String,
    position_embedding_type: Option<String>,
    vocab_size: usize,
    type_vocab_size: usize,
    max_position_embeddings: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
}

impl Shape {
    pub fn check(&self) -> Result<(), String> {
        let positions = self.position_embedding_type.as_deref().unwrap_or("absolute");
        if (&*self.model_type, &*self.hidden_act, positions) != ("bert", "gelu", "absolute") {
            return Err("only BERT models with GELU and absolute positions are supported".into());
        }
        let fits = self.hidden_size > 0
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && self.type_vocab_size > 0
            && self.max_position_embeddings > 2;
        fits.then_some(()).ok_or("its sizes do not fit together".into())
    }
}

/// BERT's embeddings and layers.
pub(crate) struct Encoder {
    words: Array2<f32>,
    /// With the first segment's embedding added.
    positions: Array2<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    head_size: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    mixed: Norm,
    widen: Linear,
    narrow: Linear,
    narrowed: Norm,
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    scale: Array1<f32>,
    shift: Array1<f32>,
    epsilon: f32,
}

impl Encoder {
    /// It will be given tokens below `tokens`.
    pub fn new(shape: &Shape, tokens: usize, bytes: &[u8]) -> Result<Self, String> {
        if tokens > shape.vocab_size {
            return Err("it has fewer words than vocab.txt".into());
        }
        let weights = Weights::new(bytes)?;
        let width = shape.hidden_size;
        let wide = shape.intermediate_size;
        let linear = |name: &str, inputs, outputs| {
            let weight = weights.matrix(&format!("{name}.weight"), outputs, inputs)?;
            let bias = weights.row(&format!("{name}.bias"), outputs)?;
            Ok::<_, String>(Linear { weight: weight.t().as_standard_layout().into_owned(), bias })
        };
        let norm = |name: &str| {
            let scale = weights.row(&format!("{name}.LayerNorm.weight"), width)?;
            let shift = weights.row(&format!("{name}.LayerNorm.bias"), width)?;
            Ok::<_, String>(Norm { scale, shift, epsilon: shape.layer_norm_eps })
        };
        let layer = |number| {
            let name = |part: &str| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                head_size: width / shape.num_attention_heads,
                query: linear(&name("attention.self.query"), width, width)?,
                key: linear(&name("attention.self.key"), width, width)?,
                value: linear(&name("attention.self.value"), width, width)?,
                mix: linear(&name("attention.output.dense"), width, width)?,
                mixed: norm(&name("attention.output"))?,
                widen: linear(&name("intermediate.dense"), width, wide)?,
                narrow: linear(&name("output.dense"), wide, width)?,
                narrowed: norm(&name("output"))?,
            })
        };
        let table = |kind, rows| {
            weights.matrix(&format!("embeddings.{kind}_embeddings.weight"), rows, width)
        };
        let segments = table("token_type", shape.type_vocab_size)?;
        Ok(Self {
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)? + segments.row(0),
            norm: norm("embeddings")?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_, String>>()?,
        })
    }

    /// The most tokens that it takes.
    pub fn positions(&self) -> usize {
        self.positions.nrows()
    }

    /// One row for each token.
    pub fn run(&self, tokens: &[usize]) -> Array2<f32> {
        let mut states = self.words.select(Axis(0), tokens);
        for (mut state, position) in states.rows_mut().into_iter().zip(self.positions.rows()) {
            state += &position;
        }
        self.layers.iter().fold(self.norm.apply(states), |states, layer| layer.apply(states))
    }
}

impl Layer {
    fn apply(&self, states: Array2<f32>) -> Array2<f32> {
        let states = self.mixed.apply(self.mix.apply(&self.attend(&states)) + states);
        let wide = self.widen.apply(&states).mapv_into(gelu);
        self.narrowed.apply(self.narrow.apply(&wide) + states)
    }

    fn attend(&self, states: &Array2<f32>) -> Array2<f32> {
        let projected = [&self.query, &self.key, &self.value].map(|linear| linear.apply(states));
        let [queries, keys, values] =
            projected.each_ref().map(|all| all.axis_chunks_iter(Axis(1), self.head_size));
        let mut attended = Array2::zeros(states.dim());
        let heads = attended.axis_chunks_iter_mut(Axis(1), self.head_size);
        for (((query, key), value), mut head) in queries.zip(keys).zip(values).zip(heads) {
            let mut scores = query.dot(&key.t()) / (self.head_size as f32).sqrt();
            for mut row in scores.rows_mut() {
                let top = row.fold(f32::MIN, |top, score| score.max(top));
                row.mapv_inplace(|score| (score - top).exp());
                let sum = row.sum();
                row /= sum;
            }
            head.assign(&scores.dot(&value));
        }
        attended
    }
}

impl Linear {
    fn apply(&self, inputs: &Array2<f32>) -> Array2<f32> {
        inputs.dot(&self.weight) + &self.bias
    }
}

impl Norm {
    fn apply(&self, mut states: Array2<f32>) -> Array2<f32> {
        for mut state in states.rows_mut() {
            let width = state.len() as f32;
            let mean = state.sum() / width;
            state -= mean;
            let deviation = (state.dot(&state) / width + self.epsilon).sqrt();
            state /= deviation;
        }
        states * &self.scale + &self.shift
    }
}

/// By Abramowitz and Stegun's formula 7.1.28 for erf, which has no branch and so is vectorised.
fn gelu(x: f32) -> f32 {
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    // Beyond the bound erf is 1, and the power below would become denormal and slow.
    let scaled = (x.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let base = TERMS.iter().fold(0.0, |sum, term| sum * scaled + term);
    let erf = 1.0 - (0..4).fold(1.0 / base, |power: f32, _| power * power);
    0.5 * (x + x.abs() * erf)
}
