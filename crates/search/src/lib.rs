//! Search terms and ranking, in any script.
