/* Letters, which a mailbox carries to the thread of its loop. */
#ifndef GRI_RUN_MAILBOX_H
#define GRI_RUN_MAILBOX_H

#include <graphrun/mailbox.h>

#include <stdatomic.h>

/* It lives in its sender, so that posting allocates nothing. */
typedef struct gri_letter {
    gr_mailbox *mailbox;
    void (*deliver)(void *context);
    void *context;
    atomic_bool is_posted;
    struct gri_letter *next;
} gri_letter;

/* From any thread. A letter that is in the mailbox already stays where it is. */
void gri_post(gri_letter *letter);

/* Takes the letter out, if it is in. Nothing may be posting it meanwhile. */
void gri_withdraw(gri_letter *letter);

#endif
