/* Plays a program that embeds Lua: further states, threads, fork and signals. */
#define _POSIX_C_SOURCE 200809L
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_STATES = 16 };

struct job {
    pthread_t thread;
    const char *source;
    int number;
    char result[512];
};

static void *run_job(void *data) {
    struct job *job = data;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    if (luaL_loadstring(L, job->source) == LUA_OK) {
        lua_pushinteger(L, job->number);
        lua_pcall(L, 1, 1, 0);
    }
    snprintf(job->result, sizeof job->result, "%s", luaL_tolstring(L, -1, NULL));
    lua_close(L);
    return NULL;
}

/* run_state(source) runs it in a new state, closes that, and gives its result or error as text */
static int run_state(lua_State *L) {
    struct job job = {.source = luaL_checkstring(L, 1), .number = 1};
    run_job(&job);
    lua_pushstring(L, job.result);
    return 1;
}

/* run_threads(source, n) does so on n threads at once; each script's argument is its number */
static int run_threads(lua_State *L) {
    const char *source = luaL_checkstring(L, 1);
    lua_Integer count = luaL_checkinteger(L, 2);
    luaL_argcheck(L, count >= 1 && count <= MAX_STATES, 2, "too many or too few threads");
    struct job jobs[MAX_STATES];
    int started = 0;
    for (; started < count; started++) {
        jobs[started] = (struct job){.source = source, .number = started + 1};
        if (pthread_create(&jobs[started].thread, NULL, run_job, &jobs[started])) break;
    }
    for (int i = 0; i < started; i++) pthread_join(jobs[i].thread, NULL);
    for (int i = 0; i < started; i++) lua_pushstring(L, jobs[i].result);
    return started;
}

/* fork() gives the child's id, or 0 in the child */
static int fork_process(lua_State *L) {
    fflush(NULL);
    lua_pushinteger(L, fork());
    return 1;
}

/* wait(id) gives the exit status, or 128 + the signal */
static int wait_process(lua_State *L) {
    int status;
    if (waitpid((pid_t)luaL_checkinteger(L, 1), &status, 0) < 0) return luaL_execresult(L, -1);
    lua_pushinteger(L, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    return 1;
}

/* interrupt() is Ctrl-C */
static int interrupt(lua_State *L) {
    return luaL_fileresult(L, kill(getpid(), SIGINT) == 0, NULL);
}

/* handler(signal) gives the address of its handler */
static int handler(lua_State *L) {
    struct sigaction action = {0};
    sigaction((int)luaL_checkinteger(L, 1), NULL, &action);
    lua_pushinteger(L, (lua_Integer)(uintptr_t)action.sa_handler);
    return 1;
}

/* now() gives seconds on a steady clock */
static int now(lua_State *L) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    lua_pushnumber(L, (double)time.tv_sec + (double)time.tv_nsec * 1e-9);
    return 1;
}

/* peak_bytes() gives the most memory that the process has had resident */
static int peak_bytes(lua_State *L) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    lua_pushinteger(L, (lua_Integer)usage.ru_maxrss * 1024);
    return 1;
}

int luaopen_spec_process(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"run_state", run_state}, {"run_threads", run_threads}, {"fork", fork_process},
        {"wait", wait_process},   {"interrupt", interrupt},     {"now", now},
        {"handler", handler},     {"peak_bytes", peak_bytes},   {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
