//! Calls that run a project's scripts, with what they must earn.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::tagger::tests::{earned_by, earned_with_files, tagged_with_files};

const DELETE: &str = "delete";
const PUBLISH: &str = "send publish";

fn each_earns(files: &[(&str, &str)], cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (command, expected) in cases {
        let earned = earned_with_files(command, files);
        if earned != *expected {
            wrong.push(format!("`{command}` earns `{earned}`, not `{expected}`"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn chain_of(command: &str, files: &[(&str, &str)]) -> Vec<String> {
    let mut tags = tagged_with_files(command, files).tags.into_iter();
    tags.find(|tag| !tag.chain.is_empty()).unwrap().chain
}

const PACKAGE: &str = r#"{
  "workspaces": ["packages/*"],
  "scripts": {
    "fresh": "npm run inner",
    "inner": "rm -r data",
    "pretest": "rm -r data",
    "test": "vitest run",
    "remove": "rm",
    "reset": "echo nothing",
    "again": "npm run again",
    "both": "run-s reset in*",
    "dev": "nodemon $ENTRY",
    "postinstall": "rm -r data"
  }
}"#;

#[test]
fn a_package_script_is_judged_by_its_body() {
    let web = r#"{"name": "@shop/web", "scripts": {"out": "npm publish"}}"#;
    let files = [
        ("package.json", PACKAGE),
        ("packages/web/package.json", web),
    ];
    each_earns(
        &files,
        &[
            ("npm run fresh", DELETE),
            ("yarn fresh", DELETE),
            ("pnpm fresh --dry-run", DELETE),
            ("npm test", DELETE),
            ("cd src && bun run inner", DELETE),
            ("npm run remove -- a", DELETE),
            ("npm run both", DELETE),
            ("npm run reset", ""),
            ("npm run again", ""),
            ("npm run dev", ""),
            ("npm install", ""),
            ("npm run out", ""),
            ("npm --prefix packages/web run out", PUBLISH),
            ("npm run out -w @shop/web", PUBLISH),
            ("pnpm --filter web out", PUBLISH),
            ("yarn workspace @shop/web out", PUBLISH),
            ("pnpm -r out", PUBLISH),
            ("turbo run out", PUBLISH),
            ("pnpm --filter api out", ""),
        ],
    );
    assert_eq!(
        chain_of("npm run fresh", &files),
        [
            "npm run fresh",
            "package.json:4",
            "npm run inner",
            "package.json:5",
            "rm"
        ]
    );
    each_earns(
        &[("package.json", "{")],
        &[("npm run db:reset", DELETE), ("npm test", "")],
    );
}

#[test]
fn composer_and_deno_have_scripts_too() {
    let composer = r#"{"scripts": {"ci": ["@tidy", "phpunit"], "tidy": "rm a"}}"#;
    let files = [
        ("composer.json", composer),
        ("deno.json", r#"{"tasks": {"tidy": "rm a"}}"#),
    ];
    each_earns(
        &files,
        &[("composer ci", DELETE), ("deno task tidy", DELETE)],
    );
}

#[test]
fn a_make_target_is_followed_through_its_prerequisites() {
    let makefile = "include more.mk\nDIR ?= /tmp/x\nall: test\ntest:\n\t$(PY) -m pytest $(ARGS)\n\
        tidy:\n\t@-$(RM) -r \\\n\t  $(DIR)\nship: all\n\t$(MAKE) out\nzap-%:\n\trm $*\n";
    let files = [
        ("Makefile", makefile),
        ("more.mk", "out:\n\tnpm publish\n"),
        ("web/Makefile", "a: ; rm a\n"),
    ];
    each_earns(
        &files,
        &[
            ("make", ""),
            ("make tidy", ""),
            ("make tidy DIR=src", DELETE),
            ("make ship", PUBLISH),
            ("make -n ship", ""),
            ("make zap-src", DELETE),
            ("make -C web", DELETE),
            ("make -f web/Makefile", DELETE),
        ],
    );
    each_earns(
        &[("Makefile", ".ONESHELL:\na:\n\tcd /tmp\n\trm a\n")],
        &[("make", "")],
    );
    each_earns(
        &[("Makefile", "a:\n\tcd /tmp\n\trm a\n")],
        &[("make", DELETE)],
    );
}

#[test]
fn just_and_task_recipes_are_read() {
    let justfile = "dir := 'src'\ntest:\n  pytest\ntidy what=dir: test\n  @rm -r {{what}}\n";
    let taskfile = "tasks:\n  test: pytest\n  all:\n    deps: [tidy]\n  tidy:\n    vars: {D: src}\n    cmds:\n      - rm -r {{.D}}\n";
    let files = [("justfile", justfile), ("Taskfile.yml", taskfile)];
    each_earns(
        &files,
        &[
            ("just", ""),
            ("just tidy", DELETE),
            ("just tidy /tmp/x", ""),
            ("task test", ""),
            ("task all", DELETE),
        ],
    );
    assert_eq!(
        chain_of("task all", &files),
        ["task all", "Taskfile.yml:8", "rm"]
    );
}

#[test]
fn aliases_and_variables_cannot_multiply_a_file() {
    let mut taskfile = "a0: &a0 [x, x]\n".to_owned();
    let mut makefile = "all:\n\techo $(A0)\n".to_owned();
    for level in 0..60 {
        let next = level + 1;
        taskfile += &format!("a{next}: &a{next} [*a{level}, *a{level}]\n");
        makefile += &format!("A{level} = {}\n", format!("$(A{next})").repeat(20));
    }
    taskfile += "tasks:\n  default:\n    cmds: [*a60, rm a]\n";
    each_earns(
        &[("Taskfile.yml", &taskfile), ("Makefile", &makefile)],
        &[("task", DELETE), ("make", "unsure")],
    );
}

#[test]
fn a_shell_script_is_read_however_it_is_started() {
    let files = [
        (
            "bin/tidy",
            "#!/usr/bin/env bash\r\ncd \"$(dirname \"${BASH_SOURCE[0]}\")/..\"\r\nrm -r data\r\n",
        ),
        ("remove.sh", "rm -r \"${1:-/tmp/x}\"\n"),
        ("self.sh", "./self.sh\n"),
        ("deploy.sh", "eval \"$X\"; $CC a.c\n"),
        ("tool", "\0rm a"),
        (".venv/bin/activate", "rm a"),
        ("gradlew", "#!/bin/sh\nrm a"),
    ];
    each_earns(
        &files,
        &[
            ("bin/tidy", DELETE),
            ("bin/tidy --help", DELETE),
            ("bash bin/tidy -n", DELETE),
            (". bin/tidy", DELETE),
            ("sh < bin/tidy", DELETE),
            ("cat bin/tidy | sh", DELETE),
            ("./remove.sh src", DELETE),
            ("./remove.sh", ""),
            ("./self.sh", ""),
            ("./deploy.sh", ""),
            ("./tool", ""),
            ("source .venv/bin/activate", ""),
            ("./gradlew build", ""),
        ],
    );
    assert_eq!(
        chain_of("bash bin/tidy", &files),
        ["bash tidy", "tidy:3", "rm"]
    );
}

#[test]
fn a_script_is_charged_with_what_its_argument_reaches() {
    let script = "out() {\n  npm publish\n}\ntidy() { rm -r data; }\nmain() {\n  cmd=${1:-test}\n  case \"$cmd\" in\n    \
        test) pytest ;;\n    out|ship) out ;;\n    tidy) tidy ;;\n    *) echo 'usage: out tidy' ;;\n  esac\n}\nmain \"$@\"\n";
    each_earns(
        &[("dev.sh", script)],
        &[
            ("./dev.sh", ""),
            ("./dev.sh test", ""),
            ("./dev.sh ship", PUBLISH),
            ("./dev.sh tidy", DELETE),
            ("./dev.sh $X", "send delete publish"),
        ],
    );
    each_earns(
        &[("lib.sh", "tidy() { rm -r data; }\n")],
        &[(". lib.sh", ""), (". lib.sh; tidy", DELETE)],
    );
}

#[test]
fn what_a_call_writes_and_then_runs_gets_no_lenience() {
    each_earns(
        &[],
        &[
            ("cat > go.sh <<'E'\nnpm publish\nE\nsh go.sh", PUBLISH),
            ("echo '$CMD a' > go.sh; ./go.sh", "unsure"),
            (
                "echo ls > go.sh; echo 'rm -r src' >> go.sh; bash go.sh",
                DELETE,
            ),
            ("./make-it > go.sh; bash go.sh", "unsure"),
            (
                "echo 'import shutil; shutil.rmtree(\"src\")' > go.py; python go.py",
                DELETE,
            ),
        ],
    );
}

#[test]
fn past_a_limit_is_unsure() {
    let huge = "echo a\n".repeat(40_000);
    let files = [
        ("huge.sh", huge.as_str()),
        ("configure", huge.as_str()),
        ("grow.sh", "./grow.sh \"$@\" x"),
    ];
    each_earns(
        &files,
        &[
            ("./huge.sh", "unsure"),
            ("./configure", ""),
            ("./grow.sh a", "unsure"),
        ],
    );
}

#[test]
fn plain_verbs_are_guesses() {
    each_earns(
        &[],
        &[
            ("acmectl destroy --all", DELETE),
            ("acme db reset", DELETE),
            ("acme --profile a delete-project x", DELETE),
            ("./deploy.sh", PUBLISH),
            ("node scripts/deploy.js", PUBLISH),
            ("python reset_db.py", DELETE),
            ("acme destroy --help", ""),
            ("acme deploy --dry-run", ""),
            ("acme -k reset", ""),
            ("acme release list", ""),
            ("acme cache purge", ""),
            ("acme run deploy.yml", ""),
            ("python test_reset.py", ""),
            ("python drop_shadow.py", ""),
            ("grep deploy a", ""),
            ("acme clean", ""),
        ],
    );
    assert!(
        tagged_with_files("acme destroy", &[])
            .tags
            .iter()
            .any(|tag| tag.is_guess)
    );
    assert_eq!(earned_by("acme migrate deploy"), "");
}

#[test]
fn a_long_wait_gives_its_minutes() {
    for (command, minutes) in [
        ("sleep 5", None),
        ("sleep 1h 30m", Some("90")),
        ("timeout 7200 ls", Some("120")),
    ] {
        let expected = minutes.map(|minutes| minutes.parse().unwrap());
        assert_eq!(
            tagged_with_files(command, &[]).step.minutes,
            expected,
            "{command}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_file_hides_the_rest_of_a_call(text in r#"(a:|tasks:|case \$1 in|esac|f\(\) \{|\$\(|\$\{|\{\{|\}\}|define |;;|[-a\n\t :=%$&*(){}\[\]"'\\#é]){0,40}"#) {
        let names = ["Makefile", "justfile", "Taskfile.yml", "package.json", "pnpm-workspace.yaml", "a.sh"];
        let files = names.map(|name| (name, text.as_str()));
        let earned = earned_with_files("make a; just a; task a; pnpm -r a; ./a.sh a; npm publish", &files);
        prop_assert!(earned.contains("publish"));
    }
}
