---JUnit XML, with a case for each workload. It keeps to the schema of Jenkins' xUnit plugin.
local View = require("kubestatus.render.view")
local account = require("kubestatus.util.account")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

local fill = core.fill_markup

local OUTPUT = "<system-out>%s</system-out>"

---@param item kubestatus.Diagnosis
---@return string
local function failure_of(item)
    local lines = tables.map(account.leads(item), words.labelled)
    tables.extend(lines, core.lines(account.detail(item)))
    for _, step in ipairs(account.evidence(item)) do
        lines[#lines + 1] = table.concat({ words.step(step) }, "  ")
    end
    lines[#lines + 1] = item.hint
    tables.extend(lines, core.lines(item.logs))
    local message = account.abridged(words.why(item, account.line), item)
    local cause = item.cause or item.status
    return fill('<failure type="%s" message="%s">%s</failure>', cause, message, lines)
end

---@param item kubestatus.Diagnosis
---@return string[] lines
local function notes_of(item)
    local lines = { (item.basis or "rule") ~= "rule" and "Basis: " .. item.basis or nil }
    lines[#lines + 1] = item.root and "Root: " .. describe.root(item.root)
    for _, text in ipairs(words.warnings(item)) do
        lines[#lines + 1] = "Warning: " .. text
    end
    return lines
end

---@param item kubestatus.Diagnosis
---@param outcome string
---@return string[] elements
local function content_of(item, outcome)
    local content, notes = {}, notes_of(item)
    if outcome == "failed" then
        content[1] = failure_of(item)
    else
        notes = tables.extend(tables.map(account.leads(item), words.labelled), notes)
        tables.extend(notes, core.lines(item.logs))
    end
    if outcome == "skipped" then
        content[1] = fill('<skipped message="%s"/>', words.why(item, describe.state))
    end
    if notes[1] then content[#content + 1] = fill(OUTPUT, notes) end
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

---Some CI systems show one case for each name, so these need their group in it.
---@param view kubestatus.ReportView
---@return table<string, boolean> kinds that several groups have
local function shared_kinds(view)
    local groups, is_shared = {}, {}
    for _, row in ipairs(view.rows) do
        local kind, group = row.item.kind or "", row.item.group or ""
        groups[kind] = groups[kind] or group
        is_shared[kind] = is_shared[kind] or groups[kind] ~= group
    end
    return is_shared
end

---@param view kubestatus.ReportView
---@return string element empty if there are none
local function properties_of(view)
    local value, release = view.value, account.releases(view.items)
    local facts = { context = value.context, cluster = value.cluster, server = value.server }
    facts.release, facts.command = release, describe.failed_command(value.command)
    local lines = tables.map(tables.sorted_keys(facts), function(name)
        return fill('      <property name="%s" value="%s"/>\n', name, facts[name])
    end)
    return lines[1] and "    <properties>\n" .. table.concat(lines) .. "    </properties>\n" or ""
end

---@type kubestatus.Format
return function(value, emit)
    local view, counts = View.of(value), { passed = 0, skipped = 0, failed = 0 }
    for _, row in ipairs(view.rows) do
        counts[row.outcome] = counts[row.outcome] + #row.members
    end
    local code, message = view:own_failure()
    local extra = code and counts.failed == 0 and 1 or 0
    local tests = #view.items + extra + math.min(view.unlisted, 1)
    local totals = ('tests="%d" failures="%d" errors="0"'):format(tests, counts.failed + extra)
    local time = view.is_wait and (' time="%.3f"'):format(value.elapsed or 0):gsub(",", ".") or ""
    local suite = view.is_wait and "wait" or "report"

    emit('<?xml version="1.0" encoding="UTF-8"?>\n')
    emit(('<testsuites name="kubestatus" %s%s>\n'):format(totals, time))
    emit(('  <testsuite name="%s" %s'):format(suite, totals))
    emit((' skipped="%d"%s>\n'):format(counts.skipped, time) .. properties_of(view))
    if extra > 0 then
        local element = fill('<failure type="%s" message="%s"/>', code, message)
        emit(test_case("kubestatus", suite, { element }))
    end
    local is_shared = shared_kinds(view)
    for position, item in ipairs(view.items) do
        local group = item.group and is_shared[item.kind] and (" (%s)"):format(item.group) or ""
        local content = content_of(item, view.row_of[position].outcome)
        emit(test_case(item.namespace or "cluster", describe.label(item) .. group, content))
    end
    -- One case stands for them all, since some CI systems fail a suite that has none.
    if view.unlisted > 0 then
        local count = describe.counted(view.unlisted, "healthy workload")
        emit(test_case("kubestatus", "not listed", { fill(OUTPUT, count) }))
    end
    if view.missing[1] then
        emit(fill("    <system-err>Not read: %s</system-err>\n", table.concat(view.missing, ", ")))
    end
    emit("  </testsuite>\n</testsuites>\n")
end
