//! The host ids of generated agents. The host takes only `[a-z0-9][a-z0-9_-]{0,63}`.

use crate::base::name::Name;
use crate::chat::host::GENERATED_PREFIX as PREFIX;

const MAX_LENGTH: usize = 64;
const SLUG_LENGTH: usize = 20;

pub(super) fn agent_id(team: &Name, member: &Name) -> String {
    let plain = format!("{PREFIX}{}--{}", folder_name(team), folder_name(member));
    if plain.len() <= MAX_LENGTH {
        return plain;
    }
    let short = |name| Some(folder_name(name)).filter(|part| part.len() <= SLUG_LENGTH + 9);
    let part = |name| short(name).unwrap_or_else(|| hashed(name));
    format!("{PREFIX}{}--{}", part(team), part(member))
}

/// Where a member's own files go, below a folder for all teams.
pub(crate) fn member_folder(team: &Name, member: &Name) -> String {
    format!("{}/{}", folder_name(team), folder_name(member))
}

/// The name itself where it is safe in an id and a path, else a slug and a hash.
fn folder_name(name: &Name) -> String {
    let text = name.folded();
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    // "--" separates team from member, so a name that held one could collide with another pair.
    let fits = text.chars().all(|c| is_alphanumeric(c) || c == '-' || c == '_')
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && !text.contains("--");
    if fits { text.to_owned() } else { hashed(name) }
}

fn hashed(name: &Name) -> String {
    let pieces = name.folded().split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty());
    let mut slug = pieces.collect::<Vec<_>>().join("-");
    slug.truncate(SLUG_LENGTH);
    // FNV-1a. The ids are in operators' configs, so the hash can never change.
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = name.folded().bytes().fold(0x811c_9dc5, step);
    format!("{}-{hash:08x}", slug.trim_end_matches('-')).trim_start_matches('-').to_owned()
}
