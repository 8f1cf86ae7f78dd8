/* Loads and stores. Whole vectors within a row move at once, and any other lane by lane. */
#include "array/lower/writer.h"

static enum lcl_dtype type_of(const struct lcl_writer *w, const struct lcl_step_access *access) {
    return lcl_is_direct(access) ? w->step->buffers[access->buffer].type : lcl_offset_type(w);
}

/* The type of a vector as it lies in memory. */
static const char *stored_vector(const struct lcl_writer *w, enum lcl_dtype type) {
    return lcl_format(w->L, lcl_is_complex(type) ? "stored_%s" : "%s", lcl_vector(w, type));
}

/* What starts a call of LOAD, SAVE or STREAM, or of their like in pairs.cl. */
static const char *move(const struct lcl_writer *w, enum lcl_dtype type, const char *macro) {
    return lcl_is_complex(type) ? lcl_format(w->L, "%s_%s", macro, lcl_vector(w, type)) : macro;
}

static const char *turned(const struct lcl_writer *w, enum lcl_dtype type, const char *way,
                          const char *value) {
    return lcl_is_complex(type) ? lcl_format(w->L, "%s(%s)", move(w, type, way), value) : value;
}

static const char *loaded(const struct lcl_writer *w, unsigned access) {
    return turned(w, type_of(w, &w->step->accesses[access]), "split",
                  lcl_format(w->L, "a%u.all", access));
}

/* The condition under which the vector at `i` is whole, and if that matters, within one row. */
static const char *whole(const struct lcl_writer *w, const struct lcl_step_access *access) {
    const struct lcl_domain *domain = lcl_domain_of(w, access);
    if (w->style.width <= 1 || w->step->form.by_rows) return "true";
    if (!lcl_needs_coordinates(access) || domain->rank == 1) return "count == W";
    return lcl_format(w->L, "count == W && (%sc%u + W <= (index_t)s.offsets[%u])",
                      !w->style.gpu || domain->row % w->style.width ? "" : "i % W == 0 || ",
                      domain->rank - 1, domain->lengths_at + 3 * (domain->rank - 2));
}

static const char *starts_aligned(const struct lcl_writer *w) {
    return w->step->form.by_rows ? "EVEN" : "i % W == 0";
}

/* Whether it reads memory that the kernel has not read before: of a stencil's taps, the last. */
static bool leads_the_way(const struct lcl_writer *w, const struct lcl_step_access *access) {
    if (w->step->indices[access->index].term_count) return false;
    for (unsigned axis = 0; axis < lcl_domain_of(w, access)->rank; axis++)
        if (!access->stride[axis]) return false;
    LCL_EACH_IN(other, w->step, accesses) {
        unsigned back = LCL_MAX_SHIFT_RANK - 1;
        while (back && other->shift[back] == access->shift[back]) back--;
        if (other->leader == access->leader && other->shift[back] > access->shift[back])
            return false;
    }
    return true;
}

static void emit_prefetch(const struct lcl_writer *w, const struct lcl_step_access *access) {
    if (!w->style.gpu && w->style.width > 1 && lcl_is_in_runs(access) && leads_the_way(w, access))
        EMIT(w, "    FETCH_AHEAD(&%s);\n", lcl_element(w, access, "i", false));
}

void lcl_emit_prefetches(const struct lcl_writer *w, const bool *live) {
    LCL_EACH_IN(access, w->step, accesses)
        if (w->step->form.by_rows && access->value != LCL_NONE && live[access->value])
            emit_prefetch(w, access);
}

