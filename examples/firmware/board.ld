/* Arm's MPS3 board with the AN547 image: a Cortex-M55. */
MEMORY
{
    ITCM (rx) : ORIGIN = 0x00000000, LENGTH = 512K
    DTCM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}

/* The loader fills both memories, so nothing is copied or cleared at reset. */
SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > ITCM
    .data : { *(.data*) *(.bss*) *(COMMON) } > DTCM
}

ENTRY(board_reset)
stack_top = ORIGIN(DTCM) + LENGTH(DTCM);
uart = 0x59303000;
systick = 0xE000E010;
reset_control = 0xE000ED0C;
