#include "memory/sampler.h"

#include "base/arguments.h"
#include "base/scratch.h"
#include "memory/format.h"
#include "runtime/release.h"
#include "runtime/scope.h"

static const struct lcl_name addressing_modes[] = {
    {"none", CL_ADDRESS_NONE},
    {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
    {"clamp", CL_ADDRESS_CLAMP},
    {"repeat", CL_ADDRESS_REPEAT},
    {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT},
    {NULL, 0},
};

static const struct lcl_name filter_modes[] = {
    {"nearest", CL_FILTER_NEAREST}, {"linear", CL_FILTER_LINEAR}, {NULL, 0}};

LCL_DEFINE_QUERY(query, struct lcl_sampler, clGetSamplerInfo)

static void destroy(void *self) {
    struct lcl_sampler *sampler = self;
    LCL_RELEASE(self, clReleaseSampler, sampler->handle);
    lcl_unref(sampler->context);
}

static int new_sampler(lua_State *L) {
    int options =
        LCL_OPTIONS(L, 1, "normalized_coords", "addressing_mode", "filter_mode", "context");
    bool normalized = lcl_option_flag(L, options, "normalized_coords", false);
    cl_ulong addressing =
        lcl_option_name(L, options, "addressing_mode", addressing_modes, CL_ADDRESS_CLAMP_TO_EDGE);
    cl_ulong filter = lcl_option_name(L, options, "filter_mode", filter_modes, CL_FILTER_NEAREST);
    if (!normalized &&
        (addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT))
        lcl_error(L, "addressing_mode \"%s\" needs normalized_coords = true",
                  lcl_name_of(addressing_modes, addressing));
    struct lcl_sampler *sampler = lcl_new(L, &lcl_sampler_class, 0);
    sampler->context = lcl_ref(lcl_option_context(L, options));
    lcl_require_images(L, sampler->context);
    LCL_CREATE(L, sampler->handle, clCreateSampler, sampler->context->handle, normalized,
               (cl_addressing_mode)addressing, (cl_filter_mode)filter);
    return lcl_push(L, sampler);
}

static void push_context(lua_State *L, void *self) {
    lcl_push(L, ((struct lcl_sampler *)self)->context);
}

static const char *setting(lua_State *L, void *self, cl_uint name, const struct lcl_name *names) {
    const char *found = lcl_name_of(names, lcl_ask_integer(L, query, self, name));
    return found ? found : "unknown";
}

static const char *describe(lua_State *L, void *self) {
    return lcl_format(L, "(%s, %s)", setting(L, self, CL_SAMPLER_ADDRESSING_MODE, addressing_modes),
                      setting(L, self, CL_SAMPLER_FILTER_MODE, filter_modes));
}

static void *handle(lua_State *L, void *self, bool expose) {
    (void)L, (void)expose;
    return ((struct lcl_sampler *)self)->handle;
}

static void *adopt(lua_State *L, void *raw) {
    cl_context owner;
    LCL_CALL(L, clGetSamplerInfo, raw, CL_SAMPLER_CONTEXT, sizeof(cl_context), &owner, NULL);
    struct lcl_sampler *sampler = lcl_new(L, &lcl_sampler_class, 0);
    sampler->context = lcl_ref(lcl_adopt(L, &lcl_context_class, owner));
    LCL_RETAIN(L, sampler->handle, clRetainSampler, raw);
    return sampler;
}

static const struct lcl_field fields[] = {
    {"normalized_coords", CL_SAMPLER_NORMALIZED_COORDS, .decoding = LCL_BOOLEAN},
    {"addressing_mode", CL_SAMPLER_ADDRESSING_MODE, LCL_ENUM, .names = addressing_modes},
    {"filter_mode", CL_SAMPLER_FILTER_MODE, LCL_ENUM, .names = filter_modes},
    {"context", .push = push_context},
    {0},
};

static const struct lcl_binding binding = {
    "sampler",         .weight = LCL_KIB,    .fields = fields, .query = query,
    .transient = true, .describe = describe, .handle = handle, .adopt = adopt,
};
const struct lcl_class lcl_sampler_class = {sizeof(struct lcl_sampler), destroy, &binding};
const struct lcl_function lcl_sampler_functions[] = {{"sampler", new_sampler, 1}, {0}};
