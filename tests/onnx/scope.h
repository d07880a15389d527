/* Which cases of ONNX's suite graphrun promises to pass. The answer comes from the model's file and
 * the lists in scope.c, never from the library, so a lost op cannot take its cases with it. */
#ifndef TESTS_ONNX_SCOPE_H
#define TESTS_ONNX_SCOPE_H

/* Of several reasons, a model has the last. */
typedef enum scope {
    IN_SCOPE,
    TRAINING,
    OTHER_TYPE, /* strings, sequences, optionals, complex, bfloat16, or a narrower number */
    OTHER_OP,
    SCOPE_COUNT,
} scope;

scope scope_of_model(const char *path);

#endif
