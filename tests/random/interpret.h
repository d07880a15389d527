/* The serial meaning of a recipe: one node after another, one instance after another, and every
 * value in memory of its own. It uses nothing of the library. */
#ifndef TESTS_RANDOM_INTERPRET_H
#define TESTS_RANDOM_INTERPRET_H

#include "random/body.h"

/* It stands for one run or stream, and has the state of that. It aborts if out of memory. */
typedef struct interpreter interpreter;

interpreter *interpreter_create(const recipe *of);
void interpreter_destroy(interpreter *self);

/* Does the next frame, with no regard for its victim. The outputs last as long as `self`. */
void interpret(interpreter *self, frame *next, array outputs[MAX_OUTPUTS]);

#endif
