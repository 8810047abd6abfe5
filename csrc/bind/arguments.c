#include "bind/arguments.h"

#include "base/limits.h"
#include "bind/items.h"
#include "bind/record.h"
#include "bind/table.h"
#include "decode/json_token.h"

static ks_object *new_object(ks_call *call) {
    return memset(ks_allocate(&call->arena, sizeof(ks_object)), 0, sizeof(ks_object));
}

static const ks_object *checked(ks_call *call, const ks_object *object, const ks_kind *kind) {
    if (!kind) return object;
    ks_raise_any(&call->arena, ks_check_kind(&call->arena, object, kind));
    ks_raise_any(&call->arena, ks_check_fields(&call->arena, object, ks_field_groups_of(kind)));
    return object;
}

static ks_text decode_text(ks_call *call, ks_text text, ks_object *object, const ks_kind *assumed,
                           ks_type item_type) {
    if (text.size > KS_MAX_OBJECT_SIZE) return ks_text_of(KS_OBJECT_TOO_LARGE);
    if (ks_json_decode_whole(&call->input, text, KS_SCHEMA_OBJECT, object)) {
        object->flaws = ks_take_flaws(&call->input.builder);
        ks_inherit_type(object, item_type);
        ks_read_as_its_kind(&call->input, object, assumed, text);
    }
    return ks_describe_malformed(call, "JSON", text.data, 0);
}

static ks_text decode_table(ks_call *call, int index, ks_object *object, const ks_kind *assumed,
                            ks_type item_type) {
    lua_State *L = call->L;
    ks_builder *builder = &call->input.builder;
    if (!lua_istable(L, index)) {
        return ks_format(&call->arena, "expected an object, got a %s", luaL_typename(L, index));
    }
    if (ks_array_length(L, index) > 0) return ks_text_of("expected an object, got an array");
    ks_read_table(L, index, builder, &ks_schemas[KS_SCHEMA_OBJECT], object);
    ks_inherit_type(object, item_type);
    const ks_schema *schema = ks_set_type(&call->arena, object, assumed);
    if (schema) ks_read_table(L, index, builder, schema, object->own);
    object->flaws = ks_take_flaws(builder);
    return (ks_text){0};
}

static ks_text decode(ks_call *call, int index, const ks_kind *assumed, ks_type item_type,
                      const ks_object **object) {
    if ((*object = ks_to_model(call->L, index)) != NULL) return (ks_text){0};
    ks_object *decoded = new_object(call);
    ks_text text = ks_to_text(call->L, index);
    *object = decoded;
    return text.data ? decode_text(call, text, decoded, assumed, item_type)
                     : decode_table(call, index, decoded, assumed, item_type);
}

const ks_object *ks_object_argument(ks_call *call, int index, const ks_kind *kind) {
    const ks_object *object;
    ks_raise_any(&call->arena, decode(call, index, kind, (ks_type){0}, &object));
    return checked(call, object, kind);
}

const ks_object *ks_optional_object(ks_call *call, int index) {
    const ks_object *object;
    return decode(call, index, NULL, (ks_type){0}, &object).size ? NULL : object;
}

static ks_objects list_from_text(ks_call *call, ks_text text, const ks_kind *kind) {
    ks_arena *arena = &call->arena;
    ks_objects objects = {0};
    ks_texts sources = {0};
    if (ks_json_is_empty_object(text)) return objects;
    ks_stream *stream = memset(ks_allocate(arena, sizeof *stream), 0, sizeof *stream);
    ks_text rest = text;
    for (size_t typed = 0;;) {
        ks_frame frame;
        ks_stream_event event = ks_stream_next(stream, &call->input, &rest, &frame);
        if (event == KS_STREAM_SHORT && ks_stream_may_end(stream, &call->input, rest)) break;
        ks_raise_any(arena, ks_describe_malformed(call, ks_format_name(stream), text.data, 0));
        if (event != KS_STREAM_LIST_END) {
            ks_objects_add(arena, &objects,
                           memcpy(new_object(call), &frame.object, sizeof frame.object));
            ks_texts_add(arena, &sources, ks_json_of(stream, &frame));
        }
        if (event == KS_STREAM_ITEM) continue;
        if (event == KS_STREAM_LOOSE) ks_raise_any(arena, ks_check_loose(&call->input, &frame));
        /* A list may say what its items are only at its end. */
        ks_type type = ks_item_type(&stream->head);
        type = (ks_type){ks_copy_text(arena, type.api_version), ks_copy_text(arena, type.kind)};
        for (; typed < sources.count; typed++) {
            ks_object *own_copy = (ks_object *)objects.items[typed];
            ks_inherit_type(own_copy, type);
            ks_read_as_its_kind(&call->input, own_copy, kind, sources.items[typed]);
            ks_raise_any(arena, ks_describe_malformed(call, ks_format_name(stream), text.data, 0));
            checked(call, own_copy, kind);
        }
    }
    return objects;
}

static ks_objects list_from_array(ks_call *call, int index, const ks_kind *kind,
                                  ks_type item_type) {
    static const char not_a_list[] = "expected a list: an array of objects, or a table with items";
    lua_State *L = call->L;
    ks_objects objects = {0};
    int count = lua_istable(L, index) ? ks_array_length(L, index) : -1;
    if (count < 0) ks_input_failure(L, ks_text_of(not_a_list));
    for (int i = 1; i <= count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, index, i);
        if (ks_is_null(L, -1)) continue;
        const ks_object *object;
        ks_text problem = decode(call, lua_gettop(L), kind, item_type, &object);
        if (problem.size)
            ks_input_failure(L, ks_format(&call->arena, "item %d: %t", (int64_t)i, problem));
        ks_objects_add(&call->arena, &objects, checked(call, object, kind));
    }
    return objects;
}

/* Returns its text, if it is a string. */
static ks_text push_raw_field(lua_State *L, int index, const char *key) {
    lua_pushstring(L, key);
    lua_rawget(L, index);
    return ks_to_text(L, -1);
}

ks_objects ks_list_argument(ks_call *call, int index, const ks_kind *kind) {
    lua_State *L = call->L;
    if (lua_type(L, index) == LUA_TSTRING) return list_from_text(call, ks_to_text(L, index), kind);
    if (!lua_istable(L, index)) return list_from_array(call, index, kind, (ks_type){0});
    ks_type item_type = {.api_version = push_raw_field(L, index, "apiVersion")};
    item_type.kind = ks_item_kind(push_raw_field(L, index, "kind"));
    push_raw_field(L, index, "items");
    if (ks_is_null(L, -1)) return (ks_objects){0};
    return list_from_array(call, lua_isnil(L, -1) ? index : lua_gettop(L), kind, item_type);
}

ks_texts ks_texts_argument(ks_call *call, int index) {
    lua_State *L = call->L;
    ks_texts texts = {0};
    if (lua_isnil(L, index)) return texts;
    luaL_checktype(L, index, LUA_TTABLE);
    for (int i = 1; lua_rawgeti(L, index, i), !lua_isnil(L, -1); i++, lua_pop(L, 1)) {
        luaL_argcheck(L, lua_type(L, -1) == LUA_TSTRING, index, "strings expected");
        ks_texts_add(&call->arena, &texts, ks_to_text(L, -1));
    }
    lua_pop(L, 1);
    return texts;
}
