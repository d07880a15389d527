#include "reports/classes.h"

#include "elements.h"

#include "base/memory.h"

#include <math.h>

enum {
    TOP_CLASSES = 5
};

size_t count_classes(const gr_tensor *scores, const label_set *labels)
{
    if (scores->rank == 0 || gr_tensor_count(scores) == 0)
        return 0;
    if (labels->count > 0)
        return labels_fit(labels, scores) ? labels->count : 0;
    size_t classes = 1;
    for (int axis = scores->rank > 1; axis < scores->rank; axis++) {
        if (classes > 1 && scores->shape[axis] > 1)
            return 0;
        classes *= (size_t)scores->shape[axis];
    }
    return classes;
}

static bool ranks_before(const gr_tensor *scores, size_t a, size_t b)
{
    exact_value first = element_at(scores, a);
    exact_value second = element_at(scores, b);
    if (isnan(first.nearest) || isnan(second.nearest))
        return isnan(second.nearest) && (!isnan(first.nearest) || a < b);
    double lead = difference_of(first, second);
    return lead > 0 || (lead == 0 && a < b);
}

/* Of elements [first, end), the best that ranks after `previous`; which is `end` to start with. */
static size_t next_best(const gr_tensor *scores, size_t first, size_t end, size_t previous)
{
    size_t best = end;
    for (size_t i = first; i < end; i++)
        if ((previous == end || ranks_before(scores, previous, i)) &&
            (best == end || ranks_before(scores, i, best)))
            best = i;
    return best;
}

size_t *pick_classes(const gr_tensor *scores, size_t classes, size_t *count)
{
    size_t rows = gr_tensor_count(scores) / classes;
    *count = rows == 1 ? gri_min(classes, TOP_CLASSES) : rows;
    size_t *picks = new_array(*count, sizeof *picks);
    for (size_t i = 0; i < *count; i++) {
        size_t first = rows == 1 ? 0 : i * classes;
        size_t end = first + classes;
        picks[i] = next_best(scores, first, end, rows == 1 && i > 0 ? picks[i - 1] : end);
    }
    return picks;
}
