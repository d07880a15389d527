/* What a C fragment in the manual may use without declaring it. */
#ifndef TESTS_DOCS_CONTEXT_H
#define TESTS_DOCS_CONTEXT_H

#include <graphrun/graphrun.h>

#include <stdio.h>

extern gr_runtime *runtime;
extern gr_graph *graph; /* the example classifier */
extern gr_plan *plan;   /* compiled from it */
extern gr_run *run;     /* has finished, on `image` */
extern gr_tensor *image;
extern gr_error error; /* a failure that is left here fails the example */

/* scripts/check_docs.py makes this from the fragment. */
void example(void);

#endif
