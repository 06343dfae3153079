//! The layers of docs/architecture.md, checked against the source.

use std::path::{Path, PathBuf};

/// The layers that touch no file, clock, environment or terminal.
const PURE_LAYERS: [&str; 4] = ["base", "rules", "tagger", "records"];
const SIDE_EFFECTS: [&str; 8] = [
    "std::fs",
    "std::env",
    "std::process",
    "tokio",
    "rusqlite",
    "Utc::now",
    "Local::now",
    "Instant::now",
];
const FACES: [&str; 5] = ["hosts", "demo", "console", "server", "cli"];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Lowest first, as lib.rs lists them.
fn layers() -> Vec<String> {
    let library = std::fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let (product, _tests) = library.split_once("#[cfg(").unwrap();
    let names = product
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    names.map(String::from).collect()
}

/// Each file of a layer, from `src`, with its code. Unit tests and comments are left out.
fn files_of(layer: &str) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for path in glob::glob(&format!("{}/{layer}/**/*.rs", source_folder().display())).unwrap() {
        let path = path.unwrap();
        if path.iter().any(|part| part == "tests.rs") {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<_> = product
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        files.push((
            path.strip_prefix(source_folder()).unwrap().into(),
            code.join("\n"),
        ));
    }
    assert!(!files.is_empty(), "{layer} has no files");
    files
}

/// The top-level modules that the code names. `depth` is how many `super`s lead from its module to the crate's root.
fn named_layers(code: &str, depth: usize) -> Vec<String> {
    let mut names = Vec::new();
    for root in ["crate::".to_owned(), "super::".repeat(depth)] {
        for after_root in code.split(&root).skip(1) {
            names.extend(first_segments(after_root));
        }
    }
    names
}

/// `a` of `a::b`, and `a` and `c` of `{a::{x, y}, c}`.
fn first_segments(path: &str) -> Vec<String> {
    let Some(group) = path.strip_prefix('{') else {
        return vec![leading_name(path)];
    };
    let mut names = vec![leading_name(group)];
    let mut nesting = 0;
    for (index, character) in group.char_indices() {
        match character {
            '{' => nesting += 1,
            '}' if nesting == 0 => break,
            '}' => nesting -= 1,
            ',' if nesting == 0 => names.push(leading_name(group.split_at(index + 1).1)),
            _ => {}
        }
    }
    names
}

fn leading_name(text: &str) -> String {
    let letters = text.trim_start().chars();
    letters
        .take_while(|letter| letter.is_alphanumeric() || *letter == '_')
        .collect()
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    let imports = [
        "use crate::cli;",
        "use crate::cli as commands;",
        "use crate::{base::{a, b}, cli::run};",
        "use crate::{\n    base,\n    cli,\n};",
        "let code = crate::cli::run();",
        "use super::super::cli;",
    ];
    for import in imports {
        assert!(named_layers(import, 2).contains(&"cli".into()), "{import}");
    }
    assert_eq!(named_layers("use crate::{base::{a, cli}};", 2), ["base"]);
}

#[test]
fn each_layer_imports_only_from_those_below_it() {
    let layers = layers();
    assert!(
        layers.starts_with(&PURE_LAYERS.map(String::from)),
        "{layers:?}"
    );
    assert!(layers.ends_with(&FACES.map(String::from)), "{layers:?}");
    for (level, layer) in layers.iter().enumerate() {
        for (file, code) in files_of(layer) {
            let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
            for name in named_layers(&code, depth) {
                assert!(
                    !layers[level + 1..].contains(&name),
                    "{} imports `{name}`",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn the_pure_layers_have_no_side_effects() {
    for (file, code) in PURE_LAYERS.into_iter().flat_map(files_of) {
        for name in SIDE_EFFECTS {
            assert!(!code.contains(name), "{} uses `{name}`", file.display());
        }
    }
}

#[test]
fn the_faces_never_reach_the_store() {
    for (file, code) in FACES.into_iter().flat_map(files_of) {
        for name in ["Store::", "store::Store", "rusqlite", ".store."] {
            assert!(!code.contains(name), "{} uses `{name}`", file.display());
        }
    }
}
