/* Assembled once for each embedded file, with NAME and PATH defined; see embed.h. */
#define JOIN(name, suffix) name##suffix
#define SYMBOL(name, suffix) JOIN(name, suffix)

    .section .rodata
    .global SYMBOL(NAME, _bytes), SYMBOL(NAME, _size)
    .balign 16
SYMBOL(NAME, _bytes):
    .incbin PATH
1:  .byte 0
    .balign 8
SYMBOL(NAME, _size):
    .quad 1b - SYMBOL(NAME, _bytes)

    .section .note.GNU-stack, "", %progbits
