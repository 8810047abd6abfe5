-- A real etcd, kube-apiserver and kube-controller-manager on loopback, with no kubelet.
--   local plane = control_plane.shared()                        -- other spec files use it too
--   local plane = control_plane.start({ controllers = false })  -- private; end it with stop
--   local plane = control_plane.start({ real_nodes = true })    -- for node/machine.lua
-- A plane has every method of api.lua, as the admin, and the fields server, port, token,
-- ca_file, kubeconfig, authority (certificates.lua) and tokens (admin, alice, bob, carol).
local Api = require("spec.support.api")
local certificates = require("spec.support.certificates")
local files = require("spec.support.files")
local json = require("spec.support.json")
local kubeconfig = require("spec.support.kubeconfig")
local lists = require("spec.support.lists")
local process = require("spec.support.process")
local project = require("spec.support.project")

local M = {}

local USERS = { "admin", "alice", "bob", "carol" }

local function in_folder(folder, name)
    local path = folder and folder .. "/" .. name
    return path and files.exists(path) and path or nil
end

local function find_program(name)
    return in_folder(os.getenv("KUBEBUILDER_ASSETS"), name)
        or process.which(name)
        or in_folder(project.path(".tools/kubernetes/bin"), name)
end

---The path of a control plane program, or nil.
function M.program(name)
    -- What lies beside the API server is of its version.
    local api_server = name:find("^kube") and find_program("kube-apiserver")
    return api_server and in_folder(api_server:match("^(.*)/"), name) or find_program(name)
end

