#include "run/mailbox.h"

#include "base/error.h"
#include "base/memory.h"

#include <uv.h>

struct gr_mailbox {
    uv_async_t bell;
    uv_mutex_t lock;
    gri_letter *first;
    gri_letter **end;
    size_t count;
};

static void take_out(gr_mailbox *mailbox, gri_letter *letter)
{
    gri_letter **link = &mailbox->first;
    while (*link != letter)
        link = &(*link)->next;
    *link = letter->next;
    if (!*link)
        mailbox->end = link;
    mailbox->count--;
    letter->is_posted = false;
}

/* libuv merges rings of the bell, so one must serve every letter. Letters that are posted meanwhile
 * ring it again, and wait until the loop's other handles have had their turn. */
static void deliver(uv_async_t *bell)
{
    gr_mailbox *mailbox = bell->data;
    uv_mutex_lock(&mailbox->lock);
    for (size_t left = mailbox->count; left > 0 && mailbox->first; left--) {
        gri_letter *letter = mailbox->first;
        take_out(mailbox, letter);
        uv_mutex_unlock(&mailbox->lock);
        letter->deliver(letter->context);
        uv_mutex_lock(&mailbox->lock);
    }
    uv_mutex_unlock(&mailbox->lock);
}

void gri_post(gri_letter *letter)
{
    gr_mailbox *mailbox = letter->mailbox;
    uv_mutex_lock(&mailbox->lock);
    if (!letter->is_posted) {
        letter->is_posted = true;
        letter->next = NULL;
        *mailbox->end = letter;
        mailbox->end = &letter->next;
        mailbox->count++;
        /* Under the lock, or the letter could be read and the mailbox destroyed first. */
        uv_async_send(&mailbox->bell);
    }
    uv_mutex_unlock(&mailbox->lock);
}

void gri_withdraw(gri_letter *letter)
{
    if (!letter->is_posted)
        return;
    uv_mutex_lock(&letter->mailbox->lock);
    if (letter->is_posted)
        take_out(letter->mailbox, letter);
    uv_mutex_unlock(&letter->mailbox->lock);
}

gr_status gr_mailbox_create(struct uv_loop_s *loop, gr_mailbox **mailbox, gr_error *error)
{
    *mailbox = NULL;
    if (!loop)
        return GRI_FAIL(error, GR_INVALID, "the loop is NULL");
    gr_mailbox *made = gri_allocate_zeroed(NULL, sizeof *made);
    if (!made)
        return GRI_NO_MEMORY(error);
    int failure = uv_mutex_init(&made->lock);
    if (!failure && (failure = uv_async_init(loop, &made->bell, deliver)))
        uv_mutex_destroy(&made->lock);
    if (failure) {
        gri_release(NULL, made);
        return GRI_FAIL(error, GR_SYSTEM, "the loop takes no mailbox: %s", uv_strerror(failure));
    }
    made->bell.data = made;
    made->end = &made->first;
    *mailbox = made;
    return GR_OK;
}

static void free_mailbox(uv_handle_t *bell)
{
    gr_mailbox *mailbox = bell->data;
    uv_mutex_destroy(&mailbox->lock);
    gri_release(NULL, mailbox);
}

void gr_mailbox_destroy(gr_mailbox *mailbox)
{
    if (!mailbox)
        return;
    uv_mutex_lock(&mailbox->lock);
    while (mailbox->first)
        take_out(mailbox, mailbox->first);
    uv_mutex_unlock(&mailbox->lock);
    uv_close((uv_handle_t *)&mailbox->bell, free_mailbox);
}
