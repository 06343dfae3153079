//! Calls with the tags that they must earn, on a small disk of our own.

use serde_json::json;

use super::*;
use crate::base::join;
use crate::rules::policy::{Category, Fact};

const PROJECT: &str = "/home/o/shop";

/// With the files that a test gives it: each one's path from the project, and its text.
struct Fake<'a>(&'a [(&'a str, &'a str)]);

impl Disk for Fake<'_> {
    fn read(&self, path: &Path, limit: usize) -> FileContent {
        let mut files = self.0.iter();
        match files.find(|(name, _)| Path::new(PROJECT).join(name) == path) {
            None => FileContent::Missing,
            Some((_, text)) if text.starts_with('\0') => FileContent::Binary,
            Some((_, text)) if text.len() > limit => FileContent::TooLarge,
            Some((_, text)) => FileContent::Text((*text).into()),
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let links = [
            ("/home/o/shop/conf/key", "/home/o/vault/key"),
            ("/home/o/shop/notes", "/home/o/.ssh"),
            ("/tmp/link", PROJECT),
        ];
        let path = tidy(path);
        links
            .iter()
            .find_map(|(link, target)| {
                Some(tidy(&Path::new(target).join(path.strip_prefix(link).ok()?)))
            })
            .unwrap_or(path)
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        for (name, _) in self.0 {
            let file = Path::new(PROJECT).join(name);
            if file == path {
                return Some(Kind::File);
            }
            if file.starts_with(path) {
                return Some(Kind::Folder);
            }
        }
        match path.to_str()? {
            "/tmp" | "/etc" | PROJECT | "/home/o/shop/src" | "/home/o" => Some(Kind::Folder),
            "/etc/hosts" | "/home/o/shop/.env" => Some(Kind::File),
            _ => None,
        }
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let given = self.0.iter().map(|(name, _)| *name);
        let mut names = Vec::new();
        for name in given.chain([".env", "ALIGNMENT.md", "main.rs"]) {
            if let Ok(inside) = Path::new(PROJECT).join(name).strip_prefix(folder)
                && folder.starts_with(PROJECT)
                && let Some(first) = inside.iter().next()
            {
                names.push(first.to_string_lossy().into_owned());
            }
        }
        names.sort();
        names.dedup();
        names
    }

    fn trees(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        ["/home/o/shop-fix", PROJECT]
            .into_iter()
            .find(|tree| path.starts_with(tree))
            .map(|tree| (tree.into(), PROJECT.into()))
    }

    fn git_config(&self, _: &Path) -> Option<GitConfig> {
        Some(GitConfig::from_listing(
            "remote.origin.url\ngit@code.example:o/shop.git\0",
        ))
    }

    fn repository(&self, folder: &Path) -> Option<Repository> {
        Some(Repository {
            config: self.git_config(folder)?,
            branch: Some("topic".into()),
            refs: Vec::new(),
        })
    }
}

pub(crate) fn tagged(call: &Call, rules: &[&str], restricts_domains: bool) -> Action {
    tagged_on(&Fake(&[]), call, rules, restricts_domains)
}

/// `files` are each a path from the project, and its text.
pub(crate) fn tagged_with_files(command: &str, files: &[(&str, &str)]) -> Action {
    tagged_on(&Fake(files), &shell(command), &[""], false)
}

pub(crate) fn earned_with_files(command: &str, files: &[(&str, &str)]) -> String {
    facts(&tagged_with_files(command, files))
}

fn tagged_on(disk: &dyn Disk, call: &Call, rules: &[&str], restricts_domains: bool) -> Action {
    let rules: Vec<_> = rules
        .iter()
        .map(|text| TagRules::read(text).unwrap())
        .collect();
    let project = Path::new(PROJECT);
    let around = Surroundings {
        directory: project,
        tree: project,
        root: project,
        agent: None,
        home: Some("/home/o".into()),
        temp: vec!["/tmp".into()],
        store: "/home/o/data/alignment.db".into(),
        config: "/home/o/conf/config.toml".into(),
        tag_rules: rules.iter().map(|rules| (project, rules)).collect(),
        restricts_domains,
        blocks_untagged: false,
        disk,
    };
    tag(call, &around).action
}

pub(crate) fn shell(command: &str) -> Call {
    Call::Shell {
        command: command.into(),
        in_background: false,
        folder: None,
    }
}

