-- Stands in for the kubelet that an API server fetches container logs from.
--   local logs = log_server.start(plane)        -- creates the Node logs.node
--   logs:set(pod, "line\n", { container = "main", previous = true })
-- set binds the pod to that node if it has none. Honours previous, tailLines and limitBytes.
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

    require("spec.support.servers.http").run(function(request)
        local query, headers = request.query, { ["Content-Type"] = "text/plain" }
        local namespace, pod, container = request.path:match("^/containerLogs/(.+)/(.+)/(.+)$")
        if not namespace then return { status = 404, headers = headers } end
        local run = query.previous == "true" and "previous" or "current"
        local path = table.concat({ folder, namespace, pod, container, run }, "/")
        local text = require("spec.support.files").read(path)
        if not text then
            local problem = run == "previous"
                    and 'previous terminated container "%s" in pod "%s" not found'
                or 'container "%s" in pod "%s" is waiting to start: ContainerCreating'
            return { status = 400, headers = headers, body = problem:format(container, pod) }
        end
        if query.tailLines then text = tail(text, tonumber(query.tailLines)) end
        return { headers = headers, body = text:sub(1, tonumber(query.limitBytes or "-1")) }
    end, tls)
end

local Logs = {}
Logs.__index = Logs

function Logs:set(pod, text, options)
    options = options or {}
    local container = options.container or pod.spec.containers[1].name
    local run = options.previous and "previous" or "current"
    local parts = { self.folder, pod.metadata.namespace, pod.metadata.name, container, run }
    files.write(table.concat(parts, "/"), text)
    if not self.plane:get(pod).spec.nodeName then kubelet.new(self.plane):bind(pod, self.node) end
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
