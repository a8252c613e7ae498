//! The attested store: one write path, verified when read.
