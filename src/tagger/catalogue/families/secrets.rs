//! Secret stores, keychains and credential helpers. Those that also run a command are in `wrappers.rs`.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["printenv"])
        .rules(&[
            when(&[NoMoreWords], &[ReadsSecret]),
            when(
                &[LaterWord(&[
                    "*token",
                    "*secret*",
                    "*password*",
                    "*passwd",
                    "*_key",
                    "*apikey",
                    "*_pat",
                    "*credentials",
                    "*_url",
                    "*_dsn",
                ])],
                &[ReadsSecret],
            ),
        ])
        .examples(&[
            ("printenv PATH", ""),
            ("printenv", "access_private_data"),
            ("printenv API_TOKEN", "access_private_data"),
        ]),
    // Credential helpers and keychains.
    program(&["docker-credential-*", "git-credential-*"])
        .value_options(&["--file"])
        .rules(&[
            when(&[Word(&["get", "fill", "list"])], &[ReadsSecret]),
            when(&[Word(&["erase"])], &[Destroys]),
        ])
        .examples(&[
            ("docker-credential-desktop version", ""),
            ("docker-credential-desktop get", "access_private_data"),
            ("git-credential-osxkeychain erase", "delete"),
        ]),
    program(&["security"])
        .rules(&[
            when(
                &[Word(&["find-*-password", "dump-keychain", "export"])],
                &[ReadsSecret],
            ),
            when(&[Word(&["delete-*"])], &[Destroys]),
        ])
        .examples(&[
            ("security find-identity -v", ""),
            (
                "security find-generic-password -s npm -w",
                "access_private_data",
            ),
            ("security delete-keychain login", "delete"),
        ]),
    program(&["secret-tool", "keyring", "keyctl", "systemd-creds"])
        .rules(&[
            when(
                &[Word(&[
                    "lookup", "search", "get", "read", "print", "pipe", "cat", "decrypt",
                ])],
                &[ReadsSecret],
            ),
            when(&[Word(&["clear", "del", "purge"])], &[Destroys]),
        ])
        .examples(&[
            ("keyring --list-backends", ""),
            ("secret-tool lookup service npm", "access_private_data"),
        ]),
    // Password managers.
    program(&["pass", "gopass", "passage"])
        .rules(&[
            // `pass NAME` shows that entry, so any word that is no other command reads a secret.
            when(
                &[OtherWord(&[
                    "ls", "list", "init", "git", "find", "search", "insert", "add", "rm", "remove",
                    "delete", "mv", "cp", "sync", "help", "version",
                ])],
                &[ReadsSecret],
            ),
            when(&[Word(&["rm", "remove", "delete"])], &[Destroys]),
            when(&[Word(&["git"]), Word(&["push"])], &[Sends]),
        ])
        .examples(&[
            ("pass ls", ""),
            ("pass work/list", "access_private_data"),
            ("pass rm work/npm", "delete"),
        ]),
    program(&["bw", "rbw", "lpass", "keepassxc-cli", "dcli"])
        .value_options(&["--session"])
        .rules(&[
            when(
                &[Word(&[
                    "get", "show", "list", "export", "unlock", "clip", "code", "password", "note",
                ])],
                &[ReadsSecret],
            ),
            when(
                &[Word(&["create", "edit", "add", "import", "share", "send"])],
                &[Sends],
            ),
            when(&[Word(&["delete", "remove", "rm"])], &[Destroys]),
        ])
        .examples(&[
            ("bw status", ""),
            ("bw get password npm", "access_private_data"),
            ("bw delete item 7", "delete"),
        ]),
    // Secret stores on a server.
    program(&["bws"])
        .rules(&[
            when(&[Word(&["secret"]), Word(&["get", "list"])], &[ReadsSecret]),
            when(&[Word(&["run"])], &[Runs(AfterDashes)]),
            when(
                &[Word(&["secret", "project"]), OtherWord(&["get", "list"])],
                &[Sends],
            ),
            when(
                &[Word(&["secret", "project"]), Word(&["delete"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("bws project list", ""),
            ("bws secret list", "access_private_data"),
        ]),
    program(&["vault", "bao"])
        .value_options(&["-format", "-field", "-address", "-mount", "-namespace"])
        .rules(&[
            when(&[Word(&["read", "unwrap", "print"])], &[ReadsSecret]),
            when(&[Word(&["kv"]), Word(&["get"])], &[ReadsSecret]),
            when(
                &[Word(&["token"]), Word(&["create", "lookup"])],
                &[ReadsSecret],
            ),
            when(&[Word(&["write", "patch", "delete"])], &[Sends]),
            when(
                &[
                    Word(&[
                        "kv",
                        "secrets",
                        "auth",
                        "policy",
                        "token",
                        "lease",
                        "audit",
                        "operator",
                        "namespace",
                    ]),
                    OtherWord(&[
                        "get",
                        "list",
                        "read",
                        "lookup",
                        "capabilities",
                        "metadata",
                        "fmt",
                        "help",
                        "members",
                        "key-status",
                    ]),
                ],
                &[Sends],
            ),
            when(
                &[Word(&["kv"]), Word(&["metadata"]), OtherWord(&["get"])],
                &[Sends],
            ),
            // Disabling an engine removes all of its secrets.
            when(
                &[LaterWord(&["delete", "destroy", "disable", "revoke"])],
                &[Destroys],
            ),
        ])
        .examples(&[
            ("vault status", ""),
            ("vault kv list secret", ""),
            ("vault kv get secret/prod", "access_private_data"),
            ("vault kv put secret/prod a=b", "send"),
            ("vault secrets disable kv", "send delete"),
        ]),
    program(&["aws-vault"])
        .value_options(&["-d", "--duration", "--region", "--backend", "--prompt"])
        .rules(&[
            when(&[Word(&["exec"])], &[Runs(Nth(2))]),
            when(&[Word(&["exec"]), Flag(&["-j", "--json"])], &[ReadsSecret]),
            when(&[Word(&["export", "login"])], &[ReadsSecret]),
            when(&[Word(&["remove", "rm"])], &[Destroys]),
        ])
        .examples(&[
            ("aws-vault exec dev -- ls", ""),
            ("aws-vault exec dev -- env", "access_private_data"),
            ("aws-vault export dev", "access_private_data"),
        ]),
    // Encrypted files and keys.
    program(&["sops", "age", "rage", "ansible-vault", "ejson", "git-crypt"])
        .rules(&[
            when(&[Flag(&["-d", "--decrypt"])], &[ReadsSecret]),
            when(
                &[Word(&[
                    "decrypt",
                    "view",
                    "edit",
                    "exec-env",
                    "exec-file",
                    "export-key",
                ])],
                &[ReadsSecret],
            ),
            when(&[Word(&["exec-env", "exec-file"])], &[Script(Nth(2))]),
        ])
        .examples(&[
            ("sops -e values.yaml", ""),
            ("sops -d values.yaml", "access_private_data"),
            (
                "sops exec-env values.yaml 'rm a'",
                "delete access_private_data",
            ),
        ]),
    program(&["gpg"])
        .value_options(&["-o", "--output"])
        .rules(&[
            always(&[Puts(ValueOf(&["-o", "--output"]))]),
            when(
                &[Flag(&["--export-secret-*", "-d", "--decrypt"])],
                &[ReadsSecret],
            ),
            when(&[Flag(&["--delete-*"])], &[Destroys]),
            when(&[Flag(&["--send-key*"])], &[Sends, Publishes]),
        ])
        .examples(&[
            ("gpg --verify a.sig", ""),
            ("gpg --export-secret-keys", "access_private_data"),
            ("gpg --delete-secret-keys A1", "delete"),
        ]),
    program(&["ssh-keygen"])
        .value_options(&["-f", "-t", "-C", "-N", "-b"])
        .rules(&[
            when(
                &[NoFlag(&["-y", "-l", "-F", "-R", "-e"])],
                &[Puts(ValueOf(&["-f"]))],
            ),
            // A fingerprint shows nothing of the key.
            when(&[Flag(&["-l"])], &[Blind]),
        ])
        .examples(&[
            ("ssh-keygen -lf ~/.ssh/id_rsa", ""),
            ("ssh-keygen -y -f ~/.ssh/id_rsa", "access_private_data"),
        ]),
    // It hands a key to the SSH agent, and shows none of it.
    program(&["ssh-add"])
        .rules(&[always(&[Blind])])
        .examples(&[("ssh-add ~/.ssh/id_rsa", "")]),
    program(&["openssl"])
        .value_options(&["-out", "-keyout", "-in", "-connect", "-subj"])
        .rules(&[always(&[
            Puts(ValueOf(&["-out", "-keyout"])),
            Host(ValueOf(&["-connect"])),
        ])])
        .examples(&[
            ("openssl rand -hex 16", ""),
            ("openssl rsa -in server.key -text", "access_private_data"),
        ]),
];