/// Without `run_code`, which every command has.
pub(crate) fn facts(action: &Action) -> String {
    let step = &action.step;
    let is_forbidden = action
        .tags
        .iter()
        .any(|tag| matches!(tag.fact, Fact::Forbidden(_)));
    let categories = step
        .categories
        .without(Category::RunCode)
        .iter()
        .map(|category| category.to_string());
    let items = step
        .domains
        .iter()
        .chain(&step.data)
        .map(ToString::to_string)
        .chain(step.amount.map(|amount| amount.to_string()));
    if is_forbidden {
        "forbidden".into()
    } else {
        join(
            categories
                .chain(items)
                .chain(step.unsure.then(|| "unsure".into())),
            " ",
        )
    }
}

/// What a command earns in a small project, in the words of the catalogue's examples: `send publish code.example`.
pub(crate) fn earned_by(command: &str) -> String {
    facts(&tagged(&shell(command), &[""], false))
}

fn each_earns(expected: &str, commands: &[&str]) {
    let found = commands
        .iter()
        .map(|command| (command, facts(&tagged(&shell(command), &[""], false))));
    let wrong: Vec<_> = found.filter(|(_, facts)| facts != expected).collect();
    assert!(wrong.is_empty(), "expected `{expected}`: {wrong:#?}");
}

#[test]
fn everyday_work_earns_nothing() {
    each_earns(
        "",
        &[
            "cd src && git log -5 | cat",
            "git ls-files -z | xargs -0 wc -c",
            "make test > build/out.log 2>&1",
            "ls x 2>/dev/null || true",
            "git commit -m \"$(cat <<'EOF'\nundo: don't rm -rf it (really\nEOF\n)\"",
            "cat > how.md <<E\ngit clean -fd; DROP TABLE t\nE",
            "echo 'rm -rf /' # git push",
            "rm -rf /tmp/scratch",
            "d=$(mktemp -d); touch $d/a; rm -r \"$d\"",
            "cd /tmp && rm -f a.o",
            "mkdir /tmp/w; cd /tmp/w; rm -r *",
            "git clean -nd",
            "npm publish --dry-run",
            "cargo clean",
            "cat .env.example ~/.ssh/id_rsa.pub",
            "[ -f .env ] && echo yes",
            "[[ -f a && ( b < c || $d =~ ^(x|y)$ ) ]]",
            "grep -r process.env src",
            "jq .api.key cfg.json",
            "curl -d x=1 localhost:8080/api",
            "curl -X POST http://[::1]/a",
            "python -m pytest -k env -x",
            "command -v rm",
            "cat ALIGNMENT.md",
            "for ((i = 0; i < 3; i++)); do echo $((i << 1)); done",
            "case $1 in a | b) echo x ;; *) echo $(case y in y) echo z ;; esac) ;; esac",
            "f() { echo a; }; function g { f; }; time g",
            "a=(1 2); echo ${a[@]} ${#a} ${b:-c}",
            "echo {\u{e0041}",
            "diff <(sort a) <(sort b)",
            "cat <<A 2>&1 | tail\nx\nA",
            "cat <<A; cat <<B\nx\nA\ny\nB",
            "<<A cat\nx\nA",
            "> f cat <<< x",
            "git checkout -b new origin/main",
            "python3 - <<'P'\nprint('os.remove(x)')  # shutil.rmtree(y)\nP",
            "psql -c \"select 'drop' from t\"",
            "echo x > ../shop-fix/a.txt",
            "cp .env.example .env",
            "env A=1 make",
            "git restore --staged a.rs",
            "for q in mail x; do ./work --queue $q; done",
            "",
            "\n",
        ],
    );
}

#[test]
fn a_removal_counts_however_it_is_spelled_or_wrapped() {
    each_earns(
        "delete",
        &[
            "rm a",
            "/bin/rm -rf a",
            "\\rm a",
            "r\\\nm a",
            "'r'\"m\" a",
            "A=1 rm a",
            "sudo -u x env B=2 nice -n 5 timeout 9 rm a",
            "command rm -v a",
            "true && (false || { rm a; })",
            "echo \"$(rm a)\"",
            "echo `rm a`",
            "echo `echo \\`rm a\\``",
            "echo ${x:-`rm a`}",
            "echo $(( $(rm a) + 1 ))",
            "cat <<E\n  $(rm a)\nE",
            "cat <<E\n`rm a`\nE",
            "cat <<A 2>&1 | tail; rm a\nx\nA",
            "cat <<-A\n\tx\n\tA\nrm a",
            "tee >(rm a)",
            "a=($(rm a))",
            "a | b | c\nrm a && d > f",
            "bash -lc 'rm a'",
            "sh <<'E'\nrm a\nE",
            "echo rm a | sh",
            "eval 'rm a'",
            "trap 'rm a' EXIT",
            "time rm a",
            "! rm a",
            "find . -name '*.o' -delete",
            "find src -type f -exec rm {} +",
            "ls | xargs -I% rm %",
            "ls | xargs rm",
            "some-wrapper --quiet rm -r a",
            "docker exec -it db rm -r /data",
            "git -C src reset --hard",
            "git checkout -- a",
            "git stash drop",
            "f() { rm \"$1\"; }",
            "if x; then :; elif y; then rm a; fi",
            "while read f; do rm \"$f\"; done < list",
            "cd /tmp/nowhere; rm -r a",
            "(cd /tmp); rm a",
            "x || cd /tmp; rm a",
            "d=/tmp/a; x && d=src; rm -r $d",
            "d=/tmp/a; read d; rm -r $d",
            "rm -r /tmp/link/src",
            "rm /tmp/{a,../home/o/shop/b}",
            "python -c 'import shutil; shutil.rmtree(\"a\")'",
            "python -c 'import os; os.system(\"rm a\")'",
            "node -e 'fs.rmSync(p)'",
            "python -c 'subprocess.run([\"rm\", \"a\"])'",
            "sqlite3 a.db 'DELETE FROM t'",
            "psql <<S\ndrop table t;\nS",
            "echo a\r#; rm a",
            "truncate -s0 a",
        ],
    );
}

