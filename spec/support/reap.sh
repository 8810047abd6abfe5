#!/usr/bin/env bash
# reap.sh FOLDER
# Waits for the end of its input, which comes however the owning Lua process ends. Then kills
# the commands that supervise.sh recorded in FOLDER, and removes it.
folder=$1
read -r _

# Moving the folder stops new commands from being recorded behind our back.
mv "$folder" "$folder.ending"
pids=$(cat "$folder.ending"/process-*/pid)
for pid in $pids; do kill -KILL -- "-$pid" "$pid"; done
for pid in $pids; do
    for _ in {1..250}; do
        kill -0 "$pid" || break
        sleep 0.02
    done
done
chmod -R u+rwx "$folder.ending"
rm -rf "$folder.ending" "$folder"
