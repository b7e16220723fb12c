//! Property tests: no input makes a parser or a tool panic. The seed is fixed. For a longer or another
//! round, set `PROPTEST_CASES` or `PROPTEST_RNG_SEED`.

mod documents;
mod input;
mod requests;
mod world;
