#include "readers/tracedat/render.h"

#include "base/number.h"

/* Every record starts with its event's id, two bytes of flags, and the tid. */
#define COMMON_SIZE 8
#define TID_OFFSET 4

typedef enum value_form {
    AS_UNSIGNED,
    AS_SIGNED,
    AS_HEX,
    AS_SYMBOL,
    AS_CHARACTERS,
    AS_FRAMES,
} value_form;

typedef struct field_plan {
    spf_text key; /* empty for a marker's bare text */
    size_t offset;
    size_t size;      /* 0 for the rest of the record */
    size_t item_size; /* 0 unless it is an array */
    bool is_dynamic;
    bool is_relative;
    value_form form;
} field_plan;

typedef struct spf_event_plan {
    spf_text name;
    bool is_printed; /* only its own format gives it meaning */
    size_t field_count;
    field_plan fields[];
} event_plan;

/* The fields that have a meaning, where the kernel prints them under another key or in hex. */
static const struct {
    char event[24];
    char field[16];
    char key[16];
    value_form form;
} respellings[] = {
    {"binder_transaction", "debug_id", "transaction", AS_SIGNED},
    {"binder_transaction", "target_node", "dest_node", AS_SIGNED},
    {"binder_transaction", "to_proc", "dest_proc", AS_SIGNED},
    {"binder_transaction", "to_thread", "dest_thread", AS_SIGNED},
    {"binder_transaction", "code", "code", AS_HEX},
    {"binder_transaction", "flags", "flags", AS_HEX},
    {"binder_return", "cmd", "cmd", AS_HEX},
    {"task_newtask", "clone_flags", "clone_flags", AS_HEX},
    {"sched_blocked_reason", "io_wait", "iowait", AS_UNSIGNED},
    {"kernel_stack", "caller", "frames", AS_FRAMES},
    {"user_stack", "caller", "frames", AS_FRAMES},
};

static bool is_one_of(const char *name, const char *spaced_list)
{
    for (spf_text list = spf_text_of(spaced_list); list.length;)
        if (spf_text_equals(spf_take_word(&list), spf_text_of(name)))
            return true;
    return false;
}

static value_form form_of(const spf_renderer *self, const struct tep_format_field *field)
{
    bool is_array = (field->flags & TEP_FIELD_IS_ARRAY) || field->size == 0;
    if (is_array && strstr(field->type, "char"))
        return AS_CHARACTERS;
    if (!is_array && (unsigned)field->size >= self->long_size &&
        is_one_of(field->name, "func function ip parent_ip caller call_site retaddr __probe_ip"))
        return AS_SYMBOL;
    if (field->flags & TEP_FIELD_IS_POINTER)
        return AS_HEX;
    return field->flags & TEP_FIELD_IS_SIGNED ? AS_SIGNED : AS_UNSIGNED;
}

static field_plan plan_field(const spf_renderer *self, const struct tep_format_field *field)
{
    field_plan plan = {.key = spf_text_of(field->name),
                       .offset = (unsigned)field->offset,
                       .size = (unsigned)field->size,
                       .is_dynamic = field->flags & TEP_FIELD_IS_DYNAMIC,
                       .is_relative = field->flags & TEP_FIELD_IS_RELATIVE,
                       .form = form_of(self, field)};
    if ((field->flags & TEP_FIELD_IS_ARRAY) || !plan.size || plan.size > 8)
        plan.item_size = field->elementsize - 1 < 8 ? field->elementsize : 1;
    for (size_t i = 0; i < SPF_COUNT(respellings); i++) {
        if (spf_starts_with(spf_text_of(field->event->name), spf_text_of(respellings[i].event)) &&
            strcmp(field->name, respellings[i].field) == 0) {
            plan.key = spf_text_of(respellings[i].key);
            plan.form = respellings[i].form;
        }
    }
    return plan;
}

static bool is_shown(const struct tep_format_field *field)
{
    if (strcmp(field->event->name, "print") == 0)
        return strcmp(field->name, "buf") == 0;
    if (is_one_of(field->event->name, "kernel_stack user_stack"))
        return strcmp(field->name, "caller") == 0;
    return !is_one_of(field->name, "__syscall_nr");
}