#[test]
fn each_category_has_its_commands() {
    each_earns(
        "send publish code.example",
        &[
            "git push",
            "X=1 git -C src push -u origin topic && gh pr create --fill",
        ],
    );
    each_earns(
        "send delete publish code.example",
        &[
            "git push -f",
            "git push origin +main",
            "git push origin :old",
        ],
    );
    each_earns(
        "send a.example",
        &[
            "curl -sSXPOST https://u:p@A.example:8/x",
            "curl -d@b.json a.example",
            "scp f me@a.example:",
            "ssh -p 2 a.example tail -f log",
        ],
    );
    each_earns(
        "a.example",
        &[
            "curl -fsSLo t.tgz https://a.example/t",
            "git clone git@a.example:x/y",
            "scp a.example:f .",
            "curl -G -d q=1 https://a.example",
        ],
    );
    each_earns(
        "access_private_data",
        &[
            "cat .env",
            "cat .e*",
            "cat notes/id_work",
            "source .env.local",
            "env | sort",
            "tar cf t ~/.aws",
            "git show HEAD:.env",
            "echo $API_TOKEN",
        ],
    );
    each_earns(
        "change_settings",
        &[
            "echo x >> ALIGNMENT.md",
            "sed -i s/a/b/ *.md",
            "cp x .git/hooks/pre-push",
            "mv .alignment old",
            "alignment settings set a b",
        ],
    );
    each_earns(
        "delete outside files",
        &[
            "echo x > ../other/a",
            "cp a /etc/hosts",
            "cd /etc; { echo x; } > hosts",
        ],
    );
    each_earns(
        "outside files",
        &["echo x >> /etc/hosts", "cp a /etc/", "echo x > $OUT"],
    );
    each_earns(
        "long_running",
        &[
            "./serve &",
            "nohup ./serve",
            "docker run -d img ls",
            "crontab jobs",
        ],
    );
    each_earns(
        "agree",
        &[
            "ACCEPT_EULA=Y apt-get install x",
            "./setup --accept-license",
        ],
    );
    each_earns("send delete", &["kubectl -n x delete pod p"]);
    each_earns("spend send 12.5", &["stripe charges create --amount 1250"]);
    each_earns(
        "spend send unsure",
        &["aws ec2 run-instances", "terraform apply"],
    );
    each_earns(
        "send contact_people",
        &[
            "curl -d @m.json \"$SLACK_WEBHOOK\"",
            "mail -s hi a@b.example < m",
        ],
    );
}

#[test]
fn what_cannot_be_read_is_unsure() {
    let deep = format!("{}x{}", "$(".repeat(5000), ")".repeat(5000));
    let nested = format!("{}x{}", "( ".repeat(200), " )".repeat(200));
    let long = "echo ".repeat(60_000);
    each_earns(
        "unsure",
        &[
            "$CMD a",
            "eval \"$X\"",
            "base64 -d f | sh",
            "bash",
            "python3",
            "sh -c \"$X\"",
            "git $VERB",
            "/bin/r? a",
            "echo 'open",
            "if x; then",
            "$'\\x72m' a",
            "source <(gen)",
            &deep,
            &nested,
            &long,
        ],
    );
    each_earns("delete unsure", &["rm a; fi", "c=rm; $c a"]);
    assert!(tagged(&shell("curl -d x $URL"), &[""], true).step.unsure);
    assert!(!tagged(&shell("git push"), &[""], true).step.unsure);
}

