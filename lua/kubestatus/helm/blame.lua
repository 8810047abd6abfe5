---Why a release is not deployed: Helm's own words, unless a hook or an object has a cause.
local kinds = require("kubestatus.source.kinds")
local tables = require("kubestatus.util.tables")

local WAITING_FIELDS = "waiting_on since pod container"
-- Not the part's revisions, whose numbers are not Helm's.
local CAUSE_FIELDS = WAITING_FIELDS
    .. [[ cause fault detail hint exit_code restarts outdated in_job previous_run failed_indexes
    field changes serving]]

---Objects are applied only after the hooks before them, so a hook that has not ended well comes
---first. A pending revision may be the fix for a cause that is older than itself.
---@param revision kubestatus.Revision
---@param parts table<integer, kubestatus.Diagnosis> in the order of its parts, with gaps
---@param is_pending boolean
---@return kubestatus.Diagnosis?
local function part_to_blame(revision, parts, is_pending)
    local began, first = is_pending and revision.record.created or 0, nil
    for _, index in ipairs(tables.sorted_keys(parts)) do
        local part, is_hook = parts[index], index <= revision.hook_count
        local runs_to_end = (kinds.of[part.kind] or {}).is_current_before_end
        local is_running = is_hook and runs_to_end and not part.final
        local is_unready = not part.done and part.status ~= "Current"
        if (is_running or is_unready) and part.status ~= "NotFound" then
            if is_hook or part.cause and (part.since or began) >= began then return part end
            first = first or not part.cause and part or nil
        end
    end
    return first
end

---@param diagnosis kubestatus.Diagnosis the release's, which this changes
---@param revision kubestatus.Revision
---@param parts table<integer, kubestatus.Diagnosis>
---@return kubestatus.Diagnosis? blamed the part whose cause it took, or that it waits on
return function(diagnosis, revision, parts)
    local place = diagnosis.namespace and " -n " .. diagnosis.namespace or ""
    if diagnosis.cause then
        local hint = "Fix what helm history says and upgrade again, or run helm rollback %s%s."
        diagnosis.hint = hint:format(diagnosis.name, place)
    end
    local blamed = part_to_blame(revision, parts, not diagnosis.final)
    if not blamed or (diagnosis.cause and not blamed.cause) then return nil end
    for name in (blamed.cause and CAUSE_FIELDS or WAITING_FIELDS):gmatch("%S+") do
        diagnosis[name] = blamed[name]
    end
    local namespace = blamed.pod_namespace or blamed.namespace
    diagnosis.pod_namespace = blamed.pod and namespace ~= diagnosis.namespace and namespace or nil
    if not blamed.cause then return blamed end
    local own = { kind = diagnosis.kind, name = diagnosis.name, message = diagnosis.message }
    diagnosis.evidence = tables.extend({ own }, blamed.evidence or {})
    diagnosis.root = blamed.root
        or { kind = blamed.kind, namespace = blamed.namespace, name = blamed.name }
    return blamed
end
