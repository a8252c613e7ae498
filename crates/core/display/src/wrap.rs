//! Cuts a line into rows, so that a terminal never has to.

use crate::escape::Glyph;

/// Gives `row` each row of at most `width` columns. There is always one, and no glyph is dropped.
pub(crate) fn wrap(
    glyphs: impl Iterator<Item = Glyph>,
    width: usize,
    mut row: impl FnMut(&mut [Glyph]),
) {
    let (mut waiting, mut used) = (Vec::new(), 0);
    for glyph in glyphs {
        waiting.push(glyph);
        used += glyph.width();
        while used > width && waiting.len() > 1 {
            let rest = waiting.split_off(cut(&waiting));
            row(&mut waiting);
            used = rest.iter().map(|glyph| glyph.width()).sum();
            waiting = rest;
        }
    }
    row(&mut waiting);
}

/// Where to end a row whose last glyph does not fit: after a space if there is one, so that an
/// address stays whole, and never between a letter and its marks.
fn cut(row: &[Glyph]) -> usize {
    let fitting = row.split_last().map_or(row, |(_, fitting)| fitting);
    let after_space = fitting.iter().rposition(|glyph| *glyph == Glyph::SPACE).map(|at| at + 1);
    after_space.or_else(|| row.iter().rposition(|glyph| !glyph.clings())).unwrap_or(1).max(1)
}
