-- A real nginx with the Lua module, in the foreground and under a prefix of its own.
--   local server = nginx.start({ settings = { a = 1 }, init = "...", server = "location ..." })
--   local server = nginx.example("openresty", { KUBECONFIG = path })
--   server:get("/path").json, nginx.receive(server:send("/slow")), server:reload(), server:stop()
-- Options: init (Lua), main, http, listen and server (directives), workers (1), env. Its Lua
-- code has `ks`, `settings`, a table `app` to keep things in, and
-- `answer(result, message, failure)`.
local builds = require("spec.support.builds")
local files = require("spec.support.files")
local http = require("spec.support.http")
local json = require("spec.support.json")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

-- What Debian's nginx needs to run Lua in the foreground, and to write only under its prefix.
local MAIN = [[
load_module /usr/lib/nginx/modules/ndk_http_module.so;
load_module /usr/lib/nginx/modules/ngx_http_lua_module.so;
daemon off;
pid nginx.pid;
error_log stderr notice;
]]
local HTTP = [[
http {
    access_log off;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
]]

local CONFIGURATION = [[
worker_processes @workers@;
worker_rlimit_nofile 4096;
@main@
events { worker_connections 2048; }
http {
    keepalive_requests 1000000;
    init_by_lua_block {
        ks, app = require("kubestatus"), {}
        settings = require("cjson").decode([==[@settings@]==])
        function answer(result, message, failure)
            local code = failure and failure.code
            ngx.print(require("cjson").encode({ result = result, message = message, code = code }))
        end
        @init@
    }
    @http@
    server {
        listen 127.0.0.1:@port@ @listen@;
        default_type application/json;
        location = /ping { content_by_lua_block { ngx.print("{}") } }
        @server@
    }
}
]]

local Server = {}
Server.__index = Server

---Sends a request, and returns the connection for `nginx.receive`.
function Server:send(path)
    local connection = http.connection(self.url)
    connection:send("GET", path)
    return connection
end

---Waits for the answer to what `send` sent, and decodes it if it is JSON.
function M.receive(connection)
    local response = connection:receive()
    connection:close()
    local is_json, value = pcall(json.decode, response.body)
    response.json = is_json and value or nil
    return response
end

function Server:get(path)
    return M.receive(self:send(path))
end

---@return table<integer, true> pids
function Server:workers()
    local path, pids = ("/proc/%d/task/%d/children"):format(self.child.pid, self.child.pid), {}
    for pid in files.read(path):gmatch("%d+") do
        pids[tonumber(pid)] = true
    end
    return pids
end

---Raises unless there is exactly one worker.
function Server:worker_pid()
    local pids = self:workers()
    local pid = next(pids)
    return assert(pid and not next(pids, pid) and pid, "nginx does not have one worker")
end

function Server:log()
    return self.child:stderr()
end

---The first line of the log that is a warning or worse.
function Server:complaint()
    for line in self:log():gmatch("[^\n]+") do
        local level = line:match("^%S+ %S+ %[(%a+)%]")
        if level and level ~= "notice" then return line end
    end
end

---Rewrites nginx.conf with what `change` makes of its text.
function Server:reconfigure(change)
    local path = self.prefix .. "/nginx.conf"
    files.write(path, change(files.read(path)))
end

---Returns once the workers have left and new ones have taken their place. Calls `meanwhile`, if it
---is given, without a pause until then.
function Server:reload(meanwhile)
    local before = self:workers()
    local function is_over()
        local now = self:workers()
        for pid in pairs(before) do
            if now[pid] then return false end
        end
        return next(now) ~= nil
    end
    self.child:signal("HUP")
    local deadline = os.time() + process.PATIENCE
    while meanwhile and not is_over() and os.time() < deadline do
        meanwhile()
    end
    self.child:await(is_over, nil, "the reload")
end

function Server:stop()
    self.child:stop()
end

local function launch(prefix, port, env)
    local argv = { builds.server_program("nginx"), "-p", prefix, "-c", "nginx.conf" }
    local child = process.spawn(argv, { env = objects.merge(builds.environment("luajit"), env) })
    local server = setmetatable({ child = child, url = "http://127.0.0.1:" .. port }, Server)
    server.prefix = prefix
    child:await(function()
        return server:get("/ping")
    end, nil, "nginx answered")
    return server
end

local function prefix_with(configuration)
    return files.temp_dir({ ["nginx.conf"] = MAIN .. configuration:gsub("http {\n", HTTP, 1) })
end

function M.start(options)
    local values = objects.merge({ port = process.free_port(), workers = 1 }, options)
    values.settings = json.encode(options.settings or {})
    local text = CONFIGURATION:gsub("@(%a+)@", function(name)
        return values[name] or ""
    end)
    return launch(prefix_with(text), values.port, options.env)
end

local function on_port(configuration, port)
    local text, count = configuration:gsub(":8080%f[ ;]", ":" .. port)
    assert(count == 1, "the configuration no longer listens on port 8080")
    return text
end

---Runs an nginx.conf that is written for OpenResty, on a port of its own.
function M.with_configuration(text, env)
    local port = process.free_port()
    return launch(prefix_with(on_port(text, port)), port, env)
end

---Runs an example as it is, but for its port, and for any Lua that is to run first.
function M.example(name, env, init)
    local prefix, port = files.temp_dir(), process.free_port()
    process.output({ "cp", "-R", project.path("examples/" .. name .. "/."), prefix })
    local text = on_port(files.read(prefix .. "/nginx.conf"), port)
    local before, after = text:match("^(.-init_by_lua_block {)(.*)$")
    files.write(prefix .. "/nginx.conf", before .. (init or "") .. after)
    return launch(prefix, port, env)
end

return M