---Says what is missing and how to get it, or returns nil when a plane can start.
function M.unavailable()
    local missing = {}
    for _, name in ipairs({ "etcd", "kube-apiserver", "kube-controller-manager", "kubectl" }) do
        if not M.program(name) then missing[#missing + 1] = name end
    end
    if #missing == 0 then return nil end
    local advice = "install micromamba or conda and run 'scripts/setup cluster', or put them on "
        .. "PATH or in the folder that KUBEBUILDER_ASSETS names"
    return ("needs %s: %s"):format(table.concat(missing, ", "), advice)
end

local function launch(name, flags)
    local argv = { M.program(name) }
    for flag, value in pairs(flags) do
        argv[#argv + 1] = ("--%s=%s"):format(flag, tostring(value))
    end
    -- A short life needs few collections.
    return process.spawn(argv, { env = { GOGC = "400" } })
end

local function loopback_url(scheme)
    return ("%s://127.0.0.1:%d"):format(scheme, process.free_port())
end

local Plane = setmetatable({}, Api)
Plane.__index = Plane

local function start_etcd(self)
    local peer_url = loopback_url("http")
    self.etcd_url = loopback_url("http")
    self.etcd = launch("etcd", {
        ["data-dir"] = self.folder .. "/etcd",
        ["listen-client-urls"] = self.etcd_url,
        ["advertise-client-urls"] = self.etcd_url,
        ["listen-peer-urls"] = peer_url,
        ["initial-advertise-peer-urls"] = peer_url,
        ["initial-cluster"] = "default=" .. peer_url,
        ["unsafe-no-fsync"] = true,
        -- A lone member still waits out one election before it serves.
        ["heartbeat-interval"] = 10,
        ["election-timeout"] = 100,
    })
end

local function write_tokens(self)
    local lines = {}
    for index, user in ipairs(USERS) do
        local groups = user == "admin" and "system:masters" or "specs"
        lines[index] = ("%s,%s,%s,%s\n"):format(self.tokens[user], user, user, groups)
    end
    return files.write(self.folder .. "/tokens.csv", table.concat(lines))
end

---Starts the API server, on the same port and data as before, and waits until it is ready.
function Plane:start_api_server()
    local flags = {
        ["etcd-servers"] = self.etcd_url,
        ["bind-address"] = "127.0.0.1",
        ["advertise-address"] = "127.0.0.1",
        ["endpoint-reconciler-type"] = "none",
        ["secure-port"] = self.port,
        ["tls-cert-file"] = self.serving.cert_file,
        ["tls-private-key-file"] = self.serving.key_file,
        ["client-ca-file"] = self.ca_file,
        ["token-auth-file"] = write_tokens(self),
        ["authorization-mode"] = "RBAC",
        ["service-account-issuer"] = "https://kubernetes.default.svc",
        ["service-account-key-file"] = self.serving.cert_file,
        ["service-account-signing-key-file"] = self.serving.key_file,
        ["service-cluster-ip-range"] = "10.0.0.0/16",
        ["disable-admission-plugins"] = "ServiceAccount,TaintNodesByCondition",
    }
    if self.has_real_nodes then
        flags["disable-admission-plugins"] = "ServiceAccount"
        flags["feature-gates"] = "ContainerRestartRules=true"
        -- A node's own address is inside its emulator, and must not be dialled from here.
        flags["kubelet-preferred-address-types"] = "Hostname"
    end
    self.api_server = launch("kube-apiserver", flags)
    self.api_server:await(function()
        return self:request("GET", "/readyz").status == 200
            and self:get("Namespace", nil, "default")
    end, nil, "the API server was ready")
end

-- These would act on scripted nodes, which never send a heartbeat.
local NODE_CONTROLLERS_OFF =
    ",-node-lifecycle-controller,-taint-eviction-controller,-pod-garbage-collector-controller"

local function start_controllers(self)
    self.controller_manager = launch("kube-controller-manager", {
        kubeconfig = self.kubeconfig,
        controllers = self.has_real_nodes and "*" or "*" .. NODE_CONTROLLERS_OFF,
        ["flex-volume-plugin-dir"] = self.folder .. "/plugins",
        ["leader-elect"] = false,
        ["secure-port"] = 0,
        ["horizontal-pod-autoscaler-sync-period"] = "1s",
        ["kube-api-qps"] = 2000,
        ["kube-api-burst"] = 4000,
    })
    self.controller_manager:await(function()
        return self:get("ServiceAccount", "default", "default")
    end, nil, "the controllers were running")
end

local function start_scheduler(self)
    local flags = { kubeconfig = self.kubeconfig, ["leader-elect"] = false, ["secure-port"] = 0 }
    self.scheduler = launch("kube-scheduler", flags)
end

function Plane:kill_api_server()
    self.api_server:stop()
    self.connection:close()
end

function Plane:stop()
    self.connection:close()
    for _, part in ipairs({ "scheduler", "controller_manager", "api_server", "etcd" }) do
        if self[part] then self[part]:stop() end
    end
end

---Writes a kubeconfig for this plane and returns its path. `user` is a name from tokens or a
---kubeconfig user table; `cluster` overrides cluster keys, and false removes one.
function Plane:write_kubeconfig(options)
    options = options or {}
    local user = options.user or "admin"
    if type(user) == "string" then user = { token = assert(self.tokens[user], "unknown user") } end
    local cluster = { server = self.server, ["certificate-authority"] = self.ca_file }
    for key, value in pairs(options.cluster or {}) do
        cluster[key] = value or nil
    end
    return kubeconfig.write({ cluster = cluster, user = user, namespace = options.namespace })
end

---A client from api.lua for a name from tokens, or for { token } or { cert_file, key_file }.
function Plane:as(user)
    if type(user) == "string" then user = { token = assert(self.tokens[user], "unknown user") } end
    return Api.new({
        server = self.server,
        ca_file = self.ca_file,
        token = user.token,
        cert_file = user.cert_file,
        key_file = user.key_file,
    })
end

---The command line that runs kubectl on this plane, by default as the admin.
function Plane:kubectl_argv(arguments, kubeconfig_path)
    return lists.joined({
        M.program("kubectl"),
        "--kubeconfig=" .. (kubeconfig_path or self.kubeconfig),
        "--cache-dir=" .. self.folder .. "/kubectl",
    }, arguments)
end

---Takes the options of process.run, and `kubeconfig`.
function Plane:kubectl(arguments, options)
    return process.run(self:kubectl_argv(arguments, options and options.kubeconfig), options)
end

local function new_tokens()
    local secret = process.output({ "openssl", "rand", "-hex", 16 * #USERS })
    local tokens = {}
    for index, user in ipairs(USERS) do
        tokens[user] = secret:sub(32 * index - 31, 32 * index)
    end
    return tokens
end

function M.start(options)
    options = options or {}
    local problem = M.unavailable()
    if problem then error("the control plane " .. problem, 2) end

    local authority, tokens, server = certificates.authority(), new_tokens(), loopback_url("https")
    local plane = Api.new({ server = server, token = tokens.admin, ca_file = authority.cert_file })
    plane.authority, plane.tokens, plane.folder = authority, tokens, files.temp_dir()
    plane.port, plane.has_real_nodes = tonumber(server:match("%d+$")), options.real_nodes
    setmetatable(plane, Plane)

    start_etcd(plane)
    plane.serving = authority:server()
    plane.kubeconfig = plane:write_kubeconfig()
    plane:start_api_server()
    if options.real_nodes then start_scheduler(plane) end
    if options.controllers ~= false then start_controllers(plane) end
    return plane
end

---Writes what another process needs to use this plane, and returns the path.
function Plane:save()
    local saved = { authority = self.authority }
    for _, field in ipairs({ "server", "port", "tokens", "kubeconfig", "serving" }) do
        saved[field] = self[field]
    end
    return files.temp_file(json.encode(saved))
end

local function join(path)
    local saved = json.decode(files.read(path))
    local ca_file = saved.authority.cert_file
    local plane = Api.new({ server = saved.server, token = saved.tokens.admin, ca_file = ca_file })
    for field, value in pairs(saved) do
        plane[field] = value
    end
    plane.port, plane.folder = math.floor(saved.port), files.temp_dir()
    certificates.as_authority(plane.authority)
    return setmetatable(plane, Plane)
end

local shared

---Specs keep to their own namespaces on this plane, and never stop it. It is the runner's, if
---there is one.
function M.shared()
    local path = os.getenv("KUBESTATUS_SPEC_PLANE")
    shared = shared or path and join(path) or M.start()
    return shared
end

return M
