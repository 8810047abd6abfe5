---@meta _
---What is sent to the API server, and what its answers mean.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@alias kubestatus.Verb "get"|"list"|"watch"|"logs"|"create"|"apply"|"delete"|"patch"

---A request for a collection or one object, to which the caller adds the rest. It keeps the
---arguments under their names. `patch` is of the status.
---@param verb kubestatus.Verb
---@param resource kubestatus.Resource
---@param namespace? string
---@param name? string
---@return kubestatus.Write
function core.request(verb, resource, namespace, name) end

---Checks and completes the method, path and types.
---@param options kubestatus.RequestOptions
---@return kubestatus.Write
function core.own_request(options) end

---@class kubestatus.Manifest
---@field api_version string
---@field kind string
---@field namespace? string
---@field name? string
---@field json string as kubectl would send it, and with no `managedFields`
---@field written? string the text that was given, from its first content on
---@field secrets string[] a Secret's values
---@field definition? integer the index of the manifest that defines its kind

---@param json string of exactly one object
---@param written? string what that was converted from
---@return kubestatus.Manifest
function core.manifest_to_create(json, written) end

---@param json string objects, lists and arrays
---@return kubestatus.Manifest[] manifests namespaces and definitions first
function core.manifests_to_apply(json) end

---@param outcome kubestatus.TransferOutcome
---@param place string the server
---@param received? integer bytes of the body
---@return string code
---@return string message
---@return boolean is_reset the connection went away, as opposed to never being made
function core.transport_error(outcome, place, received) end

---@param action string
---@param http_status integer
---@param status kubestatus.ApiStatus
---@return string code
---@return string message
---@return table details
function core.status_error(action, http_status, status) end

---The message has neither the identity's credential nor the secrets of the request's manifest.
---@param request kubestatus.Request
---@param head kubestatus.ResponseHead
---@param body string
---@param identity kubestatus.Identity that was sent
---@param endpoint kubestatus.Endpoint
---@return string code
---@return string message
---@return table details
function core.http_error(request, head, body, identity, endpoint) end
