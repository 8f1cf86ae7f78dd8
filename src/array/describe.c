/* Names a fused kernel by its expression, for cl.profile. */
#include "array/plan.h"

enum { LONGEST = 160, LETTERS = 26 };

static void describe(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan,
                     unsigned number, bool bare);

static void describe_call(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan,
                          const struct lcl_step *step) {
    if (step->snippet)
        lcl_text_printf(L, out, "[%.*s](", LONGEST, step->snippet->expression->data);
    else
        lcl_text_printf(L, out, "%s(",
                        step->operation == &lcl_conversion ? lcl_dtype_name(step->type)
                                                           : step->operation->name);
    for (unsigned i = 0; i < step->input_count; i++) {
        if (i) lcl_text_printf(L, out, ", ");
        describe(L, out, plan, plan->links[step->item + i], true);
    }
    lcl_text_printf(L, out, ")");
}

static void describe(lua_State *L, struct lcl_text *out, const struct lcl_plan *plan,
                     unsigned number, bool bare) {
    const struct lcl_step *step = &plan->steps[number];
    if (out->size > LONGEST) return;
    if (step->kind == LCL_LEAF) {
        lcl_text_printf(L, out, "%c",
                        'A' + (plan->accesses[step->item].pointer - plan->has_output) % LETTERS);
    } else if (step->kind != LCL_OPERATION && step->kind != LCL_CUSTOM) {
        lcl_text_printf(L, out, step->kind == LCL_CONSTANT ? "k" : "i");
    } else if (step->snippet || !step->operation->symbol) {
        describe_call(L, out, plan, step);
    } else if (step->input_count == 1) {
        lcl_text_printf(L, out, "%s", step->operation->symbol);
        describe(L, out, plan, plan->links[step->item], false);
    } else {
        if (!bare) lcl_text_printf(L, out, "(");
        describe(L, out, plan, plan->links[step->item], false);
        lcl_text_printf(L, out, " %s ", step->operation->symbol);
        describe(L, out, plan, plan->links[step->item + 1], false);
        if (!bare) lcl_text_printf(L, out, ")");
    }
}

const char *lcl_describe_plan(lua_State *L, const struct lcl_plan *plan) {
    if (plan->input_count == 0) return NULL;
    struct lcl_text *out = lcl_text_new(L);
    for (unsigned i = 0; i < plan->input_count; i++) {
        if (i) lcl_text_printf(L, out, ", ");
        describe(L, out, plan, plan->inputs[i].end_step - 1, true);
    }
    return out->size > LONGEST ? lcl_format(L, "%.*s...", LONGEST, out->data) : out->data;
}
