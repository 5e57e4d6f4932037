# `make` builds example.c, runs it under QEMU, and leaves what its UART sent in $(OUT)/example.log.
CPU = cortex-m55
OPTIMIZE = -Os
OUT = ../../build/firmware/$(CPU)$(OPTIMIZE)
RECORDER = ../../src/recorder

CC = arm-none-eabi-gcc
CFLAGS = -std=c99 -mcpu=$(CPU) -mthumb -mfloat-abi=soft $(OPTIMIZE) -ffreestanding -I$(RECORDER)/.. \
         -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror

$(OUT)/example.log:

# Each instruction takes 32 ns, about one cycle, so every run gives the same figures.
$(OUT)/%.log: $(OUT)/%.elf
	timeout 60 qemu-system-arm -machine mps3-an547 -icount shift=5 -no-reboot -display none \
	    -monitor none -nic user,restrict=on -serial file:$@ -kernel $<

# With no library at all, a call that the compiler slips in fails the link.
$(OUT)/%.elf: %.c board.c board.h board.ld $(OUT)/spf_recorder.o
	$(CC) $(CFLAGS) -nostdlib -T board.ld -o $@ $(filter %.c %.o,$^)

$(OUT)/spf_recorder.o: $(RECORDER)/spf_recorder.c $(RECORDER)/spf_recorder.h
	mkdir -p $(OUT)
	$(CC) $(CFLAGS) -c -o $@ $<

.SECONDARY:
.DELETE_ON_ERROR:
