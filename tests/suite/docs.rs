//! The manual against the binary.

use std::path::Path;

use crate::support::World;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap()
}

fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_generated_pages_are_current() {
    for (name, line) in [
        ("docs/commands.md", "man --format markdown"),
        ("docs/lints.md", "man --lints"),
    ] {
        assert!(
            World::empty().run(line).out == page(name),
            "run `cargo run -- {line} > {name}`"
        );
    }
}

#[test]
fn every_command_has_an_example_in_its_help_and_a_man_page() {
    let world = World::empty();
    world.run("man --output man").exits(0);
    for section in page("docs/commands.md").split("\n## alignment ").skip(1) {
        let name = section.lines().next().unwrap();
        assert!(
            section.contains("Examples:") || name.contains(' '),
            "{name}"
        );
        assert!(
            world
                .read(&format!("man/alignment-{}.1", name.replace(' ', "-")))
                .contains(".TH")
        );
    }
    world
        .run("completions zsh")
        .exits(0)
        .says("check-coherence");
}

/// In a `console` block each `$` line is run, and must print the lines under it.
#[test]
fn each_session_in_the_docs_runs_as_shown() {
    for name in ["README.md", "docs/getting-started.md"] {
        let world = World::empty();
        let text = page(name);
        let sessions: String = blocks(&text, "console").collect();
        assert!(!sessions.is_empty(), "{name}");
        for step in format!("\n{sessions}").split("\n$ ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            assert_eq!(
                world.shell(&format!("exec 2>&1; {line}")).out.trim(),
                shown.trim(),
                "{line}"
            );
        }
    }
}

#[test]
fn the_manuals_rules_settings_tags_and_config_are_valid() {
    let world = World::of("coding");
    let format = page("docs/format.md");
    world
        .feed("lint -", blocks(&format, "markdown").next().unwrap())
        .exits(0);
    world.write(
        ".alignment/tags.toml",
        blocks(&page("docs/gate.md"), "toml").next().unwrap(),
    );
    world.configure(
        blocks(&page("docs/configuration.md"), "toml")
            .next()
            .unwrap(),
    );
    world.run("lint").exits(0);
    world.run("log").exits(0);
}

#[test]
fn every_link_leads_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = glob::glob(&format!("{}/docs/**/*.md", root.display()))
        .unwrap()
        .flatten();
    for file in files.chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&file).unwrap();
        for target in text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
        {
            assert!(
                target.contains("://") || file.with_file_name(target).exists(),
                "{}: {target}",
                file.display()
            );
        }
    }
}
