/* MPS2 AN386, a Cortex-M4. The stack is lowest, so that an overflow faults. */
MEMORY {
    FLASH : ORIGIN = 0, LENGTH = 4M
    STACK : ORIGIN = 0x20000000, LENGTH = 64K
    RAM : ORIGIN = ORIGIN(STACK) + LENGTH(STACK), LENGTH = 4M - LENGTH(STACK)
}

_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_heap_end = ORIGIN(RAM) + LENGTH(RAM);
