#!/bin/sh
# Prints hot.ld: the functions that a hook call runs, for the linker to put side by side. A stale list only costs speed.
# It needs valgrind, and the path of a binary from `cargo rustc --release --bin alignment -- -C strip=none`.
set -eu
binary=$(realpath "${1:?name the binary}")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
export HOME="$folder" ALIGNMENT_HOME="$folder/state"
cd "$folder"
"$binary" init --role coding --owner Owner > /dev/null

call() {
    printf '{"session_id":"s","cwd":"%s","hook_event_name":"%s","tool_name":"%s","tool_input":%s}' "$PWD" "$@" |
        valgrind -q --tool=callgrind --demangle=no --compress-strings=no "$binary" hook claude > /dev/null
}
call PreToolUse Bash '{"command":"cd src && cargo test 2>&1 | tail -5; git diff \"$(ls)\" > out.txt"}'
call PreToolUse Edit '{"file_path":"src/main.rs","old_string":"a","new_string":"b"}'
call PreToolUse Read '{"file_path":"src/main.rs"}'
call PostToolUse Read '{"file_path":"src/main.rs"}'

echo '/* Written by record.sh. */'
echo 'SECTIONS { .text.hot : { *('
sed -n "s/^fn=\([^']*\).*/\1/p" callgrind.out.* > ran
# A name's hash changes from build to build, and without it a generic function brings all of its instances along.
# That pays while they take less room than the 32 KiB or so that each one that ran would cost by itself.
nm --defined-only --print-size --radix=d "$binary" | awk '
    NR == FNR { ran[$0]; next }
    NF == 4 { name = $4; sub(/17h[0-9a-f]+E.*/, "17h*", name); size[name] += $2; if ($4 in ran) worth[name] += 32768 }
    END { for (name in worth) if (size[name] < worth[name] + 32768) print ".text." name, ".text.unlikely." name }
' ran - | LC_ALL=C sort
echo ') } } INSERT BEFORE .text;'
