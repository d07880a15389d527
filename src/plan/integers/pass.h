/* What the files of the integers pass share. It lists the leaves anew, in one sweep. Going forwards
 * it notes which float values are integers in disguise. At each QuantizeLinear it goes back through
 * the float ops, and adds leaves that compute the same from those integers. The float leaves stay
 * for whoever still reads them, and the fold pass drops the rest.
 *
 * A function here that gives NULL or false has either found no match, or set the pass's status. */
#ifndef GRI_PLAN_INTEGERS_PASS_H
#define GRI_PLAN_INTEGERS_PASS_H

#include "nodes/integer.h"
#include "plan/passes.h"

typedef struct gri_integer_pass {
    gri_compilation *compilation;
    gr_status status;
    size_t allowance; /* the ports that going back may still visit, which keeps the pass linear */
} gri_integer_pass;

enum {
    GRI_PER_TENSOR = -1,
    GRI_BYTE_VALUES = 256,
    GRI_TABLE_NODES = 24,
};

/* How integers stand for reals: (integer - zero point) * scale. */
typedef struct gri_grid {
    gr_type type;
    gri_value *scales;      /* constant, positive and finite */
    gri_value *zero_points; /* constant; a single one may go with many scales */
    int axis;               /* that the scales lie along, or GRI_PER_TENSOR */
} gri_grid;

/* A float value as DequantizeLinear makes it. */
typedef struct gri_dequantized {
    gri_value *integers;
    gri_grid grid;
    const gri_leaf *leaf;
} gri_dequantized;

/* A value as a function of each element of one 8-bit value. */
typedef struct gri_table {
    gri_value *source;
    float entries[GRI_BYTE_VALUES]; /* by the source's byte */
    const char *hint;
    bool is_arithmetic; /* its last ops are one that has an integer formula, and perhaps clamps */
    const gri_leaf *nodes[GRI_TABLE_NODES]; /* the first few that it stands for */
    size_t node_count;
} gri_table;

/* A call for a float value in 8 bits, on a grid with one scale. */
typedef struct gri_demand {
    gri_grid grid;
    gri_requantization result;
    gri_leaf *absorbed; /* the clamps that have been passed, and the QuantizeLinear */
    const char *hint;   /* of those clamps */
    int depth;
} gri_demand;

typedef struct gri_integer_facts {
    gri_dequantized dequantized; /* zeroed if it is not */
    const gri_table *table;
    gri_value *replacement;   /* of the output of a leaf that is left out */
    bool is_written;          /* by an in-out port, perhaps through views */
    const gri_demand *demand; /* the last that was made of it */
    gri_value *supply;        /* what met that */

    /* For the int8 knob, whose pass comes first. */
    float knob_scale;   /* of the grid that it has put the value on, or 0 */
    gri_value *rounded; /* the same value on a grid, if it is on none itself */
    size_t probe;       /* its place among the outputs, from 1; or 0 */
} gri_integer_facts;

/* ---- pass.c */

/* The fold pass, but for DequantizeLinear, whose integers may yet be wanted. */
gr_status gri_fold_before_integers(gri_compilation *compilation);

/* The 8-bit value that quantising `value` would give. */
gri_value *gri_supply(gri_integer_pass *pass, gri_value *value, const gri_demand *demand);
bool gri_remember_supply(gri_integer_pass *pass, gri_value *value, const gri_demand *demand,
                         gri_value *supply);

/* ---- grids.c */

/* The grid of a QuantizeLinear or DequantizeLinear between float32 and integers of `type`. */
bool gri_read_grid(gri_integer_pass *pass, const gri_leaf *leaf, gr_type type, gri_grid *grid);

float gri_scale_at(const gri_grid *grid, size_t channel);
int32_t gri_zero_point_at(const gri_grid *grid, size_t channel);
bool gri_same_grid(const gri_grid *a, const gri_grid *b);

