/* A flat image at 1 MiB that begins with its entry point. */
SECTIONS {
    . = 0x100000;
    .text : { KEEP(*(.start)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.* .got .bss .bss.*) }
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note.*) }
}
