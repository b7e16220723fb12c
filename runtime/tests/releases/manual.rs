//! The configs and Rust programs that a release showed its users work unchanged.

use std::fs;

use troupe_runtime::load_config;

use crate::releases;

// Each has tests of its own, which run here. Only `main` does not.
#[rustfmt::skip]
#[allow(dead_code)]
#[path = "../../../tests/releases/0.1.0/programs/drive_a_team.rs"]
mod drive_a_team;
#[rustfmt::skip]
#[allow(dead_code)]
#[path = "../../../tests/releases/0.1.0/programs/test_a_config.rs"]
mod test_a_config;

#[test]
fn its_configs_are_valid() {
    let mut configs = Vec::new();
    for release in releases() {
        let folders = ["examples", "manual", "every-key"].map(|name| release.0.join(name));
        let files = folders.iter().filter(|it| it.exists()).flat_map(|it| fs::read_dir(it).unwrap());
        let paths = files.map(|file| file.unwrap().path());
        configs.extend(paths.filter(|it| it.is_dir() || it.extension().is_some_and(|end| end == "json")));
    }
    assert!(configs.len() > 20, "{configs:?}");
    for path in configs {
        let checked = load_config(&path).and_then(|config| Ok(config.checked()?));
        assert!(checked.is_ok(), "{}: {:?}", path.display(), checked.err());
    }
}
