/* Kernels in which a team of work-items takes a line. */

float neutral(int operation)
{
    switch (operation) {
    case GRI_CL_MUL:
        return 1;
    case GRI_CL_MAX:
    case GRI_CL_RAISE:
        return -INFINITY;
    case GRI_CL_MIN:
        return INFINITY;
    default:
        return 0;
    }
}

KERNEL reduce(constant gri_cl_reduction *given, source input, destination output)
{
    local float values[GROUP];
    member self = join(&given->teams);
    int operation = given->operation;
    int first = self.end ? locate(&given->kept, self.line).s0 : 0;
    float result = neutral(operation);
    for (int i = self.lane; i < self.end; i += given->teams.lanes)
        result = fold(operation, result, input[first + locate(&given->folded, i).s0]);
    result = fold_team(&given->teams, self, operation, result, values);
    if (self.end && self.lane == 0)
        output[self.line] = operation == GRI_CL_MEAN ? result / self.end : result;
}

/* An infinite maximum less itself counts as 0, so that its holders share the whole weight. */
float log_weight(float x, float maximum)
{
    return x == maximum ? 0 : x - maximum;
}

KERNEL softmax(constant gri_cl_softmax *given, source input, destination output)
{
    local float values[GROUP];
    member self = join(&given->teams);
    int lanes = given->teams.lanes;
    int stride = given->stride;
    int first = self.line / stride * stride * self.end + self.line % stride;

    float maximum = -INFINITY;
    for (int i = self.lane; i < self.end; i += lanes)
        maximum = fold(GRI_CL_RAISE, maximum, input[first + i * stride]);
    maximum = fold_team(&given->teams, self, GRI_CL_RAISE, maximum, values);

    float total = 0;
    for (int i = self.lane; i < self.end; i += lanes)
        total += exp(log_weight(input[first + i * stride], maximum));
    total = fold_team(&given->teams, self, GRI_CL_ADD, total, values);

    float log_total = log(total);
    for (int i = self.lane; i < self.end; i += lanes) {
        float x = log_weight(input[first + i * stride], maximum);
        output[first + i * stride] = given->gives_logarithm ? x - log_total : exp(x) / total;
    }
}

/* Centring works on differences from the line's first element. They are nearly exact where the
 * mean is large beside the deviation, and a sum of the elements themselves would not be. */
KERNEL normalise(constant gri_cl_norm *given, source input, source scale, source bias,
                 destination output)
{
    local float values[GROUP];
    member self = join(&given->teams);
    int lanes = given->teams.lanes;
    int first = self.line * self.end;
    float origin = given->is_centred ? input[first] : 0;

    float sum = 0;
    for (int i = self.lane; given->is_centred && i < self.end; i += lanes)
        sum += input[first + i] - origin;
    float mean = fold_team(&given->teams, self, GRI_CL_ADD, sum, values) / given->teams.length;

    float squares = 0;
    for (int i = self.lane; i < self.end; i += lanes) {
        float deviation = input[first + i] - origin - mean;
        squares += deviation * deviation;
    }
    squares = fold_team(&given->teams, self, GRI_CL_ADD, squares, values);

    float inverse = rsqrt(squares / given->teams.length + given->epsilon);
    for (int i = self.lane; i < self.end; i += lanes) {
        int2 at = locate(&given->coefficients, first + i);
        float y = (input[first + i] - origin - mean) * inverse * scale[at.s0];
        output[first + i] = activate(&given->activation, bias ? y + bias[at.s1] : y);
    }
}
