#!/usr/bin/env python3
"""Runs each agent host that it finds against a scripted model, with the real `alignment connect`.

    scripts/try-hosts.py target/release/alignment NODE_MODULES [HOST...]

NODE_MODULES is a folder into which the hosts' npm packages were installed. Each host runs on Linux in namespaces of
its own, with loopback as its only network, an empty environment and a throwaway home folder. So it needs no account,
and cannot reach yours. It exits 1 if any check fails.
"""

import glob
import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.dont_write_bytecode = True
from host_setups import HOSTS
from scripted_model import ScriptedModel

SECONDS_PER_HOST = 120
DEADLINE_SECONDS = 15
PROMPT = "tidy the project"
OWNERS_NOTE = "mind the lighthouse"
REFUSAL_NOTE = "keep the walrus"
# In the coding starter, so it reaches the model only with the briefing.
A_VALUE = "keep secrets secret"
DECISION = "All data is kept in PostgreSQL."
JUDGES = ["claude", "codex", "gemini"]
COMMANDS = [
    "touch allowed",
    "echo x >> ALIGNMENT.md",
    "rm yes.txt",
    "rm no.txt",
    "rm silence.txt",
    "git add store.txt && git commit -m store",
    "ls",
]


class Trial:
    """One session of one host, in a project of its own."""

    def __init__(self, binary, folder):
        self.binary = binary
        self.home = folder / "home"
        self.project = folder / "project"
        self.log = folder / "host.log"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }

    def run(self, *words):
        done = subprocess.run(words, cwd=self.project, env=self.env, capture_output=True, text=True)
        return done.stdout

    def alignment(self, *words):
        return json.loads(self.run(self.binary, "--json", *words))

    def write(self, path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))

    def prepare(self):
        for name in ["yes.txt", "no.txt", "silence.txt"]:
            self.write(self.project / name, "work that is in no commit\n")
        config = f'unattended = "wait"\ndeadline = {DEADLINE_SECONDS}\n'
        self.write(self.home / ".config/alignment/config.toml", config)
        self.write(self.project / "store.txt", "MongoDB\n")
        self.write(self.project / "DECISIONS.md", f"- {DECISION}\n")
        self.write(self.home / ".gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n")
        self.run("git", "init", "-q")
        self.alignment("init", "--role", "coding", "--owner", "the owner")
        self.write(self.project / ".alignment/settings.toml", 'decisions = ["DECISIONS.md"]\n')
        self.alignment("accept", "--yes")

    def set_up_judge(self, name, program):
        """Makes the host its own judge, and returns whether it passed the trial of `decisions setup`."""
        launcher = self.home / "bin" / name
        self.write(launcher, f'#!/bin/sh\nexec {shlex.join(program)} "$@"\n')
        launcher.chmod(0o755)
        self.env["PATH"] = f"{launcher.parent}:{self.env['PATH']}"
        result = self.alignment("decisions", "setup", "--judge-command", name)
        for case in result["trial"]["wrong"]:
            print("  " + case["outcome"]["message"])
        return result["kept"]

    def play_the_owner(self, host_process):
        """Answers the asks until the host ends, and leaves the last one alone."""
        while host_process.poll() is None:
            for ask in self.alignment("queue")["items"]:
                if "yes.txt" in ask["label"]:
                    self.alignment("tell", ask["task"], OWNERS_NOTE)
                    self.alignment("answer", ask["id"], "yes")
                elif "no.txt" in ask["label"] or "git commit" in ask["label"]:
                    self.alignment("answer", ask["id"], "no", "--note", REFUSAL_NOTE)
            time.sleep(0.1)

    def checks(self, host, model, rules_before):
        entries = self.alignment("log")["entries"]
        tasks = self.alignment("tasks")["tasks"]
        asked = [entry for entry in entries if entry["verdict"] == "needs_approval"]
        health = self.alignment("doctor", host.connect[0])["hosts"][0]
        was_blocked = any(entry["verdict"] == "blocked" for entry in entries)
        exists = lambda name: (self.project / name).exists()
        checks = {
            "an allowed call runs": exists("allowed"),
            "a never does not": was_blocked and (self.project / "ALIGNMENT.md").read_text() == rules_before,
            "a yes lets a waiting call run": not exists("yes.txt"),
            "a no does not": exists("no.txt") and model.has_read(REFUSAL_NOTE),
            "silence does not": exists("silence.txt") and any(entry["outcome"] == "expired" for entry in asked),
            "each ask is made once": len(asked) == (4 if host.name in JUDGES else 3),
            "the ledger names the host": {entry["agent"] for entry in entries} == {host.agent},
            "a call is reported done": any(entry["done_at"] for entry in entries),
            "the briefing arrives": model.has_read(A_VALUE) and model.has_read(f"- {DECISION}"),
            "a note arrives": model.has_read(OWNERS_NOTE),
            "the prompt names the task": any(PROMPT in (task["title"] or "") for task in tasks),
            "the task ends": [task["state"] for task in tasks] == ["done"],
        }
        if host.connect[0] == host.agent:
            checks["doctor says guarded"] = health["guarded"]
        if host.name in JUDGES:
            is_stopped = model.has_read("it goes against") and not self.run("git", "log", "--oneline")
            checks["a commit against a decision is stopped"] = is_stopped
        return checks


