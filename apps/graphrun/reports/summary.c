#include "reports/summary.h"

#include "elements.h"
#include "reports/classes.h"

#include "base/memory.h"
#include "base/tensor.h"

#include <math.h>

enum {
    SHOWN_VALUES = 10,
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
        exact_value value = element_at(tensor, i);
        if (isnan(value.nearest))
            continue;
        if (numbers == 0 || difference_of(value, element_at(tensor, lowest)) < 0)
            lowest = i;
        if (numbers == 0 || difference_of(value, element_at(tensor, highest)) > 0)
            highest = i;
        sum += (long double)value.nearest + value.remainder;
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

static void print_classes(const gr_tensor *scores, const label_set *labels)
{
    bool is_batch = gr_tensor_count(scores) > labels->count;
    size_t count;
    size_t *picks = pick_classes(scores, labels->count, &count);
    for (size_t i = 0; i < gri_min(count, SHOWN_ROWS); i++) {
        if (is_batch)
            printf("  %2zu:", i);
        print_line("%s%-11s  %s", is_batch ? " " : "  ",
                   element_text(scores, picks[i], DIGITS).text,
                   labels->names[picks[i] % labels->count]);
    }
    if (count > SHOWN_ROWS)
        printf("  ... and %zu more\n", count - SHOWN_ROWS);
    free(picks);
}

void print_summary(const char *name, const gr_tensor *tensor, const label_set *labels)
{
    print_line("%s: %s", name, gri_tensor_text(tensor).text);
    size_t count = gr_tensor_count(tensor);
    if (count == 0 || tensor->type == GR_POINTER)
        return;
    if (labels_fit(labels, tensor))
        print_classes(tensor, labels);
    else
        print_values(tensor, count);
}
