//! The built-in reader: search and extraction with no model.
