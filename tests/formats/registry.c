/* Registries, and loading the plug-ins that are built from plugins/. */
#include "graph/registry.h"

#include "formats/sandbox.h"
#include "support/ledger.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gr_status nothing(gr_call *call)
{
    (void)call;
    return GR_OK;
}

static gr_status add(gr_registry *registry, const char *name, gr_error *error)
{
    return gr_registry_add_function(registry, &(gr_function){sizeof(gr_function), name, nothing},
                                    error);
}

static bool has(const gr_registry *registry, const char *name)
{
    return gri_names_find(&registry->functions, name) != NULL;
}

static void copy_file(const char *from, const char *to)
{
    size_t bytes;
    const char *data = read_bytes(from, &bytes);
    write_bytes(to, data, bytes);
}

TEST(a_function_is_checked_and_copied)
{
    gr_registry *registry = new_registry();
    gr_error error;
    char name[] = "blur";
    assert_ok(add(registry, name, &error), error);
    name[0] = 's';
    assert_true(has(registry, "blur") && !has(registry, "slur"));
    assert_fails(add(registry, "", &error), error, GR_INVALID, "has no name");
    assert_fails(
        gr_registry_add_function(registry, &(gr_function){sizeof(gr_function), "f"}, &error), error,
        GR_INVALID, "function 'f': its run is NULL");
    assert_fails(add(NULL, "f", &error), error, GR_INVALID, "the registry is NULL");
    assert_int_equal(registry->functions.count, 1);
}

TEST(a_name_is_registered_once)
{
    gr_registry *registry = new_registry();
    gr_error error;
    assert_ok(add(registry, "blur", &error), error);
    const void *first = gri_names_find(&registry->functions, "blur");
    assert_fails(add(registry, "blur", &error), error, GR_INVALID,
                 "a function named 'blur' is already registered");
    assert_ptr_equal(gri_names_find(&registry->functions, "blur"), first);
}

TEST(loading_a_plugin_again_under_any_path_changes_nothing)
{
    gr_registry *registry = new_registry();
    gr_error error;
    assert_ok(gr_registry_add_plugin(registry, plugin_path("sample"), &error), error);
    size_t count = registry->functions.count;
    require(symlink(plugin_path("sample"), "link.so") == 0);
    assert_ok(gr_registry_add_plugin(registry, plugin_path("sample"), &error), error);
    assert_ok(gr_registry_add_plugin(registry, "link.so", &error), error);
    assert_int_equal(registry->functions.count, count);

    gr_registry *other = new_registry();
    assert_ok(gr_registry_add_plugin(other, plugin_path("sample"), &error), error);
    assert_true(has(registry, "scale") && has(other, "scale"));
}

TEST(a_bare_name_is_a_file_in_the_current_folder)
{
    gr_registry *registry = new_registry();
    gr_error error;
    assert_fails(gr_registry_add_plugin(registry, "libm.so.6", &error), error, GR_SYSTEM,
                 "libm.so.6: cannot open it: no such file");
    copy_file(plugin_path("sample"), "plugin.so");
    assert_ok(gr_registry_add_plugin(registry, "plugin.so", &error), error);
    assert_true(has(registry, "scale"));

    require(mkdir("other", 0700) == 0 && chdir("other") == 0);
    copy_file(plugin_path("failing"), "plugin.so");
    assert_int_equal(gr_registry_add_plugin(registry, "plugin.so", NULL), GR_FAILED);
}

TEST(what_is_no_plugin_is_explained)
{
    gr_registry *registry = new_registry();
    gr_error error;
    write_text("plugin.c", "int main(void);");
    assert_fails(gr_registry_add_plugin(registry, "plugin.c", &error), error, GR_INVALID,
                 "plugin.c: cannot load it as a shared library: ");
    assert_null(strchr(error.message, '/'));
    assert_fails(gr_registry_add_plugin(registry, ".", &error), error, GR_INVALID,
                 "cannot load it");
    assert_fails(gr_registry_add_plugin(registry, plugin_path("misspelt"), &error), error,
                 GR_INVALID, "misspelt.so: it is no plug-in: it does not export gr_plugin_main");
    assert_fails(gr_registry_add_plugin(registry, plugin_path("incomplete"), &error), error,
                 GR_INVALID, "undefined symbol: absent");
    assert_fails(gr_registry_add_plugin(registry, "", &error), error, GR_INVALID, "path is empty");
    assert_fails(gr_registry_add_plugin(registry, NULL, &error), error, GR_INVALID, "path is NULL");
    assert_fails(gr_registry_add_plugin(NULL, "a.so", &error), error, GR_INVALID,
                 "registry is NULL");
}

TEST(a_plugin_that_fails_leaves_the_registry_as_it_was)
{
    gr_registry *registry = new_registry();
    gr_error error;
    assert_fails(gr_registry_add_plugin(registry, plugin_path("failing"), &error), error, GR_FAILED,
                 "failing.so: its gr_plugin_main failed with status 7, and no message");
    assert_int_equal(registry->functions.count, 0);

    assert_ok(add(registry, "f99", &error), error);
    assert_fails(gr_registry_add_plugin(registry, plugin_path("failing"), &error), error,
                 GR_INVALID,
                 "its gr_plugin_main failed: a function named 'f99' is already registered");
    assert_int_equal(registry->functions.count, 1);
    assert_true(has(registry, "f99") && !has(registry, "f0") && !has(registry, "f98"));
    assert_ok(add(registry, "f0", &error), error);
}

TEST(any_allocation_may_fail)
{
    for (size_t refused = 1;; refused++) {
        ledger books = {.refused = refused};
        gr_registry *registry;
        gr_error error;
        assert_ok(gr_registry_create(&registry, &error), error);
        registry->arena.allocator = ledger_allocator(&books);
        gr_status status = gr_registry_add_plugin(registry, plugin_path("sample"), &error);
        size_t count = registry->functions.count;
        gr_registry_destroy(registry);
        assert_int_equal(books.outstanding, 0);
        if (books.requests < refused) {
            assert_ok(status, error);
            assert_true(refused > 1);
            return;
        }
        assert_fails(status, error, GR_NO_MEMORY, "out of memory");
        assert_int_equal(count, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_function_is_checked_and_copied),
        SANDBOXED(a_name_is_registered_once),
        SANDBOXED(loading_a_plugin_again_under_any_path_changes_nothing),
        SANDBOXED(a_bare_name_is_a_file_in_the_current_folder),
        SANDBOXED(what_is_no_plugin_is_explained),
        SANDBOXED(a_plugin_that_fails_leaves_the_registry_as_it_was),
        SANDBOXED(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
