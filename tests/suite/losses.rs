//! Which removals lose something, judged against a real repository. The gate's commands are run only where a test
//! needs their files, in its own folder.

use crate::support::World;

fn repository() -> World {
    let world = World::of("coding");
    world.write(".gitignore", "dist/\nbuild\nout\nnode_modules\n__pycache__/\n*.pyc\n.env\ndata/\n*.sqlite\nscratch\n.next/\n");
    let files = [
        "src/app.py",
        "src/__pycache__/app.pyc",
        "src/old.pyc",
        "docs/a.md",
        "dist/a.js",
        "node_modules/x/i.js",
        "build/make.sh",
        "coverage/notes.md",
        "data/out/a.csv",
        "scratch/CACHEDIR.TAG",
        ".env",
        "app.sqlite",
    ];
    for file in files {
        world.write(file, "x");
    }
    world
        .shell("git init -q -b main; git add .gitignore src docs; git add -f build; git commit -qm a; git branch docs; ln -s data out")
        .exits(0);
    world
}

fn decision(world: &World, command: &str) -> String {
    world
        .feed("hook claude", world.shell_call("claude", command))
        .decision()
}

#[track_caller]
fn each_passes(world: &World, commands: &[&str]) {
    for command in commands {
        assert_eq!(decision(world, command), "", "{command}");
    }
}

#[track_caller]
fn each_deletes(world: &World, commands: &[&str]) {
    for command in commands {
        assert_ne!(decision(world, command), "", "{command:.200}");
        let step = world.log()[0]["steps"][0]["step"].take();
        assert!(
            step["categories"].to_string().contains("delete"),
            "{command:.200}"
        );
    }
}

fn permit_and_run(world: &World, command: &str) {
    each_passes(world, &[command]);
    world.shell(command).exits(0);
}

#[test]
fn ignored_build_output_is_no_loss() {
    each_passes(
        &repository(),
        &[
            "rm -rf dist node_modules",
            "rm -rf dist/*",
            "rm dist/a.js",
            "rm src/*.pyc",
            "rm -rf scratch",
            "rm -rf .next && tsc",
            "cd src && rm -r __pycache__",
            "rm -rf */__pycache__",
            "find . -name __pycache__ -type d -exec rm -rf {} +",
            "find . -name '*.pyc' -delete",
            "find dist -type f -delete",
            "mv dist/a.js dist/b.js; rm -r dist",
        ],
    );
}

#[test]
fn what_is_only_ignored_or_only_named_like_output_is_a_loss() {
    each_deletes(
        &repository(),
        &[
            "rm -rf dist .env",
            "rm -rf data",
            "rm -rf data/out",
            "rm app.sqlite",
            "rm -rf build",
            "rm -rf coverage",
            "rm -rf target",
            "rm -rf out/",
            "rm -rf out/*",
            "rm -rf dist/../src",
            "rm -rf dist/$NAME",
            "rm -rf d*",
            "rm missing.txt",
            "find . -delete -name '*.pyc'",
            "find . -name '*.py' -delete",
            "mv src dist/; rm -rf dist",
            "mv src/app.py a.pyc; rm *.pyc",
        ],
    );
}

#[test]
fn a_damaged_index_spares_nothing() {
    let world = repository();
    world.write(".git/index", "damaged");
    each_deletes(
        &world,
        &[
            "rm -rf dist",
            "rm -rf .next",
            "find . -name '*.pyc' -delete",
        ],
    );
}

#[test]
fn the_look_runs_nothing_that_the_repository_sets_up() {
    let world = repository();
    world
        .shell("git config core.fsmonitor 'touch ran; false'")
        .exits(0);
    each_passes(&world, &["rm -rf dist .next"]);
    assert!(!world.project.join("ran").exists());
}

#[test]
fn what_the_same_call_made_is_no_loss() {
    let world = repository();
    each_passes(
        &world,
        &[
            "echo x > a.tmp; rm a.tmp",
            "mkdir -p w/x && cp src/app.py w/x && rm -r w",
        ],
    );
    each_deletes(
        &world,
        &[
            "echo x >> src/app.py; rm src/app.py",
            "touch src/new; rm -r src",
            "rm b.tmp; touch b.tmp",
            "touch c.tmp; mv src/app.py c.tmp; rm c.tmp",
            "mkdir v; mv src v; rm -r v",
            "ln -s src link; rm -r link/",
        ],
    );
}

#[test]
fn what_an_earlier_call_of_the_task_made_is_no_loss() {
    let world = repository();
    permit_and_run(
        &world,
        "touch own.tmp kept.txt swapped.tmp; mkdir -p work/a; echo x > work/a/b",
    );
    // Without birth times, no file is the task's.
    if world
        .project
        .join("own.tmp")
        .metadata()
        .unwrap()
        .created()
        .is_err()
    {
        return each_deletes(&world, &["rm own.tmp"]);
    }
    each_passes(&world, &["rm own.tmp", "rm -r work", "rm *.tmp"]);

    let mut other_task = world.shell_call("claude", "rm own.tmp");
    other_task["session_id"] = "s2".into();
    assert_eq!(world.feed("hook claude", other_task).decision(), "ask");

    permit_and_run(&world, "mv src/app.py swapped.tmp");
    world
        .shell("git add kept.txt; git commit -qm kept; mv docs/a.md work/a")
        .exits(0);
    each_deletes(
        &world,
        &["rm swapped.tmp", "rm *.tmp", "rm kept.txt", "rm -r work"],
    );
}

#[test]
fn a_file_that_appears_long_after_its_call_is_the_owners() {
    let world = repository();
    each_passes(&world, &["echo x > plan.md"]);
    let aged = world
        .database()
        .execute("UPDATE task_files SET at = at - 600000", []);
    assert_eq!(aged.unwrap(), 1);
    world.write("plan.md", "the owner's");
    each_deletes(&world, &["rm plan.md"]);
}

#[test]
fn a_checkout_discards_only_where_its_operand_is_a_path() {
    let world = repository();
    each_passes(
        &world,
        &[
            "git checkout main",
            "git checkout docs",
            "git checkout feature/x.js",
            "git checkout -b src",
        ],
    );
    each_deletes(
        &world,
        &[
            "git checkout src",
            "git checkout -- docs",
            "cd src && git checkout app.py",
        ],
    );
}

#[test]
fn a_very_long_path_is_judged_like_any_other() {
    let world = repository();
    let deep = "a/".repeat(50_000);
    let winding = "a/../".repeat(20_000);
    each_deletes(
        &world,
        &[
            &format!("rm {deep}"),
            &format!("rm -r {winding}src"),
            &format!("cd {deep}; rm x"),
        ],
    );
    assert_eq!(
        decision(&world, &format!("rm -r {winding}../state")),
        "deny"
    );
}
