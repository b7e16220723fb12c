//! Keeps a reply within its limit. A list stops between items, and an item that is too long by
//! itself comes in pieces. Either way a cursor leads to the rest.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::limits::REPLY_CHARS;
use crate::base::refusal::{Refusal, Result, refusal};
use crate::base::text::{digest, quoted};

/// What is left for items, after the fields around them.
const ROOM: usize = REPLY_CHARS - 2200;
/// In an item that comes in pieces, a field up to this size is repeated whole in each.
const SHORT_FIELD: usize = 300;
/// Few enough digits for a model to copy.
const VERSIONS: u64 = 1_000_000;
/// Several pages, so that a text has few parts, and not so many that reading one for each page is slow.
const PART_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub(crate) struct Cursor {
    /// The item to start at. Empty for the first.
    pub position: String,
    /// How many characters of its long fields have been given. For a [`piece`], how many bytes of its part.
    offset: usize,
    /// A digest of those fields, by which a change since is noticed.
    version: Option<u64>,
}

impl Cursor {
    pub fn parse(text: Option<&String>) -> Result<Self> {
        let Some(text) = text else { return Ok(Self::default()) };
        let parsed = text.split_once(':').and_then(|(piece, position)| {
            let (offset, version) = match piece.split_once('.') {
                Some((offset, version)) => (offset, Some(version.parse().ok()?)),
                None => (piece, None),
            };
            Some(Self { position: position.to_owned(), offset: offset.parse().ok()?, version })
        });
        let unknown = || {
            refusal!(Invalid, "{} is not a cursor. Pass the one from the last reply, or none.", quoted(text))
        };
        parsed.ok_or_else(unknown)
    }

    /// The position, in a list whose items are numbered.
    pub fn number(&self) -> Option<u64> {
        self.position.parse().ok()
    }
}

#[derive(Default)]
pub(crate) struct Page {
    pub items: Vec<Value>,
    /// The positions of the items that have now been given to their end.
    pub finished: Vec<String>,
    pub cursor: Option<String>,
}

/// Takes what fits from `items`, which start at the cursor and are paired with their positions.
pub(crate) fn page<P: ToString>(
    items: impl IntoIterator<Item = Result<(P, Value)>>,
    from: &Cursor,
    limit: usize,
) -> Result<Page> {
    let (mut page, mut used) = (Page::default(), 0);
    for item in items {
        let (position, mut item) = item?;
        let position = position.to_string();
        drop_empty_fields(&mut item);
        let offset = if position == from.position { from.offset } else { 0 };
        used += if offset > 0 { ROOM + 1 } else { size(&item) + 1 };
        if !page.items.is_empty() && (used > ROOM || page.items.len() == limit) {
            page.cursor = Some(format!("0:{position}"));
            break;
        }
        let long = if used > ROOM { take_long_fields(&mut item) } else { Vec::new() };
        let version = long.iter().fold(0, |sum: u64, (_, text)| sum.rotate_left(1) ^ digest(text)) % VERSIONS;
        if offset > 0 && from.version.is_some_and(|read| read != version) {
            return Err(changed());
        }
        let rest = if used > ROOM { cut(&mut item, long, offset) } else { None };
        page.items.push(item);
        if let Some(offset) = rest {
            page.cursor = Some(format!("{offset}.{version}:{position}"));
            break;
        }
        page.finished.push(position);
    }
    Ok(page)
}

/// One item as a whole reply.
pub(crate) fn single(item: Value, cursor: Option<&String>) -> Result<Value> {
    let mut page = page([Ok(("", item))], &Cursor::parse(cursor)?, 1)?;
    let mut reply = page.items.remove(0);
    reply["cursor"] = page.cursor.into();
    Ok(reply)
}

/// How a text is stored that is too long to be read whole for each of its pages.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Parts {
    pub count: usize,
    version: u64,
}

impl Parts {
    /// Gives None, and the text whole, if one part holds it.
    pub fn split(text: &str) -> (Option<Self>, Vec<&str>) {
        let (mut parts, mut rest) = (Vec::new(), text);
        while rest.len() > PART_BYTES {
            let end = (0..=PART_BYTES).rfind(|end| rest.is_char_boundary(*end)).unwrap_or_default();
            parts.push(&rest[..end]);
            rest = &rest[end..];
        }
        parts.push(rest);
        ((parts.len() > 1).then(|| Self { count: parts.len(), version: digest(text) % VERSIONS }), parts)
    }
}

