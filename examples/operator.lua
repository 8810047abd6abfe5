#!/usr/bin/env lua5.4
-- Usage: operator.lua KIND/NAME SELECTOR [NAMESPACE]
-- Keeps a custom resource's status equal to the rollup of the Deployments that the selector
-- matches, until it is interrupted.
local ks = require("kubestatus")

local resource = assert(arg[1], "name the custom resource, as KIND/NAME")
local query = { selector = assert(arg[2], "give a label selector") }
local client = assert(ks.connect({ namespace = arg[3] }))

-- The version makes the write conditional. After a conflict, all is read and computed again.
local function reconcile()
    repeat
        local version = assert(client:get(resource)).metadata.resourceVersion
        local rollup = assert(client:rollup(query))
        local written, message, failure =
            client:patch_status(resource, rollup, { resource_version = version })
        assert(written or failure.code == "conflict", message)
    until written
end

-- Reconcile at every change, and every few minutes in case someone else overwrote the status.
while true do
    reconcile()
    local _, message, failure = client:watch("deployments", query, reconcile, { timeout = "5m" })
    assert(failure.code == "timeout", message)
end
