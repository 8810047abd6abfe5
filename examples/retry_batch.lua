#!/usr/bin/env lua5.4
-- Usage: retry_batch.lua JOB.yaml [NAMESPACE]
-- Runs a Job up to three times, but again only when the cluster was at fault: a preempted or
-- evicted pod may well succeed, and a bug will not. The manifest needs metadata.generateName, and
-- backoffLimit: 0 leaves the retrying to this script.
local ks = require("kubestatus")

local path = assert(arg[1], "name a Job's manifest")
local manifest = assert(io.open(path)):read("*a")
local client = assert(ks.connect({ namespace = arg[2] }))
local policy = ks.policy({
    { fault = "infrastructure", status = "Failed", action = "retry", max_attempts = 3 },
})

local attempt = 0
repeat
    attempt = attempt + 1
    local job = assert(client:request({
        method = "POST",
        path = "/apis/batch/v1/namespaces/" .. client.namespace .. "/jobs",
        content_type = "application/yaml",
        body = manifest,
    }))
    local result, message, failure =
        client:wait(job, { timeout = "6h", policy = policy, attempt = attempt })
    print(("attempt %d: %s"):format(attempt, message or "succeeded"))
    if result then os.exit(0) end
until failure.code ~= "retry"
os.exit(1)
