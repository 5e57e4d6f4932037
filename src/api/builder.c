#include "base/sized.h"
#include "readers/emitter.h"

struct spf_builder {
    spf_load_options options;
    spf_ingest ingest;
    spf_emitter emitter;
};

static spf_status start(spf_builder *self, const char *name, const spf_load_options *options,
                        spf_error *error)
{
    SPF_TRY(SPF_ADOPT_LOAD(&self->options, options, error));
    SPF_TRY(spf_ingest_start(&self->ingest, &self->options, error));
    spf_source *source;
    SPF_TRY(spf_ingest_add_source(&self->ingest, name, "built", 0, &source, error));
    self->emitter.sink = spf_sink_create(&self->ingest, source);
    return self->emitter.sink ? SPF_OK : spf_fail_memory(error);
}

spf_status spf_builder_create(const char *name, const spf_load_options *options,
                              spf_builder **builder, spf_error *error)
{
    spf_builder *self = calloc(1, sizeof *self);
    spf_status status = self ? start(self, name, options, error) : spf_fail_memory(error);
    if (status == SPF_OK)
        *builder = self;
    else
        spf_builder_abandon(self);
    return status;
}

spf_emitter *spf_builder_emitter(spf_builder *builder)
{
    return &builder->emitter;
}

spf_status spf_builder_finish(spf_builder *builder, spf_trace **trace, spf_error *error)
{
    spf_sink_commit(builder->emitter.sink, 0);
    spf_sink_destroy(builder->emitter.sink);
    builder->emitter.sink = NULL;
    spf_status status = spf_ingest_finish(&builder->ingest, trace, error);
    spf_builder_abandon(builder);
    return status;
}

void spf_builder_abandon(spf_builder *builder)
{
    if (!builder)
        return;
    spf_sink_destroy(builder->emitter.sink);
    spf_ingest_free(&builder->ingest);
    free(builder);
}
