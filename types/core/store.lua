---@meta _
---The store of objects, and queries on it.
-- luacheck: ignore 241 (a class is declared by a table that nothing reads)

---@class kubestatus.core
local core = {}

---What one list holds. A store has one table for each, and updates it whenever it returns it.
---@class kubestatus.Scope: kubestatus.Query
---@field id integer
---@field kind string
---@field api_version? string
---@field text boolean its records must have their JSON
---@field is_exact boolean no wider scope serves it
---@field is_for_target boolean and not only for relatives
---@field is_listed boolean
---@field is_missing boolean it was refused

---@class kubestatus.Store
local Store = {}

---@class kubestatus.StoreOptions
---@field closed_world? boolean nothing can be fetched for it, so each kind is one scope
---@field partial? boolean selectors chose what it has, so what it lacks may exist
---@field history? boolean a Job's deleted pods go on explaining it
---@field given_order? boolean lists keep the order of arrival, and not the API server's

---@param options kubestatus.StoreOptions
---@return kubestatus.Store
function core.store(options) end

---Notes that something must be listed.
---@param demand {kind: string, api_version: string?, namespace: string?}|kubestatus.Resource
---@return kubestatus.Scope
function Store:scope(demand) end

---@param scope kubestatus.Scope
---@return kubestatus.Scope serving itself, or the wider one that has taken its place
function Store:serving(scope) end

---@param scope kubestatus.Scope which cannot be read
function Store:refuse(scope) end

---Begins to take a whole list in place of what the scope had. Any other use of the store but
---`advance` and `version` first finishes that.
---@param scope kubestatus.Scope
---@param records kubestatus.Record[]|kubestatus.Selection which it closes
---@param now? integer|kubestatus.Time by the server's clock
---@return boolean has_more
function Store:replace(scope, records, now) end

---Does a slice of what `replace` or `copy` has begun.
---@return boolean has_more
function Store:advance() end

---Takes a watch's event.
---@param scope kubestatus.Scope
---@param record kubestatus.Record
---@param is_deleted? boolean
---@param now? integer|kubestatus.Time by the server's clock
---@return boolean has_changed
---@return kubestatus.Record? previous
function Store:apply(scope, record, is_deleted, now) end

---@param scope kubestatus.Scope
---@param records kubestatus.Record[] a list
---@param version? string of that list
---@return boolean whether the scope has yet to reach the state that the list shows
function Store:lags(scope, records, version) end

---Makes each record share the scope's copy of the same state, or else deflates it.
---@param scope kubestatus.Scope
---@param records kubestatus.Record[]
function Store:compact(scope, records) end

---Once a dump is loaded, joins by kind, namespace and name what has no usable uid.
function Store:join() end

---@param name string
---@return boolean whether it has that Namespace, or anything in it
function Store:has_namespace(name) end

---@param scope kubestatus.Scope
---@param selector? kubestatus.Query
---@return kubestatus.Record[]
function Store:select(scope, selector) end

---What a selector matches at one instant, whatever the store does later.
---@class kubestatus.Selection
local Selection = {}

---Does a slice of matching and giving.
---@param sink kubestatus.Sink
---@param now integer|kubestatus.Time
---@return any[] items none for a tally
---@return boolean has_more
function Selection:take(sink, now) end

function Selection:close() end

---@param scope kubestatus.Scope
---@param selector? kubestatus.Query
---@return kubestatus.Selection
function Store:selection(scope, selector) end

---@return kubestatus.Store copy of a closed world, which shares its records
function Store:copy() end

---@return integer how many changes and answers it has had
function Store:version() end

function Store:close() end

---What is asked about a target's members.
---@alias kubestatus.Purpose
---| "records" only what they are
---| "verdicts" the same, and again whenever time could change a verdict
---| "diagnoses" with their relatives
---| "progress" the same, and how they end or leave, for a wait
---| "items" the diagnoses of those that no owner speaks for

