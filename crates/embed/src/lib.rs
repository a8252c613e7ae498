//! A local sentence-embedding model, and its download.
