/* Finding the files that loading a graph reads, which the library does not list. Faults in them are
 * left for loading to report. */
#include "file_guard.h"
#include "file_paths.h"
#include "text.h"

#include "formats/signature.h"

#include <cJSON.h>

static const char named_role[] = "a file that the graph names";

static bool is_json_file(const char *path)
{
    char start[4096];
    read_start(path, start, sizeof start);
    gri_file file = {.path = path, .data = start, .bytes = strlen(start)};
    return gri_signature_of(&file).format == GRI_JSON_FORMAT;
}

static void guard_member(file_guard *guard, const char *path, const cJSON *member, bool is_input)
{
    bool is_model = strcmp(member->string, "model") == 0;
    if (!is_model && strcmp(member->string, "file") != 0)
        return;
    gri_arena arena = {0};
    const char *named = allocated(gri_path_beside(&arena, path, member->valuestring));
    if (is_model)
        guard_graph(guard, named, named_role);
    else if (is_input)
        guard_input(guard, named);
    else
        guard_file(guard, named, named_role);
    gri_arena_free(&arena);
}

/* At any depth. `path` is the file that `item` is from. */
static void guard_members(file_guard *guard, const char *path, const cJSON *item, bool is_input)
{
    if (item->string && cJSON_IsString(item))
        guard_member(guard, path, item, is_input);
    for (const cJSON *child = item->child; child; child = child->next)
        guard_members(guard, path, child, is_input);
}

static void guard_named_files(file_guard *guard, const char *path)
{
    gri_file file;
    if (gri_file_read(path, NULL, &file, NULL) != GR_OK)
        return;
    cJSON *document = cJSON_ParseWithLength(file.data, file.bytes);
    gri_file_release(&file);
    for (const cJSON *part = document ? document->child : NULL; part; part = part->next)
        guard_members(guard, path, part, part->string && strcmp(part->string, "inputs") == 0);
    cJSON_Delete(document);
}

/* Only by the names that exporters give it: to find any other, the model would be read twice. */
static void guard_external_data(file_guard *guard, const char *path)
{
    static const char *const endings[] = {".data", "_data"};
    for (size_t i = 0; i < GRI_COUNT(endings); i++) {
        char *beside = format_text("%s%s", path, endings[i]);
        if (!is_folder(beside))
            guard_file(guard, beside, "a model's weights");
        free(beside);
    }
}

void guard_graph(file_guard *guard, const char *path, const char *role)
{
    if (!guard_file(guard, path, role))
        return;
    if (is_json_file(path))
        guard_named_files(guard, path);
    else
        guard_external_data(guard, path);
}
