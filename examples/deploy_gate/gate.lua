-- Applies manifests, and waits until they are ready or cannot be. It takes its client as an
-- argument, so that gate_spec.lua can give it a fake one.
local ks = require("kubestatus")

local POLICY = ks.policy({
    { cause = "Unschedulable", after = "5m", action = "fail" }, -- time for the autoscaler
    ks.policy.fail_fast,
})

---@param client kubestatus.Client
---@param manifests string
---@param say fun(line: string)
---@return true? is_ready
---@return string? why_not
return function(client, manifests, say)
    local applied, refusal = client:apply(manifests, { field_manager = "deploy-gate" })
    if not applied then return nil, refusal end

    local result, message, failure = client:wait(applied, {
        timeout = "10m",
        policy = POLICY,
        on_change = function(diagnosis)
            local state = diagnosis.cause or diagnosis.status
            say(ks.printable(("%s/%s: %s"):format(diagnosis.kind, diagnosis.name, state)))
        end,
    })
    if result then return true end
    local hint = failure.culprit and failure.culprit.hint
    return nil, hint and message .. "\n" .. ks.printable(hint) or message
end
