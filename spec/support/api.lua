-- A Kubernetes client for arranging specs. Every control plane is one.
--   local job = api:create(objects.job(namespace, "migrate"))
--   api:get("Job", namespace, "migrate")      api:get(job)            -- nil when absent
--   api:list("Pod", namespace, { labelSelector = "app=web" })         -- items, list metadata
--   api:patch(job, { spec = { suspend = true } })                     -- a JSON merge patch
-- A refusal raises, except from request.
local http = require("spec.support.http")
local json = require("spec.support.json")
local objects = require("spec.support.objects")
local process = require("spec.support.process")
local url = require("socket.url")

local Api = {}
Api.__index = Api

-- Where a kind is looked for when only its name is given.
local API_VERSIONS = {
    "v1",
    "apps/v1",
    "batch/v1",
    "rbac.authorization.k8s.io/v1",
    "apiextensions.k8s.io/v1",
    "policy/v1",
    "networking.k8s.io/v1",
}

---`access` holds server, ca_file, and token or cert_file and key_file.
function Api.new(access)
    return setmetatable({
        server = access.server,
        token = access.token,
        ca_file = access.ca_file,
        connection = http.connection(access.server, access),
        resources = {},
        api_versions = {},
    }, Api)
end

---Returns { status, headers, body, json }. A table body is sent as JSON.
function Api:request(method, path, body, headers)
    local sent = { Authorization = self.token and "Bearer " .. self.token }
    if body then
        sent["Content-Type"] = method == "PATCH" and "application/merge-patch+json"
            or "application/json"
    end
    for name, value in pairs(headers or {}) do
        sent[name] = value
    end
    if type(body) == "table" then body = json.encode(body) end
    local response = self.connection:request(method, path, sent, body)
    if (response.headers["content-type"] or ""):find("^application/json") then
        local decoded, value = pcall(json.decode, response.body)
        response.json = decoded and value or nil
    end
    return response
end

local function accepted(response, method, path)
    if response.status < 300 then return response.json end
    error(("%s %s: HTTP %d: %s"):format(method, path, response.status, response.body), 0)
end

---Makes a request that must succeed, and returns the decoded body.
function Api:call(method, path, body)
    return accepted(self:request(method, path, body), method, path)
end

local function version_path(api_version)
    return (api_version == "v1" and "/api/" or "/apis/") .. api_version
end

local function find_resource(self, api_version, kind)
    local key = api_version .. " " .. kind
    if not self.resources[key] then
        for _, resource in ipairs(self:call("GET", version_path(api_version)).resources) do
            if not resource.name:find("/") then
                self.resources[api_version .. " " .. resource.kind] = resource
                self.api_versions[resource.kind] = self.api_versions[resource.kind] or api_version
            end
        end
    end
    return self.resources[key]
end

local function api_version_of(self, kind)
    if self.api_versions[kind] then return self.api_versions[kind] end
    for _, api_version in ipairs(API_VERSIONS) do
        if find_resource(self, api_version, kind) then return api_version end
    end
    error("unknown kind " .. kind, 0)
end

local function collection_path(self, api_version, kind, namespace)
    api_version = api_version or api_version_of(self, kind)
    local resource = assert(find_resource(self, api_version, kind), "unknown kind " .. kind)
    local scope = resource.namespaced and namespace and "/namespaces/" .. namespace or ""
    return version_path(api_version) .. scope .. "/" .. resource.name
end

---The URL path of an object.
function Api:path(object)
    local metadata = object.metadata
    local collection = collection_path(self, object.apiVersion, object.kind, metadata.namespace)
    return collection .. "/" .. metadata.name
end

function Api:create(object)
    local path = collection_path(self, object.apiVersion, object.kind, object.metadata.namespace)
    return self:call("POST", path .. "?fieldValidation=Strict", object)
end

function Api:get(kind, namespace, name)
    local object = type(kind) == "table" and kind
        or { kind = kind, metadata = { namespace = namespace, name = name } }
    local path = self:path(object)
    local response = self:request("GET", path)
    if response.status == 404 then return nil end
    return accepted(response, "GET", path)
end

