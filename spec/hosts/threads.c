/* threads SCRIPT ARGUMENT...: runs the script once for each argument, all at the same time, each
 * in a Lua state and a thread of its own. Prints what they return, in order. */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pthread_t thread;
    pthread_barrier_t *start;
    const char *script, *argument;
    char *result;
} task;

static void *run(void *context) {
    task *self = context;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    pthread_barrier_wait(self->start);
    if (luaL_loadfile(L, self->script) == 0) {
        lua_pushstring(L, self->argument);
        lua_pcall(L, 1, 1, 0);
    }
    self->result = strdup(luaL_tolstring(L, -1, NULL));
    lua_close(L);
    return NULL;
}

int main(int count, char **arguments) {
    const int total = count - 2;
    task *tasks = total > 0 ? calloc((size_t)total, sizeof *tasks) : NULL;
    pthread_barrier_t start;
    if (!tasks || pthread_barrier_init(&start, NULL, (unsigned)total) != 0) return EXIT_FAILURE;
    for (int i = 0; i < total; i++) {
        tasks[i] = (task){.start = &start, .script = arguments[1], .argument = arguments[i + 2]};
        if (pthread_create(&tasks[i].thread, NULL, run, &tasks[i]) != 0) abort();
    }
    for (int i = 0; i < total; i++) {
        pthread_join(tasks[i].thread, NULL);
        puts(tasks[i].result);
        free(tasks[i].result);
    }
    free(tasks);
    return EXIT_SUCCESS;
}
