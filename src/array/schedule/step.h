/* What the scheduler gives: one command, as plain data. What decides a kernel's code stands apart
 * from what the kernel gets as arguments. */
#ifndef LCL_ARRAY_SCHEDULE_STEP_H
#define LCL_ARRAY_SCHEDULE_STEP_H

#include "array/graph/node.h"
#include "array/tuning/division.h"
#include "memory/span.h"

enum {
    LCL_MAX_INSTRUCTIONS = 512,
    LCL_MAX_LINKS = 2 * LCL_MAX_INSTRUCTIONS,
    LCL_MAX_INDICES = 112,
    LCL_MAX_ACCESSES = 112,
    LCL_MAX_BUFFERS = 64,
    LCL_MAX_TASKS = 16,
    LCL_MAX_RESULTS = 2 * LCL_MAX_TASKS,
    LCL_MAX_DOMAINS = 2,
    LCL_MAX_TERMS = 4,
    LCL_MAX_FOLDS = 8,
    LCL_MAX_PHASES = 4,
    LCL_ROW_PHASE = LCL_MAX_PHASES, /* after them all: the results that have one element a row */
    LCL_MAX_PARAMETER_BYTES = 2048,
    LCL_MAX_SETTINGS = LCL_MAX_PARAMETER_BYTES / 4,
    LCL_SKELETON_PARAMETER_BYTES = 128, /* left free for a skeleton's own */
    LCL_MAX_BORDER_RANK = 4,
    LCL_MAX_SHIFT_RANK = 4,
    LCL_MAX_WORK = 2048, /* instructions, once loops are unrolled */
    LCL_NONE = UINT16_MAX,
};

/* A value to be written into memory that exists. */
struct lcl_write {
    struct lcl_object object;
    struct lcl_node *value; /* of the target's type and shape; NULL once it is queued */
    struct lcl_view target;
    struct lcl_span *memory; /* if set, its block is the target's, and may be exchanged */
    uint64_t serial;
    bool forwarded; /* other values read `value` in place of the target */
};

/* Whether only this library knows the block, as bytes that may be written later or lie elsewhere.
 */
static inline bool lcl_is_private(const struct lcl_block *block) {
    return block->storage.supply == LCL_DRIVER && !block->shared && !block->loan &&
           lcl_link_empty(&block->maps);
}

/* A flat position, from the coordinates of a domain and from computed positions. */
struct lcl_index {
    unsigned domain, term_count;
    ptrdiff_t offset, stride[LCL_MAX_RANK];
    struct lcl_index_term {
        size_t value, length; /* an instruction, whose results are from 0 and below the length */
        ptrdiff_t stride;
    } terms[LCL_MAX_TERMS];
};

/* The elements that a kernel goes through. */
struct lcl_domain {
    struct lcl_shape shape;
    unsigned identity;   /* the index of each element's own position */
    unsigned rank;       /* after merging the axes that every access allows */
    size_t row, height;  /* the lengths of the last two of those */
    bool indexed;        /* some access needs coordinates */
    unsigned lengths_at; /* in `offsets`: a divisor for each axis but the first */
};

/* A pointer among the kernel's parameters. */
struct lcl_buffer {
    enum {
        LCL_READ_ONLY,
        LCL_FRESH,    /* a new block, of `size` elements */
        LCL_IN_PLACE, /* a write's target */
        LCL_SWAPPED,  /* a new block that takes the place of the target's */
    } role;
    struct lcl_block *block;
    enum lcl_dtype type;
    size_t size;
    unsigned task; /* the first to use it */
};

/* How elements that are side by side in the order of work lie in memory. */
enum lcl_pattern {
    LCL_FLAT,     /* all in order */
    LCL_SINGLE,   /* all one element */
    LCL_ROWS,     /* in order within a row */
    LCL_REPEATED, /* one element within a row */
    LCL_STRIDED,
};

struct lcl_step_access {
    unsigned buffer; /* LCL_NONE for the positions themselves */
    unsigned index;
    unsigned value;              /* the instruction that reads it */
    unsigned twin;               /* the first access with the same strides */
    const struct lcl_view *view; /* that holds all it touches; NULL for a new block */
    size_t begin, end;
    enum lcl_pattern pattern;       /* apart from the index's terms */
    ptrdiff_t stride[LCL_MAX_RANK]; /* along the merged axes */
    size_t alignment; /* in elements: of every vector that starts at a multiple of it */
    unsigned offset_at, strides_at; /* in `offsets`. The terms' strides follow the offset */
    bool direct;                    /* its terms are the same in every lane */
    /* A stencil's tap lies a fixed way from its leader, along each axis from the last. */
    unsigned leader;
    int16_t shift[LCL_MAX_SHIFT_RANK];
};

enum lcl_opcode {
    LCL_FETCH,   /* item: an access */
    LCL_NUMBER,  /* item: its place in `longs`, or in `words` for a smaller type */
    LCL_COMPUTE, /* an operation or a snippet */
    LCL_UNRAVEL, /* a flat position through a layout. item: its settings in `offsets` */
    LCL_FOLDED,  /* item: the result of an earlier phase */
    LCL_COUNTER, /* opens a loop of `item` rounds */
    /* Closes the loops of its counters, which follow a value and an identity among its inputs. It
     * folds with its operation, in the order of a team of 2^rank with vectors of `item`. */
    LCL_TOTAL,
};

