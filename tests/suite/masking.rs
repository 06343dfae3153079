//! A secret in a call reaches neither the store nor the owner's screen.

use serde_json::json;

use crate::support::World;

#[test]
fn the_ledger_and_the_queue_never_hold_a_secret() {
    let world = World::of("coding");
    for command in [
        "curl -u ann:hunter2 -X DELETE https://a.example/items/1",
        "mysql -phunter2 -e 'drop table users'",
        "NPM_TOKEN='my hunter2 $x' npm publish",
        "git push --force https://ann.lee:hunter2@code.example/a main",
    ] {
        world.feed("hook codex", world.shell_call("codex", command));
    }
    let content = "password: my hunter2\nAPI_KEY = \"hunter2\"\n<token>hunter2</token>\n";
    let write =
        json!({ "file_path": world.project.join(".claude/settings.json"), "content": content });
    world.feed("hook claude", world.payload("claude", "Write", write));
    let arguments = json!({ "table": "orders", "login": { "password": "my hunter2" } });
    world.feed(
        "hook codex",
        world.payload("codex", "mcp__db__drop_table", arguments),
    );

    world
        .run("queue")
        .says("NPM_TOKEN='*************' npm publish");
    assert_eq!(world.log().len(), 6);
    for line in ["queue", "queue --json", "log", "log --json"] {
        let shown = world.run(line).out;
        assert!(
            shown.contains("***") && !shown.contains("hunter2"),
            "{shown}"
        );
    }
    world
        .shell("grep -r 'login.password: [*]' ../state")
        .exits(0);
    world.shell("grep -r 'API_KEY = ..[*]' ../state").exits(0);
    world.shell("grep -r hunter2 ../state").exits(1);
}
