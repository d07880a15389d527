/* A mailbox brings the callbacks of runs and streams to the thread of a host's libuv loop. Make and
 * destroy it on that thread, and destroy there whatever uses it; a callback may do so. */
#ifndef GRAPHRUN_MAILBOX_H
#define GRAPHRUN_MAILBOX_H

#include <graphrun/common.h>

typedef struct gr_mailbox gr_mailbox;
struct uv_loop_s;

/* The mailbox keeps the loop running until it is destroyed. */
GR_API gr_status gr_mailbox_create(struct uv_loop_s *loop, gr_mailbox **mailbox, gr_error *error);

/* Nothing that uses it may still be in flight. Callbacks that it holds are not made, and its memory
 * is freed on the loop's next turn. */
GR_API void gr_mailbox_destroy(gr_mailbox *mailbox);

#endif
