/* What Lua's standard library lacks: fine clocks, sleep, types of files and the terminal. */
#include "bind/system/system.h"
#include "bind/modules.h"
#include "io/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

double ks_check_seconds(lua_State *L, int index) {
    const double longest = 3600;
    double seconds = luaL_checknumber(L, index);
    return seconds > longest ? longest : seconds > 0 ? seconds : 0;
}

/* lua.c answers Ctrl-C by hooking the main thread alone, which a coroutine would never notice. */
void ks_honour_interrupt(lua_State *L) {
#if LUA_VERSION_NUM >= 503
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    const int everything = LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT;
    bool is_hooked = (lua_gethookmask(main_thread) & everything) == everything &&
                     lua_gethookcount(main_thread) == 1;
    if (is_hooked && main_thread != L) luaL_error(L, "interrupted!");
#else
    (void)L;
#endif
}

static int monotonic_time(lua_State *L) {
    lua_pushnumber(L, ks_monotonic_time());
    return 1;
}

static int unix_time(lua_State *L) {
    lua_pushnumber(L, ks_unix_time());
    return 1;
}

static int sleep_for(lua_State *L) {
    ks_sleep(ks_check_seconds(L, 1));
    ks_honour_interrupt(L);
    return 0;
}

/* core.file_type(path) -> "file" | "folder" | "other" | nothing */
static int file_type(lua_State *L) {
    struct stat about;
    if (stat(luaL_checkstring(L, 1), &about) != 0) return 0;
    lua_pushstring(L, S_ISREG(about.st_mode)   ? "file"
                      : S_ISDIR(about.st_mode) ? "folder"
                                               : "other");
    return 1;
}

/* core.is_hung_up(descriptor) -> boolean. A write would tell too, but there may be none for long.
 */
static int is_hung_up(lua_State *L) {
    struct pollfd output = {.fd = (int)luaL_checkinteger(L, 1)};
    return ks_return_boolean(L, poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP)));
}

/* core.terminal_size(descriptor) -> columns, rows | nothing when it is not a terminal */
static int terminal_size(lua_State *L) {
    enum { USUAL_COLUMNS = 80, USUAL_ROWS = 24 };
    int fd = (int)luaL_checkinteger(L, 1);
    struct winsize size = {0};
    if (!isatty(fd)) return 0;
    ioctl(fd, TIOCGWINSZ, &size);
    lua_pushinteger(L, size.ws_col ? size.ws_col : USUAL_COLUMNS);
    lua_pushinteger(L, size.ws_row ? size.ws_row : USUAL_ROWS);
    return 2;
}

static int call_upvalue(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

/* core.atomic(function) -> function. Nothing can yield across a call from C. */
static int atomic(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    lua_pushcclosure(L, call_upvalue, 1);
    return 1;
}

/* core.can_yield() -> boolean. nginx takes coroutine.isyieldable away. */
static int can_yield(lua_State *L) { return ks_return_boolean(L, lua_isyieldable(L)); }

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

/* Page faults and address translation take a sixth of a large report. The kernel takes advice only
 * on addresses that exist, so the heap grows at once, which uses no memory. A small command stays
 * within the part that has ordinary pages. */
static void ask_for_huge_pages(void) {
    enum { HUGE_PAGE = 2 << 20, ORDINARY = 16 << 20, RESERVED = 256 << 20, MOST_MAPPINGS = 65536 };
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) return;
    mallopt(M_MMAP_MAX, 0);
    char *room = malloc(RESERVED);
    mallopt(M_MMAP_MAX, MOST_MAPPINGS);
    if (!room) return;
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVED);
    (void)madvise(room + ORDINARY - (uintptr_t)room % HUGE_PAGE, RESERVED - ORDINARY,
                  MADV_HUGEPAGE);
    free(room);
}
#endif

/* core.tune_heap(). For a process that is ours. glibc may otherwise return each large buffer to the
 * kernel as it is freed, and take page faults for the next. */
static int tune_heap(lua_State *L) {
    (void)L;
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    ask_for_huge_pages();
#endif
    return 0;
}

/* core.process_exists(pid) -> boolean. Signal 0 is not sent; it only asks. */
static int process_exists(lua_State *L) {
    int64_t pid = ks_or(ks_to_int(L, 1), 0);
    return ks_return_boolean(L, pid > 0 && pid <= INT32_MAX &&
                                    (kill((pid_t)pid, 0) == 0 || errno != ESRCH));
}

void ks_open_system(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"monotonic_time", monotonic_time},
        {"unix_time", unix_time},
        {"sleep", sleep_for},
        {"file_type", file_type},
        {"is_hung_up", is_hung_up},
        {"terminal_size", terminal_size},
        {"tune_heap", tune_heap},
        {"process_exists", process_exists},
        {"atomic", atomic},
        {"can_yield", can_yield},
        {0},
    };
    ks_add_functions(L, functions);
}
