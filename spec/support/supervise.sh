#!/usr/bin/env bash
# supervise.sh FOLDER ENV-ARGUMENT...
# Runs one command for process.lua, in a session of its own so that its children end with it.
# Prints its pid. FOLDER holds stdin, and gets stdout, stderr, pid while it runs, then code.
folder=$1
shift

# LuaSocket's descriptors survive exec, and would keep the spec's connections open.
for path in /proc/self/fd/*; do
    descriptor=${path##*/}
    if ((descriptor > 2 && descriptor < 255)); then exec {descriptor}>&-; fi
done

# The shell has background jobs ignore SIGINT, and LuaSocket ignores SIGPIPE.
setsid env --default-signal "$@" <"$folder/stdin" >>"$folder/stdout" 2>>"$folder/stderr" &
pid=$!
# This fails once the reaper has begun, and then nobody else knows of the command.
echo "$pid" >"$folder/pid" || kill -KILL "$pid"
trap '' PIPE
echo "$pid"
exec >/dev/null

wait "$pid"
code=$?
kill -KILL -- "-$pid"
: >"$folder/pid"
echo "$code" >"$folder/code"