static void emit_whole_load(const struct lcl_writer *w, unsigned number) {
    const struct lcl_step_access *access = &w->step->accesses[number];
    enum lcl_dtype type = type_of(w, access);
    const char *first = lcl_element(w, access, "i", false), *load = move(w, type, "LOAD");
    bool runs = lcl_is_in_runs(access);
    if (w->style.width == 1 || access->pattern == LCL_SINGLE || access->pattern == LCL_REPEATED)
        EMIT(w, "    a%u.all = %s;\n", number, turned(w, type, "join", lcl_spread(w, type, first)));
    else if (!runs && access->pattern != LCL_STRIDED) /* positions */
        EMIT(w, "    a%u.all = %s + LANES(%s);\n", number, first, lcl_c_name(type));
    else if (!runs)
        EMIT(w, "    EACH_LANE(lane) a%u.at[lane] = %s;\n", number,
             lcl_element(w, access, "i", true));
    else if (w->style.gpu && access->alignment >= w->style.width)
        EMIT(w, "    a%u.all = %s ? *(global const %s *)&%s : %s(&%s);\n", number,
             starts_aligned(w), stored_vector(w, type), first, load, first);
    else
        EMIT(w, "    a%u.all = %s(&%s);\n", number, load, first);
    if (!w->step->form.by_rows) emit_prefetch(w, access);
}

static void emit_lanes(const struct lcl_writer *w, enum lcl_dtype type, unsigned number) {
    EMIT(w, "    union { %s all; %s at[W]; } a%u;\n", stored_vector(w, type), lcl_c_name(type),
         number);
}

/* Loads the accesses that need coordinates, or those that do not and so may cross rows. Each branch
 * has unions of its own, so that indexing lanes in one keeps no other in memory. */
static void emit_loads(const struct lcl_writer *w, const bool *live, bool indexed) {
    const struct lcl_step_access *accesses = w->step->accesses;
    unsigned chosen[LCL_MAX_ACCESSES], count = 0;
    for (unsigned i = 0; i < w->step->count.accesses; i++)
        if (accesses[i].value != LCL_NONE && live[accesses[i].value] &&
            lcl_needs_coordinates(&accesses[i]) == indexed)
            chosen[count++] = i;
    if (count == 0) return;
    const unsigned *end = chosen + count;
    for (const unsigned *i = chosen; i < end; i++)
        EMIT(w, "    %s m%u;\n", lcl_vector(w, type_of(w, &accesses[*i])), *i);
    lcl_emit_coordinates(w, &accesses[*chosen], "i");
    EMIT(w, "    if (%s) {\n", whole(w, &accesses[*chosen]));
    for (const unsigned *i = chosen; i < end; i++) {
        emit_lanes(w, type_of(w, &accesses[*i]), *i);
        emit_whole_load(w, *i);
        EMIT(w, "    m%u = %s;\n", *i, loaded(w, *i));
    }
    EMIT(w, "    } else {\n");
    for (const unsigned *i = chosen; i < end; i++) emit_lanes(w, type_of(w, &accesses[*i]), *i);
    EMIT(w, "    EACH_LANE(lane) {\n    index_t j = i + min(lane, count - 1);\n");
    lcl_emit_coordinates(w, &accesses[*chosen], "j");
    for (const unsigned *i = chosen; i < end; i++)
        EMIT(w, "    a%u.at[lane] = %s;\n", *i, lcl_element(w, &accesses[*i], "j", false));
    EMIT(w, "    }\n");
    for (const unsigned *i = chosen; i < end; i++) EMIT(w, "    m%u = %s;\n", *i, loaded(w, *i));
    EMIT(w, "    }\n");
}

void lcl_emit_loads(const struct lcl_writer *w, const bool *live) {
    if (w->step->form.by_rows) return;
    emit_loads(w, live, false);
    emit_loads(w, live, true);
}

