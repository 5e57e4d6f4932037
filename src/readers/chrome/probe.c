#include "readers/chrome/probe.h"

#include "readers/reader.h"

static bool take_token(spf_text *text, const char *token)
{
    *text = spf_trim_start(*text);
    return spf_take_prefix(text, spf_text_of(token));
}

static spf_text without_mark(spf_text head)
{
    spf_take_prefix(&head, SPF_TEXT("\xEF\xBB\xBF"));
    return head;
}

/* Moves the text to the value of the next such key. */
static bool find_key(spf_text *text, const char *quoted_key)
{
    spf_text key = spf_text_of(quoted_key);
    for (const char *found; (found = spf_text_find(*text, key));) {
        *text = spf_text_between(found + key.length, spf_text_end(*text));
        if (take_token(text, ":"))
            return true;
    }
    return false;
}

static bool has_key(spf_text text, const char *quoted_key)
{
    return find_key(&text, quoted_key);
}

static bool has_event(spf_text head)
{
    for (spf_text rest = head; find_key(&rest, "\"ph\"");)
        if (take_token(&rest, "\"") && rest.length >= 2 && rest.data[1] == '"')
            return has_key(head, "\"ts\"") || has_key(head, "\"pid\"");
    return false;
}

static bool has_data(spf_text head)
{
    return has_event(head) || has_key(head, "\"systemTraceEvents\"") ||
           has_key(head, "\"androidProcessDump\"");
}

/* Sampling profilers write stacks beside an empty list of events. */
static bool is_only_samples(spf_text head, spf_text events)
{
    return take_token(&events, "[") && take_token(&events, "]") &&
           (has_key(head, "\"stackFrames\"") || has_key(head, "\"samples\""));
}

static bool starts_with_object(spf_text text)
{
    while (take_token(&text, "["))
        continue;
    while (take_token(&text, "{"))
        if (!take_token(&text, "}") || !take_token(&text, ","))
            return take_token(&text, "\"");
    return false;
}

/* Noise is text: a binary format that quotes a trace is not one. */
static bool has_line_of_json(spf_text head)
{
    while (head.length) {
        head = without_mark(head);
        if (starts_with_object((spf_text){head.data, SPF_MIN(head.length, (size_t)256)}))
            return true;
        spf_text line = spf_take_until(&head, '\n');
        if (memchr(line.data, '\0', line.length))
            return false;
    }
    return false;
}

/* Events in plain text, though the start of the file is lost. */
static bool goes_on_as_events(spf_text head)
{
    spf_text end = spf_text_after(head, head.length / 2);
    for (size_t i = 0; i < end.length; i++)
        if ((unsigned char)end.data[i] < ' ' && !spf_is_space(end.data[i]))
            return false;
    return has_event(end);
}

bool spf_is_empty_json_array(spf_text head)
{
    head = without_mark(head);
    return take_token(&head, "[") && take_token(&head, "]") && spf_trim(head).length == 0;
}

int spf_probe_chrome_json(spf_text head)
{
    head = without_mark(head);
    bool is_json = starts_with_object(head);
    if (!is_json && !has_line_of_json(head))
        return spf_is_empty_json_array(head) || goes_on_as_events(head) ? SPF_BID_GUESS
                                                                        : SPF_BID_NONE;
    spf_text events = head;
    bool has_events_key = find_key(&events, "\"traceEvents\"");
    if (has_data(head) || (has_events_key && !is_only_samples(head, events)))
        return is_json ? SPF_BID_SIGNATURE : SPF_BID_PLAUSIBLE + 1;
    /* The events, or the first one's phase, may come after more than a probe can see. */
    return is_json && !has_events_key && head.length + 3 >= SPF_PROBE_SIZE ? SPF_BID_GUESS
                                                                           : SPF_BID_NONE;
}
