//! The sample project's files and its git repository, so that what an ask says is at stake really is.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

/// Writes the files, and commits them as the remote's `main`.
pub fn create(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join(".git"))?;
    write(folder, ".gitignore", "data/\ntarget/\n")?;
    write(folder, "README.md", &lines("The shop", 12))?;
    for name in [
        "cart", "tax", "orders", "search", "images", "mail", "refunds",
    ] {
        write(folder, &format!("src/{name}.rs"), &lines(name, 40))?;
    }
    for month in 1..=12 {
        let orders = lines("order", 800 + 90 * month);
        write(
            folder,
            &format!("data/exports/2025/orders-{month:02}.csv"),
            &orders,
        )?;
    }
    for name in ["lamp", "chair", "table"] {
        write(
            folder,
            &format!("static/thumbs/{name}.svg"),
            &lines(name, 60),
        )?;
    }
    git(folder, &["init", "--initial-branch=main"]);
    git(
        folder,
        &["remote", "add", "origin", "git@code.example:shop.git"],
    );
    commit_as_pushed(folder, "Open the shop");
    Ok(())
}

/// Leaves a morning's work on a branch: two commits, three changed files and a note.
pub fn begin_work(folder: &Path) -> io::Result<()> {
    commit_as_pushed(folder, "Add rules for agents");
    git(folder, &["checkout", "-b", "fix/cart"]);
    write(folder, "src/cart.rs", &lines("cart", 44))?;
    commit(folder, "Round totals once");
    write(folder, "tests/cart.rs", &lines("test", 20))?;
    commit(folder, "Add the cart test");
    write(folder, "src/cart.rs", &lines("cart", 80))?;
    write(folder, "src/tax.rs", &lines("tax", 33))?;
    write(folder, "README.md", &lines("The shop", 24))?;
    write(folder, "notes/plan.md", &lines("plan", 900))
}

fn commit_as_pushed(folder: &Path, subject: &str) {
    commit(folder, subject);
    git(folder, &["update-ref", "refs/remotes/origin/main", "HEAD"]);
}

fn commit(folder: &Path, subject: &str) {
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--message", subject]);
}

/// Without git the demo still runs, and its asks say that git could not tell.
pub fn git(folder: &Path, arguments: &[&str]) {
    let _ = Command::new("git")
        // No variable or setting of the user's may point a `reset --hard` at another repository, or run a hook.
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["--git-dir=.git", "--work-tree=."])
        .args([
            "-c",
            "user.name=The shop team",
            "-c",
            "user.email=team@shop.example",
        ])
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status();
}

fn write(folder: &Path, name: &str, text: &str) -> io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, text)
}

fn lines(word: &str, count: usize) -> String {
    (1..=count)
        .map(|number| format!("{word}, line {number}\n"))
        .collect()
}
