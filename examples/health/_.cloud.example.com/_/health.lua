-- Every kind in every group under cloud.example.com: each `_` in the folder's path is a wildcard.
-- luacheck: read globals obj
local conditions = {}
for _, condition in ipairs(obj.status and obj.status.conditions or {}) do
    conditions[condition.type] = condition
end

local accepted, provisioned = conditions.Accepted or {}, conditions.Provisioned or {}

if accepted.status == "False" then return { status = "Degraded", message = accepted.message } end
if provisioned.status == "True" then return { status = "Healthy", message = "Provisioned" } end
return { status = "Progressing", message = provisioned.message or "Waiting for the provider" }
