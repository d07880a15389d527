/* --help, made from the tables of commands and flags. */
#include "help_layout.h"
#include "options.h"

enum {
    SECOND_COLUMN = 28
};

static int print_call(const char *prefix, const command *row)
{
    return printf("%sgraphrun%s%s%s%s%s", prefix, *row->name ? " " : "", row->name,
                  row->operand ? " " : "", row->operand ? row->operand : "",
                  row->many_operands ? "..." : "");
}

static void print_flag(const flag *row)
{
    int written = row->short_name ? printf("  %s, ", row->short_name) : printf("      ");
    written += printf("%s %s", row->name, row->value ? row->value : "");
    finish_row(written, SECOND_COLUMN, row->help);
}

void print_help(const command *topic)
{
    print_call("Usage: ", topic);
    printf(" [FLAG]...\n%s.\n\nFlags:\n", topic->summary);
    for (const flag *row = flags; row->name; row++)
        if (row->commands & topic->bit)
            print_flag(row);

    puts("\nExamples:");
    print_indented(topic->examples);

    if (topic == commands) {
        puts("\nOther commands, each with its own --help:");
        for (const command *row = commands + 1; row->name; row++)
            finish_row(print_call("  ", row), SECOND_COLUMN, row->summary);
    }
    print_exit_statuses();
}
