/* A release's diagnosis. Those of its parts come as tables, since a wait may have altered them. */
#include "base/words.h"
#include "bind/arguments.h"
#include "bind/diagnosis.h"
#include "bind/helm/helm.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "bind/store.h"
#include "bind/table.h"
#include "helm/blame.h"
#include "kinds/expired_job.h"

enum { REVISION_SLOT = 1, LOOK_SLOT, NOW_SLOT, STRICT_SLOT };

#define WAITING_FIELDS "waiting_on since pod container"
/* Not the part's revisions, whose numbers are not Helm's. */
#define CAUSE_FIELDS                                                                               \
    "cause fault detail exit_code restarts outdated in_job previous_run failed_indexes"

/* It stays on the stack. */
static const ks_standing *push_standing(lua_State *L) {
    luaL_checktype(L, REVISION_SLOT, LUA_TTABLE);
    lua_getfield(L, REVISION_SLOT, "standing");
    return luaL_checkudata(L, lua_gettop(L), KS_STANDING_TYPE);
}

static int push_table_field(lua_State *L, int index, const char *key) {
    lua_getfield(L, index, key);
    if (!lua_istable(L, -1)) luaL_error(L, "%s must be a table", key);
    return lua_gettop(L);
}

static ks_sighting sighting_at(lua_State *L, int index) {
    int part = push_table_field(L, index, "diagnosis");
    ks_sighting seen = {.object = {ks_text_field(L, part, "kind"),
                                   ks_text_field(L, part, "namespace"),
                                   ks_text_field(L, part, "name")},
                        .uid = ks_text_field(L, part, "uid"),
                        .status = ks_text_field(L, part, "status"),
                        .hint = ks_text_field(L, part, "hint"),
                        .awaited = ks_timeless(ks_text_field(L, part, "waiting_on")),
                        .since = ks_int_field(L, part, "since"),
                        .has_cause = ks_boolean_field(L, part, "cause"),
                        .is_done = ks_boolean_field(L, part, "done"),
                        .is_final = ks_boolean_field(L, part, "final"),
                        .is_past = ks_boolean_field(L, index, "is_past")};
    lua_pop(L, 1);
    return seen;
}

/* Pushes a table with the sighting of each candidate that has one. It keeps their texts. */
static ks_sightings push_sightings(ks_call *call) {
    lua_State *L = call->L;
    int candidates = push_table_field(L, REVISION_SLOT, "candidates"), all = candidates + 1, count;
    lua_newtable(L);
    for (count = 0; lua_rawgeti(L, candidates, count + 1), !lua_isnil(L, -1); count++) {
        lua_pushvalue(L, LOOK_SLOT);
        lua_insert(L, -2);
        lua_call(L, 1, 1);
        lua_rawseti(L, all, count + 1);
    }
    /* They are read only now, when nothing more can change them. */
    ks_sightings seen = {0};
    for (int i = 0; lua_settop(L, all), i < count; i++) {
        lua_rawgeti(L, all, i + 1);
        if (!lua_istable(L, -1)) continue;
        ks_sighting *one = KS_ADD(&call->arena, seen);
        *one = sighting_at(L, all + 1);
        one->candidate = (size_t)i;
        lua_rawgeti(L, candidates, i + 1);
        one->is_hook = ks_boolean_field(L, all + 2, "is_hook");
    }
    return seen;
}

/* These alter the table on top. A field that is absent, or empty, is cleared. */

static void take_fields(lua_State *L, int from, const char *names) {
    for (ks_text rest = ks_text_of(names), name; ks_next_part(&rest, ' ', &name);) {
        ks_push_text(L, name);
        lua_pushvalue(L, -1);
        lua_rawget(L, from);
        lua_rawset(L, -3);
    }
}

static void replace_text(lua_State *L, const char *key, ks_text text) {
    text.size ? ks_push_text(L, text) : lua_pushnil(L);
    lua_setfield(L, -2, key);
}

static void set_evidence(lua_State *L, ks_text earlier) {
    int diagnosis = lua_gettop(L);
    lua_newtable(L);
    for (int i = 1; i <= (earlier.size ? 2 : 1); i++) {
        lua_createtable(L, 0, 3);
        take_fields(L, diagnosis, "kind name message");
        if (i == 2) ks_set_text(L, "message", earlier);
        lua_rawseti(L, -2, i);
    }
    lua_setfield(L, diagnosis, "evidence");
}

static void extend_evidence(lua_State *L, int part) {
    int steps = push_table_field(L, -1, "evidence"), count = ks_array_length(L, steps);
    lua_getfield(L, part, "evidence");
    for (int i = 1; lua_istable(L, -1) && (lua_rawgeti(L, -1, i), !lua_isnil(L, -1)); i++)
        lua_rawseti(L, steps, count + i);
    lua_settop(L, steps - 1);
}

/* The container that the part has been held up by. */
static void take_suspect(lua_State *L, int sighting) {
    int diagnosis = lua_gettop(L);
    lua_getfield(L, push_table_field(L, sighting, "change"), "suspect");
    if (!lua_istable(L, -1)) lua_newtable(L);
    lua_pushvalue(L, diagnosis);
    take_fields(L, lua_gettop(L) - 1, "pod container");
    lua_settop(L, diagnosis);
}

