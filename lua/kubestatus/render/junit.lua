---JUnit XML, with a case for each workload. It keeps to the schema of Jenkins' xUnit plugin.
local View = require("kubestatus.render.view")
local describe = require("kubestatus.util.describe")
local markup = require("kubestatus.render.markup")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

local fill = markup.fill

---A wait's target must be done. In a report, work under way is skipped; under a policy, so is all
---that it does not fail, since the exit code goes by that alone.
---@param view kubestatus.ReportView
---@param state kubestatus.Diagnosis
---@param tone kubestatus.Tone
---@return "passed"|"skipped"|"failed"
local function outcome_of(view, state, tone)
    if tone == "ok" then return "passed" end
    local has_failed = view.is_wait or tone == "bad" or (tone == "stuck" and state.action ~= "wait")
    if view.value.has_policy then has_failed = state.action == "fail" end
    return has_failed and "failed" or "skipped"
end

---@param state kubestatus.Diagnosis
---@return string
local function failure_of(state)
    local lines = {}
    for index, step in ipairs(state.evidence or {}) do
        lines[index] = table.concat({ words.step(step) }, "  ")
    end
    lines[#lines + 1] = state.hint
    tables.extend(lines, describe.lines(state.logs or ""))
    return fill('<failure type="%s" message="%s">', state.cause or state.status, words.why(state))
        .. markup.escape_lines(lines)
        .. "</failure>"
end

---@param state kubestatus.Diagnosis
---@return string[] lines
local function notes_of(state)
    local lines = { (state.basis or "rule") ~= "rule" and "Basis: " .. state.basis or nil }
    lines[#lines + 1] = state.root and "Root: " .. describe.root(state.root)
    for _, text in ipairs(words.warnings(state)) do
        lines[#lines + 1] = "Warning: " .. text
    end
    return lines
end

---@param lines string[]
---@return string
local function output(lines)
    return "<system-out>" .. markup.escape_lines(lines) .. "</system-out>"
end

---@param view kubestatus.ReportView
---@param state kubestatus.Diagnosis
---@param tone kubestatus.Tone
---@return string[] elements
local function content_of(view, state, tone)
    local content, outcome, notes = {}, outcome_of(view, state, tone), notes_of(state)
    if outcome == "failed" then content[1] = failure_of(state) end
    if outcome == "skipped" then content[1] = fill('<skipped message="%s"/>', words.why(state)) end
    if notes[1] then content[#content + 1] = output(notes) end
    return content
end

---@param class string
---@param name string
---@param content string[] elements
---@return string
local function test_case(class, name, content)
    local start = fill('    <testcase classname="%s" name="%s"', class, name)
    if not content[1] then return start .. "/>\n" end
    return start .. ">\n      " .. table.concat(content, "\n      ") .. "\n    </testcase>\n"
end

---A wait or a gate can end badly with no item to blame, and must not pass then.
---@param view kubestatus.ReportView
---@param failed integer cases
---@return string? element
local function failure_of_whole(view, failed)
    local value, element = view.value, '<failure type="%s" message="%s"/>'
    if failed > 0 then return nil end
    if view.is_wait then
        return value.code ~= "ok" and fill(element, value.code, view:ending()) or nil
    end
    if not (value.has_policy and value.refused) then return nil end
    return fill(
        element,
        "forbidden",
        "The cluster refused to list " .. table.concat(value.refused, ", ")
    )
end

---Some CI systems show one case for each name, so these need their group in it.
---@param view kubestatus.ReportView
---@return table<string, boolean> kinds that several groups have
local function shared_kinds(view)
    local groups, is_shared = {}, {}
    for _, row in ipairs(view.rows) do
        local kind, group = row.state.kind or "", row.state.group or ""
        groups[kind] = groups[kind] or group
        is_shared[kind] = is_shared[kind] or groups[kind] ~= group
    end
    return is_shared
end

---@type kubestatus.Format
return function(value, emit)
    local view, counts = View.of(value), { passed = 0, skipped = 0, failed = 0 }
    for _, row in ipairs(view.rows) do
        local outcome = outcome_of(view, row.state, row.tone)
        counts[outcome] = counts[outcome] + #row.members
    end
    local whole = failure_of_whole(view, counts.failed)
    local extra = whole and 1 or 0
    local totals = ('tests="%d" failures="%d" errors="0"'):format(
        #view.items + extra + math.min(view.unlisted, 1),
        counts.failed + extra
    )
    local time = view.is_wait and (' time="%.3f"'):format(value.elapsed or 0):gsub(",", ".") or ""
    local suite = view.is_wait and "wait" or "report"

    emit('<?xml version="1.0" encoding="UTF-8"?>\n')
    emit(('<testsuites name="kubestatus" %s%s>\n'):format(totals, time))
    emit(
        ('  <testsuite name="%s" %s skipped="%d"%s>\n'):format(suite, totals, counts.skipped, time)
    )
    if whole then emit(test_case("kubestatus", suite, { whole })) end
    local is_shared = shared_kinds(view)
    for _, item in ipairs(view.items) do
        local state, tone = view:judge(item)
        local class, name = state.namespace or "cluster", describe.label(state)
        if state.group and is_shared[state.kind] then
            name = ("%s (%s)"):format(name, state.group)
        end
        emit(test_case(class, name, content_of(view, state, tone)))
    end
    -- One case stands for them all, since some CI systems fail a suite that has none.
    if view.unlisted > 0 then
        local count = describe.counted(view.unlisted, "healthy workload")
        emit(test_case("kubestatus", "not listed", { output({ count }) }))
    end
    if view.missing[1] then
        emit(fill("    <system-err>Not read: %s</system-err>\n", table.concat(view.missing, ", ")))
    end
    emit("  </testsuite>\n</testsuites>\n")
end
