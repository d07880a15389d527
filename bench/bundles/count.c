/* Prints the SysTick ticks and the bytes of stack that one run of the bundle `net` takes. Under
 * qemu's -icount, ticks are in proportion to instructions. */
#include "net.h"

#include <stdio.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010)

enum {
    CONTROL,
    RELOAD,
    CURRENT,
    FROM_THE_CORES_CLOCK = 5,
    HAS_WRAPPED = 1 << 16,
    PAINTED_WORDS = 8192,
    PAINT = 0x5aa55aa5,
};

static NET_INPUT_0_TYPE input[NET_INPUT_0_COUNT];
static NET_OUTPUT_0_TYPE output[NET_OUTPUT_0_COUNT];
static char arena[NET_ARENA_BYTES] __attribute__((aligned(16)));

int main(void)
{
    uint32_t seed = 0;
    for (int i = 0; i < NET_INPUT_0_COUNT; i++) {
        seed = seed * 1664525 + 1013904223;
        input[i] = (NET_INPUT_0_TYPE)((int)(seed >> 24) - 128);
    }
    volatile uint32_t *stack;
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    for (int i = 1; i <= PAINTED_WORDS; i++)
        stack[-i] = PAINT;

    SYSTICK[RELOAD] = 0xFFFFFF;
    SYSTICK[CURRENT] = 0;
    SYSTICK[CONTROL] = FROM_THE_CORES_CLOCK;
    while (SYSTICK[CURRENT] == 0)
        continue;
    (void)SYSTICK[CONTROL]; /* reading it clears HAS_WRAPPED */
    uint32_t before = SYSTICK[CURRENT];
    int status = net_run(input, output, arena);
    uint32_t ticks = before - SYSTICK[CURRENT];

    int words = PAINTED_WORDS;
    while (words > 0 && stack[-words] == PAINT)
        words--;
    if (SYSTICK[CONTROL] & HAS_WRAPPED) {
        puts("the run is too long for the 24-bit counter");
        return 1;
    }
    printf("%lu %d %d\n", (unsigned long)ticks, 4 * words, NET_ARENA_BYTES);
    return status != 0;
}
