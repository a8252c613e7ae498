//! Fields in a row of bytes. Numbers are big-endian, and each value has one encoding.

use crate::{Digest, Key};

/// A value with one encoding as bytes.
pub(crate) trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut &[u8]) -> Option<Self>;
}

/// The whole of `bytes` as one value.
pub(crate) fn decode<T: Field>(mut bytes: &[u8]) -> Option<T> {
    T::take(&mut bytes).filter(|_| bytes.is_empty())
}

pub(crate) fn encode(value: &impl Field) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.put(&mut bytes);
    bytes
}

impl<const N: usize> Field for [u8; N] {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend(self);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        input.split_off(..N)?.try_into().ok()
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_be_bytes());
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Field::take(input).map(Self::from_be_bytes)
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64);

/// A struct as its fields, in this order.
macro_rules! fields {
    ($type:ty: $($field:tt),*) => {
        impl $crate::bytes::Field for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $($crate::bytes::Field::put(&self.$field, out);)*
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::bytes::Field::take(input)?),* })
            }
        }
    };
}
pub(crate) use fields;

/// One of a few values, as a byte.
macro_rules! choices {
    ($type:ty: $($byte:literal = $value:expr),*) => {
        impl $crate::bytes::Field for $type {
            fn put(&self, out: &mut Vec<u8>) {
                $(out.extend((*self == $value).then_some($byte));)*
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                match input.split_off_first()? {
                    $($byte => Some($value),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use choices;

choices!(bool: 0 = false, 1 = true);
fields!(Digest: 0);
fields!(Key: 0);
