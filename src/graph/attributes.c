#include "graph/attributes.h"

#include "base/names.h"

#include <string.h>

const gri_attribute *gri_attribute_find(const gri_attributes *attributes, const char *name)
{
    for (size_t i = 0; i < attributes->count; i++)
        if (strcmp(attributes->items[i].name, name) == 0)
            return &attributes->items[i];
    return NULL;
}

const char *gri_attribute_kind_text(gri_attribute_kind kind)
{
    static const char *const texts[] = {
        [GRI_INT] = "an integer",  [GRI_INTS] = "a list of integers",
        [GRI_FLOAT] = "a float",   [GRI_FLOATS] = "a list of floats",
        [GRI_STRING] = "a string", [GRI_STRINGS] = "a list of strings",
        [GRI_TENSOR] = "a tensor",
    };
    return texts[kind];
}

static bool can_read_as(const gri_attribute *attribute, gri_attribute_kind kind)
{
    bool wants_list = kind == GRI_INTS || kind == GRI_FLOATS || kind == GRI_STRINGS;
    return attribute->kind == kind || (attribute->count == 0 && wants_list) ||
           (attribute->kind == GRI_INT && kind == GRI_FLOAT) ||
           (attribute->kind == GRI_INTS && kind == GRI_FLOATS);
}

static const gri_attribute_rule *find_rule(const gri_attribute_rule *rules, const char *name)
{
    for (const gri_attribute_rule *rule = rules; rule && rule->name; rule++)
        if (strcmp(rule->name, name) == 0)
            return rule;
    return NULL;
}

/* Ends a message about a name that no rule has. */
static gr_status suggest_rule(const gri_attribute_rule *rules, const char *name, gr_error *error)
{
    gri_suggestion suggestion = {.typed = name};
    for (const gri_attribute_rule *rule = rules; rule && rule->name; rule++)
        gri_suggestion_offer(&suggestion, rule->name);
    gri_suggestion_append(&suggestion, error);
    return GR_INVALID;
}

static gr_status check_one(const gri_attribute *attribute, const gri_attribute_rule *rules,
                           const char *owner, gr_error *error)
{
    const gri_attribute_rule *rule = find_rule(rules, attribute->name);
    if (!rule) {
        gri_error_set(error, GR_INVALID, "%s has no attribute '%s'", owner, attribute->name);
        return suggest_rule(rules, attribute->name, error);
    }
    if (can_read_as(attribute, rule->kind))
        return GR_OK;
    return GRI_FAIL(error, GR_INVALID, "attribute '%s' is %s, but must be %s", rule->name,
                    gri_attribute_kind_text(attribute->kind), gri_attribute_kind_text(rule->kind));
}

gr_status gri_attributes_check(const gri_attributes *attributes, const gri_attribute_rule *rules,
                               const char *owner, gr_error *error)
{
    for (size_t i = 0; i < attributes->count; i++)
        GRI_TRY(check_one(&attributes->items[i], rules, owner, error));
    for (const gri_attribute_rule *rule = rules; rule && rule->name; rule++)
        if (rule->presence == GRI_REQUIRED && !gri_attribute_find(attributes, rule->name))
            return GRI_FAIL(error, GR_INVALID, "%s needs the attribute '%s', %s", owner, rule->name,
                            gri_attribute_kind_text(rule->kind));
    return GR_OK;
}

gr_status gri_attribute_check_reading(const gri_attribute_rule *rules, const char *name,
                                      gri_attribute_kind kind, gr_error *error)
{
    /* By the kind that is declared, a bit for each kind that it can be read as. */
    static const uint8_t readings[] = {
        [GRI_INT] = 1 << GRI_INT | 1 << GRI_INTS | 1 << GRI_FLOAT | 1 << GRI_FLOATS,
        [GRI_INTS] = 1 << GRI_INTS | 1 << GRI_FLOATS,
        [GRI_FLOAT] = 1 << GRI_FLOAT | 1 << GRI_FLOATS,
        [GRI_FLOATS] = 1 << GRI_FLOATS,
        [GRI_STRING] = 1 << GRI_STRING | 1 << GRI_STRINGS,
        [GRI_STRINGS] = 1 << GRI_STRINGS,
        [GRI_TENSOR] = 1 << GRI_TENSOR,
    };
    const gri_attribute_rule *rule = find_rule(rules, name);
    if (!rule) {
        gri_error_set(error, GR_INVALID, "it reads the attribute '%s', which it does not declare",
                      name);
        return suggest_rule(rules, name, error);
    }
    if (readings[rule->kind] & 1 << kind)
        return GR_OK;
    return GRI_FAIL(error, GR_INVALID, "it reads the attribute '%s' as %s, but declares it as %s",
                    name, gri_attribute_kind_text(kind), gri_attribute_kind_text(rule->kind));
}

static bool copy_lists(gri_attribute *attribute, gri_arena *arena)
{
    size_t count = attribute->count;
    if (attribute->ints &&
        !(attribute->ints = gri_arena_copy(arena, attribute->ints, count, sizeof(int64_t))))
        return false;
    if (attribute->floats &&
        !(attribute->floats = gri_arena_copy(arena, attribute->floats, count, sizeof(float))))
        return false;
    if (!attribute->strings)
        return true;
    const char **strings = GRI_NEW(arena, const char *, count);
    for (size_t i = 0; strings && i < count; i++)
        if (!(strings[i] = gri_arena_string(arena, attribute->strings[i])))
            return false;
    attribute->strings = strings;
    return strings != NULL;
}

gr_status gri_attributes_copy(const gri_attributes *attributes, gri_arena *arena,
                              gri_attributes *copy, gr_error *error)
{
    *copy = (gri_attributes){0};
    for (size_t i = 0; i < attributes->count; i++) {
        gri_attribute attribute = attributes->items[i];
        if (attribute.tensor) {
            gri_constant *constant = GRI_NEW(arena, gri_constant, 1);
            GRI_TRY(constant ? gri_constant_copy(arena, attribute.tensor, constant, error)
                             : GRI_NO_MEMORY(error));
            attribute.tensor = &constant->tensor;
        }
        attribute.name = gri_arena_string(arena, attribute.name);
        if (!attribute.name || !copy_lists(&attribute, arena) || !GRI_PUSH(arena, copy, attribute))
            return GRI_NO_MEMORY(error);
    }
    return GR_OK;
}
