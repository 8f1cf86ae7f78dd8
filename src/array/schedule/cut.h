/* Cuts a graph that is too large for one kernel. */
#ifndef LCL_ARRAY_SCHEDULE_CUT_H
#define LCL_ARRAY_SCHEDULE_CUT_H

#include "array/schedule/keep.h"

/* Leaves in `survey`, oldest first, the nodes to store on the way to `roots`, and marks them. With
 * `older_half`, the graph is still growing, and its newer half is left whole. There are none if the
 * graph is a single operation. */
void lcl_cut(lua_State *L, struct lcl_survey *survey, struct lcl_node *const *roots, size_t count,
             bool older_half);

#endif
