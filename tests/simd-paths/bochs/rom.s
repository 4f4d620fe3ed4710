# In place of a BIOS, 512 KiB that end at 4 GiB: the program, then 64 KiB that the CPU also sees at BASE.
# They enter 64-bit mode, turn on AVX-512, copy the program to 1 MiB and call it.
        .intel_syntax noprefix
        .set BASE, 0xf0000
        .set PROGRAM_LEN, 0x70000

        .incbin "image.bin"
        .org PROGRAM_LEN

        .code16
rom:    # Map the first 4 MiB and the last 2 MiB below 4 GiB to themselves.
        mov dword ptr [0x1000], 0x2003
        mov dword ptr [0x2000], 0x3003
        mov dword ptr [0x3000], 0x83
        mov dword ptr [0x3008], 0x200083
        mov dword ptr [0x2018], 0x4003
        mov dword ptr [0x4ff8], 0xffe00083
        mov eax, 0x1000
        mov cr3, eax
        mov eax, 0x40220                # OSXSAVE, OSFXSR, PAE
        mov cr4, eax
        mov ecx, 0xc0000080             # EFER
        rdmsr
        or eax, 0x100                   # long mode
        wrmsr
        lgdt cs:[gdt_place - rom]
        mov eax, 0x80000033             # paging, the FPU, protection
        mov cr0, eax
        .byte 0x66, 0xea                # a far jump with a 32-bit offset
        .long BASE + long_mode - rom
        .word 8

        .code64
long_mode:
        xor ecx, ecx
        xor edx, edx
        mov eax, 0xe7                   # the state of x87, SSE, AVX and AVX-512
        xsetbv
        mov esi, 0xfff80000
        mov edi, 0x100000
        mov ecx, PROGRAM_LEN
        rep movsb
        mov esp, 0x400000
        mov eax, 0x100000
        call rax

        .balign 8
gdt:    .quad 0, 0x00209b0000000000     # 64-bit code
gdt_place:
        .word 15
        .long BASE + gdt - rom

        .code16
        .org PROGRAM_LEN + 0xfff0       # where the CPU starts
        .byte 0xea
        .word 0, BASE >> 4
        .org PROGRAM_LEN + 0x10000
