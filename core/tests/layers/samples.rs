//! Each check fails on a small crate that breaks its rule, and passes on one that only comes close.

use super::checks::{self, Fault, Order};
use super::source::Source;

const ORDER: Order = &[&["low"], &["left", "right"], &["high"]];

fn parsed(code: &str) -> Source {
    Source::read(&|file| (file == "lib.rs").then(|| code.to_owned()))
}

fn words(faults: Vec<Fault>) -> Vec<String> {
    faults.iter().map(Fault::to_string).collect()
}

fn with_left(code: &str) -> Source {
    parsed(&format!(
        "pub use high::Engine as Root;
         mod low {{ pub struct Name; }}
         mod left {{ {code} }}
         mod right {{ pub struct Rule; }}
         mod high {{ pub struct Engine; pub use crate::low::Name; }}"
    ))
}

#[test]
fn an_import_from_a_later_layer_is_seen_in_every_form() {
    for code in [
        "use crate::high::Engine;",
        "use crate::{low::Name, high::{self as other}};",
        "use crate::high::*;",
        "use crate::Root;",
        "use crate::high::Name;",
        "use super::*; fn f(_: Root) {}",
        "fn f() { use crate::high::Engine; }",
        "fn f(_: Vec<super::high::Engine>) {}",
        "fn f() { assert!(matches!(x, Some(crate::Root))); }",
        "macro_rules! m { () => { $crate::high::Engine } }",
        "m! { use crate::{low, high::Engine}; }",
        "struct S { #[serde(default = \"crate::high::make\")] field: u8 }",
    ] {
        assert_eq!(words(checks::order(&with_left(code), &[], ORDER)), ["left imports high"], "{code}");
    }
}

#[test]
fn earlier_layers_tests_and_comments_may_be_named() {
    let code = "use crate::low::Name;
        /// See [`crate::high::Engine`].
        fn f(high: u8) -> String { format!(\"{} of crate::high\", high) }
        #[cfg(test)] use crate::high::Engine;
        #[cfg(test)] mod tests { use crate::high::Engine; }";
    assert!(checks::order(&with_left(code), &[], ORDER).is_empty());
}

#[test]
fn layers_in_one_row_are_kept_apart() {
    let source = with_left("use crate::right::Rule;");
    assert_eq!(words(checks::order(&source, &[], ORDER)), ["left imports right"]);
}

#[test]
fn an_inner_order_covers_every_module_of_its_folder() {
    let source = with_left("mod a { use super::b::B; } mod b { pub struct B; } mod c {}");
    let faults = checks::order(&source, &["left"], &[&["a"], &["b"]]);
    assert_eq!(words(faults), ["left::c has no place in the order", "left::a imports left::b"]);
}

#[test]
fn a_method_from_a_later_layer_is_seen() {
    for call in ["name.shout()", "Name::shout(name)", "assert!(name.shout())"] {
        let source = parsed(&format!(
            "mod low {{ pub struct Name; fn f(name: Name) {{ {call} }} }}
             mod left {{ impl crate::low::Name {{ pub fn shout(self) {{}} }} }}
             mod high {{ use crate::low::Name; fn f(name: Name) {{ {call} }} }}"
        ));
        assert_eq!(words(checks::added_methods(&source, ORDER)), ["low calls shout, which left adds"]);
    }
}

#[test]
fn a_cycle_is_seen_through_folders_and_re_exports() {
    let sample = |last: &str| {
        with_left(&format!(
            "pub use c::C;
             mod a {{ pub struct A; mod inner {{ use crate::left::b::B; }} }}
             mod b {{ pub struct B; use super::C; }}
             mod c {{ pub struct C; {last} }}"
        ))
    };
    assert_eq!(words(checks::cycles(&sample("use super::a::A;"))), ["left has a cycle: a > b > c > a"]);
    assert!(checks::cycles(&sample("")).is_empty());
}

#[test]
fn one_loose_file_too_many_is_seen() {
    let names = ["lib.rs", "misc.rs"].map(str::to_owned);
    assert_eq!(words(checks::loose_files(&names, 1)), ["crate has more than 1 loose files: lib.rs, misc.rs"]);
    assert!(checks::loose_files(&names, 2).is_empty());
}

#[test]
fn methods_are_counted_over_files_traits_and_other_names() {
    let source = with_left(
        "pub struct Tx; impl Tx { fn one() {} #[cfg(test)] fn for_tests() {} }
         mod a { use super::Tx as Other; impl Other { fn two() {} } }
         mod b { impl Part for super::Tx { fn three() {} } }
         mod c { struct Tx; impl Tx { fn namesake() {} } }",
    );
    assert_eq!(words(checks::large_types(&source, 2)), ["left::Tx has 3 methods"]);
    assert!(checks::large_types(&source, 3).is_empty());
}

#[test]
fn io_and_clocks_are_seen_outside_tests() {
    for (code, used) in [
        ("use std::{fmt, fs};", "std::fs"),
        ("fn f() { ::std::process::exit(1) }", "std::process"),
        ("use std::net::TcpStream as Line;", "std::net"),
        ("fn f() { format!(\"{:?}\", std::env::args()); }", "std::env"),
        ("use std::time; fn f() { time::SystemTime::now(); }", "std::time::SystemTime"),
        ("use std::time::*;", "std::time::Instant"),
        ("fn f() { println!(); }", "println"),
    ] {
        assert_eq!(words(checks::impurities(&with_left(code))), [format!("left uses {used}")], "{code}");
    }
    let pure = "use std::time::Duration; #[test] fn f() { std::fs::read(\"\"); }";
    assert!(checks::impurities(&with_left(pure)).is_empty());
}
