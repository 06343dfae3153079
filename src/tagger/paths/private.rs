//! Which files hold secrets.

use std::path::Path;

use super::location::{Normalized, name_of};
use crate::base::matches_any;
use crate::tagger::{Kind, Surroundings};

const PRIVATE_NAMES: &[&str] = &[
    ".env",
    ".env.*",
    ".env-*",
    ".env_*",
    "*.env",
    ".envrc",
    ".dev.vars",
    "id_rsa*",
    "id_dsa*",
    "id_ecdsa*",
    "id_ed25519*",
    "*_rsa",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.p8",
    "*.ppk",
    "*.jks",
    "*.keystore",
    "*.kdbx",
    "*.keytab",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".my.cnf",
    ".git-credentials",
    ".htpasswd",
    ".s3cfg",
    ".boto",
    ".vault-token",
    ".vault_pass*",
    "credentials.json",
    "credentials.toml",
    "credentials.y*ml",
    ".credentials*",
    "*-credentials.json",
    "secrets.json",
    "secrets.y*ml",
    "secrets.toml",
    "secret.y*ml",
    "client_secret*.json",
    "service-account*.json",
    "service_account*.json",
    "kubeconfig",
    "*.tfstate",
    ".*_history",
    ".secrets",
    ".secret",
    "*.secret",
    ".secrets.*",
    "*.tfstate.backup",
    "secrets.tfvars",
    "secrets.auto.tfvars",
    "*firebase-adminsdk*.json",
    // The copies that we keep for undo hold whatever was removed, `.env` too.
    "alignment.copies*",
];
const PRIVATE_PATHS: &[&str] = &[
    "*/.ssh/*",
    "*/.aws/*",
    "*/.gnupg/*",
    "*/.azure/*",
    "*/.config/gcloud/*",
    "*/.kube/config/",
    "*/.docker/config.json/",
    "*/gh/hosts.yml/",
    "*/.password-store/*",
    "*/.codex/auth.json/",
    "*/.gemini/oauth_creds.json/",
    "*/opencode/auth.json/",
    "*/.cargo/credentials/",
    "*/.gem/credentials/",
    "*/keychains/*",
    "*/keyrings/*.keyring/",
    "*/rclone.conf/",
    "/etc/shadow/",
    "/etc/gshadow/",
    "/etc/ssl/private/*",
    "/etc/ssh/*_key/",
    "/proc/*/environ/",
    "*/run/secrets/*",
    "*/.secrets/*",
    "*/.terraform.d/credentials*",
    "*/.composer/auth.json/",
];
/// What the other patterns would otherwise take in.
const PUBLIC_NAMES: &[&str] = &[
    "*.example",
    "*.example.*",
    "*.sample",
    "*.sample.*",
    "*.template",
    "*.dist",
    "*.tpl",
    "*.schema",
    "*.d.ts",
    "example.env",
    "sample.env",
    "*.pub",
    "*pubkey*",
    "*public*",
    "known_hosts*",
    "authorized_keys",
    "*cert*.pem",
    "*chain.pem",
    "ca.pem",
    "ca-*.pem",
    "process.env",
    "import.meta.env",
];
/// Folders that people keep secrets in. Programs also name their modules so.
const SECRET_FOLDERS: &[&str] = &[
    "secrets",
    "secret",
    ".secret",
    "credentials",
    ".credentials",
    "creds",
    ".keys",
    "private-keys",
    "private_keys",
];
const CODE_AND_DOCS: &[&str] = &[
    "*.rs",
    "*.go",
    "*.py",
    "*.pyc",
    "__pycache__",
    "*.js",
    "*.jsx",
    "*.mjs",
    "*.ts",
    "*.tsx",
    "*.vue",
    "*.svelte",
    "*.rb",
    "*.java",
    "*.kt",
    "*.cs",
    "*.php",
    "*.c",
    "*.h",
    "*.cpp",
    "*.swift",
    "*.ex",
    "*.tf",
    "*.sh",
    "*.html",
    "*.css",
    "*.md",
    "*.mdx",
    "*.rst",
    "readme*",
    ".gitkeep",
    ".gitignore",
];

pub fn holds_secrets(path: &Path, surroundings: &Surroundings<'_>) -> bool {
    if has_private_name(path) {
        // A folder named `.env` is a Python environment.
        return !path.ends_with(".env") || surroundings.disk.kind(path) != Some(Kind::Folder);
    }
    is_in_secret_folder(path, surroundings)
}

pub fn has_private_name(path: &Path) -> bool {
    let Normalized { name, whole } = Normalized::of(path);
    // `.key` alone is a field in a `jq` filter.
    if name == ".key" || name == ".pem" || whole.ends_with("/.ssh/config/") {
        return false;
    }
    (matches_any(PRIVATE_NAMES, &name) || matches_any(PRIVATE_PATHS, &whole))
        && !matches_any(PUBLIC_NAMES, &name)
}

fn is_in_secret_folder(path: &Path, surroundings: &Surroundings<'_>) -> bool {
    // A project may itself lie in a folder of such a name.
    let inside = path.strip_prefix(surroundings.tree).unwrap_or(path);
    if !inside
        .iter()
        .any(|part| SECRET_FOLDERS.contains(&part.to_string_lossy().to_lowercase().as_str()))
    {
        return false;
    }
    let disk = surroundings.disk;
    match disk.kind(path) {
        Some(Kind::Folder) => disk
            .list(path)
            .iter()
            .any(|name| may_be_secret(name) && disk.kind(&path.join(name)) == Some(Kind::File)),
        Some(Kind::File) => may_be_secret(&name_of(path)),
        // In `kubectl get secrets` and `gh api repos/o/r/actions/secrets/key`, the word is no file.
        None => may_be_secret(&name_of(path)) && path.extension().is_some(),
    }
}

fn may_be_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    !matches_any(CODE_AND_DOCS, &name) && !matches_any(PUBLIC_NAMES, &name)
}

#[cfg(test)]
mod tests {
    use crate::tagger::tests::earned_by;

    #[test]
    fn the_copies_kept_for_undo_are_private() {
        let earned = earned_by("strings ~/data/alignment.copies");
        assert!(earned.contains("access_private_data"), "{earned}");
    }

    #[test]
    fn a_folder_of_secrets_is_private_and_a_module_of_that_name_is_not() {
        assert_eq!(earned_by("cat secrets/prod.txt"), "access_private_data");
        assert_eq!(
            earned_by("cat deploy/Credentials/db.json"),
            "access_private_data"
        );
        assert_eq!(earned_by("cat src/secrets/mod.rs secrets/README.md"), "");
        assert_eq!(earned_by("./tool list secrets"), "");
    }
}
