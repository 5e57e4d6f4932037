#include "board.h"

enum {
    UART_TX_FULL = 1,
    UART_TX_ENABLE = 1,
    BAUD_RATE = 115200,
    SYSTICK_ON_CPU_CLOCK = 5,
    RESET_REQUEST = 0x05FA0004,
};

/* board.ld gives these their addresses. */
extern volatile struct {
    uint32_t data, state, control, interrupts, divider;
} uart;
extern volatile struct {
    uint32_t control, reload, value;
} systick;
extern volatile uint32_t reset_control;
extern char stack_top[];

/* SysTick counts down. */
uint64_t board_cycles(void)
{
    return ~systick.value;
}

void board_put(char c)
{
    if (c == '\n')
        board_put('\r');
    while (uart.state & UART_TX_FULL)
        continue;
    uart.data = (unsigned char)c;
}

void board_print(const char *text)
{
    while (*text)
        board_put(*text++);
}

static void shut_down(void)
{
    for (;;)
        reset_control = RESET_REQUEST;
}

void board_reset(void)
{
    uart.divider = BOARD_CLOCK_HZ / BAUD_RATE;
    uart.control = UART_TX_ENABLE;
    systick.reload = (1U << BOARD_CYCLE_BITS) - 1;
    systick.value = 0;
    systick.control = SYSTICK_ON_CPU_CLOCK;
    main();
    shut_down();
}

__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, board_reset, shut_down, shut_down};