/* As QuantizeLinear and DequantizeLinear compute them. The first also applies the clamp. */
int32_t gri_to_grid(const gri_demand *demand, float real);
float gri_from_grid(const gri_grid *grid, int32_t integer);

/* What is behind a float value: any integers, 8-bit ones, or 8-bit ones with one scale. */
const gri_dequantized *gri_integers_of(const gri_value *value);
const gri_dequantized *gri_bytes_of(const gri_value *value);
const gri_dequantized *gri_plain_bytes_of(const gri_value *value);

/* ---- leaves.c */

/* Whether work with the hint `own` can be done under `other`, and no hint is lost. */
bool gri_hint_yields(const char *own, const char *other);

/* Zeroed, or a copy of `from` if that is not NULL. */
void *gri_pass_allocate(gri_integer_pass *pass, const void *from, size_t bytes);
gri_integer_facts *gri_facts_of(gri_integer_pass *pass, gri_value *value);

/* Its elements are for the caller to write. */
gri_value *gri_new_constant(gri_integer_pass *pass, gr_type type, const int64_t *shape, int rank);

bool gri_list_leaf(gri_integer_pass *pass, gri_leaf *leaf);

/* A copy of `leaf` to stand at the head of a list of absorbed ones. */
gri_leaf *gri_absorb(gri_integer_pass *pass, const gri_leaf *leaf, gri_leaf *rest);

typedef struct gri_recipe {
    const gri_op *op;
    gri_value *const *inputs;
    size_t input_count;
    const void *parameters;
    gr_type type; /* of the output */
    const gr_tensor *shape;
    gri_leaf *absorbed;
} gri_recipe;

/* Lists a leaf with the name, hint and cost of `main`, and gives its one output. */
gri_value *gri_add_leaf(gri_integer_pass *pass, const gri_leaf *main, const gri_recipe *recipe);

/* A view of `value`, unless it has that shape already. It passes NULL on. */
gri_value *gri_reshaped(gri_integer_pass *pass, const gri_leaf *main, gri_value *value,
                        const gr_tensor *shape);

/* ---- The patterns. */

typedef gri_value *gri_supplier(gri_integer_pass *pass, const gri_leaf *leaf,
                                const gri_demand *demand);

gri_supplier gri_supply_product;                                        /* products.c */
gri_supplier gri_supply_binary, gri_supply_average, gri_supply_softmax; /* arithmetic.c */

/* Whether a leaf adds, multiplies or compares two values that are both dequantised bytes. */
bool gri_is_byte_arithmetic(const gri_leaf *leaf);

/* tables.c: notes the table of an elementwise leaf's output, if it has one. */
void gri_note_table(gri_integer_pass *pass, const gri_leaf *leaf);
bool gri_has_table(const gri_value *value);
bool gri_ends_in_arithmetic(const gri_value *value);
gri_value *gri_supply_by_table(gri_integer_pass *pass, gri_value *value, const gri_demand *demand);

/* For byte arithmetic whose output has a table: the Lookup that gives what `binary` would. */
gri_value *gri_tabulate_binary(gri_integer_pass *pass, const gri_leaf *leaf,
                               const gri_integer_binary *binary, const gri_demand *demand);

/* A step of its own that applies the demand's clamp to bytes on its grid, or only copies them. */
gri_value *gri_add_clamp(gri_integer_pass *pass, gri_value *bytes, const gri_demand *demand);

/* moves.c: ops that only move or pick elements. The first replaces one that reads dequantised
 * bytes, and the second serves a demand for one's output. */
bool gri_move_before_dequantizing(gri_integer_pass *pass, const gri_leaf *leaf);
gri_value *gri_supply_moved(gri_integer_pass *pass, gri_value *value, const gri_demand *demand);
bool gri_only_moves(const gri_leaf *leaf);

/* clamps.c: the second runs after the sweep, once readers have been counted. */
gri_requantization *gri_requantization_of(const gri_leaf *leaf); /* NULL if it has none */
void gri_merge_clamps(gri_integer_pass *pass);

#endif
