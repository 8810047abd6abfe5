---@meta _
---YAML, base64 and aligned text.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@param text string
---@param is_settings? boolean no key may be repeated, and numbers are JSON's and not kubectl's
---@return string lines one of JSON for each document that is not empty
function core.yaml_to_json(text, is_settings) end

---One line of valid UTF-8, with control characters spelt out.
---@param text string
---@return string
function core.printable(text) end

---Errors are wrapped, so their point is at the end.
---@param text string
---@param most integer bytes to keep
---@return string
function core.without_middle(text, most) end

---Cluster text as one bounded line that is safe to print.
---@param text string
---@param most? integer bytes; 300 by default
---@return string
function core.excerpt(text, most) end

---@param awaited string a `waiting_on`
---@return string awaited without how long that has been
function core.timeless(awaited) end

---How messages name an object or a selection, such as `job/migrate`.
---@param subject {kind: string?, name: string?, selector: string?}
---@return string
function core.label(subject) end

---@param line string
---@return string line that a CI runner does not take for a command
function core.without_command(line) end

---@param text? string
---@return string[] lines without their endings
function core.lines(text) end

---@param text? string
---@param said table<string, boolean> gains the text, and what follows each ": " in it
---@param shortest integer bytes; it gains none that is shorter
---@return string? start what comes before the longest end that it had, if anything does
function core.unsaid(text, said, shortest) end

---Text in aligned columns, as kubectl prints it.
---@class kubestatus.Grid
local Grid = {}

---@param headings? string[]
---@param hides_them? boolean
---@return kubestatus.Grid
function core.grid(headings, hides_them) end

---@param row string|(string|nil)[] one of a layout, or cells to make printable, with "-" for nil
function Grid:add(row) end

---Forgets its rows.
function Grid:clear() end

---Gives its rows and forgets them. The headings come once, and columns never shrink.
---@param statuses? table<string, string> what to show for these cells under STATUS
---@return string? lines nil if it has no rows
function Grid:take(statuses) end

function Grid:close() end

---@param bytes string
---@return string
function core.to_base64(bytes) end

---@param text string may hold line breaks
---@return string? bytes nil when it is not base64
function core.from_base64(text) end

---@param text string RFC 3339
---@return integer?
function core.parse_time(text) end

---@param value any seconds, or a string such as "90s" or "1h30m"
---@return number? seconds nil when it is neither, or negative
function core.parse_duration(value) end

---Like `age`, but precise for the short times that a wait takes.
---@param seconds number
---@return string
function core.format_duration(seconds) end

---@param word string
---@param candidates string[]
---@return string advice "; did you mean X?", or "" when none is close
function core.suggest(word, candidates) end
