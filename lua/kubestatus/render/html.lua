---One page that needs nothing else. Only its filter uses a script.
local View = require("kubestatus.render.view")
local account = require("kubestatus.util.account")
local core = require("kubestatus.core")
local describe = require("kubestatus.util.describe")
local tables = require("kubestatus.util.tables")
local words = require("kubestatus.render.words")

local fill, page_file = core.fill_markup, core.page_file

local MOST_MEMBERS, MOST_OPEN = 30, 9
local CLASSES = { failed = "bad", stuck = "stuck", busy = "busy", warned = "ok", ok = "ok" }
local BASES = { none = "no signal" }

---@param state kubestatus.State
---@return string
local function symbol(state)
    return fill('<span class="symbol" aria-hidden="true">%s</span>', words.SYMBOLS[state])
end

---@param view kubestatus.ReportView
---@param emit kubestatus.Emit
local function write_header(view, emit)
    local notes, now = view:notes(), view.report.now
    notes[#notes + 1] = describe.origin(view.value)
    local is_a_date = describe.time(now) and not view.report.dump_time
    if is_a_date then table.insert(notes, 1, os.date("!%Y-%m-%d %H:%M:%S UTC", now)) end
    emit(fill('<header class="%s">\n<h1>', CLASSES[view.state]) .. symbol(view.state))
    emit(fill("%s</h1>\n<p>%s</p>\n</header>\n", view:headline(), table.concat(notes, " · ")))
end

---@param view kubestatus.ReportView
---@param emit kubestatus.Emit
local function write_overview(view, emit)
    local causes = view.causes
    emit('<div class="overview">\n<section><h2>Totals</h2>\n<ul class="totals">\n')
    for _, total in ipairs(view.totals) do
        local class = total.count > 0 and CLASSES[total.state] or "none"
        emit(fill('<li class="%s"><b>%s</b><span>', class, total.count))
        emit(symbol(total.state) .. fill("%s</span></li>\n", total.name))
    end
    emit("</ul></section>\n<section><h2>Workloads by cause</h2>\n")
    emit(causes[1] and '<table class="causes">\n' or '<p class="faint">None.</p>\n')
    for _, cause in ipairs(causes) do
        local percent = math.ceil(100 * cause.count / causes[1].count)
        emit(fill('<tr class="%s"><th scope="row">', CLASSES[cause.state]) .. symbol(cause.state))
        emit(fill(' %s</th><td class="track">', cause.name))
        emit(fill('<div class="bar" style="width:%s%"></div></td>', percent))
        emit(fill("<td>%s</td></tr>\n", cause.count))
    end
    emit((causes[1] and "</table>" or "") .. "</section>\n</div>\n")
end

---@param view kubestatus.ReportView
---@param row kubestatus.Row
---@param emit kubestatus.Emit
local function write_evidence(view, row, emit)
    local item, shown = row.item, row.incident and row.incident.about or {}
    emit(fill("<p>%s</p>\n", words.why(item)))
    for _, lead in ipairs(account.leads(item)) do
        emit(fill("<p><b>%s:</b> <code>%s</code></p>\n", lead.label, lead.text))
    end
    -- An incident has only an excerpt, so its first item keeps a detail that was cut.
    local is_shown = shown.detail == item.detail
        and describe.excerpt(item.detail or "") == item.detail
    local detail = not is_shown and account.detail(item, view.told)
    if detail then emit(fill("<pre>%s</pre>\n", core.lines(detail))) end
    if item.hint and item.hint ~= shown.hint then
        emit(fill('<p class="hint">%s</p>\n', item.hint))
    end
    for _, warning in ipairs(words.warnings(item)) do
        emit(fill('<p class="warning">%s</p>\n', warning))
    end
    if item.evidence then emit('<ol class="evidence">\n') end
    for _, step in ipairs(account.evidence(item)) do
        local subject, finding = words.step(step)
        emit(fill("<li><code>%s</code><span>%s</span></li>\n", subject, core.lines(finding)))
    end
    if item.evidence then emit("</ol>\n") end
    if item.logs then emit(fill("<pre>%s</pre>\n", core.lines(item.logs))) end
    if #row.members > 1 then
        local members = words.members(row, MOST_MEMBERS)
        emit(fill('<p class="faint">That is one pod of %s.</p>\n', members))
    end
end

---@param view kubestatus.ReportView
---@param row kubestatus.Row
---@param emit kubestatus.Emit
local function write_tile(view, row, emit)
    local item = row.item
    local facts = { row.incident and item.namespace or nil }
    facts[#facts + 1] = item.status
    if not row.incident or row.incident.about.cause ~= item.cause then
        facts[#facts + 1] = item.cause
    end
    local pods = item.affected_pods or 0
    if pods > 1 then facts[#facts + 1] = describe.counted(pods, "pod") end
    facts[#facts + 1] = view:age(item)
    facts[#facts + 1] = item.action and "policy: " .. item.action
    facts[#facts + 1] = row.basis and (BASES[row.basis] or ("by " .. row.basis))
    local reasons = row.shown_warnings
    local warned = reasons and " warned" or ""
    local open = item.cause and (view.is_wait or account.leads(item)[1]) and " open" or ""
    emit(fill('<details class="tile %s%s"%s><summary>', CLASSES[row.state], warned, open))
    emit(symbol(row.state))
    emit(fill("<b>%s</b> <small>%s", words.subject(row), table.concat(facts, " · ")))
    if reasons then emit(fill(' · <span class="warning">warning: %s</span>', reasons)) end
    emit('</small></summary>\n<div class="more">\n')
    write_evidence(view, row, emit)
    emit("</div></details>\n")
end

---@param view kubestatus.ReportView
---@param rows kubestatus.Row[]
---@param emit kubestatus.Emit
local function write_grid(view, rows, emit)
    emit('<div class="grid">\n')
    for _, row in ipairs(rows) do
        write_tile(view, row, emit)
    end
    emit("</div>")
end

---Its explanation shows even while it is closed.
---@param view kubestatus.ReportView
---@param incident kubestatus.ShownIncident
---@param emit kubestatus.Emit
local function write_incident(view, incident, emit)
    local title, facts = words.incident(view, incident)
    local open = incident == view.incidents[1] and #incident.rows <= MOST_OPEN and " open" or ""
    emit(fill('<details class="incident %s"%s><summary>', CLASSES[incident.state], open))
    emit(symbol(incident.state))
    emit(fill("<b>%s</b> <small>%s</small>\n", title, table.concat(facts, " · ")))
    for _, line in ipairs(words.incident_details(incident)) do
        emit(fill('<span class="line %s">%s</span>\n', line.label:lower(), line.text))
    end
    emit("</summary>\n")
    write_grid(view, incident.rows, emit)
    emit("</details>\n")
end

---Namespaces come in the order of their worst rows.
---@param view kubestatus.ReportView
---@param emit kubestatus.Emit
local function write_namespaces(view, emit)
    local namespaces, rows = {}, tables.groups()
    for _, row in ipairs(view.others) do
        local namespace = row.item.namespace or "Cluster-wide"
        if not rows[namespace][1] then namespaces[#namespaces + 1] = namespace end
        table.insert(rows[namespace], row)
    end
    for _, namespace in ipairs(namespaces) do
        emit(fill('<section class="namespace"><h3>%s</h3>\n', namespace))
        write_grid(view, rows[namespace], emit)
        emit("</section>\n")
    end
end

---@type kubestatus.Format
return function(value, emit)
    local view = View.of(value)
    emit(page_file("head.html") .. "<style>\n" .. page_file("style.css") .. "</style>\n")
    emit(fill("<title>kubestatus: %s</title>\n</head>\n<body>\n<main>\n", view:headline()))
    write_header(view, emit)
    if view.rows[1] then emit(page_file("filter.html")) end
    for _, incident in ipairs(view.incidents) do
        write_incident(view, incident, emit)
    end
    -- A wait's failure comes before the totals.
    if view.is_wait then write_namespaces(view, emit) end
    if view.total > 0 then write_overview(view, emit) end
    if not view.is_wait then write_namespaces(view, emit) end
    if view.rows[1] then emit("<script>\n" .. page_file("filter.js") .. "</script>\n") end
    emit("</main>\n</body>\n</html>\n")
end
