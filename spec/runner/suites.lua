-- What runs on each build. Lua 5.4 runs every spec, and the others what can differ there.
--   suites.jobs({ "lua5.4", "luajit" })     --> { { suite, title, arguments, is_live }, ... }
local files = require("spec.support.files")
local lists = require("spec.support.lists")
local project = require("spec.support.project")
local shell = require("spec.support.shell")

local M = {}

-- `smoke` leaves out the specs that are #live or #once, unless they are #smoke too.
local SMOKE = { "-Xhelper", "smoke" }

local SUITES = {
    ["lua5.4"] = { options = {} },
    -- Numbers, coroutines and the C API differ, and almost any spec may meet those.
    luajit = { options = lists.joined({ "--lua", "luajit" }, SMOKE), without = "invariance" },
    -- Its numbers and coroutines are 5.4's, so these reach each binding, and sweeps add nothing.
    ["lua5.3"] = {
        options = lists.joined({ "--lua", "lua5.3" }, SMOKE),
        folders = "cli client config conformance hardening health hosts policy readers release "
            .. "report rules wait",
        without = "bad_input folders forms invariance property",
    },
    -- Only the skipping of JSON and the polling of sockets differ.
    portable = {
        options = lists.joined({ "--build", "build/portable" }, SMOKE),
        folders = "client conformance hardening hosts readers",
    },
    -- Simulated waits and the smoke specs take the C through all that the other live specs do.
    sanitizers = { options = lists.joined({ "--sanitize" }, SMOKE, { "--exclude-tags=once" }) },
    -- All that starts the command, with the file that `make dist` made in its place.
    dist = {
        options = { "--executable", "dist/kubestatus" },
        roots = { "spec", "packaging/spec" },
        only_with = { "support.cli", "release.contract" },
        -- These are about the library in an interpreter.
        without = "connect loading",
        folders = "cli config dumps release render report capture health packaging",
    },
}

local function has_word(words, word)
    return word ~= nil and (" " .. words .. " "):find(" " .. word .. " ", 1, true) ~= nil
end

local function mentions_any(text, names)
    return lists.any(names, function(name)
        return text:find(name, 1, true)
    end)
end

local function spec_files(roots)
    local script = 'cd "$0" && find "$@" -name "*_spec.lua" | sort'
    return lists.words(shell.output(lists.joined({ "sh", "-c", script, project.root }, roots)))
end

---A file with live specs mostly sleeps, and gets a process to itself. Others share by folder.
local function jobs_of(name, jobs)
    local suite = assert(SUITES[name], "there is no suite " .. name)
    local by_title = {}
    for _, path in ipairs(spec_files(suite.roots or { "spec" })) do
        local text = files.read(project.path(path))
        local folder = path:match("^spec/([^/]+)/") or path:match("^(packaging)/")
        local is_live = text:find("live.describe", 1, true)
            and (name == "lua5.4" or name == "dist" or text:find("#smoke"))
        local is_left_out = has_word(suite.without or "", path:match("([^/]*)_spec"))
            or path:find("^spec/") and not mentions_any(text, suite.only_with or { "" })
        if (not suite.folders or has_word(suite.folders, folder)) and not is_left_out then
            local title = (is_live or not folder) and path or "spec/" .. folder
            if not by_title[title] then
                by_title[title] = { suite = name, title = title, is_live = is_live, size = 0 }
                by_title[title].arguments = lists.joined(suite.options)
                jobs[#jobs + 1] = by_title[title]
            end
            table.insert(by_title[title].arguments, path)
            by_title[title].size = by_title[title].size + #text
        end
    end
end

---The largest first, so that no long one starts last.
function M.jobs(names)
    local jobs = {}
    for _, name in ipairs(names) do
        jobs_of(name, jobs)
    end
    table.sort(jobs, function(a, b)
        return a.size > b.size or a.size == b.size and a.suite .. a.title < b.suite .. b.title
    end)
    return jobs
end

return M
