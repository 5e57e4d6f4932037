/* The warning that ends a report on damaged data. It holds no text from a capture. */
#include "model/damage.h"

#include <inttypes.h>

#include "api/target.h"
#include "writers/table/rows.h"

spf_status spf_target_add_damage(spf_target *target, const spf_tallies *tallies, spf_error *error)
{
    for (size_t i = 0; i < tallies->count; i++) {
        const spf_tally *found = &tallies->items[i];
        if (spf_casts_doubt(found->kind) &&
            !spf_tally_add(&target->damage, found->kind, SPF_NO_DETAIL, found->count, SPF_NOWHERE))
            return spf_fail_memory(error);
    }
    return SPF_OK;
}

spf_status spf_target_note_damage(spf_target *target, const spf_trace *trace, spf_error *error)
{
    return spf_target_add_damage(target, &trace->diagnostics, error);
}

spf_status spf_target_warn(spf_target *target, spf_error *error)
{
    bool is_markdown = target->writer == &spf_markdown_writer;
    if (!target->damage.count || target->takes_no_warning ||
        (!is_markdown && target->writer != &spf_text_writer))
        return SPF_OK;
    const char *quote = is_markdown ? "`" : "";
    spf_buffer text = {0};
    spf_buffer_printf(&text,
                      "\n%s built on damaged data: ", is_markdown ? "> **Warning:**" : "Warning:");
    for (size_t i = 0; i < target->damage.count; i++)
        spf_buffer_printf(&text, "%s%s%s%s (%" PRIu64 ")", i ? ", " : "", quote,
                          target->damage.items[i].kind->name, quote, target->damage.items[i].count);
    spf_buffer_printf(&text, ".\n%sCounts and totals may be too low. `spanfold info` says more.\n",
                      is_markdown ? "> " : "");
    return spf_write_and_free(&text, target->output, error);
}
