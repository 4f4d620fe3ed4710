/* MPS2 AN386. QEMU loads every section where it runs, so nothing is copied at the start. */
ENTRY(start)
SECTIONS {
    .text 0 : { LONG(0x20080000) LONG(start) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data 0x20080000 : { *(.data .data.* .bss .bss.*) }
    /DISCARD/ : { *(.ARM.exidx .ARM.exidx.*) }
}
