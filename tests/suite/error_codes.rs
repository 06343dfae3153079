//! Each kind of failure on the command line has its own code, and all of them exit 2.

use crate::support::{Running, Server, World};

/// Commands that fail in the project of [`every_kind_of_failure_has_its_own_code`], with their codes.
const FAILURES: &[(&str, &str)] = &[
    ("wait 999", "not_found"),
    ("answer 999 yes", "not_found"),
    ("void 999", "not_found"),
    ("grant revoke 999", "not_found"),
    ("token revoke nobody", "not_found"),
    ("lint missing.md", "not_found"),
    ("check --plan missing.json", "not_found"),
    ("diff snapshot:999", "not_found"),
    ("aap card --snapshot 999", "not_found"),
    ("log --project missing", "not_found"),
    ("report no-such-task", "not_found"),
    ("ask --categories spend", "bad_argument"),
    ("check --categories juggling", "bad_argument"),
    ("answer 1 no --steps 1", "bad_argument"),
    ("settings set no_such_setting 1", "bad_argument"),
    ("settings set approval_over plenty", "bad_argument"),
    ("grant add --categories spend", "bad_argument"),
    ("check --plan broken.json", "bad_file"),
    ("eval --pack broken.json", "bad_file"),
    ("coverage latin1.md", "bad_file"),
    ("check --plan huge.json", "too_large"),
    ("init --role coding --owner Team", "conflict"),
    ("token add builder", "conflict"),
    ("aap init --values honesty --output broken.json", "conflict"),
];

fn assert_fails_with(world: &World, command: &str, code: &str) {
    let result = world.run(&format!("--json {command}")).exits(2).json();
    assert_eq!(result["error"]["code"], code, "{command}: {result}");
}

#[test]
fn every_kind_of_failure_has_its_own_code() {
    let world = World::of("coding");
    world.write("broken.json", "{");
    world.write("latin1.md", b"owner: Caf\xe9\n");
    world.write("huge.json", " ".repeat(17 << 20));
    world.run("token add builder").exits(0);
    for (command, code) in FAILURES {
        assert_fails_with(&world, command, code);
    }
}

#[test]
fn a_damaged_store_is_unavailable() {
    let world = World::of("coding");
    std::fs::write(world.store(), "not a database ".repeat(1000)).unwrap();
    for log in ["db-wal", "db-shm"] {
        std::fs::write(world.store().with_extension(log), "").unwrap();
    }
    for command in ["queue", "wait 1"] {
        assert_fails_with(&world, command, "unavailable");
    }
}

#[test]
fn a_remote_gate_gives_its_own_code() {
    let world = World::of("coding");
    let server = Server::start(&world);
    for (token, code) in [
        (server.token.as_str(), "not_found"),
        ("aln_mistyped", "unauthorized"),
    ] {
        let mut command = world.command(&format!("--json wait 999 --server {}", server.url));
        command.env("ALIGNMENT_TOKEN", token);
        let result = Running::new(&mut command, "").finish().exits(2).json();
        assert_eq!(result["error"]["code"], code, "{result}");
    }
}
