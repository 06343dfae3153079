//! Programs that fetch a tool, or set up its environment, and then run it. `aliases.rs` maps a package to its program.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["npx", "bunx", "pnpx", "uvx"])
        .value_options(&[
            "-p",
            "-c",
            "-w",
            "--package",
            "--call",
            "--from",
            "--with",
            "--python",
            "--prefix",
            "--workspace",
        ])
        .rules(&[always(&[Runs(Nth(1)), Script(ValueOf(&["-c", "--call"]))])])
        .examples(&[
            ("npx -y @changesets/cli@2 publish", "send publish"),
            ("uvx twine==6.0 upload a.whl", "send publish"),
            ("npx -c 'rm a'", "delete"),
            ("npx tsc --noEmit", ""),
        ]),
    program(&["corepack"])
        .rules(&[always(&[Runs(Nth(1))])])
        .examples(&[
            ("corepack pnpm publish", "send publish"),
            ("corepack enable", ""),
        ]),
    // The file goes into the command's environment, and is not shown.
    program(&["dotenv", "dotenvx", "env-cmd"])
        .value_options(&["-e", "-f", "-v", "--file", "--env-file"])
        .rules(&[
            always(&[Plain(ValueOf(&["-e", "-f", "--file", "--env-file"]))]),
            when(&[Word(&["list", "get"])], &[ReadsSecret]),
            when(&[Word(&["run"])], &[Runs(Nth(1))]),
            when(&[Flag(&["--"])], &[Runs(AfterDashes)]),
            when(&[NextIsNot(&["list", "get"])], &[Runs(Nth(1))]),
        ])
        .examples(&[
            ("dotenv -e .env.test -- rm a", "delete"),
            ("dotenvx run -f .env -- rm a", "delete"),
            ("dotenv -e .env.test -- jest", ""),
            ("dotenv list", "access_private_data"),
        ]),
    program(&["direnv"])
        .rules(&[when(&[Word(&["exec"])], &[Runs(Nth(2))])])
        .examples(&[("direnv exec . rm a", "delete"), ("direnv status", "")]),
    program(&["mise"])
        .rules(&[when(&[Word(&["exec", "x"])], &[Runs(AfterDashes)])])
        .examples(&[
            ("mise exec node@22 -- npm publish", "send publish"),
            ("mise install", ""),
        ]),
    program(&["asdf", "pyenv", "rbenv", "nodenv", "fnm", "volta"])
        .value_options(&["--node", "--npm", "--yarn", "--using"])
        .rules(&[when(&[Word(&["exec", "run"])], &[Runs(Nth(1))])])
        .examples(&[
            ("volta run --node 22 npm publish", "send publish"),
            ("asdf exec npm test", ""),
        ]),
    // The version may be left out.
    program(&["nvm"])
        .rules(&[
            when(
                &[
                    Word(&["exec"]),
                    Word(&["v*", "lts*", "node", "default", "1*", "2*", "3*"]),
                ],
                &[Runs(Nth(1))],
            ),
            when(&[Word(&["exec"])], &[Runs(Nth(1))]),
        ])
        .examples(&[
            ("nvm exec 22 npm publish", "send publish"),
            ("nvm use 22", ""),
        ]),
];
