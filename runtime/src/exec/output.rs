//! What becomes of a program's output. Each way holds a bounded amount, whatever the program prints.

use std::borrow::Cow;
use std::collections::VecDeque;

/// What to do with a program's stdout or stderr.
///
/// A callback runs on a thread of the supervisor's, and is dropped when the output ends. While it runs, the
/// program's writes wait, but its timeout does not. If it panics, the program is canceled, and the wait for
/// the program panics too.
pub struct Output(pub(super) Box<dyn Sink>);

/// The part of an output that was kept.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Captured {
    /// As the program wrote them.
    pub bytes: Vec<u8>,
    /// How many more it wrote. Look at this before you parse them.
    pub left_out: u64,
}

impl Captured {
    /// The bytes as text, with U+FFFD for what is not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }
}

impl Output {
    /// Keeps the first `bytes`.
    pub fn head(bytes: usize) -> Self {
        Self(Box::new(Head { limit: bytes, kept: Captured::default() }))
    }

    /// Keeps the last `bytes`.
    pub fn tail(bytes: usize) -> Self {
        Self(Box::new(Tail { limit: bytes, kept: VecDeque::new(), left_out: 0 }))
    }

    /// Calls `each` with every line, without its `\n`. A line is cut off after `line_bytes`.
    pub fn lines(line_bytes: usize, each: impl FnMut(&str) + Send + 'static) -> Self {
        Self(Box::new(Lines { limit: line_bytes, open: Vec::new(), each }))
    }

    /// Calls `each` with the text as it comes, in whole characters.
    pub fn text(each: impl FnMut(&str) + Send + 'static) -> Self {
        Self(Box::new(Text { open: Vec::new(), each }))
    }
}

pub(super) trait Sink: Send {
    fn take(&mut self, bytes: &[u8]);
    fn finish(self: Box<Self>) -> Captured;
}

struct Head {
    limit: usize,
    kept: Captured,
}

impl Sink for Head {
    fn take(&mut self, bytes: &[u8]) {
        self.kept.left_out += fill(&mut self.kept.bytes, bytes, self.limit) as u64;
    }

    fn finish(self: Box<Self>) -> Captured {
        self.kept
    }
}

struct Tail {
    limit: usize,
    kept: VecDeque<u8>,
    left_out: u64,
}

impl Sink for Tail {
    fn take(&mut self, bytes: &[u8]) {
        self.kept.extend(bytes);
        let excess = self.kept.len().saturating_sub(self.limit);
        self.kept.drain(..excess);
        self.left_out += excess as u64;
    }

    fn finish(self: Box<Self>) -> Captured {
        Captured { bytes: self.kept.into(), left_out: self.left_out }
    }
}

struct Lines<F> {
    limit: usize,
    open: Vec<u8>,
    each: F,
}

impl<F: FnMut(&str) + Send> Sink for Lines<F> {
    fn take(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line_end = piece.strip_suffix(b"\n");
            fill(&mut self.open, line_end.unwrap_or(piece), self.limit);
            if line_end.is_some() {
                (self.each)(&String::from_utf8_lossy(&self.open));
                self.open.clear();
            }
        }
    }

    fn finish(self: Box<Self>) -> Captured {
        pass_on_rest(&self.open, self.each)
    }
}

struct Text<F> {
    /// What may be the start of a character.
    open: Vec<u8>,
    each: F,
}

impl<F: FnMut(&str) + Send> Sink for Text<F> {
    fn take(&mut self, bytes: &[u8]) {
        self.open.extend(bytes);
        let unfinished = self.open.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = self.open.len() - unfinished;
        if whole > 0 {
            (self.each)(&String::from_utf8_lossy(&self.open[..whole]));
            self.open.drain(..whole);
        }
    }

    fn finish(self: Box<Self>) -> Captured {
        pass_on_rest(&self.open, self.each)
    }
}

/// Adds what fits, and gives the number of bytes that did not.
fn fill(kept: &mut Vec<u8>, bytes: &[u8], limit: usize) -> usize {
    let fitting = bytes.len().min(limit - kept.len());
    kept.extend(&bytes[..fitting]);
    bytes.len() - fitting
}

fn pass_on_rest(rest: &[u8], mut each: impl FnMut(&str)) -> Captured {
    if !rest.is_empty() {
        each(&String::from_utf8_lossy(rest));
    }
    Captured::default()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use proptest::prelude::*;

    use super::*;

    fn pour(Output(mut sink): Output, pieces: &[Vec<u8>]) -> Captured {
        pieces.iter().for_each(|piece| sink.take(piece));
        sink.finish()
    }

    proptest! {
        #[test]
        fn it_makes_no_difference_where_the_reads_fall(
            pieces in prop::collection::vec(prop::collection::vec(prop::sample::select("a\né😀".as_bytes()), 0..6), 0..12),
            limit in 1..20_usize,
        ) {
            let all = pieces.concat();
            let (kept, left_out) = (limit.min(all.len()), all.len().saturating_sub(limit));
            let captured = |bytes: &[u8]| Captured { bytes: bytes.into(), left_out: left_out as u64 };
            prop_assert_eq!(pour(Output::head(limit), &pieces), captured(&all[..kept]));
            prop_assert_eq!(pour(Output::tail(limit), &pieces), captured(&all[left_out..]));

            let (sender, text) = mpsc::channel();
            pour(Output::text(move |piece| sender.send(piece.to_owned()).unwrap()), &pieces);
            prop_assert_eq!(String::from_iter(text), String::from_utf8_lossy(&all));

            let (sender, lines) = mpsc::channel();
            pour(Output::lines(limit, move |line| sender.send(line.to_owned()).unwrap()), &pieces);
            let mut wanted = Vec::from_iter(all.split(|&byte| byte == b'\n'));
            wanted.pop_if(|last| last.is_empty());
            let cut = |line: &[u8]| String::from_utf8_lossy(&line[..limit.min(line.len())]).into_owned();
            prop_assert_eq!(Vec::from_iter(lines), Vec::from_iter(wanted.into_iter().map(cut)));
        }
    }
}
