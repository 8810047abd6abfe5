#include "bind/recent.h"

#include "base/simd.h"

enum { WORD = sizeof(uint64_t) };

void ks_start_recent(ks_recent *recent, lua_State *L) {
    luaL_checkstack(L, KS_RECENT_TEXTS + LUA_MINSTACK, NULL);
    *recent = (ks_recent){.L = L, .first_slot = lua_gettop(L) + 1};
    lua_settop(L, lua_gettop(L) + KS_RECENT_TEXTS);
}

/* All of a text that is no longer than a word. */
static uint64_t short_word(ks_text text) {
    uint32_t first = 0, last = 0;
    if (text.size >= sizeof first) {
        memcpy(&first, text.data, sizeof first);
        memcpy(&last, text.data + text.size - sizeof last, sizeof last);
    } else {
        for (size_t i = 0; i < text.size; i++) first = first << 8 | (uint8_t)text.data[i];
    }
    return (uint64_t)last << 32 | first;
}

/* Any place is right, so a part of the text is enough to choose it by. */
static int place_of(ks_text text) {
    uint64_t mixed = text.size <= WORD ? short_word(text)
                                       : ks_load_word(text.data + (text.size - WORD) / 2) * 31 +
                                             ks_load_word(text.data + text.size - WORD);
    return (int)((mixed + text.size) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - KS_RECENT_BITS));
}

static bool is_same(ks_text a, ks_text b) {
    if (a.size != b.size) return false;
    if (a.size <= WORD) return short_word(a) == short_word(b);
    uint64_t difference =
        ks_load_word(a.data + a.size - WORD) ^ ks_load_word(b.data + a.size - WORD);
    for (size_t at = 0; at < a.size - WORD; at += WORD)
        difference |= ks_load_word(a.data + at) ^ ks_load_word(b.data + at);
    return difference == 0;
}

void ks_push_recent(ks_recent *recent, ks_text text) {
    lua_State *L = recent->L;
    int place = place_of(text);
    if (recent->texts[place].data && is_same(text, recent->texts[place])) {
        lua_pushvalue(L, recent->first_slot + place);
        return;
    }
    ks_push_text(L, text);
    recent->texts[place] = (ks_text){lua_tostring(L, -1), text.size};
    lua_pushvalue(L, -1);
    lua_replace(L, recent->first_slot + place);
}