---@class kubestatus.StoreTarget: kubestatus.Query, kubestatus.Terms
---@field kind string
---@field api_version? string
---@field purpose kubestatus.Purpose
---@field owner_uid? string that its members have
---@field text? boolean its members must have their JSON
---@field is_exact? any no wider scope serves it
---@field spans_cluster? boolean so relatives are listed in all namespaces at once
---@field awaits_end? boolean its pods must run to their end
---@field awaits_deletion? boolean so what its members own does not matter
---@field plural? string of its kind, which names its definition
---@field needs_pods? boolean even of members that are done; a change then has `containers`
---@field only_troubled? boolean of its members are items, whoever owns them
---@field is_guard? boolean its events matter only once it has failed
---@field terms? fun(record: kubestatus.Record): kubestatus.Terms of each member
---@field id integer set by `add`
---@field demanded kubestatus.Scope set by `add`

---A container that has run, or is running.
---@class kubestatus.StartedContainer: kubestatus.ContainerName
---@field uid string its pod's
---@field restarts integer
---@field created? integer when its pod was
---@field rank? integer in `containers`: how well it suits a reader who names none
---@field is_guess? boolean there too: it is only its pod's first, so the default may be another
---@field is_running boolean
---@field keeps_running boolean it is started again even after it has succeeded

---@class kubestatus.ContainerName
---@field namespace string
---@field pod string
---@field container string

---News of one member, or else that a target's scope has answered, which comes after its members.
---A report's item has only `diagnosis` and `awaited`.
---@class kubestatus.Change
---@field target kubestatus.StoreTarget
---@field scope? kubestatus.Scope that has answered; there is then no other field
---@field id integer the member's; in a query that does not follow, its place in the store
---@field record kubestatus.Record
---@field before? kubestatus.Record a pod's state before its deletion began
---@field diagnosis kubestatus.Diagnosis if the purpose asks for one
---@field awaited? kubestatus.ContainerName the running init container that holds it up
---@field suspect? kubestatus.StartedContainer the one that is blamed, or that runs and is awaited
---@field has_expired? true its record only stands for a Job that its TTL has removed
---@field is_past? boolean on a release: that container's pod may have gone, or been replaced
---@field containers? kubestatus.StartedContainer[] the newest pod's first
---@field needs? kubestatus.Scope[] what the diagnosis rests on, if anything, for a wait
---@field defers_containers? true they are left out, for `query:containers` to give
---@field is_new? true it has not been given before
---@field has_changed? true the object itself has, and not only a relative or the time
---@field may_skip? true it came by a list, so states in between may have gone unseen
---@field is_deleted? true
---@field has_left? true it is no member any more
---@field only_troubled? boolean as its target is
---@field is_leaving? true it only has to go, since it will be replaced
---@field has_finished? true it ran to its end, which no deletion undoes
---@field unfinished_job? string that may start more pods than this one
---@field has_lost_job? boolean its Job was deleted before it had ended
---@field may_be_stale? true its controller may be about to take the failure back
---@field is_crash? true its cause is a stage of a crash loop

---@class kubestatus.StoreQuery
local StoreQuery = {}

---@param store kubestatus.Store
---@param follows? boolean its changes, which only one query may; else each member is given once
---@return kubestatus.StoreQuery
function core.query(store, follows) end

---@param target kubestatus.StoreTarget
---@return kubestatus.StoreTarget
function StoreQuery:add(target) end

---@param target kubestatus.StoreTarget
function StoreQuery:remove(target) end

---A query that does not follow may return nothing, and must then be asked again.
---@param now? integer|kubestatus.Time
---@return kubestatus.Scope[] opened to be listed
---@return kubestatus.Scope[] closed that a wider one has replaced
function StoreQuery:needs(now) end

---@param now? integer|kubestatus.Time
---@param most? integer
---@return kubestatus.Change[]? changes some more of them; nil after the last
---@return integer? due when time alone could next change a diagnosis
function StoreQuery:poll(now, most) end

---@param record kubestatus.Record of a change that has `defers_containers`
---@return kubestatus.StartedContainer[] as they now are
function StoreQuery:containers(record) end

---@param tally kubestatus.Tally gains some more of the pods that are items or belong to one
---@param now? integer|kubestatus.Time
---@return boolean has_more so it is to be called again
function StoreQuery:tally(tally, now) end

function StoreQuery:close() end
