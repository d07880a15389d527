/* The layout of --help, which scripts/write_man_pages.py reads. */
#ifndef APP_HELP_LAYOUT_H
#define APP_HELP_LAYOUT_H

/* Ends a row, of which `written` characters are out, with `text` at `column`. */
void finish_row(int written, int column, const char *text);

/* Each of the lines ends with a newline. */
void print_indented(const char *lines);

void print_exit_statuses(void);

#endif