function Api:list(kind, namespace, query)
    local parameters = {}
    for name, value in pairs(query or {}) do
        parameters[#parameters + 1] = name .. "=" .. url.escape(tostring(value))
    end
    local path = collection_path(self, nil, kind, namespace)
    local list = self:call("GET", path .. "?" .. table.concat(parameters, "&"))
    for _, item in ipairs(list.items) do
        item.kind, item.apiVersion = kind, list.apiVersion
    end
    return list.items, list.metadata
end

function Api:patch(object, patch)
    return self:call("PATCH", self:path(object) .. "?fieldValidation=Strict", patch)
end

function Api:patch_status(object, status)
    local path = self:path(object) .. "/status?fieldValidation=Strict"
    return self:call("PATCH", path, { status = status })
end

---`options` are DeleteOptions. Dependents go too, as with kubectl.
function Api:delete(object, options)
    return self:call("DELETE", self:path(object), options or { propagationPolicy = "Background" })
end

---Reads the object until `predicate` holds for it, and returns it.
function Api:await(object, predicate)
    return process.eventually(function()
        local current = assert(self:get(object), "it does not exist")
        assert(predicate(current), "its status is " .. json.encode(current.status or {}))
        return current
    end, nil, object.kind .. "/" .. object.metadata.name)
end

---Waits until the object has a true condition of this type.
function Api:await_condition(object, condition_type)
    return self:await(object, function(current)
        for _, condition in ipairs((current.status or {}).conditions or {}) do
            if condition.type == condition_type then return condition.status == "True" end
        end
        return false
    end)
end

function Api:await_absence(object)
    process.eventually(function()
        return not self:get(object)
    end, nil, "the deletion of " .. object.metadata.name)
end

---Controllers write their events some time after the change that they tell of.
function Api:await_event(object, reason)
    local selector = ("involvedObject.uid=%s,reason=%s"):format(object.metadata.uid, reason)
    process.eventually(function()
        return self:list("Event", object.metadata.namespace, { fieldSelector = selector })[1]
    end, nil, "the event " .. reason)
end

---Creates the quota no-pods, and waits until it is enforced.
function Api:forbid_pods(namespace)
    self:create(objects.quota(namespace, "no-pods"))
    local path = collection_path(self, "v1", "Pod", namespace) .. "?dryRun=All"
    process.eventually(function()
        return self:request("POST", path, objects.pod(namespace, "probe")).body
            :find("exceeded quota")
    end, nil, "the quota")
end

---Creates a namespace and returns its name.
function Api:namespace()
    return self:create({ kind = "Namespace", metadata = { generateName = "spec-" } }).metadata.name
end

local function is_discoverable(self, crd)
    local accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
    accept = accept .. "," .. accept:gsub("v2", "v2beta1")
    for _, group in ipairs(self:request("GET", "/apis", nil, { Accept = accept }).json.items) do
        for _, version in ipairs(group.metadata.name == crd.spec.group and group.versions or {}) do
            for _, resource in ipairs(version.resources or {}) do
                if resource.resource == crd.spec.names.plural then return true end
            end
        end
    end
    return false
end

---Installs a definition from objects.crd, unless it is there, and waits until it is served and
---discovery lists it.
function Api:install_crd(crd)
    -- Another spec file may be installing it too.
    local _, problem = pcall(self.create, self, crd)
    local installed = self:get(crd) or error(problem, 0)
    local kind, api_version =
        crd.spec.names.kind, crd.spec.group .. "/" .. crd.spec.versions[1].name
    process.eventually(function()
        return self:call("GET", collection_path(self, api_version, kind))
            and is_discoverable(self, crd)
    end, nil, crd.metadata.name)
    return installed
end

local function is_allowed(self, user, namespace, rule)
    local resource, subresource = rule.resources[1]:match("^([^/]*)/?(.*)$")
    local attributes = {
        namespace = namespace,
        verb = rule.verbs[1],
        group = rule.apiGroups[1],
        resource = resource,
        subresource = subresource,
        name = rule.resourceNames and rule.resourceNames[1],
    }
    local review = { spec = { user = user, resourceAttributes = attributes } }
    local path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    return self:call("POST", path, review).status.allowed
end

---Gives a user RBAC rules in a namespace, or everywhere if that is nil, and waits until they
---apply. A rule's apiGroups default to all. Returns the binding, which can be deleted.
function Api:grant(user, namespace, rules)
    local group, kind = "rbac.authorization.k8s.io", namespace and "Role" or "ClusterRole"
    local metadata = { namespace = namespace, generateName = "spec-" }
    for _, rule in ipairs(rules) do
        rule.apiGroups = rule.apiGroups or { "*" }
    end
    local role = self:create({ kind = kind, metadata = metadata, rules = rules })
    local binding = self:create({
        kind = kind .. "Binding",
        metadata = metadata,
        roleRef = { apiGroup = group, kind = kind, name = role.metadata.name },
        subjects = { { apiGroup = group, kind = "User", name = user } },
    })
    for _, rule in ipairs(rules) do
        process.eventually(function()
            return is_allowed(self, user, namespace, rule)
        end, nil, "the rights of " .. user)
    end
    return binding
end

---Creates a service account if need be. Returns a new token, and the user name for grant.
function Api:service_account_token(namespace, name)
    local account = { kind = "ServiceAccount", metadata = { namespace = namespace, name = name } }
    local path = self:path(self:get(account) or self:create(account)) .. "/token"
    local token = self:call("POST", path, { spec = {} }).status.token
    return token, ("system:serviceaccount:%s:%s"):format(namespace, name)
end

---Calls fn(api, ...) in another process, to change the cluster while this one blocks in a wait.
---`fn` can use no outer local, and its arguments travel as JSON. Returns the child.
function Api:meanwhile(fn, ...)
    local access = { server = self.server, token = self.token, ca_file = self.ca_file }
    return process.spawn_function(function(saved_function, child_access, ...)
        assert(loadfile(saved_function))(require("spec.support.api").new(child_access), ...)
    end, process.save_function(fn), access, ...)
end

return Api
