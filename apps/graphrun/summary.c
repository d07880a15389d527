#include "summary.h"

#include "elements.h"

#include "base/memory.h"
#include "base/tensor.h"

#include <math.h>

enum {
    SHOWN_VALUES = 10,
    SHOWN_CLASSES = 5,
    SHOWN_ROWS = 20,
    DIGITS = 6,
};

static void print_range(const gr_tensor *tensor, size_t count)
{
    size_t lowest = 0;
    size_t highest = 0;
    size_t numbers = 0;
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        long double value = element_at(tensor, i);
        if (isnan(value))
            continue;
        if (numbers == 0 || value < element_at(tensor, lowest))
            lowest = i;
        if (numbers == 0 || value > element_at(tensor, highest))
            highest = i;
        sum += value;
        numbers++;
    }
    if (numbers > 0)
        printf("  min %s, max %s at index %zu, mean %.*Lg\n",
               element_text(tensor, lowest, DIGITS).text,
               element_text(tensor, highest, DIGITS).text, highest, DIGITS, sum / numbers);
    if (numbers < count)
        printf("  NaN in %zu of %zu\n", count - numbers, count);
}

static void print_values(const gr_tensor *tensor, size_t count)
{
    for (size_t i = 0; i < gri_min(count, SHOWN_VALUES); i++)
        printf("%s%s", i == 0 ? "  " : " ", element_text(tensor, i, DIGITS).text);
    puts(count > SHOWN_VALUES ? " ..." : "");
    if (count > 1)
        print_range(tensor, count);
}

/* Higher scores first and NaN last; equal ones keep their order. */
static bool ranks_before(const gr_tensor *scores, size_t a, size_t b)
{
    long double first = element_at(scores, a);
    long double second = element_at(scores, b);
    if (isnan(first) || isnan(second))
        return isnan(second) && (!isnan(first) || a < b);
    return first > second || (first == second && a < b);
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

static void print_top_classes(const gr_tensor *scores, const label_set *labels)
{
    size_t best = labels->count;
    for (size_t i = 0; i < gri_min(labels->count, SHOWN_CLASSES); i++) {
        best = next_best(scores, 0, labels->count, best);
        print_line("  %-11s  %s", element_text(scores, best, DIGITS).text, labels->names[best]);
    }
}

static void print_class_of_each_row(const gr_tensor *scores, size_t rows, const label_set *labels)
{
    for (size_t row = 0; row < gri_min(rows, SHOWN_ROWS); row++) {
        size_t first = row * labels->count;
        size_t end = first + labels->count;
        size_t best = next_best(scores, first, end, end);
        print_line("  %2zu: %-11s  %s", row, element_text(scores, best, DIGITS).text,
                   labels->names[best - first]);
    }
    if (rows > SHOWN_ROWS)
        printf("  ... and %zu more\n", rows - SHOWN_ROWS);
}

void print_summary(const char *name, const gr_tensor *tensor, const label_set *labels)
{
    print_line("%s: %s", name, gri_tensor_text(tensor).text);
    size_t count = gr_tensor_count(tensor);
    if (count == 0)
        return;
    if (!labels_fit(labels, tensor))
        print_values(tensor, count);
    else if (count == labels->count)
        print_top_classes(tensor, labels);
    else
        print_class_of_each_row(tensor, count / labels->count, labels);
}
