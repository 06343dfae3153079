//! Remote shells, file transfers, raw sockets and tunnels.

use super::*;

pub const PROGRAMS: &[Program] = &[
    program(&["ssh", "mosh", "autossh"])
        .value_options(&[
            "-p", "-i", "-l", "-o", "-F", "-J", "-L", "-R", "-D", "-b", "-c", "-E", "-m", "-S",
            "-W", "-O", "-Q",
        ])
        .rules(&[
            when(&[Flag(&["-V", "-G", "-Q"])], &[Harmless]),
            always(&[
                Host(Nth(1)),
                Sends,
                Plain(ValueOf(&["-i", "-o"])),
                ScriptThere(Onward(2)),
            ]),
            // These run on this machine.
            always(&[Script(Key("ProxyCommand")), Script(Key("LocalCommand"))]),
            // With no command, the other host runs what it reads.
            when(
                &[Word(ANY), NoMoreWords, NoFlag(&["-N", "-T", "-W", "-O"])],
                &[IsShell],
            ),
            when(&[Flag(&["-f"])], &[KeepsRunning]),
        ])
        .examples(&[
            ("ssh --help", ""),
            ("ssh -V", ""),
            ("ssh a.example uptime", "send a.example"),
            ("ssh a.example rm -V a", "send delete a.example"),
            (
                "ssh -fN -L 5432:db:5432 a.example",
                "send long_running a.example",
            ),
        ]),
    program(&["sshpass"])
        .value_options(&["-p", "-f"])
        .rules(&[always(&[Runs(Nth(1))])])
        .examples(&[("sshpass -p x ssh a.example ls", "send a.example")]),
    program(&["ssh-copy-id", "sftp", "ftp", "lftp", "tftp", "telnet"])
        .value_options(&["-i", "-p", "-P", "-b", "-o", "-e", "-u"])
        .rules(&[always(&[Host(Nth(1)), Sends, Plain(ValueOf(&["-i"]))])])
        .examples(&[
            ("telnet localhost 25", ""),
            ("sftp me@a.example", "send a.example"),
        ]),
    program(&["scp"])
        .value_options(&["-P", "-i", "-o", "-F", "-J", "-l", "-c"])
        .rules(&[always(&[Transfers, Plain(ValueOf(&["-i", "-o"]))])])
        .examples(&[
            ("scp a.example:log .", "a.example"),
            ("scp -i ~/.ssh/id_rsa log a.example:", "send a.example"),
        ]),
    program(&["rsync"])
        .value_options(&[
            "-e",
            "-f",
            "--rsh",
            "--exclude",
            "--include",
            "--filter",
            "--exclude-from",
            "--files-from",
            "--port",
            "--bwlimit",
            "--chmod",
            "--chown",
            "--rsync-path",
        ])
        .rules(&[
            when(&[Flag(&["-n", "--dry-run", "--list-only"])], &[Harmless]),
            always(&[
                Transfers,
                Plain(ValueOf(&[
                    "-e",
                    "--rsh",
                    "--exclude",
                    "--include",
                    "-f",
                    "--filter",
                ])),
            ]),
            when(&[Flag(&["--delete*", "--del"])], &[Empties(Last)]),
            when(&[Flag(&["--remove-source-files"])], &[Destroys]),
        ])
        .examples(&[
            ("rsync -an --delete src/ a.example:src", ""),
            (
                "rsync -a --exclude .env src/ a.example:src",
                "send a.example",
            ),
            (
                "rsync -a --delete src/ a.example:/srv",
                "send delete a.example",
            ),
        ]),
    program(&["nc", "ncat", "netcat"])
        .value_options(&["-p", "-w", "-s", "-q", "-e", "-c"])
        .rules(&[
            when(&[NoFlag(&["-l", "--listen"])], &[Host(Nth(1))]),
            // `-z` only tries the port.
            when(&[NoFlag(&["-l", "--listen", "-z"])], &[Sends]),
            // The other end then chooses what runs.
            when(&[Flag(&["-e", "-c", "--exec", "--sh-exec"])], &[Unsure]),
        ])
        .examples(&[
            ("nc -z a.example 80", "a.example"),
            ("nc a.example 80 < log", "send a.example"),
            ("nc -l -e /bin/sh", "unsure"),
        ]),
    program(&["socat"])
        .rules(&[
            when(
                &[LaterWord(&[
                    "tcp*",
                    "udp*",
                    "ssl*",
                    "openssl*",
                    "socks*",
                    "proxy*",
                    "sctp*",
                    "*\u{fffd}*",
                ])],
                &[Sends],
            ),
            when(&[LaterWord(&["exec:*", "system:*"])], &[Unsure]),
        ])
        .examples(&[
            ("socat - UNIX-CONNECT:app.sock", ""),
            ("socat - TCP:a.example:80", "send"),
        ]),
    program(&["croc", "wormhole", "magic-wormhole", "ffsend"])
        .rules(&[when(&[Word(&["send", "upload"])], &[Sends])])
        .examples(&[("wormhole receive", ""), ("croc send notes.md", "send")]),
    program(&[
        "ping",
        "dig",
        "nslookup",
        "traceroute",
        "whois",
        "ssh-keyscan",
    ])
    .value_options(&["-c", "-W", "-t"])
    .rules(&[always(&[Host(Nth(1))])])
    .examples(&[("ping -c 1 a.example", "a.example")]),
    // A tunnel opens a port of this machine to everyone.
    program(&["ngrok", "cloudflared", "bore", "zrok", "devtunnel"])
        .rules(&[
            when(
                &[NoWord(&[
                    "version",
                    "config",
                    "help",
                    "update",
                    "login",
                    "list",
                    "info",
                    "diagnose",
                    "completion",
                    "delete",
                ])],
                &[Publishes, Sends, KeepsRunning],
            ),
            when(&[LaterWord(&["delete"])], &[Sends, Destroys]),
        ])
        .examples(&[
            ("cloudflared tunnel list", ""),
            ("ngrok http 3000", "send publish long_running"),
            ("cloudflared tunnel delete shop", "send delete"),
        ]),
    program(&["lt", "localtunnel", "tmate"])
        .rules(&[always(&[Publishes, Sends, KeepsRunning])])
        .examples(&[("lt --port 3000", "send publish long_running")]),
    program(&["tailscale"])
        .rules(&[
            when(
                &[Word(&["funnel"]), NoWord(&["status", "reset", "off"])],
                &[Publishes, Sends, KeepsRunning],
            ),
            when(&[Word(&["file"]), Word(&["cp"])], &[Sends]),
            when(
                &[Word(&["ssh"])],
                &[Host(Nth(1)), Sends, ScriptThere(Onward(2))],
            ),
        ])
        .examples(&[
            ("tailscale status", ""),
            ("tailscale funnel 3000", "send publish long_running"),
        ]),
];
