/* The option `types`. Each struct is declared at the top of the source, unless the source has its
 * own. Only the compiler knows that, so it is guessed from the text, and a failed build corrects
 * it. */
#ifndef LCL_PROGRAM_DECLARATIONS_H
#define LCL_PROGRAM_DECLARATIONS_H

#include "program/source.h"
#include "types/struct.h"

struct lcl_declaration {
    struct lcl_object object;
    struct lcl_struct *record;
    size_t switch_at; /* of the 0 or 1 in the source's text that leaves it out or puts it in */
    bool is_own;      /* the source declares it */
    bool is_absent;   /* it only seemed to, so nothing does */
    bool corrected;
    bool needs_keyword; /* the source's own is `struct S`, with no typedef */
};

/* Adds the struct, or the list of them, at `index`. */
void lcl_declare_types(lua_State *L, int index, struct lcl_source *source);

/* Call once the source is whole. */
void lcl_guess_declarations(struct lcl_source *source);
/* Returns whether the log of a failed build has changed a guess. */
bool lcl_correct_declarations(lua_State *L, struct lcl_source *source, const char *log);

/* The type's name in the source. */
const char *lcl_declared_name(lua_State *L, const struct lcl_declaration *declaration);

#endif