static event_plan *make_plan(const spf_renderer *self, const struct tep_event *event)
{
    size_t room = (size_t)event->format.nr_fields;
    event_plan *plan = calloc(1, sizeof *plan + (room + 1) * sizeof(field_plan));
    if (!plan)
        return NULL;
    plan->name = spf_text_of(event->name);
    plan->is_printed = is_one_of(event->name, "bprint bputs 0") ||
                       spf_ends_with(plan->name, SPF_TEXT("tracing_mark_write"));
    for (const struct tep_format_field *field = event->format.fields; field; field = field->next)
        if (is_shown(field) && plan->field_count < room)
            plan->fields[plan->field_count++] = plan_field(self, field);
    if (strcmp(event->name, "print") == 0) {
        plan->name = SPF_TEXT("tracing_mark_write");
        plan->fields[0].key = SPF_TEXT("");
    }
    return plan;
}

static const event_plan *plan_of(spf_renderer *self, size_t id)
{
    if (id < self->plans.count && self->plans.items[id])
        return self->plans.items[id];
    const struct tep_event *event = self->library->tep_find_event(self->tep, (int)id);
    if (!event)
        return NULL;
    if (SPF_EXTEND(self->plans, id + 1) && (self->plans.items[id] = make_plan(self, event)))
        return self->plans.items[id];
    self->out.failed = true;
    return NULL;
}

/* The size is from 1 to 8. */
static inline uint64_t number_at(const spf_renderer *self, const char *at, size_t size)
{
    uint64_t value = 0;
    if (!self->is_big_endian && size == 8) {
        memcpy(&value, at, sizeof value);
        return le64toh(value);
    }
    if (!self->is_big_endian && size == 4) {
        uint32_t word;
        memcpy(&word, at, sizeof word);
        return le32toh(word);
    }
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (uint8_t)at[self->is_big_endian ? i : size - 1 - i];
    return value;
}

/* A line break would end the event. */
static void add_line_text(spf_buffer *out, spf_text text)
{
    size_t start = out->length;
    spf_buffer_add(out, text);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == '\n' || out->data[i] == '\r')
            out->data[i] = ' ';
}

enum {
    TASK_WORD,
    SYMBOL_WORD
};

/* The library searches for these, and the same few fill most lines. */
static spf_text word_for(spf_renderer *self, unsigned kind, uint64_t number)
{
    uint64_t place = spf_map_get(&self->words_by_number, kind, number);
    if (!place) {
        size_t start = self->words.length;
        const char *name = kind == TASK_WORD
                               ? self->library->tep_data_comm_from_pid(self->tep, (int)number)
                               : self->library->tep_find_function(self->tep, number);
        if (name)
            add_line_text(&self->words, (spf_text){name, strnlen(name, 1000)});
        if (kind == TASK_WORD)
            spf_buffer_printf(&self->words, "-%d [", (int)number);
        else if (!name || !*name)
            spf_buffer_printf(&self->words, "0x%llx", (unsigned long long)number);
        place = (uint64_t)start << 16 | (self->words.length - start);
        self->out.failed |=
            self->words.failed || !spf_map_set(&self->words_by_number, kind, number, place);
    }
    return self->out.failed ? SPF_TEXT("")
                            : (spf_text){self->words.data + (place >> 16), place & 0xFFFF};
}

static void add_number(spf_renderer *self, value_form form, spf_text bytes)
{
    uint64_t value = number_at(self, bytes.data, bytes.length);
    uint64_t sign = (uint64_t)1 << (8 * bytes.length - 1);
    char *at = spf_buffer_reserve(&self->out, SPF_NUMBER_ROOM);
    if (form == AS_SYMBOL)
        spf_buffer_add(&self->out, word_for(self, SYMBOL_WORD, value));
    else if (at)
        spf_buffer_advance(&self->out, form == AS_HEX ? spf_put_hex(at, value)
                                       : form == AS_SIGNED
                                           ? spf_put_int(at, (int64_t)((value ^ sign) - sign))
                                           : spf_put_uint(at, value));
}

static void add_list(spf_renderer *self, value_form form, spf_text bytes, size_t item_size)
{
    spf_buffer_add_char(&self->out, '[');
    for (size_t i = 0; i + item_size <= bytes.length; i += item_size) {
        if (i)
            spf_buffer_add_char(&self->out, ',');
        add_number(self, form, (spf_text){bytes.data + i, item_size});
    }
    spf_buffer_add_char(&self->out, ']');
}