struct lcl_instruction {
    enum lcl_opcode opcode;
    enum lcl_dtype type;
    const struct lcl_operation *operation;
    const struct lcl_snippet *snippet;
    struct lcl_node *node;
    uint16_t item, rank;
    uint16_t first_link, input_count;
    uint16_t index,
        previous; /* where it computes its node; the instruction that did so elsewhere */
    uint8_t phase, task;
    bool uniform; /* along a row, in a kernel that goes by rows */
};

struct lcl_result {
    enum {
        LCL_STORED,
        LCL_WRITTEN,
        LCL_SAVED, /* the old contents of the write's target */
        LCL_REDUCED,
        LCL_PASSED, /* to an algorithm's skeleton */
    } role;
    struct lcl_node *node;
    struct lcl_write *write;
    unsigned value, index, phase, task;
    unsigned buffer, access;
    /* Of a reduction. */
    unsigned identity, places, known_places;
    /* Of a write whose block may be swapped: what lies around the target is copied, from the buffer
     * `old`. The settings are a count, and five for each axis. */
    unsigned old, border_rank, border_at;
};

/* How a kernel goes through its elements. */
struct lcl_form {
    unsigned width;
    bool by_rows;    /* its vectors are whole, and each lies within a row */
    bool even;       /* and starts at a multiple of the width; else a row's last overlaps */
    bool transposes; /* some operand lies along the columns of rows too long to stay in the cache */
    bool backwards;  /* its groups go from the last. It is an argument, and not in the code */
    bool fixed;      /* the strides of its terms are in the code */
    unsigned rows;   /* of a map: how many an item takes together, to share their loads */
    unsigned held;   /* of a reduction: an item's most vectors, if later phases can have them */
    /* Of a reduction: which merged axis it steps along, from the last. 0 finds every place anew. */
    unsigned stepping;
};

struct lcl_step {
    enum {
        LCL_NOTHING, /* the one result is empty */
        LCL_FILL,
        LCL_COPY,
        LCL_MAP,
        LCL_REDUCE,
        LCL_ALGORITHM,
        LCL_RESTORE,  /* the one result's node is a snapshot */
        LCL_PRESERVE, /* the one result's write would overwrite what it reads */
    } kind;
    bool wide, in_place;
    bool follows_unfused; /* it reads the result of a formula that was not worth building */
    unsigned phase_count, fold_count;
    struct lcl_step_counts {
        unsigned domains, indices, buffers, accesses, instructions, links, results, longs, words,
            offsets;
        unsigned promised; /* offsets that settling may add */
        unsigned work;
    } count;
    struct lcl_form form;
    struct lcl_division division;
    struct lcl_domain domains[LCL_MAX_DOMAINS];
    struct lcl_result results[LCL_MAX_RESULTS];
    struct lcl_buffer buffers[LCL_MAX_BUFFERS];
    uint64_t longs[LCL_MAX_INSTRUCTIONS];
    uint32_t words[LCL_MAX_INSTRUCTIONS];
    int64_t offsets[LCL_MAX_SETTINGS];
    struct lcl_instruction instructions[LCL_MAX_INSTRUCTIONS];
    uint16_t links[LCL_MAX_LINKS];
    struct lcl_index indices[LCL_MAX_INDICES];
    uint8_t twins[LCL_MAX_INDICES]; /* for each, the first index with the same strides */
    struct lcl_step_access accesses[LCL_MAX_ACCESSES];
};

#define LCL_EACH_IN(item, step, list)                                                              \
    for (__typeof__ (&(step)->list[0])(item) = (step)->list;                                       \
         (item) < (step)->list + (step)->count.list; (item)++)

/* What it does, apart from its snippet, in 40 bits. That is the same in every run of a program, as
 * an address would not be. */
static inline uint64_t lcl_instruction_code(const struct lcl_instruction *instruction) {
    uintptr_t distance = (uintptr_t)instruction->operation - (uintptr_t)lcl_operations;
    uint32_t row = instruction->operation ? (uint32_t)(distance / sizeof *lcl_operations + 1) : 0;
    return (uint64_t)row << 8 | instruction->opcode << 5 | instruction->type;
}

static inline bool lcl_needs_coordinates(const struct lcl_step_access *access) {
    return access->pattern != LCL_FLAT && access->pattern != LCL_SINGLE;
}

/* Whether its pattern gives the elements, and not only positions. */
static inline bool lcl_is_direct(const struct lcl_step_access *access) {
    return access->buffer != LCL_NONE && access->direct;
}

static inline bool lcl_is_in_runs(const struct lcl_step_access *access) {
    return lcl_is_direct(access) && (access->pattern == LCL_FLAT || access->pattern == LCL_ROWS);
}

/* The lengths of the arrays in the kernel's settings: never 0, and leaving no padding. */
static inline unsigned lcl_even_count(unsigned count) {
    return LCL_MAX(count + count % 2, 2);
}

#endif
