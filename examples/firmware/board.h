/* The little that the example needs of Arm's MPS3 board with the AN547 image. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define BOARD_CLOCK_HZ 32000000
#define BOARD_CYCLE_BITS 24

uint64_t board_cycles(void);
void board_put(char c);
void board_print(const char *text);

/* It sets the board up, runs main, and then asks for a reset, at which `qemu -no-reboot` exits. */
void board_reset(void);
int main(void);

#endif
