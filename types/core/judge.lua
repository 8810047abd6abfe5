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
---@field lists_once? boolean as with a timeout of 0
---@field request_timeout? number by which that one reading may overrun

---One round of a wait's loop.
---@class kubestatus.Round
---@field now number on the monotonic clock
---@field is_settled boolean every list and lookup has had a first answer, or a failure
---@field has_late_targets boolean that wait for a new list of a scope that was followed already
---@field relists? kubestatus.Relist[] that the judge asks for

---@class kubestatus.Relist
---@field scopes? kubestatus.Scope[] all that are followed by default
---@field since number each list must begin no earlier
---@field is_afresh boolean on new connections

---@class kubestatus.GoalState
---@field is_known boolean all of its target's members have been seen
---@field has_appeared boolean its target has had a member
---@field is_stale boolean a release's records have changed since its member was made
---@field scope? kubestatus.Scope that has its members, or is to, once its kind is known

---@class kubestatus.CountedPods
---@field counted kubestatus.Record[] by name
---@field others? {record: kubestatus.Record, eviction: kubestatus.Record?}[] that might have
---    counted, by name; nil if the pods were never listed
---@field are_orphans boolean of a deleted Job, so that they do not count
---@field lack_owner boolean the Job or CronJob is known never to have appeared

---@class kubestatus.WaitJudge
local Judge = {}

---It reads how fresh a scope is from that scope's table: `confirmed`, `tried` and `view`.
---@param store kubestatus.Store
---@param terms kubestatus.JudgeTerms
---@return kubestatus.WaitJudge
function core.judge(store, terms) end

---@generic G: kubestatus.Goal
---@param goal G which gains `id`
---@param predecessor? kubestatus.Goal in the results; by default the last
---@return G
function Judge:add(goal, predecessor) end

---@param goal kubestatus.Goal a part of a release
function Judge:remove(goal) end

---Leaves a goal as if it had never had a member.
---@param goal kubestatus.Goal
function Judge:clear(goal) end

---Makes a goal pending.
---@param goal kubestatus.Goal
function Judge:wake(goal) end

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

---@return kubestatus.Goal? goal to be advanced
function Judge:next_pending() end

---Takes a goal's `lookup` and `added`, and acts on its lists and its timer.
---@param goal kubestatus.Goal
---@param now number
---@return kubestatus.Goal? peer that is to begin following their namespace, or to stop
---@return boolean begins
function Judge:advance(goal, now) end

---Comes last, once no member is dirty and no goal is pending.
---@return string? code which is yet to be confirmed
---@return number due when to ask again without a change
function Judge:decide() end

---@return boolean whether every goal was met at the last decision, and has been since
function Judge:is_met() end

---Decides, and confirms that by reading again.
---@param round kubestatus.Round
---@return string? code if the wait is over
---@return number due
function Judge:settle(round) end

---Asks that every scope be read again since a time.
---@param round kubestatus.Round
---@param time number
---@return boolean whether each has been, or has failed to be
function Judge:has_tried_all(round, time) end

---@param round kubestatus.Round
---@return number time until which `on_change` is not to be told
function Judge:news_time(round) end

---@return kubestatus.Goal|kubestatus.Member|nil subject that may read differently by now
function Judge:next_touched() end

---Stops judging the members that had a code by a time. They keep it, and the wait goes on.
---@param time number
function Judge:conclude(time) end

---@param code string how the wait ended, not counting the members that were concluded
---@return string
function Judge:final_code(code) end

---The command is about to start.
function Judge:note_command() end

---The command has ended, and all that it did has been seen.
function Judge:stop_holding() end

---@return kubestatus.Goal[] in the order of the results
function Judge:goals() end

---@return (kubestatus.Goal|kubestatus.Member)[] each goal after its members, which are by name
function Judge:subjects() end

---@param goal kubestatus.Goal
---@return kubestatus.Member? member any one, which for a name is the only one
function Judge:member_of(goal) end

---@param goal kubestatus.Goal
---@return kubestatus.GoalState
function Judge:state_of(goal) end

---@param release kubestatus.Goal
---@return boolean whether it or one of its parts has a failure that is kept
function Judge:has_concluded(release) end

---@param goal kubestatus.Goal
---@return table? fields of a diagnosis for what is not there, where they are not the usual ones
---@return string? namespace if that is not there either
---@return boolean has_never_appeared as opposed to having left, or not having been readable
function Judge:absence_of(goal) end

---Makes a new goal one that counts pods.
---@param goal kubestatus.Goal
---@param options kubestatus.WaitPodsOptions with a phase and a count
---@param guard? kubestatus.Goal for the Job that the name means
---@return boolean whether evictions are to be followed
function Judge:start_count(goal, options, guard) end

---Advances a goal that counts.
---@param goal kubestatus.Goal
---@return boolean whether its pods are to be followed anew
---@return string? selector to follow them by
function Judge:recount(goal) end

---@param goal kubestatus.Goal
---@return integer count
---@return boolean is_known whether that means anything yet
function Judge:count_of(goal) end

---@param goal kubestatus.Goal
---@return kubestatus.CountedPods
function Judge:pods_of(goal) end

function Judge:close() end
