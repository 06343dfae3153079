//! The invariants, over random files and steps. The seed is fixed, and `PROPTEST_CASES` runs more.

mod generate;

use chrono::NaiveDate;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::fuzz;
use crate::rules::Sources;
use crate::rules::compare::{Comparison, Direction};
use crate::rules::in_force::{InForce, Layer, ParsedLayer, Reach, SpendTotals};
use crate::rules::policy::{Policy, Settings, Step, Verdict, merge};
use crate::tagger::tag_example;
use generate::{File, file, soup, step, versions};

const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 1, 2).unwrap();

// What random texts are made of: the tokens that each parser gives a meaning to.
const RULES_PIECES: &[&str] = &[
    "\n",
    "\r",
    "## Scope\n",
    "## Values\n",
    "## Limits\n",
    "## Checks\n",
    "## Escalation\n",
    "- ",
    "1. ",
    ": ",
    "[",
    "]",
    "\\",
    ",",
    "<!--",
    "-->",
    "never ",
    "spend",
    " over ",
    "1,50",
    "domains",
    "may",
    "*",
    "é",
    "owner",
];
const SHELL_PIECES: &[&str] = &[
    " ",
    "\n",
    ";",
    "|",
    "&&",
    "$(",
    ")",
    "`",
    "'",
    "\"",
    "\\",
    "${",
    "}",
    "<<E\n",
    "\nE\n",
    ">",
    "rm ",
    "-r ",
    "sudo ",
    "bash -c ",
    "git ",
    "push ",
    "curl ",
    "python -c ",
    "../",
    "é",
    "x=",
    "if ",
    "then ",
    "fi",
    "case ",
    "((",
];
const CONDITION_PIECES: &[&str] = &[
    "amount",
    "to",
    " ",
    ">",
    "==",
    "!=",
    " and ",
    " or ",
    "not ",
    "(",
    ")",
    "\"",
    "3",
    ".",
    "contains",
    " matches ",
    ",",
    "[",
    "true",
];

fn read(file: &File) -> ParsedLayer {
    ParsedLayer::new(&file.sources(), TODAY)
}

fn fingerprint(text: &str) -> String {
    Policy::parse(text, Settings::default()).fingerprint()
}

/// Each layer is what is on disk, and what was accepted.
fn in_force(layers: &[(Option<&Sources>, Option<&Sources>)]) -> InForce {
    let layers = layers.iter().filter_map(|&(disk, accepted)| {
        Layer::new("f".into(), Reach::Project, disk, accepted, TODAY)
    });
    InForce::new(layers.collect())
}

/// The step's verdict before and after an edit.
fn verdicts(old: &ParsedLayer, new: &ParsedLayer, step: &Step) -> (Verdict, Verdict) {
    (
        old.policy().judge(step).verdict(),
        new.policy().judge(step).verdict(),
    )
}

