#!/usr/bin/env lua5.4
-- Usage: release_gate.lua RELEASE [NAMESPACE [TIMEOUT]]
-- Exits 0 once a Helm release is deployed and all its objects are ready. Otherwise it says why not,
-- and exits 1.
local ks = require("kubestatus")

local release = assert(arg[1], "name a Helm release")
local client = assert(ks.connect({ namespace = arg[2] }))

local result, message, failure = client:wait({ release = release }, {
    timeout = arg[3] or "10m",
    policy = ks.policy({
        { cause = "Unschedulable", after = "5m", action = "fail" }, -- time for the autoscaler
        { kind = "Job", cause = "Suspended", action = "accept" }, -- a queue starts these later
        ks.policy.fail_fast,
    }),
    on_change = function(diagnosis)
        print(diagnosis.kind, diagnosis.name, diagnosis.cause or diagnosis.status)
    end,
})

if not result then
    io.stderr:write(message, "\n")
    for _, diagnosis in ipairs(failure.targets) do
        if diagnosis.hint and not diagnosis.done then
            io.stderr:write(ks.printable(diagnosis.hint), "\n")
        end
    end
    os.exit(1)
end
print(("all %d objects are ready"):format(#result.targets))
