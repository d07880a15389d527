/* --help, made from the tables of commands and flags. */
#include "flags.h"
#include "help_layout.h"
#include "options.h"

#include <stdio.h>
#include <string.h>

enum {
    SECOND_COLUMN = 24
};

static void print_flags(int scope)
{
    puts("\nFlags:");
    for (const flag *row = flags; row < flags + FLAG_COUNT; row++)
        if (row->scope & scope)
            finish_row(printf("  %3s --%s %s", strcmp(row->name, "help") == 0 ? "-h," : "",
                              row->name, row->value ? row->value : ""),
                       SECOND_COLUMN, row->help);
}

static void print_command(const usage *topic)
{
    printf("Usage: schedbench %s %s [FLAG]...\n%s.\n%s", topic->command, topic->arguments,
           topic->summary, topic->details);
    print_flags(topic->scope);
    puts("\nShapes:");
    for (const shape *row = shapes; row->name; row++)
        finish_row(printf("  %s", row->name), SECOND_COLUMN, row->summary);
    puts("\nExamples:");
    print_indented(topic->examples);
}

static void print_overview(void)
{
    puts("Usage: schedbench COMMAND [FLAG]...\n"
         "       schedbench --help | --version\n"
         "Measure graphrun's scheduler, and simulate its policies.\n\n"
         "Commands, each with its own --help:");
    for (const usage *row = usages; row->command; row++)
        finish_row(printf("  schedbench %s", row->command), SECOND_COLUMN, row->summary);
    puts("\nExamples:");
    for (const usage *row = usages; row->command; row++)
        print_indented(row->examples);
}

void print_help(const char *command)
{
    const usage *topic = find_usage(command);
    if (topic)
        print_command(topic);
    else
        print_overview();
    print_exit_statuses();
}
