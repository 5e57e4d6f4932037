#include "readers/tracedat/files.h"

#define PAGE ((size_t)4096)
#define FIELD(declaration, offset, size, sign) \
    "\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #sign ";\n"
#define FORMAT(name, id, fields)                                                          \
    "name: " name "\nID: " #id "\nformat:\n" FIELD("unsigned short common_type", 0, 2, 0) \
        FIELD("int common_pid", 4, 4, 1) "\n" fields "\nprint fmt: \"\"\n"

static const char *const formats[] = {
    FORMAT("print", 1, FIELD("unsigned long ip", 8, 8, 0) FIELD("char buf[]", 16, 0, 1)),
    FORMAT("sys_enter", 2, FIELD("long id", 8, 8, 1) FIELD("unsigned long args[2]", 16, 16, 0)),
    FORMAT("sys_exit", 3, FIELD("long id", 8, 8, 1) FIELD("long ret", 16, 8, 1)),
    FORMAT("funcgraph_entry", 4,
           FIELD("unsigned long func", 8, 8, 0) FIELD("long depth", 16, 8, 1)),
    FORMAT("funcgraph_exit", 5,
           FIELD("unsigned long func", 8, 8, 0) FIELD("long depth", 16, 8, 1)
               FIELD("u64 calltime", 24, 8, 0) FIELD("u64 rettime", 32, 8, 0)),
    FORMAT("kernel_stack", 6, FIELD("unsigned long caller[1]", 8, 8, 0)),
    FORMAT("odd", 7, FIELD("short delta", 8, 2, 1) FIELD("__data_loc char[] label", 12, 4, 1)),
    FORMAT("softirq_entry", 8, FIELD("unsigned long vec", 8, 8, 0)),
    FORMAT("softirq_exit", 9, FIELD("unsigned long vec", 8, 8, 0)),
};

static spf_buffer out;
static dat_form form;

static void put(size_t at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out.data[at + (form.is_big_endian ? size - 1 - i : i)] = (char)(value >> 8 * i);
}

/* Returns where it is. */
static size_t number(uint64_t value, size_t size)
{
    spf_buffer_printf(&out, "%*s", (int)size, "");
    put(out.length - size, value, size);
    return out.length - size;
}

static void string(const char *text)
{
    spf_buffer_add(&out, (spf_text){text, strlen(text) + 1});
}

static void block(const char *text, size_t size_size)
{
    number(strlen(text), size_size);
    spf_buffer_add(&out, spf_text_of(text));
}

static void pad_to(size_t multiple)
{
    while (out.length % multiple)
        number(0, 1);
}

/* Each comes 10 ns after the last. `words` counts the 8-byte fields that the caller adds. */
static void event(unsigned id, unsigned words)
{
    unsigned length = 2 + 2 * words;
    number(form.is_big_endian ? length << 27 | 10 : 10 << 5 | length, 4);
    number(id, 2);
    number(0, 2);
    number(7, 4);
}

static void event_of(unsigned id, const uint64_t *words, unsigned count)
{
    event(id, count);
    for (unsigned i = 0; i < count; i++)
        number(words[i], 8);
}

#define EVENT(id, ...) \
    event_of(id, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)

static void add_main_events(void)
{
    EVENT(2, 1, 3, 4);
    event(1, 2);
    number(0, 8);
    string("I|7|hi\n");
    EVENT(4, 0x1000, 0);
    EVENT(5, 0x1000, 0, 100, 107);
    EVENT(6, 0x1004, 0x2004, UINT64_MAX);
    event(7, 2);
    number((uint64_t)-2, 2);
    number(0, 2);
    number(8 << 16 | 16, 4);
    string("a\nb c d");
    EVENT(3, 1, (uint64_t)-9);
}

static void add_more_pages(size_t offset_at)
{
    put(offset_at + 8, PAGE * (1 + form.more_pages), 8);
    for (unsigned i = 0; i < form.more_pages; i++) {
        number(3000 + 1000 * i, 8);
        size_t commit = number(0, 8);
        EVENT(8, 1);
        EVENT(9, 1);
        put(commit, out.length - commit - 8, 8);
        pad_to(PAGE);
    }
}

