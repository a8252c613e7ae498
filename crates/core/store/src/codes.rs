//! The codes of a run of blocks, kept in one row so that a search can read them all quickly.
//!
//! A page is a list of entries: a byte for the block's place in the run, and one passage's code.

use crate::Result;
use crate::sql::{Index, Tables};
use permit_search::{Code, Vector};

const PAGE_BLOCKS: u64 = 64;
const ENTRY_BYTES: usize = 1 + size_of::<Code>();

pub(crate) fn page_of(id: u64) -> u64 {
    id / PAGE_BLOCKS
}

pub(crate) fn read(page: u64, bytes: &[u8]) -> impl Iterator<Item = (u64, &Code)> {
    let entries = bytes.as_chunks::<ENTRY_BYTES>().0.iter();
    entries.map(move |[place, code @ ..]| (page * PAGE_BLOCKS + u64::from(*place), code))
}

/// The page that follows from its blocks' vectors.
pub(crate) fn derive(tables: Tables<'_>, index: Index, page: u64) -> Result<Vec<u8>> {
    let first = page * PAGE_BLOCKS;
    let mut bytes = Vec::new();
    tables.each_vector_row(index, first..first + PAGE_BLOCKS, |id, row| {
        for vector in Vector::unpack(&row.vectors) {
            bytes.push((id - first) as u8);
            bytes.extend(vector.code());
        }
        Ok(())
    })?;
    Ok(bytes)
}

/// Call it after the vectors of these blocks have changed.
pub(crate) fn refresh(
    tables: Tables<'_>,
    index: Index,
    ids: impl IntoIterator<Item = u64>,
) -> Result<()> {
    let pages: std::collections::BTreeSet<u64> = ids.into_iter().map(page_of).collect();
    pages
        .into_iter()
        .try_for_each(|page| tables.set_code_page(index, page, &derive(tables, index, page)?))
}
