//! Interpreters, and the code that they are given.

use super::*;

// The files through which frameworks are run, each of which has an entry of its own. A pattern comes first, so that
// an interpreter's operands are not taken for subcommands.
const PYTHON_LAUNCHERS: &[&str] = &["*/manage.py", "manage.py"];
const PHP_LAUNCHERS: &[&str] = &[
    "*/artisan",
    "artisan",
    "*/console",
    "*wp-cli.phar",
    "*/drush",
    "*/doctrine*",
    "*/phinx",
];
const RUBY_LAUNCHERS: &[&str] = &["*/rails", "*/rake"];
const NODE_LAUNCHERS: &[&str] = &["*/.bin/*", "ace"];

pub const PROGRAMS: &[Program] = &[
    program(&["python", "pypy", "ipython", "py"])
        .value_options(&["-c", "-W", "-X"])
        .rules(&[
            always(&[Code(ValueOf(&["-c"]))]),
            when(&[Flag(&["-m"])], &[Runs(Nth(1))]),
            when(&[Word(PYTHON_LAUNCHERS)], &[Launches]),
            when(
                &[NoFlag(&["-c", "-m", "-V", "--version", "-h", "--help"])],
                &[IsInterpreter],
            ),
        ])
        .examples(&[
            (
                "python3 -c 'from pathlib import Path; Path(\"a\").unlink()'",
                "delete",
            ),
            ("python3 -c 'Path(\"/tmp/a\").unlink()'", ""),
            ("python -c 'Base.metadata.drop_all(engine)'", "delete"),
            (
                "python -c 'c.execute(\"UPDATE t SET a = 1 \" \"WHERE id = ?\", (\"drop\",))'",
                "",
            ),
            (
                "python -c 'requests.delete(\"https://a.example/1\")'",
                "send delete a.example",
            ),
            (
                "python -c 'httpx.Client().post(\"https://a.example/1\")'",
                "send a.example",
            ),
            ("python -c 'requests.post(\"http://localhost:8000\")'", ""),
            ("python -c 'print(dict(os.environ))'", "access_private_data"),
            ("python -c 'print(\"CI\" in os.environ)'", ""),
            (
                "python -c 'df.drop(columns=[\"a\"]); f.truncate()  # q.delete()'",
                "",
            ),
        ]),
    program(&["node", "nodejs", "tsx", "ts-node"])
        .value_options(&[
            "-e",
            "-p",
            "-r",
            "--eval",
            "--print",
            "--require",
            "--import",
        ])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "-p", "--eval", "--print"]))]),
            when(&[Word(NODE_LAUNCHERS)], &[Launches]),
            when(
                &[NoFlag(&[
                    "-e",
                    "-p",
                    "--eval",
                    "--print",
                    "-v",
                    "--version",
                    "--test",
                    "-h",
                    "--help",
                    "--run",
                ])],
                &[IsInterpreter],
            ),
        ])
        .examples(&[
            (
                "node -pe \"require('fs').rmSync('data', {recursive: true})\"",
                "delete",
            ),
            ("node -e \"require('fs').promises.rm('/tmp/a')\"", ""),
            ("node -e 'prisma.user.deleteMany()'", "delete"),
            ("node -e 'sequelize.sync({ force: true })'", "delete"),
            (
                "node -e 'fetch(\"https://a.example/1\", {method: \"DELETE\"})'",
                "send delete a.example",
            ),
            ("node -p process.env", "access_private_data"),
            (
                "node -e 'seen.delete(1); socket.destroy() /* fs.rmSync(a) */'",
                "",
            ),
            ("node -p process.env.HOME", ""),
        ]),
    program(&["ruby"])
        .value_options(&["-e", "-r", "-I"])
        .rules(&[
            always(&[Code(ValueOf(&["-e"]))]),
            when(&[Word(RUBY_LAUNCHERS)], &[Launches]),
            when(
                &[NoFlag(&["-e", "-v", "--version", "-S", "-i"])],
                &[IsInterpreter],
            ),
        ])
        .examples(&[
            ("ruby -rfileutils -e 'FileUtils.rm_rf \"data\"'", "delete"),
            ("ruby -e '`rm -r data`'", "delete"),
            ("ruby bin/rails db:drop", "delete"),
            (
                "ruby -e 'puts \"a.delete_all\".truncate(5).delete \"a\"'",
                "",
            ),
        ]),
    program(&["php"])
        .value_options(&["-r", "-d", "-c"])
        .rules(&[
            always(&[Code(ValueOf(&["-r"]))]),
            when(&[Word(PHP_LAUNCHERS)], &[Launches]),
            when(
                &[NoFlag(&[
                    "-r",
                    "-v",
                    "--version",
                    "-S",
                    "-m",
                    "-i",
                    "--ini",
                ])],
                &[IsInterpreter],
            ),
        ])
        .examples(&[
            ("php -r 'unlink(\"a\");'", "delete"),
            ("php -d memory_limit=-1 /srv/app/artisan db:wipe", "delete"),
            ("php -r 'echo PHP_VERSION;'", ""),
        ]),
    program(&["perl"])
        .value_options(&["-e", "-E", "-M", "-I"])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "-E"]))]),
            when(&[Flag(&["-i", "-i*"])], &[Rewrites(All)]),
            when(&[NoFlag(&["-e", "-E", "-v", "-V"])], &[IsInterpreter]),
        ])
        .examples(&[
            ("perl -e 'unlink glob \"*.csv\"'", "delete"),
            ("perl -pi -e 's/unlink/remove/g' a.c", ""),
        ]),
    program(&["elixir", "iex"])
        .value_options(&["-e", "--eval", "-r"])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "--eval"])), Code(Stdin)]),
            when(&[Flag(&["-S"])], &[Runs(Nth(1))]),
        ])
        .examples(&[
            ("elixir -e 'File.rm_rf!(\"data\")'", "delete"),
            ("iex -S mix phx.server", ""),
        ]),
    program(&["lua", "rscript", "Rscript", "osascript"])
        .value_options(&["-e", "-r", "-I"])
        .rules(&[
            always(&[Code(ValueOf(&["-e", "-r"]))]),
            when(
                &[NoFlag(&["-e", "-r", "-v", "--version", "-S", "-m", "-i"])],
                &[IsInterpreter],
            ),
        ])
        .examples(&[
            ("lua -e 'os.remove(\"a\")'", "delete"),
            ("Rscript -e 'print(1)'", ""),
        ]),
    program(&["deno"])
        .rules(&[
            when(&[Word(&["eval"])], &[Code(Nth(1))]),
            when(&[Word(&["task"])], &[RunsTasks(Runner::Deno)]),
            when(&[Word(&["publish", "deploy"])], &[Publishes, Sends]),
        ])
        .examples(&[
            ("deno eval 'Deno.removeSync(\"a\")'", "delete"),
            ("deno test", ""),
        ]),
];
