/* The passes that turn a flat graph into a plan, in the order in which they run. */
#ifndef GRI_PLAN_PASSES_H
#define GRI_PLAN_PASSES_H

#include "backends/backend.h"
#include "plan/make.h"

typedef struct gri_compilation {
    const gri_venue *venue;
    const gr_node *root;
    const char *prefix;
    const gri_value *enclosing_inputs;
    gri_budget *budget;
    bool consumes_graph;
    const gri_placement *placement;
    struct gri_rehearsal *rehearsal;
    bool has_ended; /* the remaining passes are skipped */
    gr_compile_options options;
    gri_target target; /* the venue's, with what the options say */
    gri_arena *arena;  /* freed when the compilation ends */
    gr_error *error;
    gri_flat flat;
    GRI_LIST(gri_leaf *) fallen_back; /* placed where their hints do not ask */
    gri_lowering lowering;
    gr_plan *plan;
    const gri_function_step *last_function;
} gri_compilation;

/* Lists the ops that are missing, anywhere in the graph. */
gr_status gri_check_vocabulary(gri_compilation *compilation);

/* Replaces the hints of the leaves that the placement names. */
gr_status gri_apply_placement(gri_compilation *compilation);

/* Gives the leaves that follow a configuration their devices and approximations. */
gr_status gri_apply_directives(gri_compilation *compilation);

/* Finds each leaf's op, and marks the values whose elements decide shapes. */
gr_status gri_resolve_ops(gri_compilation *compilation);

/* Gives the graph's inputs their concrete shapes, and makes constants of those that are fixed. */
gr_status gri_settle_inputs(gri_compilation *compilation);

/* Checks every leaf, and gives every value its type and shape. */
gr_status gri_infer(gri_compilation *compilation);

/* Gives the graph's quantised inputs and outputs their scales and zero points. */
gr_status gri_find_port_grids(gri_compilation *compilation);

/* Moves ops on float16 to float32. */
gr_status gri_widen(gri_compilation *compilation);

/* Rewrites the leaves that are to be perforated, sampled or in half precision. */
gr_status gri_turn_knobs(gri_compilation *compilation);

/* Puts QuantizeLinear and DequantizeLinear around the leaves that a configuration has in int8. */
gr_status gri_apply_int8_knob(gri_compilation *compilation);

/* Turns float ops between DequantizeLinear and QuantizeLinear into ops on 8-bit integers. */
gr_status gri_find_integer_ops(gri_compilation *compilation);

/* Drops the leaves that no output needs, and computes those that read only constants. */
gr_status gri_fold(gri_compilation *compilation);

/* Turns what exporters spell out in several ops, such as GELU or attention, into one. */
gr_status gri_find_idioms(gri_compilation *compilation);

/* Where only one row of a result is read, has the ops before it compute just that row. */
gr_status gri_narrow_to_rows(gri_compilation *compilation);

/* Gives each leaf a back end. */
gr_status gri_place(gri_compilation *compilation);

/* Moves the leaves whose hints lead to `auto` to where it has chosen. */
gr_status gri_apply_choices(gri_compilation *compilation);

/* In a rehearsal, leaves out what cannot be run on made-up inputs. */
gr_status gri_trim_for_rehearsal(gri_compilation *compilation);

/* Merges what follows a convolution or a matrix product into its epilogue. */
gr_status gri_fuse(gri_compilation *compilation);

/* In a rehearsal that is outlined, lists the units and puts them on its site. The second follows
 * lowering. Fusion there makes no chains, and only the epilogues that the last of these allows. */
gr_status gri_make_outline(gri_compilation *compilation);
gr_status gri_find_units_of_steps(gri_compilation *compilation);
bool gri_is_outlined(const gri_compilation *compilation);
bool gri_fuses_on_every_site(const gri_compilation *compilation, const gri_leaf *leaf, int axis);

/* Warns of the leaves that run where their hints do not ask or, in strict mode, fails. */
gr_status gri_report_unmet_hints(gri_compilation *compilation);

/* Reports what a quantised model still computes in floats. */
gr_status gri_find_float_nodes(gri_compilation *compilation);

/* If the graph is consumed, finds the weights that can go before compiling ends. Lowering calls the
 * second after each leaf, with the index of the first step that it made for it. */
gr_status gri_count_original_uses(gri_compilation *compilation);
void gri_let_go_of_originals(const gri_lowering *lowering, const gri_leaf *leaf, size_t first_step);

/* Has the back ends turn the leaves into steps. */
gr_status gri_lower(gri_compilation *compilation);

/* Works out which steps each step waits for. */
gr_status gri_find_dependencies(gri_compilation *compilation);

/* Gives each buffer on a device its block there. */
gr_status gri_plan_device_memory(gri_compilation *compilation);

/* Gives each buffer its offset in the arena. */
gr_status gri_plan_memory(gri_compilation *compilation);
gr_status gri_plan_serial_memory(gri_compilation *compilation);

/* Marks the steps on devices whose ends the host has to hear of. */
gr_status gri_find_awaited_steps(gri_compilation *compilation);

/* Copies what runs need into the plan. */
gr_status gri_assemble(gri_compilation *compilation);

/* Makes the scheduler's program, unless the target is serial. */
gr_status gri_link_steps(gri_compilation *compilation);

