#include "readers/perfetto/shapes.h"

#include "base/scan.h"
#include "base/utf8.h"
#include "readers/perfetto/wire.h"

#define DEEPEST 100 /* protobuf's own parsers refuse more */

/* These shapes follow Perfetto v58. */
static const char opaque_events[] =
    "38(1 2) 39(1 2) 40(1) 60(1) 61(1) 62(1) 63(1) 64(1) 65(1) 66(1) 68(3 5) 69(3) "
    "70(3 5) 71(4 5 7) 72(3) 73(3 5) 74(3 5) 75(3) 88(2) 115(4 5) 116(4 5) 117(5) "
    "118(4 5) 119(4 5) 120(6) 122(4 5) 123(1) 124(5 6) 128(7) 129(5 6) 130(4 5) 131(4"
    " 5) 133(2) 241(1) 242(1) 268(5) 272(3) 284(1 3) 285(1 4) 286(1 4) 287(1 3) "
    "289(3) 290(3) 294(3) 295(3) 314(1) 315(1) 316(2 4) 317(2 4) 318(2 4) 319(2 4) "
    "354(1) 360(2) 361(2) 365(10) 373(1) 374(2) 390(7) 402(1) 406(1 6) 407(1) 408(1) "
    "432(2 6) 434(2 6) 436(1 4) 454(3) 455(2) 457(6) 458(3) 460(2) 461(5) 462(3) "
    "465(3) 466(6) 468(5) 469(5) 487(12 19) 489(1) 490(2 4) 502(1) 503(1) 504(1 2 3 "
    "4) 505(1 2) 543(1) 544(1) 545(1) 561(1) 562(1) 563(6) 564(1) 565(1) 566(3) "
    "567(1) 568(1) 569(1) 570(1) 572(1) 573(1) 574(4) 575(4) 576(1) 593(1 4) 594(1 4)"
    " 596(3 4) 600(3 4) 603(2) 604(1 3)";

