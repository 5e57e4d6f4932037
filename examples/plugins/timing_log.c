/* A reader of lines that stand alone, such as "TIMING 812 1000 250 load": tid, start, ns, name. */
#include <spanfold/plugin.h>

#include <stdlib.h>

static const spf_host *host;

static const char tag[] = "TIMING ";

static int probe(spf_text head)
{
    bool has_tag = head.length > strlen(tag) && memcmp(head.data, tag, strlen(tag)) == 0;
    return has_tag ? SPF_BID_SIGNATURE : SPF_BID_NONE;
}

static bool read_line(spf_emitter *out, spf_text line)
{
    if (strncmp(line.data, tag, strlen(tag)) != 0)
        return false;
    const char *at = line.data + strlen(tag);
    int64_t numbers[3];
    for (int i = 0; i < 3; i++) {
        char *end;
        numbers[i] = strtoll(at, &end, 10);
        if (end == at || *end != ' ')
            return false;
        at = end + 1;
    }
    spf_key thread = host->emit_thread(out, SPF_NO_ID, numbers[0]);
    host->emit_span(out, thread, spf_text_of(""), spf_text_of(at), numbers[1], numbers[2]);
    return true;
}

const spf_plugin *spanfold_plugin(const spf_host *given)
{
    static const spf_reader reader = {.size = sizeof reader,
                                      .name = "timing",
                                      .description = "Lines of TIMING TID START_NS DUR_NS NAME",
                                      .probe = probe,
                                      .read_line = read_line};
    static const spf_reader *const readers[] = {&reader, NULL};
    static const spf_plugin plugin = {SPF_PLUGIN_VERSION, .readers = readers};
    host = given;
    return &plugin;
}
