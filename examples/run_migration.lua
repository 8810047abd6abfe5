#!/usr/bin/env lua5.4
-- Usage: run_migration.lua JOB.yaml [NAMESPACE]
-- Creates the Job and waits for it. If it fails, prints the last lines of the container to blame.
local ks = require("kubestatus")

local path = assert(arg[1], "name a Job's manifest")
local manifest = assert(io.open(path)):read("*a")
local client = assert(ks.connect({ namespace = arg[2] }))

-- The answer carries the Job's uid, so an earlier Job of the same name cannot pass for it.
local job = assert(client:create(manifest))

local result, message, failure = client:wait(job, { timeout = "30m", logs = 20 })
if not result then
    io.stderr:write(message, "\n")
    for line in (failure.culprit and failure.culprit.logs or ""):gmatch("[^\n]+") do
        io.stderr:write("  | ", ks.printable(line), "\n")
    end
    os.exit(1)
end
print(("migrated in %.0f s"):format(result.elapsed))
