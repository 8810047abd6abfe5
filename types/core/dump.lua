---@meta _
---Saved input in any form: its files, its bytes and its logs.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---With neither a path nor a text, it is standard input.
---@class kubestatus.DumpPart
---@field name? string for messages
---@field path? string
---@field text? string
---@field is_in_folder? boolean
---@field is_pipe? boolean it can be read only once
---@field was_read? boolean if it is a pipe
---@field is_side_file? boolean it was looked into, and holds no objects

---@class kubestatus.DumpFolder
---@field path string
---@field others string[] files whose names say that they are something else
---@field logs table<string, string> those that are logs, by `log_name` or, for kubectl's, NS/POD
---@field advice string to add to the message if it has no objects
---@field began? integer with `ended`, as its collector has recorded
---@field ended? integer

---@class kubestatus.DumpParts
---@field [integer] kubestatus.DumpPart
---@field folder? kubestatus.DumpFolder
---@field on_passed_over? fun(paths: string[]) until it has been told

---@param path string a file, a pipe or a folder
---@return kubestatus.DumpParts
function core.dump_parts(path) end

---The time to judge at.
---@class kubestatus.Time
---@field now integer that ages run to
---@field from? "capture"|"record"|"file"|"clock" where that comes from, unless it was given
---@field seen_until? integer nothing counts as having recovered after this

---When a dump was saved, as far as that can be told before its objects are read.
---@param parts kubestatus.DumpParts
---@param present integer
---@return kubestatus.Time time with `seen_until` if the newest time in the objects is to raise it
function core.dump_time(parts, present) end

---@param path string
---@return boolean
function core.is_archive(path) end

---@class kubestatus.InputOptions
---@field advice? string on what to give instead, in place of how to save a dump
---@field are_manifests? boolean so less of a folder is passed over
---@field as_text? boolean only gzip, UTF-16 and a terminal's lines are undone
---@field sections? kubestatus.LogSections gains the logs among its lists

---JSON or protobuf, a piece at a time. It closes itself at its end, and when it fails.
---@class kubestatus.DumpInput
local Input = {}

---@param part kubestatus.DumpPart
---@param options kubestatus.InputOptions
---@return kubestatus.DumpInput? input nil for a folder's side file
---@return boolean? is_yaml
---@return string? default_kind that its path gives to objects with none
function core.input(part, options) end

---Moves to the next piece, which a reader takes from the input itself.
---@return boolean has_piece
function Input:next() end

---@param most_mib integer
---@return string text without a byte order mark
function Input:rest(most_mib) end

function Input:close() end

---Whether bytes that start like this can go to a reader as they are.
---@param head string
---@return boolean
function core.streams(head) end

---Converts a text whole. Gzip is refused, since nothing would bound its size.
---@param bytes string JSON, protobuf or YAML, in UTF-8 or UTF-16
---@param advice? string as for an input
---@return string readable JSON or protobuf
function core.readable(bytes, advice) end

---Decodes UTF-16, which PowerShell writes, and drops a byte order mark.
---@param bytes string
---@return string
function core.to_utf8(bytes) end

---What a capture and a support bundle call a run of a container.
---@param namespace string
---@param pod string
---@param container string
---@param is_previous? boolean
---@return string
function core.log_name(namespace, pod, container, is_previous) end

---@param log string
---@param lines integer
---@return string text at most 1 MiB
function core.last_lines(log, lines) end

---@param path string
---@return string text its last MiB
function core.end_of_log(path) end

---The ends of the logs that `kubectl cluster-info dump` prints under headings.
---@class kubestatus.LogSections
local LogSections = {}

---@param lines integer how many of each to keep
---@param path? string a file to take them from
---@return kubestatus.LogSections
function core.log_sections(lines, path) end

---Whether there are any, and fewer lines of them were to be kept.
---@param lines integer
---@return boolean
function LogSections:are_shorter(lines) end

---@param namespace string
---@param pod string
---@param container string
---@return string?
function LogSections:find(namespace, pod, container) end
