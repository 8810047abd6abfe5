---@meta _
---URLs, and transfers through libcurl.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---How requests reach a server, and through which proxy.
---@param settings table<string, string?> as `ks_route_settings` has them
---@return kubestatus.Endpoint? endpoint without its settings for TLS and compression
---@return string? problem
function core.route(settings) end

---Encodes every byte but letters, digits and `-._~`.
---@param text string
---@return string
function core.percent_encode(text) end

---@class kubestatus.TransferOptions
---@field url string
---@field headers string[]
---@field method? string
---@field body? string
---@field ca? string
---@field certificate? string
---@field key? string
---@field insecure? boolean
---@field proxy? string
---@field connect_to? string
---@field gzip? boolean
---@field fresh? boolean

---@class kubestatus.Pool
local Pool = {}

---@param most_connections integer
---@return kubestatus.Pool
function core.pool(most_connections) end

---The library that is loaded, and whether it takes a CA from memory.
---@return {version: string, tls: string?, takes_ca: boolean}
function core.libcurl() end

---@param options kubestatus.TransferOptions
---@return kubestatus.Transfer?, string?
function Pool:start(options) end

---Does about a millisecond of work at most, and never blocks.
---@return number? seconds until it needs another step even if no socket is ready
---@return boolean had_activity
function Pool:step() end

---Blocks until a socket is ready, the time is up or a signal comes.
---@param seconds number
function Pool:wait(seconds) end

---Readable when a step has work to do. There is none without epoll.
---@return integer?
function Pool:fd() end

function Pool:close() end

---@class kubestatus.ResponseHead
---@field status integer
---@field content_type? string
---@field date? integer by the server's clock
---@field retry_after? integer

---@class kubestatus.TransferOutcome
---@field code integer libcurl's; 0 for success
---@field message string
---@field lacked_descriptor? boolean
---@field is_write? boolean
---@field os_error? string
---@field proxy_status? integer a proxy's answer to CONNECT

---@class kubestatus.Transfer: kubestatus.Awaitable
local Transfer = {}

---Whether it has ended, or anything has come since `read` last found nothing.
---@return boolean
function Transfer:has_news() end

---@return kubestatus.ResponseHead?
function Transfer:head() end

---Bytes of a body, which stay in C until the next `read`. A reader takes them as they are.
---@class kubestatus.Piece: userdata
---@operator len: integer

---@return kubestatus.Piece? piece whose bytes `tostring` gives; nil when no more has come yet
function Transfer:read() end

---Nil until it has ended and `read` has found nothing more.
---@return kubestatus.TransferOutcome?
function Transfer:outcome() end

function Transfer:close() end
