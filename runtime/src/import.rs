//! Reads the files of the plugins that Troupe replaces.
