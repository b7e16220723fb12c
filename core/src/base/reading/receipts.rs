//! Last words that only say that the work was handed on, which the chat has already been told.

use std::collections::BTreeSet;

use crate::base::text::{is_longer_than, words};

/// The words that such a receipt is made of. Any other word may be a result, so the text is kept.
const RECEIPT_WORDS: &str = "\
    a an the this that it its i i'm i've i’m i’ve me my we and so to of for from on off over with now then \
    am is are was has have been will be all ok okay done successfully \
    hand handed handing handoff pass passed passing send sent forward forwarded delegated assigned asked \
    task work rest request part result results wait waiting awaiting ending turn";

/// `known` has what the chat was told of the hand-offs: their receivers, ids and tasks.
pub(crate) fn is_bare_receipt(text: &str, known: &str) -> bool {
    if is_longer_than(text, 400) {
        return false;
    }
    let known: BTreeSet<_> = words(known).into_iter().chain(words(RECEIPT_WORDS)).collect();
    words(text).is_subset(&known)
}
