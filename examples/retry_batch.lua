#!/usr/bin/env lua5.4
-- Usage: [ROOM_TIMEOUT=10m] retry_batch.lua JOB.yaml...
-- Runs Jobs side by side, each up to three times, but again only when the cluster was at fault: a
-- pod that was evicted or found no room may well succeed, and a bug will not. It deletes every Job
-- that it made. A manifest needs metadata.generateName; backoffLimit: 0 leaves retrying to this.
local ks = require("kubestatus")

assert(arg[1], "name the Jobs' manifests")
local client = assert(ks.connect())
local patience = os.getenv("ROOM_TIMEOUT") or "10m"
local policy = ks.policy({
    { fault = "infrastructure", status = "Failed", action = "retry", max_attempts = 3 },
    -- A Job never fails for lack of room. If no node could ever fit it, the fault is its own.
    { cause = "Unschedulable", fault = "configuration", after = patience, action = "fail" },
    { cause = "Unschedulable", after = patience, action = "retry", max_attempts = 3 },
    ks.policy.fail_fast,
})
local made, has_failed = {}, false

local function delete(job)
    local _, message, failure = client:delete(job)
    if failure and failure.code ~= "not_found" then io.stderr:write(message, "\n") end
end

-- A Job that has been given up might yet find room, and run beside its next attempt.
local function stop_if_given_up(job)
    if job.action == "retry" or job.action == "fail" then delete(job) end
end

---Runs each manifest once, and returns the paths of those to run again.
local function run(paths, attempt)
    local jobs, path_of, again = {}, {}, {}
    for index, path in ipairs(paths) do
        local job = assert(client:create(assert(io.open(path)):read("*a")))
        jobs[index], made[#made + 1], path_of[job.metadata.name] = job, job, path
    end
    local result, message, failure = client:wait(jobs, {
        timeout = "6h",
        policy = policy,
        attempt = attempt,
        keep_going = true,
        on_change = stop_if_given_up,
    })
    for _, job in ipairs((result or failure).targets) do
        local outcome = job.done and "succeeded" or job.cause or job.status
        print(("%s, attempt %d: %s"):format(path_of[job.name], attempt, outcome))
        if job.action == "retry" then again[#again + 1] = path_of[job.name] end
        has_failed = has_failed or not (job.done or job.action == "retry")
    end
    -- In the end this says, for example: job/work-x7k2p failed after 3 attempts: Unschedulable: ...
    if not result then io.stderr:write(message, "\n") end
    has_failed = has_failed or not (result or again[1])
    return again
end

local survived, problem = pcall(function()
    local paths, attempt = arg, 1
    while paths[1] do
        paths, attempt = run(paths, attempt), attempt + 1
    end
end)
for _, job in ipairs(made) do
    delete(job)
end
if not survived then io.stderr:write(problem, "\n") end
os.exit(survived and not has_failed and 0 or 1)