/// As [`single`], for a reply whose one long field is stored in parts. It reads only those that it gives.
pub(crate) fn piece(
    mut reply: Value,
    field: &str,
    parts: Option<Parts>,
    read: impl Fn(usize) -> Result<String>,
    from: &Cursor,
) -> Result<Value> {
    let is_first = from.version.is_none() && from.offset == 0;
    let count = parts.map_or(1, |parts| parts.count);
    let number = if is_first { Some(0) } else { from.position.parse().ok() };
    let mut number = number.filter(|number| *number < count).ok_or_else(changed)?;
    let (mut part, mut offset) = (read(number)?, from.offset);
    let version = parts.map_or_else(|| digest(&part) % VERSIONS, |parts| parts.version);
    if !is_first && (from.version != Some(version) || !part.is_char_boundary(offset)) {
        return Err(changed());
    }
    drop_empty_fields(&mut reply);
    if is_first && count == 1 && size(&reply) + size(&json!(part)) - size(&json!("")) < ROOM {
        reply[field] = part.into();
        return Ok(reply);
    }
    reply["partial"] = true.into();
    let (mut text, mut room) = (String::new(), ROOM.saturating_sub(size(&reply)));
    let cursor = loop {
        let mut fits =
            |character| room.checked_sub(escaped_size(character)).map(|left| room = left).is_some();
        let end = part[offset..].find(|character| !fits(character)).map(|length| offset + length);
        text += &part[offset..end.unwrap_or(part.len())];
        if end.is_some() || number + 1 == count {
            break end.map(|end| format!("{end}.{version}:{number}"));
        }
        number += 1;
        (part, offset) = (read(number)?, 0);
    };
    reply[field] = text.into();
    reply["cursor"] = cursor.into();
    Ok(reply)
}

fn changed() -> Refusal {
    refusal!(Conflict, "The text has changed since its first piece was read. Read it again, with no cursor.")
}

/// A stored null is a value. Any other is a field with nothing to say.
pub(crate) fn drop_empty_fields(object: &mut Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|name, value| !value.is_null() || name == "value");
    }
}

/// The first of the items that fit in `room` characters, for a reply that is not paged.
pub(crate) fn leading<T: Serialize>(items: impl IntoIterator<Item = T>, mut room: usize) -> Vec<T> {
    let fits = |item: &T| room.checked_sub(size(&json!(item)) + 1).map(|left| room = left).is_some();
    items.into_iter().take_while(fits).collect()
}

/// As JavaScript counts, which is how the host measures a result. The count stops once no reply could
/// hold the value, so that a page of a long document does not cost the whole of it.
fn size(value: &Value) -> usize {
    let of_text = |text: &str| 2 + text.chars().take(REPLY_CHARS).map(escaped_size).sum::<usize>();
    let enclosed =
        |sizes: &mut dyn Iterator<Item = usize>| (1 + sizes.map(|size| size + 1).sum::<usize>()).max(2);
    match value {
        Value::String(text) => of_text(text),
        Value::Array(items) => enclosed(&mut items.iter().take(REPLY_CHARS).map(size)),
        Value::Object(fields) => {
            enclosed(&mut fields.iter().map(|(name, value)| of_text(name) + 1 + size(value)))
        }
        scalar => scalar.to_string().len(),
    }
}

fn take_long_fields(item: &mut Value) -> Vec<(String, String)> {
    let mut long = Vec::new();
    for (name, value) in
        item.as_object_mut().into_iter().flatten().filter(|(_, value)| size(value) > SHORT_FIELD)
    {
        let text = match std::mem::replace(value, "".into()) {
            Value::String(text) => text,
            other => other.to_string(),
        };
        long.push((name.clone(), text));
    }
    long
}

/// Gives the item the piece of its long fields, read as one text, that starts at `offset`.
/// Returns where the next piece starts, if there is one.
fn cut(item: &mut Value, long: Vec<(String, String)>, offset: usize) -> Option<usize> {
    item.as_object_mut()?.insert("partial".to_owned(), true.into());
    let mut room = ROOM.saturating_sub(size(item));
    let mut at = 0;
    for (name, text) in long {
        let mut piece = String::new();
        let given = offset.saturating_sub(at).min(text.chars().count());
        at += given;
        for character in text.chars().skip(given) {
            let Some(left) = room.checked_sub(escaped_size(character)) else {
                item[name] = piece.into();
                return Some(at);
            };
            room = left;
            piece.push(character);
            at += 1;
        }
        item[name] = piece.into();
    }
    None
}

fn escaped_size(character: char) -> usize {
    match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        control if control < ' ' => 6,
        other => other.len_utf16(),
    }
}