/* The addresses run on past their declared count, to the record's end or a mark. */
static void add_frames(spf_renderer *self, spf_text bytes)
{
    size_t size = self->long_size;
    for (size_t i = 0; i + size <= bytes.length; i += size) {
        uint64_t address = number_at(self, bytes.data + i, size);
        if (!address || address == (size == 8 ? UINT64_MAX : UINT32_MAX))
            break;
        if (i)
            spf_buffer_add(&self->out, SPF_TEXT("<-"));
        spf_buffer_add(&self->out, word_for(self, SYMBOL_WORD, address));
    }
}

/* False if the record is too short to have the field. */
static bool locate(const spf_renderer *self, const field_plan *field, spf_text record,
                   spf_text *bytes)
{
    size_t offset = field->offset;
    size_t size = field->form == AS_FRAMES ? 0 : field->size;
    if (offset + size > record.length)
        return false;
    if (field->is_dynamic && size == 4) {
        uint64_t place = number_at(self, record.data + offset, size);
        offset = (place & 0xFFFF) + (field->is_relative ? offset + size : 0);
        size = place >> 16;
    } else if (!size) {
        size = record.length - offset;
    }
    if (offset + size > record.length)
        return false;
    *bytes = (spf_text){record.data + offset, size};
    return true;
}

static void add_field(spf_renderer *self, const field_plan *field, spf_text record)
{
    spf_text bytes;
    char *at = spf_buffer_reserve(&self->out, field->key.length + 2);
    if (!at || !locate(self, field, record, &bytes))
        return;
    *at++ = ' ';
    at = spf_put_text(at, field->key);
    *at = '=';
    spf_buffer_advance(&self->out, at + (field->key.length > 0));
    if (field->form == AS_CHARACTERS)
        add_line_text(&self->out, spf_take_until(&bytes, '\0'));
    else if (field->form == AS_FRAMES)
        add_frames(self, bytes);
    else if (field->item_size)
        add_list(self, field->form, bytes, field->item_size);
    else if (bytes.length - 1 < 8)
        add_number(self, field->form, bytes);
}

static void add_printed(spf_renderer *self, struct tep_record *record)
{
    self->library->trace_seq_reset(&self->printed);
    self->library->tep_print_event(self->tep, &self->printed, record, " %s", TEP_PRINT_INFO);
    add_line_text(&self->out, (spf_text){self->printed.buffer, self->printed.len});
}

static void add_columns(spf_renderer *self, const struct tep_record *record, spf_text name)
{
    spf_text task =
        word_for(self, TASK_WORD, number_at(self, (char *)record->data + TID_OFFSET, 4));
    char *at = spf_buffer_reserve(&self->out, task.length + name.length + 4 * SPF_NUMBER_ROOM);
    if (!at)
        return;
    at = spf_put_text(spf_put_uint(spf_put_text(at, task), (unsigned)record->cpu), SPF_TEXT("] "));
    at = spf_put_uint(at, self->counts_ticks ? record->ts : record->ts / 1000000000);
    if (!self->counts_ticks)
        at =
            spf_put_padded(spf_put_text(at, SPF_TEXT(".")), (uint32_t)(record->ts % 1000000000), 9);
    at = spf_put_text(spf_put_text(at, SPF_TEXT(": ")), name);
    spf_buffer_advance(&self->out, spf_put_text(at, SPF_TEXT(":")));
}

void spf_renderer_start(spf_renderer *self)
{
    self->is_big_endian = self->library->tep_is_file_bigendian(self->tep);
    /* The recorder's long may be shorter than the kernel's, which the page header has. */
    self->long_size = self->library->tep_get_header_page_size(self->tep) == 4 ? 4 : 8;
    self->library->trace_seq_init(&self->printed);
}

bool spf_render_record(spf_renderer *self, struct tep_record *record)
{
    if (record->missed_events > 0)
        spf_buffer_printf(&self->out, "CPU:%d [LOST %lld EVENTS]\n", record->cpu,
                          record->missed_events);
    else if (record->missed_events)
        spf_buffer_printf(&self->out, "CPU:%d [LOST EVENTS]\n", record->cpu);
    const event_plan *plan =
        record->size >= COMMON_SIZE ? plan_of(self, number_at(self, record->data, 2)) : NULL;
    if (!plan)
        return false;
    add_columns(self, record, plan->name);
    if (plan->is_printed)
        add_printed(self, record);
    for (size_t i = 0; i < plan->field_count && !plan->is_printed; i++)
        add_field(self, &plan->fields[i], (spf_text){record->data, (size_t)record->size});
    spf_buffer_add_char(&self->out, '\n');
    return true;
}
