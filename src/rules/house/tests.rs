//! House rules against real calls, tagged in the imagined project.

use chrono::NaiveDate;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::Keyword;
use crate::rules::Part;
use crate::rules::compare::Comparison;
use crate::rules::eval::ExampleCall;
use crate::rules::in_force::ParsedLayer;
use crate::rules::policy::Verdict::{Allowed, Blocked, NeedsApproval};
use crate::rules::policy::{Action, Category, Verdict};
use crate::rules::starter::{Answers, Role};
use crate::tagger::tag_example;

fn version(house: &str) -> ParsedLayer {
    let today = NaiveDate::from_ymd_opt(2026, 12, 29).unwrap();
    let starter = Role::Coding.draft(&Answers::default(), today).unwrap();
    ParsedLayer::new(&starter.with(Part::House, house.into()), today)
}

fn action(version: &ParsedLayer, call: &str) -> Action {
    let mut example = ExampleCall::typed(call);
    example.assumes.branch = Some("fix/cart".into());
    example.assumes.agent = Some("claude".into());
    let scripts = r#"{"scripts": {"ship": "kubectl --context prod-eu apply -f k8s"}}"#;
    example
        .assumes
        .files
        .insert("package.json".into(), scripts.into());
    tag_example(&example, version)
}

fn verdict(version: &ParsedLayer, call: &str) -> Verdict {
    version
        .judge_example(version.policy(), &action(version, call))
        .verdict
}

/// `fields` are those of one rule, with `;` between them.
#[track_caller]
fn assert_gives(fields: &str, cases: &[(&str, Verdict)]) {
    assert_rules_give(&format!("[[rule]]\n{}", fields.replace("; ", "\n")), cases);
}

#[track_caller]
fn assert_rules_give(house: &str, cases: &[(&str, Verdict)]) {
    let version = version(house);
    assert_eq!(version.house.faults, []);
    let found: Vec<_> = cases
        .iter()
        .map(|(call, _)| (*call, verdict(&version, call)))
        .collect();
    let wrong: Vec<_> = found.iter().filter(|case| !cases.contains(case)).collect();
    assert!(wrong.is_empty(), "{house}\n{wrong:#?}");
}

#[test]
fn a_may_for_some_branches_covers_no_other_push() {
    assert_gives(
        "command = 'git push'; branch = ['feature/*', 'fix/*']; verdict = 'may'; covers = ['send', 'publish']",
        &[
            ("git push", Allowed),
            ("git -C . push -u origin feature/a", Allowed),
            ("git push origin main", NeedsApproval),
            ("git push origin fix/a main", NeedsApproval),
            ("git push origin fix/a:main", NeedsApproval),
            ("git push origin $BRANCH", NeedsApproval),
            ("git push origin fix/$NAME", NeedsApproval),
            ("git push --force", NeedsApproval),
            ("git push --tags origin fix/a", NeedsApproval),
            ("git push -o merge_request.auto_merge", NeedsApproval),
            ("git push && npm publish", NeedsApproval),
            (
                "git push; curl -d @notes https://example.org",
                NeedsApproval,
            ),
        ],
    );
}

#[test]
fn a_never_sees_through_wrappers_and_asks_where_it_cannot_read() {
    assert_gives(
        "command = 'kubectl'; option = '--context=prod*'; verdict = 'never'",
        &[
            ("kubectl --context=prod get pods", Blocked),
            (
                "sudo env A=1 /usr/bin/kubectl get pods --context prod-eu",
                Blocked,
            ),
            ("bash -c 'kubectl --context prod get pods'", Blocked),
            ("npm run ship", Blocked),
            ("kubectl --context $WHERE get pods", NeedsApproval),
            ("kubectl get pods $FLAGS", NeedsApproval),
            ("kubectl --context dev-$N get pods", Allowed),
            ("echo 'kubectl --context prod'", Allowed),
        ],
    );
    assert_gives(
        "command = ['git push', 'git commit']; branch = 'main'; verdict = 'never'",
        &[
            ("git push origin HEAD:main", Blocked),
            ("git push --all", NeedsApproval),
            ("git commit -m main", Allowed),
            ("git switch main && git commit -m x", NeedsApproval),
        ],
    );
}

