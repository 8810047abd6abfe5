---@meta _
---The judge of a wait. Goals and members are the caller's tables, which it holds and gives back.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---Why a goal follows one of the query's targets.
---@alias kubestatus.Role
---| "members"
---| "revisions" a release's records, of which its one member is made
---| "namespace" while it has had no member
---| "events" about its object, which has gone
---| "pods" to count; and likewise the rest
---| "jobs"
---| "cron_job"
---| "evictions"

---@class kubestatus.JudgeTerms
---@field is_of_dump? boolean
---@field keeps_going? boolean a failed member is concluded, and does not end the wait
---@field is_held? boolean a command is yet to do its work, so no absence or deletion is final
---@field may_override_failure? boolean the policy may, once it knows the cause
---@field timeout number with 0, it lists once
---@field request_timeout? number by which that one reading may overrun

---What one round of a wait's loop is to do.
---@class kubestatus.Round
---@field code? string if the wait is over
---@field due number when to ask again without a change
---@field relists kubestatus.Relist[]
---@field has_news boolean `on_change` may be told
---@field starts_command boolean

---@class kubestatus.Relist
---@field scopes? kubestatus.Scope[] all that are followed by default
---@field since number each list must begin no earlier
---@field is_afresh boolean on new connections

---Asks that a goal follow a target, in place of any that it has in that role. The other fields are
---those of a `kubestatus.StoreTarget`.
---@class kubestatus.Following
---@field goal kubestatus.Goal
---@field role kubestatus.Role
---@field kind? string a built-in one; nil to follow nothing
---@field query kubestatus.Query

---@class kubestatus.CountedPods
---@field counted kubestatus.Record[] by name
---@field others? {record: kubestatus.Record, eviction: kubestatus.Record?}[] that might have
---    counted, by name; nil if the pods were never listed
---@field are_orphans boolean of a deleted Job, so that they do not count
---@field lack_owner boolean the Job or CronJob is known never to have appeared

---@class kubestatus.WaitJudge
local Judge = {}

---It reads how fresh a scope is from that scope's table: `confirmed`, `tried`, `has_targets`
---and `view`.
---@param store kubestatus.Store
---@param terms kubestatus.JudgeTerms
---@param now number on the monotonic clock, as all its times are
---@return kubestatus.WaitJudge
function core.judge(store, terms, now) end

---@generic G: kubestatus.Goal
---@param goal G which gains `id`
---@param predecessor? kubestatus.Goal in the results; by default the last
---@return G goal or else the one that its release has for that part already
function Judge:add(goal, predecessor) end

---@param goal kubestatus.Goal
---@param change kubestatus.Change
---@param newcomer? kubestatus.Member for an object that is new, if the goal's target means it
---@return kubestatus.Member? member that has taken the change
function Judge:observe(goal, change, newcomer) end

---Comes first in a decision.
---@param now number
---@param is_past_deadline? boolean
function Judge:run_timers(now, is_past_deadline) end

---@return kubestatus.Member? member to be judged
---@return true? is_removed so it is not to be
function Judge:next_dirty() end

---Takes a member's `diagnosis`, `code`, `due` and `depends_on_time`.
---@param goal kubestatus.Goal
---@param member kubestatus.Member
---@param now number
function Judge:note_judged(goal, member, now) end

---@return boolean whether a capture should keep the present state, given the members that have been
---    judged since the last call
function Judge:is_evidence_at_risk() end

---@return kubestatus.Goal? goal to be advanced
function Judge:next_pending() end

---Takes a goal's `lookup` and `added`, and acts on its lists and its timer.
---@param goal kubestatus.Goal
---@param now number
---@return kubestatus.Following[]
---@return kubestatus.Record[]? events about its Job, which has expired, to make a stand-in from
function Judge:advance(goal, now) end

---Comes last, once no member is dirty and no goal is pending.
---@return string? code which is yet to be confirmed
function Judge:decide() end

---Decides, and confirms that by reading again.
---@param now number
---@param is_settled boolean every list and lookup has had a first answer, or a failure
---@param has_late_targets boolean that wait for a new list of a scope that was followed already
---@return kubestatus.Round
function Judge:settle(now, is_settled, has_late_targets) end

---@param now number
---@param code? "failed"|"aborted" that the wait is to end with, whatever its targets say
function Judge:end_command(now, code) end

---@param state
---| "met" every goal was at the last decision, and has been since
---| "held" a command is yet to do its work, so no absence or deletion is final
---| "abandoned" that command has failed, and all that it did has been seen
---| "short_of_evidence" something that is not done has gone
---@return boolean
function Judge:is(state) end

---@return number time which is infinite until any command has succeeded
function Judge:deadline() end

---@return kubestatus.Goal|kubestatus.Member|nil subject that may read differently by now
function Judge:next_touched() end

---Stops judging the members that had a code by a time. They keep it, and the wait goes on.
---@param time number
function Judge:conclude(time) end

---@param code string how the wait ended, not counting the members that were concluded
---@return string
function Judge:final_code(code) end

---@return kubestatus.Goal[] in the order of the results
function Judge:goals() end

---@return (kubestatus.Goal|kubestatus.Member)[] each goal after its members, which are by name
function Judge:subjects() end

---@param goal kubestatus.Goal
---@return kubestatus.Member? member any one, which for a name is the only one
function Judge:member_of(goal) end

---@param goal kubestatus.Goal
---@return kubestatus.Scope? scope that has its members, or is to, once its kind is known
function Judge:scope_of(goal) end

---@param goal kubestatus.Goal
---@return table? fields of a diagnosis for what is not there, where they are not the usual ones
---@return string? namespace if that is not there either
---@return boolean has_never_appeared as opposed to having left, or not having been readable
function Judge:absence_of(goal) end

---@param release kubestatus.Goal
---@return boolean whether its records have changed since its member was made
function Judge:is_stale(release) end

---Makes way for a new revision, whose member and parts are then to be added.
---@param release kubestatus.Goal
---@return boolean false if it or one of its parts has a concluded failure, which is kept
function Judge:renew(release) end

---@param release kubestatus.Goal
---@return kubestatus.Goal[] parts that were not added again since `renew`, and are now removed
function Judge:prune(release) end

---@param release kubestatus.Goal
---@param is_moving_on boolean Helm has begun to undo or replace its revision
function Judge:set_moving_on(release, is_moving_on) end

---@param release kubestatus.Goal
---@param key string of a hook or an object
---@return kubestatus.Sighting? sighting its member if that is as the revision left it, or the next
---@return kubestatus.Sighting? past the last that told most
function Judge:sighting_of(release, key) end

---Makes a new goal one that counts pods.
---@param goal kubestatus.Goal
---@param options kubestatus.WaitPodsOptions with a phase and a count
---@param guard? kubestatus.Goal for the Job that the name means
function Judge:start_count(goal, options, guard) end

---@param goal kubestatus.Goal
---@return integer count
---@return boolean is_known whether that means anything yet
function Judge:count_of(goal) end

---@param goal kubestatus.Goal
---@return kubestatus.CountedPods
function Judge:pods_of(goal) end

function Judge:close() end
