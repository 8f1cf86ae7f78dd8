#include "base/object.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

void *lcl_resize(lua_State *L, void *items, size_t count, size_t item_size) {
    void *resized = reallocarray(items, LCL_MAX(count, 1), item_size);
    if (!resized) lcl_error(L, "not enough host memory for %zu x %zu bytes", count, item_size);
    return resized;
}

void lcl_list_grow(lua_State *L, struct lcl_list *list, size_t extra) {
    size_t capacity = 2 * list->count + extra + 3;
    list->items = lcl_resize(L, list->items, capacity, sizeof *list->items);
    list->capacity = capacity;
}

void lcl_list_truncate(struct lcl_list *list, size_t count) {
    while (list->count > count) lcl_unref(list->items[--list->count]);
}

void lcl_list_clear(struct lcl_list *list) {
    struct lcl_list old = *list;
    *list = (struct lcl_list){0};
    lcl_list_truncate(&old, 0);
    free(old.items);
}

static unsigned kind_of(const struct lcl_state *state, const struct lcl_class *class) {
    unsigned kind = state->kind_count - 1;
    while (state->kinds[kind].class != class) kind--;
    return kind;
}

struct lcl_link *lcl_objects_of(struct lcl_state *state, const struct lcl_class *class) {
    return &state->kinds[kind_of(state, class)].objects;
}

/* An array expression makes a dozen small objects, which would cost more in malloc than its launch.
 * Under AddressSanitizer none is kept, so that it sees every use after a free. */
#ifdef __SANITIZE_ADDRESS__
enum { SIZE_STEP = 1, MOST_SPARES = 0 };
#else
enum { SIZE_STEP = 32, MOST_SPARES = 2048 };
#endif

static struct lcl_object *allocate(struct lcl_state *state, size_t size) {
    size_t size_class = (size + SIZE_STEP - 1) / SIZE_STEP;
    struct lcl_spares *spares = size_class < LCL_SIZE_CLASSES ? &state->spares[size_class] : NULL;
    struct lcl_object *object = spares ? spares->first : NULL;
    if (object) {
        spares->first = object->owner;
        spares->count--;
    } else if (!(object = malloc(size_class * SIZE_STEP))) {
        return NULL;
    }
    memset(object, 0, size);
    object->size_class = spares ? (uint16_t)size_class : 0;
    return object;
}

static void deallocate(struct lcl_object *object) {
    struct lcl_spares *spares = &object->state->spares[object->size_class];
    if (!object->size_class || spares->count == MOST_SPARES) {
        free(object);
        return;
    }
    object->owner = spares->first;
    spares->first = object;
    spares->count++;
}

void lcl_free_spares(struct lcl_state *state) {
    for (struct lcl_spares *spares = state->spares; spares < state->spares + LCL_SIZE_CLASSES;
         spares++) {
        for (struct lcl_object *next; spares->first; spares->first = next) {
            next = spares->first->owner;
            free(spares->first);
        }
        spares->count = MOST_SPARES;
    }
}

void *lcl_try_new(struct lcl_state *state, const struct lcl_class *class, size_t extra) {
    struct lcl_object *object = allocate(state, class->size + extra);
    if (!object) return NULL;
    object->class = class;
    object->state = state;
    object->owner = object;
    if (class->binding) {
        object->kind = (uint16_t)kind_of(state, class);
        lcl_link_append(&state->kinds[object->kind].objects, &object->link);
        state->kinds[object->kind].live++;
    }
    object->references = 1;
    return object;
}

void *lcl_new_in(lua_State *L, struct lcl_state *state, const struct lcl_class *class,
                 size_t extra) {
    lcl_list_reserve(L, &state->pins, 1);
    void *object = lcl_try_new(state, class, extra);
    if (!object) lcl_error(L, "not enough host memory for %zu bytes", class->size + extra);
    return state->pins.items[state->pins.count++] = object;
}

void lcl_free(void *self) {
    struct lcl_object *object = self;
    if (!object) return;
    if (object->class->binding) {
        lcl_link_remove(&object->link);
        object->state->kinds[object->kind].live--;
    }
    if (object->class->destroy) object->class->destroy(object);
    deallocate(object);
}

void lcl_join(void *member, void *owner) {
    struct lcl_object *object = member;
    object->owner = owner;
    object->owner->references += object->references;
}
