#include "bind/paths.h"

#include "bind/arguments.h"
#include "bind/modules.h"
#include "bind/record.h"
#include "kinds/criteria.h"

#define CRITERIA_TYPE "kubestatus.CompiledCriteria"

/* As in a decoded object, a whole number is an integer however it was spelt. */
static void push_number(ks_call *call, ks_text number) {
    ks_int whole = ks_int_parse(number);
    if (ks_has(whole)) {
        ks_push_integer(call->L, ks_or(whole, 0));
        return;
    }
#if LUA_VERSION_NUM >= 503
    /* Lua's integers go further than ours. */
    if (lua_stringtonumber(call->L, ks_format(&call->arena, "%t%t", number, (ks_text){"", 1}).data))
        return;
#endif
    lua_pushnumber(call->L, ks_json_double(&call->arena, number));
}

/* NOLINTNEXTLINE(misc-no-recursion): the decoder has bounded the depth. */
static void push_value(ks_field_writer *w, const ks_json_node *value) {
    lua_State *L = w->call->L;
    int count = (int)value->children.count;
    if (count) luaL_checkstack(L, 8, "nesting is too deep");
    switch (value->type) {
    case KS_JSON_NULL: lua_pushnil(L); break;
    case KS_JSON_BOOLEAN: lua_pushboolean(L, *value->text.data == 't'); break;
    case KS_JSON_NUMBER: push_number(w->call, value->text); break;
    case KS_JSON_STRING: ks_push_recent(w->recent, value->text); break;
    case KS_JSON_ARRAY:
        lua_createtable(L, count, 0);
        for (int i = 0; i < count; i++) {
            push_value(w, &value->children.items[i]);
            lua_rawseti(L, -2, i + 1);
        }
        if (count == 0) ks_mark_array(L);
        break;
    case KS_JSON_OBJECT:
        lua_createtable(L, 0, count);
        KS_EACH(ks_json_node, member, value->children) {
            ks_push_recent(w->recent, member->key);
            push_value(w, member);
            lua_rawset(L, -3);
        }
        break;
    }
}

static void push_values(ks_field_writer *w, ks_json_nodes values) {
    lua_State *L = w->call->L;
    lua_createtable(L, (int)values.count, 0);
    for (size_t i = 0; i < values.count; i++) {
        push_value(w, values.items[i]);
        lua_rawseti(L, -2, (int)i + 1);
    }
    if (values.count == 0) ks_mark_array(L);
}

void ks_push_fields(ks_field_writer *w, const ks_object *object, ks_text json) {
    ks_call *call = w->call;
    ks_json_node root = ks_read_for_paths(&call->input, w->fields, object, json);
    lua_createtable(call->L, 0, (int)w->fields->paths.count);
    KS_EACH(ks_named_path, field, w->fields->paths) {
        ks_json_nodes values = ks_select_path(&call->arena, &field->path, &root);
        if (field->path.is_definite && values.count == 0) continue;
        ks_push_recent(w->recent, field->name);
        field->path.is_definite ? push_value(w, values.items[0]) : push_values(w, values);
        lua_rawset(call->L, -3);
    }
}

/* core.fields(paths) -> fields?, which is nil unless they are strings by names */
static int compile_fields(lua_State *L) {
    lua_settop(L, 1);
    if (!lua_istable(L, 1)) return luaL_testudata(L, 1, KS_FIELDS_TYPE) != NULL;
    ks_call call;
    ks_begin_scratch(&call, L, 1);
    ks_path_set *fields = ks_new_compiled(&call, KS_FIELDS_TYPE, sizeof *fields);
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        ks_text name = ks_to_text(L, -2), path = ks_to_text(L, -1);
        if (!name.data || !path.data) return 0;
        ks_text problem = ks_add_path(&call.arena, fields, name, path, false);
        if (problem.size)
            ks_input_failure(L, ks_format(&call.arena, "field %t: %t", name, problem));
    }
    return 1;
}

/* core.project(record, fields) -> {namespace, name, fields} */
static int project(lua_State *L) {
    const ks_record *record = *ks_check_record(L, 1);
    const ks_path_set *fields = luaL_checkudata(L, 2, KS_FIELDS_TYPE);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_recent recent;
    ks_start_recent(&recent, L);
    ks_field_writer writer = {&call, &recent, fields};
    lua_createtable(L, 0, 3);
    ks_set_text(L, "namespace", record->object.meta.namespace);
    ks_set_text(L, "name", record->object.meta.name);
    ks_push_fields(&writer, &record->object, ks_json_in(&call.arena, record));
    lua_setfield(L, -2, "fields");
    return 1;
}

/* core.criteria(conditions?, paths?) -> criteria */
static int compile_criteria(lua_State *L) {
    ks_call call;
    ks_begin_scratch(&call, L, 2);
    ks_texts conditions = ks_texts_argument(&call, 1), paths = ks_texts_argument(&call, 2);
    ks_criteria *criteria = ks_new_compiled(&call, CRITERIA_TYPE, sizeof *criteria);
    KS_EACH(ks_text, text, conditions) ks_demand_condition(&call.arena, criteria, *text);
    KS_EACH(ks_text, text, paths) ks_demand_path(&call.arena, criteria, *text);
    return 1;
}

/* core.unmet(criteria, record) -> shortfall? */
static int unmet(lua_State *L) {
    const ks_criteria *criteria = luaL_checkudata(L, 1, CRITERIA_TYPE);
    const ks_record *record = *ks_check_record(L, 2);
    ks_call call;
    ks_begin_call(&call, L, 2, KS_READ_EVERYTHING);
    ks_text json = criteria->paths.paths.count ? ks_json_in(&call.arena, record) : (ks_text){0};
    return ks_return_text(L, ks_check_criteria(&call.input, criteria, &record->object, json));
}

const luaL_Reg ks_paths_functions[] = {{"fields", compile_fields},
                                       {"project", project},
                                       {"criteria", compile_criteria},
                                       {"unmet", unmet},
                                       {0}};
