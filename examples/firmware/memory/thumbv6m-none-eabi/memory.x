/* micro:bit, a Cortex-M0. The stack is lowest, so that an overflow faults. */
MEMORY {
    FLASH : ORIGIN = 0, LENGTH = 256K
    STACK : ORIGIN = 0x20000000, LENGTH = 8K
    RAM : ORIGIN = ORIGIN(STACK) + LENGTH(STACK), LENGTH = 16K - LENGTH(STACK)
}

_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_heap_end = ORIGIN(RAM) + LENGTH(RAM);
