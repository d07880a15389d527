#include "help_layout.h"

#include <stdio.h>
#include <string.h>

void finish_row(int written, int column, const char *text)
{
    printf("%*s%s\n", written < column ? column - written : 1, "", text);
}

void print_indented(const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n") + 1;
        printf("  %.*s", length, lines);
        lines += length;
    }
}

void print_exit_statuses(void)
{
    puts("\nThe exit status is 0, 1 for a failure, or 2 for a wrong call.");
}
