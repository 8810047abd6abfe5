---@meta _
---Child processes, clocks, signals and files.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@class kubestatus.ChildOutcome
---@field output string
---@field exit_code? integer absent when the host reaped the child first
---@field error? string

---@class kubestatus.Child
local Child = {}

---@param argv string[]
---@param environment string[] NAME=value, beside the inherited variables
---@param keeps_stdin boolean
---@return kubestatus.Child? child
---@return string? problem
---@return boolean? is_missing
function core.spawn(argv, environment, keeps_stdin) end

---@param path string
---@return string? absolute unless it is not a file that may be run
function core.executable(path) end

---Nil while it runs.
---@return kubestatus.ChildOutcome?
function Child:outcome() end

---Kills it if it still runs.
function Child:close() end

---The same function, which no host can interrupt, and which cannot yield.
---@generic T: function
---@param body T
---@return T
function core.atomic(body) end

---@return boolean
function core.can_yield() end

---@return number seconds
function core.monotonic_time() end

---@return number seconds
function core.unix_time() end

---@param seconds number
function core.sleep(seconds) end

---Tunes the whole process's allocator, so it is only for the command.
function core.tune_heap() end

---From now on SIGHUP, SIGINT and SIGTERM are only noted, for 5 s. One that is ignored stays so.
function core.catch_signals() end

---@param path string
---@param others string[] paths, or - for standard input
---@return boolean
function core.is_among_files(path, others) end

---Runs a program with its output on stderr. Those signals are passed on to it, and do not end this
---process until `command_outcome` has been called for the last time.
---@param argv string[]
---@return string? message why it could not start
function core.start_command(argv) end

---@param is_last? boolean wait for it to end
---@return integer? exit_code once it has ended; 127 if it could not start
function core.command_outcome(is_last) end

---@return "SIGHUP"|"SIGINT"|"SIGTERM"|nil
function core.caught_signal() end

---Ends the process as the signal that was caught would have, if one was.
function core.die_of_signal() end

---@class kubestatus.OutputFile
local OutputFile = {}

---Empties a plain file. A pipe stays open, and `-` is standard output. It is only for the command.
---@param path string
---@param taken string[] paths of plain files that it may not be; `-` is standard input
---@param appended string[] paths of those that are not emptied
---@return kubestatus.OutputFile? file
---@return string? reason
function core.output_file(path, taken, appended) end

---From the first call on, the process ignores SIGPIPE.
---@param text string
function OutputFile:write(text) end

---@return string? reason why not all was written
function OutputFile:finish() end

---@param path string
---@return "file"|"folder"|"other"|nil
function core.file_type(path) end

---@param path string
---@return string[]?, string?
function core.list_folder(path) end

---@param fd integer
---@return integer? columns nil when it is not a terminal
---@return integer? rows
function core.terminal_size(fd) end

---Whether the reader of a pipe or a socket has gone.
---@param fd integer
---@return boolean
function core.is_hung_up(fd) end

---@param pid? number
---@return boolean
function core.process_exists(pid) end