static void take_over(lua_State *L, int sighting, const ks_release_blame *blame) {
    int diagnosis = lua_gettop(L), part = push_table_field(L, sighting, "diagnosis");
    lua_pushvalue(L, diagnosis);
    take_fields(L, part, WAITING_FIELDS);
    ks_text place =
        ks_either(ks_text_field(L, part, "pod_namespace"), blame->part.object.namespace);
    if (ks_boolean_field(L, part, "pod") && !ks_same(place, blame->object->meta.namespace))
        ks_set_text(L, "pod_namespace", place);
    if (blame->taking != KS_TAKES_WAITING) {
        take_fields(L, part, "root field changes");
        if (!ks_boolean_field(L, part, "root")) ks_set_root(L, blame->part.object);
        extend_evidence(L, part);
    }
    if (blame->taking == KS_TAKES_HOLD_UP) take_suspect(L, sighting);
    if (blame->taking == KS_TAKES_CAUSE) take_fields(L, part, CAUSE_FIELDS);
    if (blame->taking == KS_TAKES_CAUSE && !blame->part.is_past) take_fields(L, part, "serving");
    lua_settop(L, diagnosis);
}

static void set_blame(lua_State *L, const ks_release_blame *blame) {
    ks_set_int(L, "revision", ks_int_of(blame->revision));
    replace_text(L, "hint", blame->hint);
    ks_set_text(L, "detail", blame->detail);
    if (blame->cause) {
        ks_set_string(L, "cause", ks_cause_name(blame->cause));
        ks_set_string(L, "fault", ks_fault_name(&(ks_blame){.cause = blame->cause}));
    }
    if (blame->is_refused) {
        replace_text(L, "root", (ks_text){0});
        ks_set_root(L, blame->root);
    }
    ks_warning warning = blame->warning;
    if (warning.reason) ks_set_warnings(L, &(ks_verdict){.warnings = {&warning, 1}});
}

/* A copy of its sighting, whose diagnosis says which release it is in. */
static void push_other(lua_State *L, int sightings, const ks_sighting *other, ks_text release) {
    lua_rawgeti(L, sightings, (int)other->candidate + 1);
    int original = lua_gettop(L), part = push_table_field(L, original, "diagnosis");
    lua_newtable(L);
    ks_copy_fields(L, original);
    lua_newtable(L);
    ks_copy_fields(L, part);
    replace_text(L, "hint", other->hint);
    if (other->is_past) replace_text(L, "serving", (ks_text){0});
    ks_set_in_release(L, release, other->revision);
    lua_setfield(L, -2, "diagnosis");
    lua_replace(L, original);
    lua_settop(L, original);
}

static ks_terms terms_of(const ks_standing *standing, bool is_strict) {
    return (ks_terms){
        .is_strict = is_strict,
        .warning = {standing->rollback.size ? "RolledBack" : NULL, standing->rollback}};
}

/* core.explain_release(revision, look, now, strict?) -> diagnosis, blamed?, others */
static int explain_release(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, STRICT_SLOT);
    ks_set_now(&call, NOW_SLOT);
    const ks_standing *standing = push_standing(L);
    ks_release_blame blame = ks_blame_release(&call.context, standing, push_sightings(&call));
    int sightings = lua_gettop(L), blamed = sightings + 1;
    blame.taking ? (void)lua_rawgeti(L, sightings, (int)blame.part.candidate + 1) : lua_pushnil(L);
    ks_push_explanation(&call, blame.object, (ks_objects){0},
                        terms_of(standing, lua_toboolean(L, STRICT_SLOT)));
    if (blame.has_evidence) set_evidence(L, blame.earlier);
    if (blame.taking) take_over(L, blamed, &blame);
    set_blame(L, &blame);
    lua_pushvalue(L, blamed);
    lua_createtable(L, (int)blame.others.count, 0);
    for (size_t i = 0; i < blame.others.count; i++) {
        push_other(L, sightings, &blame.others.items[i], standing->name);
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 3;
}

/* core.release_status(revision, now, strict?) -> verdict */
static int release_status(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 3);
    ks_set_now(&call, 2);
    const ks_standing *standing = push_standing(L);
    const ks_object *object = ks_release_object(&call.arena, standing);
    ks_terms terms = terms_of(standing, lua_toboolean(L, 3));
    ks_verdict verdict = ks_apply_strictness(ks_assess(&call.context, object, terms), terms);
    ks_push_verdict(L, object, &verdict, KS_DEFAULT_RULES);
    ks_set_int(L, "revision", ks_int_of(standing->number));
    return 1;
}

/* core.explain_expired(job, events, now, strict?) -> diagnosis, record | nothing */
static int explain_expired(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    ks_call call;
    ks_begin_call(&call, L, 4, KS_READ_EVERYTHING);
    ks_set_now(&call, 3);
    ks_objects events = ks_list_argument(&call, 2, NULL);
    const ks_object *job = ks_expired_job(&call.arena, ks_text_field(L, 1, "namespace"),
                                          ks_text_field(L, 1, "name"), events);
    if (!job) return 0;
    ks_terms terms = {.is_strict = lua_toboolean(L, 4)};
    if (job->meta.uid.size == 0) {
        terms.warning = (ks_warning){"Unverified",
                                     ks_text_of("It has expired, and no event says how it ended")};
    }
    ks_push_explanation(&call, job, events, terms);
    if (ks_is(ks_text_field(L, -1, "status"), "Current"))
        ks_set_string(L, "message", "Its TTL has removed it");
    ks_push_new_record(&call, job, (ks_text){0});
    return 2;
}

const luaL_Reg ks_release_functions[] = {
    {"explain_release", explain_release},
    {"release_status", release_status},
    {"explain_expired", explain_expired},
    {0},
};
