//! Embeddings in a byte a dimension. All arithmetic on them is exact, so it has no order to vary.

/// A text is embedded as at most this many passages. Of a longer one, only words find the rest.
const PASSAGES: usize = 4;
const PASSAGE_BYTES: usize = 800;

/// The signs of a vector's first dimensions. Close vectors differ in few of them.
pub type Code = [u8; 48];

/// A text's embedding, with one byte for each dimension.
#[derive(Debug, Clone, PartialEq)]
pub struct Vector(Vec<i8>);

impl Vector {
    pub fn new(embedding: &[f32]) -> Self {
        let largest = embedding.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let kept = embedding.iter().take(u16::MAX.into());
        Self(kept.map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    /// The cosine, or zero where there is none.
    pub fn similarity(&self, other: &Self) -> f64 {
        let lengths = (dot(&self.0, &self.0) * dot(&other.0, &other.0)).sqrt();
        if lengths > 0.0 { dot(&self.0, &other.0) / lengths } else { 0.0 }
    }

    pub fn code(&self) -> Code {
        let mut code = [0; size_of::<Code>()];
        for (byte, values) in code.iter_mut().zip(self.0.chunks(8)) {
            *byte = values.iter().fold(0, |bits, value| bits << 1 | u8::from(*value > 0));
        }
        code
    }

    /// Each vector as its length in two bytes, little-endian, and then its values.
    pub fn pack(vectors: &[Self]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for Self(values) in vectors {
            bytes.extend((values.len() as u16).to_le_bytes());
            bytes.extend(values.iter().map(|value| value.cast_unsigned()));
        }
        bytes
    }

    /// As many as are whole.
    pub fn unpack(mut bytes: &[u8]) -> Vec<Self> {
        let next = || {
            let (length, rest) = bytes.split_first_chunk()?;
            let values;
            (values, bytes) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
            Some(Self(values.iter().map(|value| value.cast_signed()).collect()))
        };
        std::iter::from_fn(next).take(PASSAGES).collect()
    }
}

/// In how many signs two codes differ.
pub fn distance(left: &Code, right: &Code) -> u32 {
    let words = left.as_chunks().0.iter().zip(right.as_chunks().0);
    words.map(|(a, b)| (u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).count_ones()).sum()
}

/// The pieces of `text` to embed, cut at white space where there is some.
pub fn passages(mut text: &str) -> Vec<&str> {
    let next = || {
        let rest = text.trim_start();
        let (start, after) = rest.split_at_checked(rest.floor_char_boundary(PASSAGE_BYTES))?;
        let space = start.rfind(char::is_whitespace).filter(|_| !after.is_empty());
        let passage;
        (passage, text) = rest.split_at_checked(space.unwrap_or(start.len()))?;
        (!passage.is_empty()).then_some(passage)
    };
    std::iter::from_fn(next).take(PASSAGES).collect()
}

/// No sum overflows: it has at most 65,535 products of two bytes.
fn dot(left: &[i8], right: &[i8]) -> f64 {
    let products = left.iter().zip(right).map(|(a, b)| i32::from(*a) * i32::from(*b));
    products.fold(0, i32::wrapping_add).into()
}
