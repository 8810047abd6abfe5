---What the flags of `pods` choose and show, for a list and for a watch alike.
local Grid = require("kubestatus.cli.grid")
local core = require("kubestatus.core")
local tables = require("kubestatus.util.tables")

local M = {}

---@param session kubestatus.Session
---@return (fun(pod: kubestatus.Summary): any)? is_chosen nil when all are
function M.filter(session)
    local failed, troubled = session.flags.failed, session.flags.troubled
    if not (failed or troubled) then return nil end
    return function(pod)
        return (not failed or pod.status == "Failed") and (not troubled or pod.cause)
    end
end

---How much of a summary the output needs.
---@param session kubestatus.Session
---@return kubestatus.BriefMode
function M.brief_mode(session)
    local format = not session.flags.count and session.flags.output
    return format == "wide" and "wide" or format ~= "json"
end

---CAUSE comes last, so that the other columns are where scripts for kubectl expect them.
---@param session kubestatus.Session
---@return kubestatus.Grid
function M.grid(session)
    local headings = session:spans_namespaces() and { "NAMESPACE" } or {}
    tables.extend(headings, { "NAME", "READY", "STATUS", "RESTARTS", "AGE" })
    if session.flags.output == "wide" then
        tables.extend(headings, { "IP", "NODE", "NOMINATED NODE", "READINESS GATES" })
    end
    return Grid.new(tables.extend(headings, { "CAUSE" }))
end

---@param session kubestatus.Session
---@param grid kubestatus.Grid
---@param now? integer
---@return fun(pod: kubestatus.Summary) add
function M.row_adder(session, grid, now)
    local with_namespace, is_wide = session:spans_namespaces(), session.flags.output == "wide"
    return function(pod)
        now = now or session:now()
        grid:add(core.pod_row(pod, now, with_namespace, is_wide))
    end
end

---@param pod kubestatus.Summary
---@return string
function M.name_line(pod)
    return "pod/" .. core.printable(pod.name or "") .. "\n"
end

---What to say when no pod is shown.
---@param session kubestatus.Session
---@param source kubestatus.Source
---@param seen integer how many there were before --failed and --troubled
---@return string
function M.none_among(session, source, seen)
    local namespace = not session:spans_namespaces() and source._source.namespace
    local place = namespace and " in namespace " .. namespace or ""
    if seen == 0 then return "no pods were found" .. place end
    local wanted = { session.flags.failed and "failed" or nil }
    wanted[#wanted + 1] = session.flags.troubled and "troubled" or nil
    return ("no %s pods among the %d found%s"):format(table.concat(wanted, " and "), seen, place)
end

return M