static void add_page(bool is_instance, size_t offset_at)
{
    pad_to(PAGE);
    put(offset_at, out.length, 8);
    number(is_instance ? 2000 : 1000, 8);
    size_t commit = number(0, 8);
    if (is_instance) {
        EVENT(8, 1);
        EVENT(9, 1);
    } else {
        add_main_events();
    }
    put(commit, (out.length - commit - 8) | (is_instance ? 3ULL << 30 : 0), 8);
    number(is_instance ? 3 : 0, 8);
    pad_to(PAGE);
    if (is_instance)
        add_more_pages(offset_at);
}

static size_t open_section(unsigned id)
{
    number(id, 2);
    number(0, 6);
    return number(0, 8);
}

static void close_sized(size_t size_at, size_t size_size)
{
    put(size_at, out.length - size_at - size_size, size_size);
}

static void add_header_part(unsigned part)
{
    if (part == 0) {
        string("header_page");
        block(FIELD("u64 timestamp", 0, 8, 0) FIELD("local_t commit", 8, 8, 1)
                  FIELD("int overwrite", 8, 1, 1) FIELD("char data", 16, 4080, 1),
              8);
        string("header_event");
        block("-", 8);
    } else if (part == 1) {
        number(0, 4);
    } else if (part == 2) {
        number(1, 4);
        string("test");
        number(SPF_COUNT(formats), 4);
        for (size_t i = 0; i < SPF_COUNT(formats); i++)
            block(formats[i], 8);
    } else {
        static const char *const lists[] = {"1000 T inner\n2000 T outer\n3000 T last\n", "",
                                            "7 worker\n"};
        block(lists[part - 3], part == 5 ? 8 : 4);
    }
}

static void text_option(unsigned id, const char *text)
{
    number(id, 2);
    number(strlen(text) + 1, 4);
    string(text);
}

static size_t number_option(unsigned id, uint64_t value, size_t size)
{
    number(id, 2);
    number(size, 4);
    return number(value, size);
}

static void add_common_options(void)
{
    text_option(5, "Linux host 5.10.0 x86_64");
    text_option(7, "5000");
    if (form.has_gpuvis_option)
        text_option(8, "7 7\n8 7\n");
}

static void add_v6_buffer(bool is_instance)
{
    string("flyrecord");
    size_t offset_at = number(0, 8);
    number(PAGE, 8);
    add_page(is_instance, offset_at);
}

static void add_v6(void)
{
    for (unsigned part = 0; part < 6; part++)
        add_header_part(part);
    number(1, 4);
    string("options  ");
    add_common_options();
    number(3, 2);
    number(8 + sizeof "extra", 4);
    size_t instance_at = number(0, 8);
    string("extra");
    number(0, 2);
    add_v6_buffer(false);
    put(instance_at, out.length, 8);
    add_v6_buffer(true);
}

static void add_v7(void)
{
    string("none");
    string("");
    number(out.length + 8, 8);
    size_t options = open_section(0);
    size_t parts[6];
    size_t buffers[2][2];
    for (unsigned part = 0; part < 6; part++)
        parts[part] = number_option(16 + part, 0, 8);
    add_common_options();
    number_option(8, 1, 4);
    for (int i = 0; i < 2; i++) {
        number(3, 2);
        size_t size_at = number(0, 4);
        buffers[i][0] = number(0, 8);
        string(i ? "extra" : "");
        string(form.counts_ticks ? "x86-tsc" : "local");
        number(PAGE, 4);
        number(1, 4);
        number(0, 4);
        buffers[i][1] = number(0, 8);
        number(PAGE, 8);
        close_sized(size_at, 4);
    }
    number_option(0, 0, 8);
    close_sized(options, 8);
    for (unsigned part = 0; part < 8; part++) {
        put(part < 6 ? parts[part] : buffers[part - 6][0], out.length, 8);
        size_t size_at = open_section(part < 6 ? 16 + part : 3);
        if (part < 6)
            add_header_part(part);
        else
            add_page(part == 7, buffers[part - 6][1]);
        close_sized(size_at, 8);
    }
}

const char *write_dat(const char *name, dat_form wanted)
{
    form = wanted;
    string(format("\x17\x08\x44tracing%d", form.version));
    number(form.is_big_endian, 1);
    number(8, 1);
    number(PAGE, 4);
    if (form.version == 6)
        add_v6();
    else
        add_v7();
    const char *path = write_scratch(name, spf_buffer_text(&out));
    spf_buffer_free(&out);
    return path;
}
