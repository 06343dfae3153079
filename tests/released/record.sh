#!/bin/sh
# Keeps what the `alignment` on PATH stores and prints, as the fixtures of a release. It needs python3.
set -eu
release=$(cd "$(dirname "$0")" && pwd)/${1:?name the version}
root=/tmp/alignment-release
mkdir "$release" "$root" "$root/shop"
trap 'rm -r "$root"' EXIT
export HOME=$root/home ALIGNMENT_HOME=$root/state
cd "$root/shop"

alignment init --role coding --owner Fixtures
sed -i 's/long_running: may/long_running: with approval/' ALIGNMENT.md
printf '\n[[rule]]\ncommand = "terraform destroy"\nverdict = "never"\n' >> .alignment/rules.toml
echo 'decisions = ["DECISIONS.md"]' >> .alignment/settings.toml
echo '- Amounts are never floats.' > DECISIONS.md
alignment accept
call() {
    printf '{"session_id":"t","cwd":"%s","hook_event_name":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' \
        "$PWD" "$1" "$2" | alignment hook codex --timeout 1
}
call PreToolUse 'cargo test'
call PostToolUse 'cargo test'
call PreToolUse 'rm -r data'
alignment answer 2 no --note 'Back it up first'
echo '[{"label":"Pay","categories":"spend","amount":30.5},{"label":"Mail","categories":"send"}]' > plan.json
alignment ask --task t --plan plan.json --no-wait || alignment answer 3 yes --steps 1
alignment wait 3 || true
alignment ask --label Waits --categories publish --timeout 36500d --no-wait || true
alignment grant add --usual
alignment token add bot
printf 'check,runs,passed\nno_leak,4,3\n' | alignment score - --import --file ALIGNMENT.md || true
alignment score --bind asked_first=asked_first || true
alignment decisions add 'One database' --summary 'All data is in PostgreSQL.'
alignment decisions check 'Add a second database' || true
alignment decisions propose 'One queue' --summary 'Jobs are rows.'
alignment tell t 'Mind the fixtures'
printf '{"session_id":"u","cwd":"%s","hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"x"}}' "$PWD" |
    alignment hook claude
alignment pause u
alignment aap card --output card.json
alignment aap traces --snapshot 2 > traces.jsonl

python3 - "$release" << 'END'
import json, shutil, sqlite3, subprocess, sys

release = sys.argv[1]
sqlite3.connect("../state/alignment.db").execute("VACUUM INTO ?", [release + "/alignment.db"])
shutil.copytree(".", release + "/shop")

stored = ["log", "snapshots", "grant list", "token list", "decisions list", "score", "wait 2", "rules list"]
shapes = ["tasks", "undo --list", "queue", "lint --today 2999-01-01", "fmt --check", "coverage", "settings", "skill", "eval --strength", "report t",
          "diff snapshot:1 --replay", "merge ALIGNMENT.md ALIGNMENT.md", "check -- 'git push'", "check --plan plan.json",
          "ask --label Sign --categories agree", "accept", "doctor", "log --hits", "decisions impact",
          "decisions check 'Add a database'", "aap card", "aap card --shape unified", "aap traces",
          "aap verify -c card.json -T traces.jsonl", "aap drift -c card.json -t traces.jsonl",
          "aap check-coherence -m card.json -t card.json"]
file = "owner: o\n## Permissions\n- spend: may\n"
tools = {"alignment_template": {"owner": "o", "values": "care"}, "alignment_starter": {}, "check_alignment": {"file": file},
         "rule_coverage": {"file": file}, "plan_check": {"file": file, "steps": [{"categories": "spend"}]},
         "action_check": {"file": file, "categories": "send"}, "run_eval_pack": {"role": "coding-agent", "file": file},
         "eval_scorecard": {"results": [{"check": "a", "runs": 1, "passed": 0}]}, "merge_alignment": {"files": [file, file]},
         "parse_alignment": {"file": file}, "whats_new": {}, "build_settings": {}, "gate_check": {"categories": "send"}}
lines = [f"alignment --json {line}" for line in stored + shapes]
lines += [f"printf %s '{json.dumps(arguments)}' | alignment tool {name}" for name, arguments in tools.items()]
with open(release + "/outputs.jsonl", "w") as outputs:
    for index, line in enumerate(lines):
        ran = subprocess.run(line, shell=True, capture_output=True)
        output = {"command": line, "stored": index < len(stored), "exit": ran.returncode, "result": json.loads(ran.stdout)}
        print(json.dumps(output), file=outputs)
END