static const char *shape_of_packet_field(uint32_t number)
{
    switch (number) {
    case 127: /* android aflags */
        return "1(1 2 3 4 5 6) 2";
    case PB_TRACE_PACKET_ANDROID_ENERGY_ESTIMATION_BREAKDOWN:
        return "1(1(3 4))";
    case PB_TRACE_PACKET_ANDROID_GAME_INTERVENTION_LIST:
        return "1(1)";
    case PB_TRACE_PACKET_ANDROID_SYSTEM_PROPERTY:
        return "1(1 2)";
    case 131: /* art process metadata */
        return "3 4 8(1(1 2)) 9";
    case PB_TRACE_PACKET_CHROME_BENCHMARK_METADATA:
        return "3 4 5 6 7";
    case PB_TRACE_PACKET_CHROME_EVENTS:
        return "1(1 7 10 14(1 6 8 10(2 3^ 4^ 8))) 2(1 2 5) 3(1) 4 5(2)";
    case PB_TRACE_PACKET_CHROME_METADATA:
        return "3 5 6 8";
    case PB_TRACE_PACKET_CHROME_TRIGGER:
        return "1";
    case 113: /* clone snapshot trigger */
        return "1 2";
    case 134: /* concurrent session event */
        return "2";
    case PB_TRACE_PACKET_CPU_INFO:
        return "1(1)";
    case PB_TRACE_PACKET_DEOBFUSCATION_MAPPING:
        return "1 3(1 2 3(1 2) 4(1 2))";
    case PB_TRACE_PACKET_ENTITY_STATE_RESIDENCY:
        return "1(3 4)";
    case PB_TRACE_PACKET_ETW_EVENTS:
        return "2(7(7) 8(8) 13(1) 14(7))";
    case PB_TRACE_PACKET_EXTENSION_DESCRIPTOR:
        return "1(1(1 2 3 4(1 2(1 2 6 7 8(999(2(1) 3 8))) 3^ 4(1 2(1) 5) 6(1 2 6 7 8(999(2(1) 3 "
               "8))) 8(1) 10) 5(1 2(1) 5) 7(1 2 6 7 8(999(2(1) 3 8))))) 3";
    case 900: /* for testing */
        return "1 5(1 2^ 4 7(6 8(2 3^ 4^ 8) 9 10 11^ 12^ 16)) 6(1) 7(1)";
    case PB_TRACE_PACKET_FTRACE_STATS:
        return "5 6 7 13";
    case PB_TRACE_PACKET_GENERIC_KERNEL_PROCESS_TREE:
        return "1(3) 2(3)";
    case PB_TRACE_PACKET_GENERIC_KERNEL_TASK_RENAME_EVENT:
    case PB_TRACE_PACKET_GENERIC_KERNEL_TASK_STATE_EVENT:
        return "2";
    case PB_TRACE_PACKET_GPU_INFO:
        return "1(1 2 3 4 6(1 2) 7)";
    case PB_TRACE_PACKET_GPU_LOG:
        return "2 3";
    case PB_TRACE_PACKET_GPU_RENDER_STAGE_EVENT:
        return "6(1 2) 7(2(1 2) 3(1 2)) 17 21(3(2 6))";
    case PB_TRACE_PACKET_GRAPHICS_FRAME_EVENT:
        return "1(3)";
    case PB_TRACE_PACKET_INODE_FILE_MAP:
        return "2 3(2)";
    case PB_TRACE_PACKET_INTERNED_DATA:
        return "1(2) 2(2) 3(2) 4(2 3) 6(8) 20(2) 24(2 3) 25(2) 27(2) 34(3) 47(2(1(2 3) 2(3 4) "
               "6(2 3))) 50(2 4 6) 51(2 3)";
    case PB_TRACE_PACKET_INTERRUPT_INFO:
        return "1(2)";
    case PB_TRACE_PACKET_JOURNALD_EVENT:
        return "6 7 8 9 10 11 12";
    case PB_TRACE_PACKET_KERNEL_WAKELOCK_DATA:
        return "1(2)";
    case PB_TRACE_PACKET_MEMORY_TRACKER_SNAPSHOT:
        return "3(2(2 5(1 4)))";
    case PB_TRACE_PACKET_MODULE_SYMBOLS:
        return "1 2 3(2(1 2))";
    case PB_TRACE_PACKET_PACKAGES_LIST:
        return "1(1)";
    case PB_TRACE_PACKET_PERFETTO_METATRACE:
        return "7(1 2) 8 9 10(2)";
    case PB_TRACE_PACKET_POWER_RAILS:
        return "1(2 3)";
    case PB_TRACE_PACKET_PROFILE_PACKET:
        return "2(8) 5(11)";
    case PB_TRACE_PACKET_SMAPS_PACKET:
        return "2(1 5 8 9) 3(1)";
    case PB_TRACE_PACKET_STACK_SAMPLE:
        return "5(1(1 2)) 7 9(2 4 6) 12(2 4 6)";
    case PB_TRACE_PACKET_SYS_STATS:
        return "10(1) 12(1 2) 13(1) 15(1 3) 16(2(1)) 18(1)";
    case PB_TRACE_PACKET_SYSTEM_INFO:
        return "1(1 2 3 4) 2 4 9 10 11 12 13 14 15 17";
    case PB_TRACE_PACKET_TRACE_CONFIG:
        return "1(7) 2(1(1 11 100(1 2 3 18 20 21 22(1(1 3(1 2))) 25 28 30(1) 36(1) 37) 101(1 5) "
               "102(5 6(1 2)) 105(2 7 20 26 27) 107(4) 108(5(3(1) 6 7) 6) 109(1 3) 110(1 6 7 "
               "8(3(1 4))) 111(5 7 15(3(1 2) 5(5) 10) 16(1(2 4)) 18 19(2(1 2) 3(5) 4) 22) 113(1 "
               "2 3 4) 115(1) 116(1) 117(3(4)) 118(2) 124(3) 125(2 3 4 5 6 7) 126(1(1)) 128(2(2 "
               "3)) 133(3) 134(1(1)) 136(1) 138(1) 141(2 3) 1000 1001(6(13))) 2 3 4) 6(1) 17(2(1"
               " 2)) 18 22 25(1 2) 29 33(3(1(2 3 4)) 5(1(2 3 4))) 34(1 2) 38 39(1) 48(1(1 3))";
    case PB_TRACE_PACKET_TRACE_PACKET_DEFAULTS:
        return "12(1(3(1 2) 5(5) 10) 4(2(1 2) 3(5) 4)) 100(1 2(2 4 6) 3(2 4 6))";
    case PB_TRACE_PACKET_TRANSLATION_TABLE:
        return "1(1(2)) 2(1(2)) 3(1(2) 2(2)) 4(1(1 2)) 5(1(1 2)) 6(1(2))";
    case PB_TRACE_PACKET_TRIGGER:
        return "1 2";
    case PB_TRACE_PACKET_UI_STATE:
        return "3(2)";
    case PB_TRACE_PACKET_USER_LIST:
        return "1(1)";
    case PB_TRACE_PACKET_V8_INTERNAL_CODE:
        return "3";
    case PB_TRACE_PACKET_V8_WASM_CODE:
        return "4";
    case PB_TRACE_PACKET_VULKAN_API_EVENT:
        return "1(5)";
    default:
        return NULL;
    }
}

