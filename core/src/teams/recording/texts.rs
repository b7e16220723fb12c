//! A run's briefings repeat its goal, its members' roles and earlier results. So a long text is cut where its
//! content says, and each piece is stored once for the run.

use fastcdc::v2020::FastCDC;
use serde::{Deserialize, Serialize};

use super::archived;
use crate::base::ids::RunId;
use crate::base::refusal::{Result, refusal};
use crate::base::text::digest;
use crate::teams::context::{Context, World};

pub(super) const PIECE_KIND: &str = "briefing_piece";
/// Most briefings are shorter than this, and cost no more than one record.
const WHOLE_BYTES: usize = 4096;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredText(Vec<Piece>);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Piece {
    Here(String),
    /// The digest that it is stored under.
    Shared(u64),
}

impl StoredText {
    pub fn store<'a>(cx: &mut impl Context<'a>, run: RunId, text: &str) -> Self {
        if text.len() <= WHOLE_BYTES {
            return Self(vec![Piece::Here(text.to_owned())]);
        }
        let cut = |from| (from..text.len()).find(|at| text.is_char_boundary(*at)).unwrap_or(text.len());
        let chunks = FastCDC::new(text.as_bytes(), 512, 2048, 8192);
        Self(chunks.map(|it| share(cx, run, &text[cut(it.offset)..cut(it.offset + it.length)])).collect())
    }

    pub fn load(&self, world: &World<'_>, run: RunId) -> Result<String> {
        let lost = || refusal!(Storage, "Part of a briefing in {run} is missing from the database.");
        let text_of = |piece: &Piece| match piece {
            Piece::Here(text) => Ok(text.clone()),
            Piece::Shared(digest) => world.load_archived(PIECE_KIND, &key(run, *digest))?.ok_or_else(lost),
        };
        self.0.iter().map(text_of).collect()
    }

    pub fn keys(&self, run: RunId) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(move |piece| match piece {
            Piece::Here(_) => None,
            Piece::Shared(digest) => Some(key(run, *digest)),
        })
    }
}

fn share<'a>(cx: &mut impl Context<'a>, run: RunId, text: &str) -> Piece {
    let digest = digest(text);
    let key = key(run, digest);
    let stored = match cx.journal.archived(PIECE_KIND, &key) {
        Some(body) => Ok(serde_json::from_str::<String>(body).ok()),
        None => cx.load_archived(PIECE_KIND, &key),
    };
    match stored {
        Ok(None) => cx.journal_mut().store([archived(PIECE_KIND, key, &text)]),
        Ok(Some(same)) if same == text => {}
        // Two texts can have one digest.
        Ok(Some(_)) | Err(_) => return Piece::Here(text.to_owned()),
    }
    Piece::Shared(digest)
}

fn key(run: RunId, digest: u64) -> String {
    format!("{run}/{digest:x}")
}
