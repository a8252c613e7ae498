//! Answers "how many": with a number that the input states, or the length of one whole array.

use crate::fields::{Array, Fields};
use crate::ranking::OTHER_READERS;
use crate::{Found, extract, list};
use permit_kernel::Kind;

pub(crate) fn find(fields: &Fields<'_>) -> Result<Found, String> {
    let question = fields.question;
    let asked = question.needed & !question.head & !question.words(&["count", "total"]);
    let is_named =
        |array: &&Array<'_>| array.in_label.any() & question.head != 0 && !array.in_label.more;
    let mut arrays: Vec<_> = fields.arrays.iter().filter(is_named).collect();
    if arrays.is_empty() {
        arrays = list::outermost(fields);
        arrays.retain(|array| list::is_of(fields, array, question.head));
    }
    // "The attachments of Ana's mail" picks an array. "Mails from Ana" would pick elements.
    let any_array = !arrays.is_empty();
    arrays.retain(|array| {
        asked == 0 || (!array.is_outermost && asked & !fields.group(array.group).words == 0)
    });
    match arrays.as_slice() {
        [array] if array.is_partial => {
            Err("the listing is one page of more, so its length is not \
                                            the count; give the path of its total"
                .into())
        }
        [array] => Ok(Found { value: array.elements.len().into(), used: vec![array.block] }),
        _ => {
            let stated = (!any_array).then(|| extract::find(fields, Kind::Number).ok()).flatten();
            stated.ok_or_else(|| {
                format!(
                    "the built-in reader can only count all elements of one JSON array; \
                     {OTHER_READERS}"
                )
            })
        }
    }
}