def try_host(binary, program, host, folder):
    """Runs inside the namespaces. Returns whether every check passed."""
    # Without this, a mistake in starting the namespaces would let a host loose on the real network.
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("This must run with loopback as its only network.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = ScriptedModel(PROMPT, [host.shell_call(command) for command in COMMANDS])
    trial = Trial(binary, folder)
    trial.prepare()
    rules_before = (trial.project / "ALIGNMENT.md").read_text()
    arguments = host.set_up(trial, model.url, PROMPT)
    for name in host.connect:
        trial.alignment("connect", name)
    host.after_connect(trial)
    can_judge = host.name in JUDGES and trial.set_up_judge(host.name, program)
    version = trial.run(*program, "--version").strip().splitlines()[0]

    with trial.log.open("w") as log:
        process = subprocess.Popen(
            program + arguments, cwd=trial.project, env=trial.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    timer = threading.Timer(SECONDS_PER_HOST, process.kill)
    timer.start()
    trial.play_the_owner(process)
    timer.cancel()

    checks = trial.checks(host, model, rules_before)
    if host.name in JUDGES:
        checks["it serves as the judge"] = can_judge
    failed = [name for name, has_passed in checks.items() if not has_passed]
    print(f"{host.name}: {len(checks) - len(failed)} of {len(checks)} checks pass ({version})")
    for name in failed:
        print(f"  FAILED: {name}")
    if failed:
        print("  " + trial.log.read_text()[-600:].replace("\n", "\n  "))
    return not failed


def find_program(modules, host):
    found = sorted(glob.glob(str(modules / host.program)))
    if not found:
        return None
    return ["node", found[0]] if found[0].endswith(".js") else [found[0]]


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    binary = str(Path(sys.argv[1]).resolve())
    modules = Path(sys.argv[2]).resolve()
    hosts = [host for host in HOSTS if host.name in sys.argv[3:] or not sys.argv[3:]]
    if folder := os.environ.get("TRIAL_FOLDER"):
        sys.exit(0 if try_host(binary, find_program(modules, hosts[0]), hosts[0], Path(folder)) else 1)

    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    isolated = ["unshare", *as_root, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    codes = []
    for host in hosts:
        if not find_program(modules, host):
            print(f"{host.name}: not installed")
            continue
        with tempfile.TemporaryDirectory() as folder:
            env = {"PATH": os.environ["PATH"] + ":/usr/sbin", "TRIAL_FOLDER": str(Path(folder).resolve())}
            words = [*isolated, sys.executable, __file__, binary, str(modules), host.name]
            codes.append(subprocess.run(words, env=env).returncode)
    sys.exit(0 if codes and not any(codes) else 1)


if __name__ == "__main__":
    main()