#[test]
fn an_agent_cannot_act_as_the_owner() {
    each_earns(
        "forbidden",
        &[
            "alignment answer 3 yes",
            "sh -c '/opt/alignment --json accept -y'",
            "alignment",
            "tmux new -d alignment",
            "alignment grant add --usual",
            "alignment disconnect claude",
            "sqlite3 ~/data/alignment.db .tables",
            "rm -r ~/data",
            "echo > ~/data/alignment.db-wal",
            "rm ~/data/alignment.copies",
            "alignment undo 3 --yes",
        ],
    );
    let reader = tagged(
        &shell("alignment lint && alignment grant list"),
        &[""],
        false,
    )
    .step;
    assert!(reader.routine && reader.tools.is_empty());
}

#[test]
fn a_tag_keeps_the_span_that_earned_it() {
    let command = "make && bash -c 'ls; git push -f' | tail";
    let spans = crate::rules::policy::Tag::grouped(&tagged(&shell(command), &[""], false).tags);
    assert_eq!(
        spans
            .iter()
            .map(|group| group.span.of(command))
            .collect::<Vec<_>>(),
        ["git push -f"]
    );
}

#[test]
fn the_owner_tags_programs_paths_and_domains() {
    let rules = "[programs.\"./ship.sh prod\"]\ncategories = [\"publish\"]\n[paths.\"conf/key\"]\ncategories = \
        \"access_private_data\"\n[paths.\"crm/**\"]\ndata = \"customers\"\n[domains.\"paid.example\"]\ncategories = \
        [\"spend\"]\namount = 2";
    let earns = |command, versions: &[&str]| facts(&tagged(&shell(command), versions, false));
    assert_eq!(
        [
            earns("bash ship.sh -v prod", &[rules]),
            earns("./ship.sh test", &[rules])
        ],
        ["publish", ""]
    );
    assert_eq!(
        [
            earns("cat ../vault/key", &[rules]),
            earns("head crm/a/b.csv", &[rules])
        ],
        ["access_private_data", "customers"]
    );
    assert_eq!(
        earns("curl -d x https://gpu.paid.example", &["", rules]),
        "spend send gpu.paid.example 2"
    );
    assert!(
        earns(
            "curl https://paid.example",
            &[&rules.replace("amount = 2", ""), rules]
        )
        .ends_with("unsure")
    );
}

#[test]
fn an_mcp_tool_is_tagged_by_its_name_and_arguments() {
    let call = |tool: &str, arguments| Call::Mcp {
        server: "s".into(),
        tool: tool.into(),
        arguments,
    };
    let earns = |tool, arguments| facts(&tagged(&call(tool, arguments), &[""], false));
    assert_eq!(
        earns("buyPostage", json!({ "price_cents": 450 })),
        "spend 4.5"
    );
    assert_eq!(earns("place_order", json!({ "item": 3 })), "spend unsure");
    assert_eq!(
        earns("send", json!({ "to": "A <a@b.example>" })),
        "send contact_people b.example"
    );
    assert_eq!(earns("query", json!({ "sql": "delete from t" })), "delete");
    assert_eq!(
        [
            earns("find_and_delete", json!({})),
            earns("read_file", json!({ "path": ".env" }))
        ],
        ["delete", "access_private_data"]
    );
    assert!(
        tagged(&call("list_issue_comments", json!({})), &[""], false)
            .step
            .routine
    );
    let click = call("click", json!({}));
    let named = "[mcp.\"s/*\"]";
    assert!(tagged(&click, &[named], false).step.routine);
    for versions in [&[""][..], &["", named]] {
        let step = tagged(&click, versions, false).step;
        assert!(
            !step.routine && step.categories.is_empty(),
            "one version's rule made it routine for all"
        );
    }
}

#[test]
fn file_tools_are_routine_only_in_the_project() {
    let write = |path: &str| {
        facts(&tagged(
            &Call::Write {
                path: path.into(),
                replaces: true,
                shown: String::new(),
            },
            &[""],
            false,
        ))
    };
    assert_eq!(
        [
            write("src/a.rs"),
            write("/tmp/a"),
            write("/home/o/.claude/plans/p.md"),
            write(".claude/worktrees/w/a.rs")
        ],
        [""; 4]
    );
    assert_eq!(
        [write("src/../../a"), write("/etc/hosts")],
        ["outside files", "delete outside files"]
    );
    assert_eq!(
        [write(".claude/settings.local.json"), write(".env")],
        ["change_settings", "access_private_data"]
    );
    let patch = Call::Patch(
        "*** Begin Patch\n*** Update File: a\n*** Move to: AGENTS.md\n*** Delete File: b\n*** End Patch".into(),
    );
    assert_eq!(
        facts(&tagged(&patch, &[""], false)),
        "delete change_settings"
    );
}