fn verdict(rules: &InForce, step: &Step) -> Verdict {
    rules.judge(step, &SpendTotals::default()).verdict()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_canonical_layout_parses_back_to_the_same_rules(file in file(), steps in vec(step(), 10)) {
        let policy = read(&file).policy().clone();
        let again = Policy::parse(&policy.rules.canonical(), policy.settings);
        prop_assert_eq!(again.rules.canonical(), policy.rules.canonical());
        prop_assert_eq!(again.fingerprint(), policy.fingerprint());
        prop_assert!(steps.iter().all(|step| again.judge(step).verdict() == policy.judge(step).verdict()));
    }

    #[test]
    fn order_and_spelling_leave_the_fingerprint_alone(file in file(), turn in 0..9_usize, ways in any::<[bool; 7]>()) {
        let mut turned = file.clone();
        for (_, lines) in turned.sections.iter_mut().filter(|(_, lines)| !lines.is_empty()) {
            let by = turn % lines.len();
            lines.rotate_left(by);
        }
        let respellings = [
            ("\n- ", "\n* "), (": may", ":  MAY"), ("over 50", "over $50"), ("_private_", " private "),
            ("version: 1", "version: 7 <!-- was 1 -->"), (": ", ":\u{a0}"), ("\n", "\r\n\r\n"),
        ];
        let mut text = turned.text();
        for ((plain, other), is_chosen) in respellings.into_iter().zip(ways) {
            if is_chosen {
                text = text.replace(plain, other);
            }
        }
        prop_assert_eq!(fingerprint(&text), fingerprint(&file.text()));
    }

    #[test]
    fn a_flip_changes_the_fingerprint((old, new) in versions()) {
        let new = File { settings: old.settings.clone(), ..new };
        let comparison = Comparison::between(&read(&old), &read(&new), tag_example);
        prop_assert!(comparison.flips.is_empty() || comparison.fingerprints.old != comparison.fingerprints.new);
    }

    #[test]
    fn a_merge_is_never_looser_than_an_input(files in vec(file(), 2..4), steps in vec(step(), 40)) {
        let settings = read(&files[0]).policy().settings;
        let inputs: Vec<_> = files.iter().map(|file| Policy::parse(&file.text(), settings)).collect();
        let (merged, _) = merge(&inputs.iter().map(|input| &input.rules).collect::<Vec<_>>(), settings.default_verdict);
        let merged = Policy::parse(&merged.canonical(), settings);
        for step in &steps {
            for input in &inputs {
                prop_assert!(merged.judge(step).verdict() >= input.judge(step).verdict(), "{}", step.describe());
            }
        }
    }

    #[test]
    fn flips_agree_with_brute_force((old, new) in versions(), steps in vec(step(), 150)) {
        let old = read(&old);
        let new = read(&new);
        let flips = Comparison::between(&old, &new, tag_example).flips;
        for flip in &flips {
            prop_assert!(flip.examples.iter().all(|example| verdicts(&old, &new, example) == (flip.before, flip.after)), "{flip}");
        }
        for step in &steps {
            let (before, after) = verdicts(&old, &new, step);
            let direction = Direction::of(before, after);
            // A verdict is a worst-of, so some part of the step had the stricter of the two, and now has less.
            let is_explained = flips
                .iter()
                .any(|flip| flip.direction == direction && flip.before.max(flip.after) == before.max(after));
            prop_assert!(before == after || is_explained, "missed {}", step.describe());
        }
    }

    #[test]
    fn a_looser_verdict_in_force_is_always_called_looser((old, new) in versions(), steps in vec(step(), 60)) {
        let direction = Comparison::between(&read(&old), &read(&new), tag_example).direction;
        let [old, new] = [old.sources(), new.sources()].map(|file| in_force(&[(Some(&file), Some(&file))]));
        let looser = steps.iter().find(|step| verdict(&new, step) < verdict(&old, step));
        prop_assert!(direction.loosens() || looser.is_none(), "missed {:?}", looser.map(Step::describe));
    }

    #[test]
    fn no_unaccepted_edit_typo_or_lower_layer_lowers_a_verdict(
        (accepted, other) in versions(), at in any::<prop::sample::Index>(), typo in ".{0,2}", steps in vec(step(), 30),
    ) {
        let accepted = accepted.sources();
        let other = other.sources();
        let mut mistyped = accepted.clone();
        let at = at.index(mistyped.rules.len());
        mistyped.rules.replace_range(at..=at, &typo);
        let own = (Some(&accepted), Some(&accepted));
        let before = in_force(&[own]);
        let changes = [
            in_force(&[(Some(&other), Some(&accepted))]),
            in_force(&[(Some(&mistyped), Some(&accepted))]),
            in_force(&[(None, Some(&accepted))]),
            in_force(&[own, (Some(&other), Some(&other))]),
            in_force(&[own, (Some(&mistyped), None)]),
        ];
        for step in &steps {
            for after in &changes {
                prop_assert!(verdict(after, step) >= verdict(&before, step), "{}", step.describe());
            }
        }
    }

    #[test]
    fn no_text_breaks_the_parser(file in file(), at in any::<prop::sample::Index>(), text in soup(RULES_PIECES)) {
        fuzz::rules(&text);
        let mut spliced = file.text();
        spliced.insert_str(at.index(spliced.len()), &text);
        fuzz::rules(&spliced);
    }

    #[test]
    fn no_text_breaks_the_tagger(text in soup(SHELL_PIECES)) {
        fuzz::command(&text);
        fuzz::payload(&text);
        for (tool, key) in [("Bash", "command"), ("apply_patch", "command"), ("WebFetch", "url"), ("mcp__a__pay", "usd")] {
            let payload = serde_json::json!({ "hook_event_name": "", "tool_name": tool, "tool_input": { key: text } });
            fuzz::payload(&payload.to_string());
        }
    }

    #[test]
    fn no_condition_lets_a_forbidden_action_pass(text in soup(CONDITION_PIECES)) {
        fuzz::condition(&text);
    }
}