/* What follows the field's number in the shape, or NULL if it is not listed. */
static const char *find_field(const char *shape, uint32_t number)
{
    while (spf_is_digit(*shape)) {
        uint32_t listed = 0;
        while (spf_is_digit(*shape))
            listed = listed * 10 + (uint32_t)(*shape++ - '0');
        if (listed >= number)
            return listed == number ? shape : NULL;
        for (int depth = 0; *shape && (depth || (*shape != ' ' && *shape != ')')); shape++)
            depth += (*shape == '(') - (*shape == ')');
        shape += *shape == ' ';
    }
    return NULL;
}

const char *spf_shape_of_opaque_event(uint32_t number)
{
    const char *found = find_field(opaque_events, number);
    return found ? found + 1 : NULL;
}

static void mend_string(spf_text text)
{
    for (size_t good; (good = spf_utf8_valid_length(text)) < text.length;) {
        ((char *)text.data)[good] = '?';
        text = spf_text_after(text, good + 1);
    }
}

static void mend_message(spf_text message, const char *shape, unsigned depth)
{
    spf_fields fields = spf_fields_of(message);
    spf_field field;
    while (depth < DEEPEST && spf_next_field(&fields, &field)) {
        const char *found =
            spf_field_has_bytes(&field) ? find_field(shape, spf_field_number(&field)) : NULL;
        if (found && (*found == '(' || *found == '^'))
            mend_message(spf_field_text(&field), *found == '(' ? found + 1 : shape, depth + 1);
        else if (found)
            mend_string(spf_field_text(&field));
    }
}

/* With room after it, as the cursor looks ahead. Empty on failure. */
static spf_text padded_tail(spf_buffer *buffer, size_t length)
{
    char *end = spf_buffer_reserve(buffer, SPF_SCAN_PADDING);
    if (buffer->failed)
        return SPF_TEXT("");
    memset(end, 0, SPF_SCAN_PADDING);
    return (spf_text){end - length, length};
}

void spf_mend_strings(spf_buffer *buffer, size_t length, const char *shape)
{
    mend_message(padded_tail(buffer, length), shape, 0);
}

void spf_mend_packet_strings(spf_buffer *packet)
{
    spf_fields fields = spf_fields_of(padded_tail(packet, packet->length));
    spf_field field;
    while (spf_next_field(&fields, &field)) {
        const char *shape = shape_of_packet_field(spf_field_number(&field));
        if (shape && spf_field_has_bytes(&field))
            mend_message(spf_field_text(&field), shape, 0);
    }
}
