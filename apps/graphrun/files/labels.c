#include "files/labels.h"

#include "text.h"

#include "base/tensor.h"

#include <ctype.h>
#include <string.h>

static char *next_line(char *line)
{
    line += strcspn(line, "\r\n");
    line += *line == '\r';
    return line + (*line == '\n');
}

gr_status load_labels(const char *path, label_set *labels, gr_error *error)
{
    *labels = (label_set){0};
    GRI_TRY(gri_file_read(path, NULL, &labels->file, error));
    char *text = labels->file.data;
    size_t length = labels->file.bytes;
    if (strlen(text) < length)
        return GRI_FAIL(error, GR_INVALID, "%s: it has NUL bytes; save labels as UTF-8 text", path);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';

    char *first = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (char *line = first; *line; line = next_line(line))
        labels->count++;
    if (labels->count == 0)
        return GRI_FAIL(error, GR_INVALID, "%s: it has no labels", path);

    labels->names = new_array(labels->count, sizeof *labels->names);
    char *line = first;
    for (size_t i = 0; i < labels->count; i++) {
        char *next = next_line(line);
        line[strcspn(line, "\r\n")] = '\0';
        labels->names[i] = line;
        line = next;
    }
    return GR_OK;
}

void release_labels(label_set *labels)
{
    free(labels->names);
    gri_file_release(&labels->file);
}

bool labels_fit(const label_set *labels, const gr_tensor *scores)
{
    int axis = scores->rank - 1;
    while (axis > 0 && scores->shape[axis] == 1 && labels->count != 1)
        axis--;
    return labels->count > 0 && axis >= 0 && (size_t)scores->shape[axis] == labels->count;
}

static bool may_fit(const label_set *labels, gr_tensor scores)
{
    if (scores.rank == GR_ANY)
        return true;
    /* The last open extent may turn out to be the classes, or a 1 that does not count. */
    for (int axis = scores.rank; axis-- > 0;) {
        if (scores.shape[axis] != GR_ANY)
            continue;
        scores.shape[axis] = (int64_t)labels->count;
        if (labels_fit(labels, &scores))
            return true;
        scores.shape[axis] = 1;
    }
    return labels_fit(labels, &scores);
}

gr_status check_labels(const label_set *labels, const gr_plan *plan, gr_error *error)
{
    if (labels->count == 0)
        return GR_OK;
    gri_error_set(error, GR_INVALID, "%s: it has %zu label%s, but no output has that many classes",
                  labels->file.path, labels->count, plural(labels->count));
    gr_port port = {.size = sizeof port};
    for (int i = 0; gr_plan_output(plan, i, &port); i++) {
        if (may_fit(labels, port.tensor))
            return GR_OK;
        gri_error_append(error, "%s '%s' is %s", i == 0 ? ":" : ",", port.name,
                         gri_shape_text(&port.tensor).text);
    }
    return GR_INVALID;
}
