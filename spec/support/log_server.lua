-- Stands in for the kubelet that an API server fetches container logs from.
--   local logs = log_server.start(plane)        -- creates the Node logs.node
--   logs:set(pod, "line\n", { container = "main", previous = true })
--   logs:write(pod, { "one", "two" }); logs:restart(pod); logs:finish(pod)     -- to be followed
--   logs:lose(pod, { times = 1 })               -- the kubelet's complaint, with the status 200
-- set and write bind the pod to that node if it has none. Honours previous, tailLines and
-- limitBytes, and for what `write` has stamped, sinceTime and follow.
local files = require("spec.support.files")
local kubelet = require("spec.support.kubelet")
local process = require("spec.support.process")
local server = require("spec.support.servers.http")

local M = {}

local function serve(folder, tls)
    local function tail(text, count)
        local lines = {}
        for line in text:gmatch("[^\n]*\n?") do
            if line ~= "" then lines[#lines + 1] = line end
        end
        return table.concat(lines, "", math.max(1, #lines - count + 1))
    end

    local read = require("spec.support.files").read

    local function since(text, time)
        return (
            text:gsub("[^\n]*\n", function(line)
                return line:sub(1, 19) < time:sub(1, 19) and "" or line
            end)
        )
    end

    -- As the kubelet's, a stream is of one run, and ends with it.
    local function follow(path, sent, first)
        local is_over, run = false, read(path .. ".run")
        return function(_, index)
            if is_over then return nil end
            if index == 0 and first ~= "" then return 1, first end
            is_over = read(path .. ".run") ~= run or run == "finished"
            local text = read(path):sub(sent + 1)
            if is_over and read(path .. ".run") ~= "finished" then text = "" end
            sent = sent + #text
            return index + 1, text ~= "" and text or 0.01
        end
    end

    require("spec.support.servers.http").run(function(request)
        local query, headers = request.query, { ["Content-Type"] = "text/plain" }
        local namespace, pod, container = request.path:match("^/containerLogs/(.+)/(.+)/(.+)$")
        if not namespace then return { status = 404, headers = headers } end
        local run = query.previous == "true" and "previous" or "current"
        local path = table.concat({ folder, namespace, pod, container, run }, "/")
        local text, losses = read(path), tonumber(read(path .. ".lost") or "0")
        if losses > 0 then
            require("spec.support.files").write(path .. ".lost", tostring(losses - 1))
            return { headers = headers, body = "unable to retrieve container logs for cri-o://4f" }
        end
        if not text then
            local problem = run == "previous"
                    and 'previous terminated container "%s" in pod "%s" not found'
                or 'container "%s" in pod "%s" is waiting to start: ContainerCreating'
            return { status = 400, headers = headers, body = problem:format(container, pod) }
        end
        local size = #text
        if query.tailLines then text = tail(text, tonumber(query.tailLines)) end
        if query.sinceTime then text = since(text, query.sinceTime) end
        if query.follow then return { headers = headers, chunks = follow(path, size, text) } end
        return { headers = headers, body = text:sub(1, tonumber(query.limitBytes or "-1")) }
    end, tls)
end

local Logs = {}
Logs.__index = Logs

function Logs:path(pod, options)
    options = options or {}
    local container = options.container or pod.spec.containers[1].name
    local run = options.previous and "previous" or "current"
    local parts = { self.folder, pod.metadata.namespace, pod.metadata.name, container, run }
    return table.concat(parts, "/")
end

function Logs:set(pod, text, options)
    files.write(self:path(pod, options), text)
    if not self.plane:get(pod).spec.nodeName then kubelet.new(self.plane):bind(pod, self.node) end
end

function Logs:lose(pod, options)
    files.write(self:path(pod, options) .. ".lost", tostring((options or {}).times or 1000))
end

---The lines of one call have one time, as when a runtime stamps a whole buffer.
function Logs:write(pod, lines, options)
    self.writes = (self.writes or 0) + 1
    local stamp = os.date("!%Y-%m-%dT%H:%M:%S") .. (".%09dZ "):format(self.writes)
    local text = stamp .. table.concat(lines, "\n" .. stamp) .. "\n"
    self:set(pod, (files.read(self:path(pod, options)) or "") .. text, options)
end

---Ends the streams that are open, as a proxy's idle limit does.
function Logs:hang_up(pod)
    self.runs = (self.runs or 0) + 1
    files.write(self:path(pod) .. ".run", tostring(self.runs))
end

function Logs:restart(pod)
    self:hang_up(pod)
    self:set(pod, files.read(self:path(pod)), { previous = true })
    self:set(pod, "")
end

function Logs:finish(pod)
    files.write(self:path(pod) .. ".run", "finished")
end

function Logs:requests()
    return server.requests(self.child)
end

function Logs:stop()
    self.plane:delete({ kind = "Node", metadata = { name = self.node } })
    self.child:stop()
end

function M.start(plane)
    local folder = files.temp_dir()
    local child = process.spawn_function(serve, folder, plane.authority:server())
    local port = server.port(child)
    local node = kubelet.new(plane):create_node("logs-" .. port, port)
    return setmetatable({ plane = plane, folder = folder, child = child, node = node }, Logs)
end

return M