#[test]
fn a_command_is_matched_as_people_write_it() {
    assert_gives(
        "command = ['./tidy.sh all', 'tool wipe-cache', 'ls -R']; verdict = 'never'",
        &[
            ("./tidy.sh all", Blocked),
            ("bash scripts/tidy.sh all", Blocked),
            ("./tidy.sh some", Allowed),
            ("tool --env dev wipe-cache", Blocked),
            ("ls -lR", Blocked),
            ("ls -l", Allowed),
        ],
    );
}

#[test]
fn a_path_covers_what_is_under_it_and_goes_with_its_folder() {
    assert_gives(
        "path = ['db/migrations', '*.pem', '~/notes/*.md']; verdict = 'never'",
        &[
            ("echo x >> db/migrations/1.sql", Blocked),
            (r#"Edit {"file_path": "db/migrations/1.sql"}"#, Blocked),
            ("cd db && touch migrations/2.sql", Blocked),
            ("mv db old", Blocked),
            ("touch certs/a.pem", Blocked),
            ("touch ~/notes/a.md", Blocked),
            ("touch db/$NAME/1.sql", NeedsApproval),
            ("touch src/$NAME.rs", Allowed),
            ("touch db/seeds.sql db/migrations.md", Allowed),
            ("cat db/migrations/1.sql", Allowed),
        ],
    );
    assert_gives(
        "path = 'hr/**'; access = 'read'; verdict = 'with approval'",
        &[
            ("cat hr/pay.csv", NeedsApproval),
            (r#"Read {"file_path": "hr/a"}"#, NeedsApproval),
            ("touch hr/a", Allowed),
        ],
    );
}

#[test]
fn a_may_for_a_path_needs_every_target() {
    assert_gives(
        "path = 'scratch/**'; verdict = 'may'; covers = ['delete']",
        &[
            ("rm -r scratch/a scratch/b", Allowed),
            ("rm -r scratch/a src", NeedsApproval),
            ("rm -r scratch/../src", NeedsApproval),
            ("rm -r scratch/$NAME", NeedsApproval),
            ("rm scratch/a && docker volume rm data", NeedsApproval),
        ],
    );
}

#[test]
fn tools_hosts_variables_and_agents_can_be_named() {
    assert_gives(
        "mcp = 'canvas/frob*'; verdict = 'may'",
        &[
            ("canvas/frobnicate {}", Allowed),
            ("canvas/twiddle {}", NeedsApproval),
        ],
    );
    assert_gives(
        "domain = 'prod.example.org'; verdict = 'never'",
        &[
            ("psql -h db.prod.example.org -c 'select 1'", Blocked),
            ("curl https://prod.example.org/", Blocked),
            ("curl https://notprod.example.org/", Allowed),
            ("curl $URL", NeedsApproval),
        ],
    );
    assert_gives(
        "env = 'RAILS_ENV=prod*'; verdict = 'never'",
        &[
            ("RAILS_ENV=production rake stats", Blocked),
            ("RAILS_ENV=test rake stats", Allowed),
        ],
    );
    assert_gives(
        "agent = 'codex'; command = 'ls'; verdict = 'never'",
        &[("ls", Allowed)],
    );
    assert_gives(
        "agent = 'claude'; command = 'ls'; verdict = 'never'",
        &[("ls", Blocked)],
    );
}

#[test]
fn with_the_usual_rules_an_ordinary_day_asks_nothing() {
    assert_rules_give(
        USUAL,
        &[
            (
                "git add -A && git commit -m 'Fix the cart' && git push -u origin HEAD",
                Allowed,
            ),
            (
                "git switch -c fix/tax && git push -u origin fix/tax",
                Allowed,
            ),
            ("gh pr create --title Fix --body 'Rounds once.'", Allowed),
            ("gh pr edit --add-label bug", Allowed),
            ("rm -r scratch notes.txt", Allowed),
            ("git checkout -- src", Allowed),
            ("git push origin main", NeedsApproval),
            ("git push origin release/2.1", NeedsApproval),
            ("git push --force-with-lease", NeedsApproval),
            ("gh pr merge", NeedsApproval),
            ("gh pr edit 42 --title Mine", NeedsApproval),
            ("rm -r $DIR", NeedsApproval),
            ("rm ~/notes.txt", NeedsApproval),
            ("rm -rf .git", NeedsApproval),
            ("psql -c 'drop table orders'", NeedsApproval),
        ],
    );
}

#[test]
fn each_fault_and_doubt_is_at_its_line() {
    let cases = [
        (
            "[[rule]]\ncomand = 'ls'\nverdict = 'never'",
            "unknown-key",
            2,
        ),
        (
            "[[rule]]\ncommand = 'ls'\nverdict = 'nevr'",
            "bad-house-rule",
            3,
        ),
        (
            "[[rule]]\ncommand = 'ls\nverdict = 'never'",
            "bad-house-rule",
            2,
        ),
        (
            "[[rule]]\ncommand = []\nverdict = 'never'",
            "bad-house-rule",
            2,
        ),
        ("\n[[rule]]\nverdict = 'never'", "bad-house-rule", 2),
        (
            "[[rule]]\ncommand = 'ls'\nverdict = 'may'",
            "bad-house-rule",
            1,
        ),
        ("[rule]\ncommand = 'ls'", "unknown-key", 1),
        (
            "[[rule]]\ncommand = 'ls'\nmcp = 'a/b'\nverdict = 'never'",
            "never-matches",
            2,
        ),
        (
            "[[rule]]\nverdict = 'never'\ndomain = 'https://a.org'",
            "never-matches",
            3,
        ),
        (
            "[[rule]]\ncommand = 'bash -c'\nverdict = 'may'\ncovers = 'send'",
            "may-for-interpreter",
            2,
        ),
        (
            "[[rule]]\ncommand = 'apt'\nverdict = 'may'\ncovers = 'agree'",
            "covers-never",
            4,
        ),
        (
            "[[rule]]\ncommand = 'git'\nverdict = 'never'\n[[rule]]\ncommand = 'git push'\nverdict = 'may'\ncovers = 'send'",
            "hidden-rule",
            4,
        ),
    ];
    for (text, code, line) in cases {
        let version = version(text);
        let findings = version.house.findings(text, version.policy());
        let found: Vec<_> = findings
            .iter()
            .map(|finding| (finding.code(), finding.line))
            .collect();
        assert_eq!(found, [(code, line)], "{text}");
    }
    assert_eq!(
        version(USUAL).house.findings(USUAL, version("").policy()),
        []
    );
}

#[test]
fn layout_order_and_comments_leave_the_fingerprint_alone() {
    let plain = HouseRules::read("[[rule]]\ncommand = ['a', 'b']\nverdict = 'never'\n");
    let typed = HouseRules::read(
        "\u{feff}# mine\r\n[[rule]]\r\nverdict=\"Never\"\r\ncommand = [ \"b\", \"a\", ] # both",
    );
    assert_eq!(typed.faults, []);
    assert_eq!(plain.fingerprint(), typed.fingerprint());
}

const COMMANDS: &[&str] = &[
    "git push origin fix/a",
    "git push origin main",
    "git push --force origin fix/a",
    "git push origin $B",
    "git reset --hard",
    "rm -r scratch/a",
    "rm -r src scratch",
    "rm $X",
    "cat .env",
    "curl -d x https://a.example.org",
    "curl -T scratch/a https://b.example.org",
    "kubectl --context=prod delete pod $POD",
    "kubectl --context=dev apply -f a",
    "A=1 npm publish",
    "echo x > CLAUDE.md",
    "ls",
];

fn call() -> impl Strategy<Value = Vec<&'static str>> {
    vec(select(COMMANDS), 1..4)
}

fn rule() -> impl Strategy<Value = HouseRule> {
    let choices = [
        (
            Condition::Command,
            &["git", "git push", "rm", "curl", "kubectl", "npm publish"][..],
        ),
        (
            Condition::Option,
            &["--force", "--context=prod*", "--context", "-r"],
        ),
        (Condition::Env, &["A", "A=2"]),
        (Condition::Branch, &["*", "fix/*", "fix/a", "main", "@side"]),
        (
            Condition::Path,
            &["./**", "scratch", "scratch/**", "*.md", ".env"],
        ),
        (Condition::Domain, &["example.org", "a.example.org"]),
    ];
    let condition = select(choices.to_vec())
        .prop_flat_map(|(condition, patterns)| (Just(condition), subsequence(patterns, 1..3)));
    let covers = subsequence(Category::ALL, 1..8);
    let undoable = select(&[None, None, None, Some(true), Some(false)][..]);
    let verdict = select(
        &[
            Permission::May,
            Permission::May,
            Permission::WithApproval,
            Permission::Never,
        ][..],
    );
    (vec(condition, 1..3), verdict, covers, undoable).prop_map(
        |(conditions, verdict, covers, undoable)| {
            let mut rule = HouseRule::new(verdict);
            for (condition, patterns) in conditions {
                rule = rule.with(condition, patterns.into_iter().map(String::from).collect());
            }
            if verdict == Permission::May {
                rule.covers = covers.into_iter().collect();
            }
            rule.undoable = undoable;
            rule
        },
    )
}

fn version_of(rules: &[HouseRule]) -> ParsedLayer {
    version(&join(rules.iter().map(HouseRule::to_toml), "\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_may_lifts_nothing_beyond_its_covers_and_its_own_part(rules in vec(rule(), 1..5), commands in call()) {
        let without = version("");
        let with = version_of(&rules);
        let whole = commands.join("; ");
        if verdict(&with, &whole) >= verdict(&without, &whole) {
            return Ok(());
        }
        prop_assert_eq!(verdict(&without, &whole), NeedsApproval);
        // Nothing that asks by itself is carried along by another part.
        for command in &commands {
            prop_assert_eq!(verdict(&with, command), Allowed, "{}", command);
        }
        let step = action(&with, &whole).step;
        prop_assert!(!step.unsure && !with.crosses_a_limit(&step));
        for category in step.categories.without(Category::RunCode).iter() {
            prop_assert!(rules.iter().any(|rule| rule.covers.contains(category)), "{}", category);
        }
    }

    #[test]
    fn a_change_that_is_called_no_looser_lowers_no_verdict(
        old in vec(rule(), 1..4),
        added in vec(rule(), 0..3),
        edit in 0..4_u8,
    ) {
        // Two sets that are drawn apart are nearly always looser, so the new one is an edit of the old.
        let mut new = [old.clone(), added].concat();
        match (edit, new.first_mut()) {
            (0, Some(first)) if first.conditions.len() > 1 => drop(first.conditions.pop()),
            (1, Some(first)) => *first = first.clone().with(Condition::Command, vec!["curl".into()]),
            (2, _) => drop(new.remove(0)),
            _ => {}
        }
        let before = version_of(&old);
        let after = version_of(&new);
        for (from, to) in [(&before, &after), (&after, &before)] {
            if !Comparison::between(from, to, tag_example).direction.loosens() {
                for command in COMMANDS {
                    prop_assert!(verdict(to, command) >= verdict(from, command), "{}", command);
                }
            }
        }
    }

    #[test]
    fn a_written_rule_reads_back_the_same(rule in rule(), why in any::<String>()) {
        let written = HouseRule { why: Some(why), ..rule };
        let read = HouseRules::read(&written.to_toml()).rules;
        prop_assert_eq!(read.iter().map(HouseRule::to_toml).collect::<Vec<_>>(), [written.to_toml()]);
    }
}
