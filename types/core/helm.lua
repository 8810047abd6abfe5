---@meta _
---Helm's releases. A record holds a release's values, and nothing of those leaves C.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---How a release stands.
---@class kubestatus.Revision
---@field number integer the one that is judged
---@field record kubestatus.Record of an object that stands for it
---@field is_deployed boolean so its objects count, even if it is not the revision that is wanted
---@field is_hidden boolean results list its objects, and not the release itself
---@field parts kubestatus.Target[] that must be done
---@field suspects kubestatus.Target[] that may say what is wrong
---@field candidates kubestatus.Target[] those, and any that may have said so earlier
---@field standing userdata the rest, for `explain_release` and `release_status`

---A hook or an object as it is now, or as it last was while it showed what its revision did.
---@class kubestatus.Sighting
---@field diagnosis kubestatus.Diagnosis
---@field change kubestatus.Change
---@field is_past? boolean

---One release's records.
---@class kubestatus.History
---@field removed? integer the id of a record that is kept, though Helm is deleting it
---@field is_abandoned boolean as `revision` was last told
local History = {}

---For a wait, which gives it each change.
---@param wanted? integer|"next"|"newest"
---@param awaits_deletion? boolean
---@return kubestatus.History
function core.follow_release(wanted, awaits_deletion) end

---For a question that is asked once.
---@param records kubestatus.Record[]
---@param wanted? integer|"next"|"newest"
---@return kubestatus.History
function core.release_of(records, wanted) end

---@param change kubestatus.Change
function History:observe(change) end

---To be asked once the records have been listed, and after each batch of changes. Raises an `input`
---failure if the newest cannot be read.
---@param is_abandoned? boolean the command that might have finished it has failed
---@param from_labels? boolean the newest record's data is not read
---@return kubestatus.Revision? revision nil if it is yet to come, or has been uninstalled
function History:revision(is_abandoned, from_labels) end

---@return kubestatus.Target[] objects that the release had when the wait began
function History:first_objects() end

---@return string? problem why there is no revision, if there is more to say than that
---@return string? hint
function History:absence() end

---@param revision kubestatus.Revision
---@param look fun(candidate: kubestatus.Target): kubestatus.Sighting? which must not yield
---@param now integer
---@param strict? boolean
---@return kubestatus.Diagnosis
---@return kubestatus.Sighting? blamed the part whose cause it took, or that it waits on
---@return kubestatus.Sighting[] others that have a cause too
function core.explain_release(revision, look, now, strict) end

---@param revision kubestatus.Revision
---@param now integer
---@param strict? boolean
---@return kubestatus.Verdict
function core.release_status(revision, now, strict) end

---A chart's Job that is absent and has a TTL has ended, but it may have failed.
---@param job kubestatus.Target
---@param events kubestatus.Record[] about that name
---@param now integer
---@param strict? boolean
---@return kubestatus.Diagnosis? diagnosis nil if it was deleted before it had ended
---@return kubestatus.Record? record that stands for it, with no uid if no event says how it ended
function core.explain_expired(job, events, now, strict) end

---The kind of Helm's records: by what a dump holds, or else by HELM_DRIVER.
---@param source kubestatus.AnySource
---@return string? kind nil for a storage that cannot be read
function core.helm_storage(source) end

---@param records kubestatus.Record[] of any releases; only their metadata is read
---@param now integer
---@return kubestatus.Record[] newest of each release that is failed or long pending
function core.troubled_releases(records, now) end
