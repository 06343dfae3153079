//! The engine against real files and real git. The suite's `undo.rs` drives it through the hook.

use std::process::Command;

use super::*;
use crate::platform::copies::ref_target;
use crate::records::{After, KeptCall, PathToKeep, RefToKeep, ToKeep};

struct Shop {
    home: Home,
    project: PathBuf,
    _folder: tempfile::TempDir,
}

impl Shop {
    fn with(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("shop")).unwrap();
        let shop = Self {
            home: Home::at(&root.join("state")),
            project: root.join("shop"),
            _folder: folder,
        };
        shop.run(script);
        shop
    }

    fn run(&self, script: &str) -> String {
        let prelude = "git() { command git -c user.name=T -c user.email=t@example.org \"$@\"; }";
        let output = Command::new("sh")
            .args(["-ec", &format!("{prelude}\n{script}")])
            .current_dir(&self.project)
            .env("HOME", &self.home.data)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    fn copies(&self) -> Copies {
        Copies::open(&self.home).unwrap()
    }

    fn try_keep(
        &self,
        paths: &[&str],
        refs: &[&str],
        limits: &UndoConfig,
    ) -> Result<CopyId, CopyError> {
        let mut what = ToKeep::default();
        for path in paths {
            what.paths.push(PathToKeep {
                path: self.project.join(path),
                after: After::AsInGit,
            });
        }
        for name in refs {
            what.refs.push(RefToKeep {
                tree: self.project.clone(),
                name: name.to_string(),
                commit: ref_target(&self.project, name).unwrap(),
                subject: "a subject".into(),
            });
        }
        let call = KeptCall {
            label: "a call".into(),
            project: self.project.clone(),
            agent: "claude".into(),
            task: Some("t".into()),
            key: "key".into(),
        };
        self.copies().keep(&call, &what, limits)
    }

    fn keep(&self, paths: &[&str], refs: &[&str]) -> CopyId {
        let copy = self.try_keep(paths, refs, &UndoConfig::default()).unwrap();
        self.copies().confirm(copy, EntryId(copy.0)).unwrap();
        copy
    }

    fn done(&self) {
        self.copies().note_done("claude", Some("t"), "key").unwrap();
    }

    fn plan(&self, copy: CopyId, extent: Extent) -> Plan {
        let request = Request {
            choice: Choice::Copy(copy),
            extent,
            to: None,
        };
        plan(&self.home, &request).unwrap()
    }

    #[track_caller]
    fn undo(&self, copy: CopyId, extent: Extent) -> Option<CopyId> {
        let plan = self.plan(copy, extent);
        assert_eq!(plan.obstacles, []);
        apply(&self.home, &plan).unwrap()
    }

    fn in_the_way(&self, copy: CopyId) -> Vec<String> {
        let plan = self.plan(copy, Extent::Call);
        plan.obstacles.iter().map(Obstacle::to_string).collect()
    }
}

fn limits(toml: &str) -> UndoConfig {
    toml_edit::de::from_str(toml).unwrap()
}

#[test]
fn newer_work_is_named_and_an_undo_over_it_can_be_undone() {
    let shop = Shop::with("echo old > a");
    let copy = shop.keep(&["a"], &[]);
    shop.run("echo call > a");
    shop.done();
    assert!(shop.in_the_way(copy).is_empty());

    let stale = shop.plan(copy, Extent::Call);
    shop.run("echo newer > a");
    assert!(matches!(apply(&shop.home, &stale), Err(UndoError::Changed)));
    assert_eq!(shop.in_the_way(copy), ["a has changed since the call"]);

    let replaced = apply(&shop.home, &shop.plan(copy, Extent::Call)).unwrap();
    assert_eq!(shop.run("cat a"), "old");
    shop.undo(replaced.unwrap(), Extent::Call);
    assert_eq!(shop.run("cat a"), "newer");
}

#[test]
fn a_task_is_taken_back_without_mistaking_its_own_results() {
    let shop = Shop::with("echo 1 > a; mkdir d; echo x > d/x");
    let first = shop.keep(&["a"], &[]);
    shop.run("echo 2 > a");
    shop.done();
    shop.keep(&["a", "d", "d/x", "new/e"], &[]);
    shop.run("echo 3 > a; mkdir new; mv d new/e");
    shop.done();
    assert_eq!(shop.in_the_way(first).len(), 1);
    shop.undo(first, Extent::RestOfTask);
    assert_eq!(shop.run("cat a d/x; ls"), "1\nx\na\nd");
    assert!(shop.copies().undoable_entries().unwrap().is_empty());
}

