#include "bind/table.h"

#include "base/limits.h"

/* Each reader takes the value on top of the stack, and leaves it there. Recursion follows the
 * field table, so a table that holds itself cannot deepen it. */
static void read_struct(lua_State *L, ks_builder *builder, const ks_schema *schema, char *model,
                        const ks_path *parent);

int ks_array_length(lua_State *L, int index) {
    int64_t count = 0, highest = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1), count++) {
        int64_t key = ks_or(ks_to_int(L, -2), 0);
        if (key < 1) {
            lua_pop(L, 2);
            return -1;
        }
        if (key > highest) highest = key;
    }
    return count == highest && count < INT32_MAX ? (int)count : -1;
}

/* An empty table serves as both an object and an array: cjson cannot tell them apart. */
static bool is_object(lua_State *L) { return lua_istable(L, -1) && !ks_has_items(L); }

static void note_unfit(lua_State *L, ks_builder *builder, const ks_path *path) {
    if (ks_is_null(L, -1)) {
        ks_note_null(builder, path);
    } else {
        ks_note_wrong_type(builder, path);
    }
}

/* NOLINTBEGIN(misc-no-recursion): the field table and KS_DEEPEST_VALUE bound it. */
static bool read_nested(lua_State *L, ks_builder *builder, void *member, const ks_path *path) {
    if (!is_object(L)) return false;
    read_struct(L, builder, path->field->schema, ks_open_struct(builder, path->field, member),
                path);
    return true;
}

static bool read_list(lua_State *L, ks_builder *builder, void *list, ks_path path) {
    int count = lua_istable(L, -1) ? ks_array_length(L, lua_gettop(L)) : -1;
    for (int i = 1; i <= count; i++) {
        path.item = (size_t)i;
        lua_rawgeti(L, -1, i);
        if (path.field->type == KS_FIELD_TEXTS) {
            ks_texts_add(builder->arena, list, ks_to_text(L, -1));
        } else if (path.field->type == KS_FIELD_INTEGERS) {
            ks_store_item(builder, list, ks_to_int(L, -1));
        } else if (!read_nested(L, builder, list, &path)) {
            note_unfit(L, builder, &path);
        }
        lua_pop(L, 1);
    }
    return count >= 0;
}

static bool read_map(lua_State *L, ks_builder *builder, ks_map *map, const ks_path *path) {
    if (!is_object(L)) return false;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        ks_text key = ks_to_text(L, -2), value = ks_to_text(L, -1);
        if (key.data && value.data) {
            ks_store_pair(builder, map, key, value);
        } else {
            note_unfit(L, builder, path);
        }
    }
    return true;
}

/* Tables that hold one another can unfold to far more than their size, so values are counted. */
typedef struct {
    lua_State *L;
    ks_arena *arena;
    size_t left;
} value_reader;

static void read_value(value_reader *r, ks_value *value, int levels);

static void read_children(value_reader *r, ks_value *value, int levels) {
    lua_State *L = r->L;
    luaL_checkstack(L, 8, NULL);
    int count = ks_array_length(L, lua_gettop(L));
    value->type = count > 0 ? KS_ARRAY : KS_OBJECT;
    for (int i = 1; i <= count && r->left; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, -1, i);
        read_value(r, ks_add_child(r->arena, value, (ks_text){0}), levels - 1);
    }
    if (count < 0) {
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
            ks_text key = ks_to_text(L, -2);
            if (key.data && r->left) read_value(r, ks_add_child(r->arena, value, key), levels - 1);
        }
    }
    ks_close_value(value);
}

static void read_value(value_reader *r, ks_value *value, int levels) {
    lua_State *L = r->L;
    r->left--;
    if (lua_istable(L, -1)) {
        if (levels) read_children(r, value, levels);
    } else if (lua_type(L, -1) == LUA_TSTRING) {
        value->type = KS_STRING;
        value->text = ks_to_text(L, -1);
    } else if (lua_isboolean(L, -1)) {
        value->type = KS_BOOLEAN;
        value->is_true = lua_toboolean(L, -1);
    } else if (ks_has(value->number = ks_to_int(L, -1))) {
        value->type = KS_INTEGER;
    }
}

static void read_any(lua_State *L, ks_builder *builder, ks_value *value, int levels) {
    value_reader reader = {L, builder->arena, KS_MAX_TABLE_VALUES};
    read_value(&reader, value, levels);
    if (reader.left) return;
    *(ks_flaw *)KS_ADD(builder->arena, builder->flaws) =
        (ks_flaw){ks_text_of(KS_TOO_MANY_VALUES), KS_ANY_KIND};
}

/* False when the value does not fit the field. */
static bool read_member(lua_State *L, ks_builder *builder, void *member, const ks_path *path) {
    if (path->field->type == KS_FIELD_VALUE) {
        read_any(L, builder, member, KS_DEEPEST_VALUE);
        return true;
    }
    if (lua_type(L, -1) == LUA_TSTRING) {
        ks_store_string(builder, path, member, ks_to_text(L, -1));
        return true;
    }
    switch (path->field->type) {
    case KS_FIELD_INTEGER:
    case KS_FIELD_GENERATION: return ks_has(*(ks_int *)member = ks_to_int(L, -1));
    case KS_FIELD_PORT: return ks_store_port(builder, member, ks_to_int(L, -1));
    case KS_FIELD_BOOLEAN:
        *(bool *)member = lua_isboolean(L, -1) && lua_toboolean(L, -1);
        return lua_isboolean(L, -1);
    case KS_FIELD_DEFERRED:
        if (is_object(L))
            read_any(L, builder, &((ks_deferred *)member)->value, KS_DEEPEST_DEFERRED);
        return is_object(L);
    case KS_FIELD_MAP:
    case KS_FIELD_QUANTITIES: return read_map(L, builder, member, path);
    case KS_FIELD_STRUCT:
    case KS_FIELD_ENTRIES:
    case KS_FIELD_OPTIONAL: return read_nested(L, builder, member, path);
    case KS_FIELD_TEXTS:
    case KS_FIELD_INTEGERS:
    case KS_FIELD_LIST: return read_list(L, builder, member, *path);
    default: return false;
    }
}

static void read_struct(lua_State *L, ks_builder *builder, const ks_schema *schema, char *model,
                        const ks_path *parent) {
    luaL_checkstack(L, 8, NULL);
    for (size_t i = 0; i < schema->count; i++) {
        const ks_path path = {parent, &schema->fields[i], 0};
        if (!(path.field->groups & builder->projection->groups)) continue;
        lua_pushstring(L, path.field->name);
        lua_rawget(L, -2);
        if (!lua_isnil(L, -1) && !read_member(L, builder, model + path.field->offset, &path)) {
            note_unfit(L, builder, &path);
        }
        lua_pop(L, 1);
    }
}
/* NOLINTEND(misc-no-recursion) */

void ks_read_table(lua_State *L, int index, ks_builder *builder, const ks_schema *schema,
                   void *model) {
    lua_pushvalue(L, index);
    read_struct(L, builder, schema, model, NULL);
    lua_pop(L, 1);
}

char **ks_check_strings(lua_State *L, int index) {
    luaL_checktype(L, index, LUA_TTABLE);
    int count = ks_array_length(L, index);
    luaL_argcheck(L, count >= 0, index, "array expected");
    char **strings = lua_newuserdata(L, ((size_t)count + 1) * sizeof *strings);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, index, i + 1);
        strings[i] = (char *)ks_to_text(L, -1).data;
        luaL_argcheck(L, strings[i], index, "strings expected");
        lua_pop(L, 1);
    }
    strings[count] = NULL;
    return strings;
}
