---@meta _
---Finding a report's items.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---@alias kubestatus.ModelAndTerms {model: kubestatus.Model, terms: kubestatus.Terms?}

---Takes objects and pods in any order, places them, takes events, and then gives the items.
---@class kubestatus.Survey
local Survey = {}

---@param graph kubestatus.Graph which it adds to, and empties when it is closed
---@param now integer
---@param strict? boolean
---@return kubestatus.Survey
function core.survey(graph, now, strict) end

---@param subject kubestatus.ModelAndTerms of a kind that the report is about; it is in the graph
---@param is_selected boolean
---@return true
function Survey:add(subject, is_selected) end

---Starts a list of pods, and forgets any earlier one; or, after placing, a list of events.
---@param kind string
---@param is_reported? boolean whether its objects may be items
function Survey:expect(kind, is_reported) end

---@param model kubestatus.Model of the expected kind
---@param is_selected? boolean
---@return true
function Survey:take(model, is_selected) end

---@return integer count of what it has taken of the expected kind
function Survey:count() end

---To be called until it is done.
---@param tally kubestatus.Tally gains the items' pods
---@param has_events boolean whether events may follow
---@return boolean is_done
function Survey:place(tally, has_events) end

---@return kubestatus.GraphNeed[] references of the pods in trouble
---@return kubestatus.ModelAndTerms[] open_ended the items whose relatives only a resolver can find
function Survey:needs() end

---Some more of the items, by namespace and name. It may be none.
---@param no_conditions table the empty array that items share
---@return kubestatus.Diagnosis[]|false items false after the last
function Survey:next_items(no_conditions) end

function Survey:close() end