/* Has the policy, if there is one, rank and place the program's tasks. */
gr_status gri_guide(gri_compilation *compilation);

/* ---- The kinds of leaf. */

typedef gr_status gri_leaf_function(gri_compilation *compilation, gri_leaf *leaf);

typedef struct gri_leaf_class {
    const char *label; /* what reports call it, if it has no op or function of its own */
    gri_leaf_function *infer;
    gri_leaf_function *lower;
    bool has_effects; /* it is kept even if nothing reads it */
} gri_leaf_class;

const gri_leaf_class *gri_class_of(const gri_leaf *leaf);

gri_leaf_function gri_infer_op;
gri_leaf_function gri_infer_dynamic, gri_lower_dynamic;
gri_leaf_function gri_infer_function, gri_lower_function;
gri_leaf_function gri_infer_map, gri_lower_map;
gri_leaf_function gri_infer_if, gri_lower_if;
gri_leaf_function gri_infer_extents, gri_lower_extents;
gri_leaf_function gri_infer_recall, gri_lower_recall;
gri_leaf_function gri_infer_retain, gri_lower_retain;

/* Whether an op's shape rule needs something that only a run has. */
bool gri_op_needs_the_run(const gri_leaf *leaf);

/* Checks that each in-out port of a function is its value's only reader. */
gr_status gri_check_in_out(gri_compilation *compilation, const gri_leaf *leaf);

/* One tile on the leaf's own ports, with its parameters, which must be in the plan's arena. */
gri_step gri_step_of(const gri_leaf *leaf, const char *kernel);

/* Emits the one step of a leaf that no back end lowers, and sets leaf->step. */
gr_status gri_emit_own(gri_compilation *compilation, gri_leaf *leaf, gri_step_kind kind,
                       const gri_step *step);

/* Compiles `root`, the leaf's map node or a branch of its If, into a plan that this one owns. */
gr_status gri_compile_child(gri_compilation *compilation, const gri_leaf *leaf, const gr_node *root,
                            const gri_value *inputs, gr_plan **child, gr_error *error);

/* Puts the step behind a new gate. */
gr_status gri_add_gate(gri_compilation *compilation, gri_emitted *step, const gr_tensor *initial);

/* ---- Lanes. */

/* Sets level->planned, and its ancestors'. `own` is the function whose own level it is, or NULL. */
gr_status gri_plan_level(gri_compilation *compilation, gri_level *level,
                         const gri_function_step *own);
gr_status gri_check_instance_total(const gri_level *level, gr_error *error);

/* Sets level->fixed_extents, if it can. Its extents leaf has been inferred. */
gr_status gri_fix_extents(gri_compilation *compilation, gri_level *level);

/* The instances of a level, which may be NULL, and of those around it; an extent that only a run
 * can tell counts as 1. */
uint64_t gri_known_instances(const gri_level *level);

uint32_t gri_lanes_of(const gri_leaf *leaf);

/* Into how many groups the lanes of a leaf and of its source fall alike. */
uint32_t gri_common_lanes(const gri_leaf *reader, gri_wait wait);

/* ---- What passes borrow from each other. */

bool gri_leaf_is(const gri_leaf *leaf, const char *op);
bool gri_leaf_is_among(const gri_leaf *leaf, const char *const *ops); /* they end at NULL */

bool gri_same_hint(const gri_leaf *a, const gri_leaf *b);

/* Whether the leaf is an op with one output, and its hint leads to a back end that is optimised and
 * runs whatever op a pass may put in its place. */
bool gri_may_rewrite(const gri_compilation *compilation, const gri_leaf *leaf);

/* Drops the leaves that were folded or that nothing reads, and counts each value's readers. */
void gri_prune(gri_flat *flat);

/* The fold pass, for the op leaves that `may_fold` accepts. */
gr_status gri_fold_where(gri_compilation *compilation,
                         bool (*may_fold)(const gri_compilation *compilation,
                                          const gri_leaf *leaf));

/* Computes the leaf now if it needs nothing but constants. Its outputs then have no producer. */
gr_status gri_try_folding(gri_compilation *compilation, gri_leaf *leaf);

gr_status gri_add_dependency(gri_compilation *compilation, gri_emitted *step, gri_emitted *source,
                             uint32_t groups);

/* The first back end in the leaf's hint that can run it, or NULL. */
const gri_backend *gri_hinted_backend(const gri_compilation *compilation, const gri_leaf *leaf);

/* Whether the hint of a placed leaf names that back end no later than the one that it has. */
bool gri_hint_prefers(const gri_compilation *compilation, const gri_leaf *leaf,
                      const gri_backend *backend);

/* The name is a copy in `arena`, or NULL when out of memory. */
gri_source_node gri_describe_node(gri_arena *arena, const gri_leaf *leaf);

/* Counts memory that each run takes outside its arena. */
static inline void gri_add_run_bytes(gr_plan *plan, size_t bytes, size_t times)
{
    plan->run_bytes = gri_saturating_add(plan->run_bytes, gri_saturating_multiply(bytes, times));
}

/* Puts the leaf's name before the message, if `status` is a failure. */
static inline gr_status gri_blame(const gri_compilation *compilation, const gri_leaf *leaf,
                                  gr_status status)
{
    if (status != GR_OK)
        gri_node_prefix_once(leaf->node, compilation->error);
    return status;
}

#endif
