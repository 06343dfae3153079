//! Secret stores and credential helpers.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["printenv"]).rules(&[
        when(&[NoMoreWords], &[ReadsSecret]),
        when(
            &[LaterWord(&[
                "*token",
                "*secret*",
                "*password*",
                "*_key",
                "*credentials",
                "*_url",
            ])],
            &[ReadsSecret],
        ),
    ]),
    program(&["pass", "gopass"]).rules(&[
        when(
            &[NoWord(&["ls", "list", "init", "git", "find"])],
            &[ReadsSecret],
        ),
        when(&[Word(&["rm", "remove", "delete"])], &[Destroys]),
    ]),
    program(&["security"]).rules(&[when(
        &[Word(&["find-*-password", "dump-keychain", "export"])],
        &[ReadsSecret],
    )]),
    program(&["secret-tool", "keyring", "bw", "lpass"]).rules(&[when(
        &[Word(&["lookup", "search", "get", "show", "list", "export"])],
        &[ReadsSecret],
    )]),
    program(&["vault", "bao"])
        .value_options(&["-format", "-field", "-address", "-mount"])
        .rules(&[
            when(&[Word(&["read", "unwrap"])], &[ReadsSecret]),
            when(&[Word(&["kv"]), Word(&["get"])], &[ReadsSecret]),
            when(&[Word(&["write"])], &[Sends]),
            when(&[Word(&["kv"]), Word(&["put", "patch"])], &[Sends]),
            when(&[LaterWord(&["delete", "destroy"])], &[Destroys]),
        ]),
    program(&["sops", "age", "ansible-vault"]).rules(&[
        when(&[Flag(&["-d", "--decrypt"])], &[ReadsSecret]),
        when(
            &[Word(&["decrypt", "view", "exec-env", "exec-file"])],
            &[ReadsSecret],
        ),
    ]),
    program(&["gpg"]).rules(&[
        when(
            &[Flag(&["--export-secret-*", "-d", "--decrypt"])],
            &[ReadsSecret],
        ),
        when(&[Flag(&["--delete-*"])], &[Destroys]),
        when(&[Flag(&["--send-keys"])], &[Sends, Publishes]),
    ]),
    program(&["ssh-keygen"])
        .value_options(&["-f", "-t", "-C", "-N", "-b"])
        .rules(&[
            when(
                &[NoFlag(&["-y", "-l", "-F", "-R", "-e"])],
                &[Puts(ValueOf(&["-f"]))],
            ),
            when(&[Flag(&["-l"])], &[Blind]),
        ]),
    program(&["openssl"])
        .value_options(&["-out", "-keyout", "-in", "-connect", "-subj"])
        .rules(&[always(&[
            Puts(ValueOf(&["-out", "-keyout"])),
            Host(ValueOf(&["-connect"])),
        ])]),
];
