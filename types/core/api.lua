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

---@param parameters table<string, string|number|boolean>
---@return string
function core.query_string(parameters) end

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

---@class kubestatus.ServedKind
---@field api_version string
---@field kind string
---@field plural string
---@field singular? string
---@field other_names string[]
---@field categories string[]
---@field namespaced boolean
---@field has_status boolean
---@field is_listable boolean

---@class kubestatus.DiscoveryDocument
---@field kinds kubestatus.ServedKind[]
---@field unavailable string[] API versions that the server could not reach
---@field to_ask string[] those that have a legacy document each, the preferred ones first

---@param json string
---@param api_version? string that a legacy document was asked for
---@return kubestatus.DiscoveryDocument? nil if it is none
function core.discovery(json, api_version) end

---How far a log has been given, by the kubelet's stamps.
---@class kubestatus.LogPosition
local LogPosition = {}

---@return kubestatus.LogPosition
function core.log_position() end

---Lines made safe to print, each after a prefix, with line breaks between them and tabs as spaces.
---@param lines string[]
---@param prefix string
---@return string
function core.log_text(lines, prefix) end

---Starts on another answer.
---@param is_tail boolean it may leave out lines that have the time of its first
function LogPosition:begin(is_tail) end

---@param piece kubestatus.Piece|string
---@return string[] lines that this completes and that are new, without their stamps
---@return string[] unstamped
function LogPosition:read(piece) end

---@return integer? seconds of the latest line
function LogPosition:seconds() end

---The container that kubectl would take.
---@param pod? kubestatus.Record with its text
---@return string?
function core.default_container(pod) end