/* Where whole rows are gathered or an array is padded, the lanes' positions are usually a run. */
static void emit_gather(const struct lcl_writer *w, const struct lcl_step_access *access,
                        unsigned number) {
    enum lcl_dtype type = w->step->buffers[access->buffer].type;
    if (w->style.width > 1 &&
        (!w->style.gpu || access->pattern == LCL_ROWS || access->pattern == LCL_FLAT))
        EMIT(w, "if (!ANY%u(from - LANES(%s) != from.s0)) v%u = %s; else ", w->style.width,
             lcl_c_name(lcl_offset_type(w)), number,
             turned(w, type, "split",
                    lcl_format(w->L, "%s(p%u + from.s0)", move(w, type, "LOAD"), access->buffer)));
    LCL_EACH_PART(part, type) {
        EMIT(w, "%sv%u%s = (%s)(", part ? ", " : "", number, lcl_part_name(type, part),
             lcl_vector(w, lcl_real_type(type)));
        for (unsigned lane = 0; lane < w->style.width; lane++)
            EMIT(w, "%sp%u[from%s]%s", lane ? ", " : "", access->buffer, lcl_lane(w, lane),
                 lcl_part_name(type, part));
        EMIT(w, ")");
    }
    EMIT(w, ";");
}

void lcl_emit_fetch(const struct lcl_writer *w, unsigned number) {
    const struct lcl_instruction *instruction = &w->step->instructions[number];
    const struct lcl_step_access *access = &w->step->accesses[instruction->item];
    const char *type = lcl_vector(w, instruction->type),
               *offsets = lcl_vector(w, lcl_offset_type(w));
    if (w->step->form.by_rows) {
        emit_lanes(w, type_of(w, access), instruction->item);
        emit_whole_load(w, instruction->item);
        EMIT(w, "    const %s m%u = %s; ", lcl_vector(w, type_of(w, access)), instruction->item,
             loaded(w, instruction->item));
    }
    if (lcl_is_direct(access)) {
        EMIT(w, "v%u = m%u;", number, instruction->item);
    } else {
        EMIT(w, "%s from = m%u", offsets, instruction->item);
        for (unsigned i = 0; i < instruction->input_count; i++)
            EMIT(w, " + convert_%s(v%u) * s.offsets[%u]", offsets,
                 w->step->links[instruction->first_link + i], access->offset_at + 1 + i);
        EMIT(w, "; ");
        if (access->buffer == LCL_NONE)
            EMIT(w, "v%u = convert_%s(from);", number, type);
        else
            emit_gather(w, access, number);
    }
    if (instruction->type == LCL_BOOL) /* a user's kernel may have stored any byte */
        EMIT(w, " v%u = min(v%u, (%s)1);", number, number, type);
}

void lcl_emit_store(const struct lcl_writer *w, unsigned number, const char *value) {
    const struct lcl_step_access *access = &w->step->accesses[number];
    enum lcl_dtype own = type_of(w, access);
    const char *first = lcl_element(w, access, "i", false), *type = stored_vector(w, own);
    bool aligned = access->alignment >= w->style.width;
    value = turned(w, own, "join", value);
    EMIT(w, "    {\n");
    lcl_emit_coordinates(w, access, "i");
    if (lcl_is_in_runs(access) && w->style.width > 1) {
        EMIT(w, "    if (%s && !at.skip) {\n", whole(w, access));
        if (aligned && w->style.streams && access->pattern == LCL_FLAT)
            EMIT(w, "    if (%s) %s(%s, (global %s *)&%s); else\n", starts_aligned(w),
                 move(w, own, "STREAM"), value, type, first);
        else if (aligned && w->style.gpu)
            EMIT(w, "    if (%s) *(global %s *)&%s = %s; else\n", starts_aligned(w), type, first,
                 value);
        EMIT(w, "    %s(%s, &%s);\n    } else\n", move(w, own, "SAVE"), value, first);
    }
    EMIT(w, "    {\n");
    emit_lanes(w, type_of(w, access), number);
    EMIT(w,
         "    a%u.all = %s;\n    EACH_LANE(lane) if (lane >= at.skip && lane < count) {\n"
         "    index_t j = i + lane;\n",
         number, value);
    lcl_emit_coordinates(w, access, "j");
    EMIT(w, "    %s = a%u.at[lane];\n    }\n    }\n    }\n",
         lcl_element(w, access, "j", w->step->form.by_rows), number);
}