#[test]
fn a_link_in_place_of_a_kept_folder_is_replaced_and_never_followed() {
    let shop = Shop::with("mkdir d other; echo kept > d/a; echo theirs > other/a");
    let file_only = shop.keep(&["d/a"], &[]);
    let with_folder = shop.keep(&["d", "d/a"], &[]);
    shop.run("rm -r d; ln -s other d");

    let blocked = shop.plan(file_only, Extent::Call);
    assert!(blocked.is_blocked());
    assert!(apply(&shop.home, &blocked).is_err());

    apply(&shop.home, &shop.plan(with_folder, Extent::Call)).unwrap();
    assert_eq!(shop.run("cat d/a other/a"), "kept\ntheirs");
}

#[test]
fn a_reset_is_taken_back_and_unrelated_changes_stay() {
    let shop = Shop::with(
        "git init -q -b main; echo 1 > a; echo 1 > b; mkdir gone; echo 1 > gone/c; git add .; git commit -qm one
         echo 2 > a; git rm -qr gone; mkdir new; echo 2 > new/d; chmod +x new/d; ln -s a l; git add .; git commit -qm two
         echo dirty > a",
    );
    let copy = shop.keep(&["a"], &["refs/heads/main"]);
    shop.run("git reset -q --hard HEAD~1; echo unrelated > b");
    let replaced = shop.undo(copy, Extent::Call);
    assert_eq!(
        shop.run(
            "git log -1 --format=%s; git status --short; cat l b; test -x new/d; test ! -e gone"
        ),
        "two\n M a\n M b\ndirty\nunrelated"
    );

    shop.undo(replaced.unwrap(), Extent::Call);
    assert_eq!(
        shop.run("git log --format=%s; git status --short"),
        "one\n M b"
    );
    shop.run("git commit -qam three");
    assert_eq!(
        shop.in_the_way(copy),
        ["branch main has moved since the call"]
    );
}

#[test]
fn a_branch_a_tag_and_a_stash_come_back_once() {
    let shop = Shop::with(
        "git init -q -b main; echo 1 > a; git add .; git commit -qm one; git branch side; git tag -am v v1
         echo 2 > a; git stash -q",
    );
    let before = shop.run("git for-each-ref");
    let copy = shop.keep(&[], &["refs/heads/side", "refs/tags/v1", "refs/stash"]);
    shop.run("git branch -D side; git tag -d v1; git stash drop");
    shop.undo(copy, Extent::Call);
    assert_eq!(shop.run("git for-each-ref"), before);
    assert_eq!(shop.plan(copy, Extent::Call).changes, []);
}

#[test]
fn content_is_stored_once_and_the_oldest_copies_make_room() {
    let shop = Shop::with("for f in a b c; do head -c 1200000 /dev/urandom > $f; done; mkfifo p");
    let small = limits("max_call_mb = 2\nmax_total_mb = 3");
    let error = shop.try_keep(&["a", "b"], &[], &small).unwrap_err();
    assert_eq!(
        error.to_string(),
        "it is more than the 2 MB that a call may keep"
    );

    shop.keep(&["a", "p"], &[]);
    shop.keep(&["a"], &[]);
    assert!(shop.copies().bytes_on_disk() < 1_400_000);
    let second = shop.keep(&["b"], &[]);
    shop.try_keep(&["c"], &[], &small).unwrap();
    let entries = shop.copies().undoable_entries().unwrap();
    assert_eq!(Vec::from_iter(entries), [EntryId(second.0)]);

    assert_eq!(prune(&shop.home, &limits("days = 0")).unwrap(), 2);
    assert!(shop.copies().bytes_on_disk() < 100_000);
}

#[test]
fn an_id_that_comes_again_means_the_newest_call() {
    let shop = Shop::with("echo 1 > a");
    let old = shop.keep(&["a"], &[]);
    let new = shop.try_keep(&["a"], &[], &UndoConfig::default()).unwrap();
    shop.copies().confirm(new, EntryId(old.0)).unwrap();
    let kept = list(&shop.home).unwrap().copies;
    let ids: Vec<_> = kept.iter().map(|copy| (copy.id, copy.entry)).collect();
    assert_eq!(ids, [(new, Some(EntryId(old.0))), (old, None)]);
}
