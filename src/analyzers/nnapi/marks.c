#include "analyzers/nnapi/marks.h"

const char spf_nn_layer_codes[SPF_NN_IGNORED + 1][3] = {"LA", "LR", "LI", "LD",
                                                        "LC", "LO", "LU", "LX"};
const char spf_nn_phase_codes[SPF_NN_INHERITED + 1][4] = {
    "PI", "PP", "PC", "PE", "PIO", "PTR", "PCO", "PR", "PT", "PO", "PWU", "PBM", "PU"};

#define HOLDS(name, literal) spf_contains(name, SPF_TEXT(literal))

typedef struct keyword {
    const char *text;
    uint8_t meaning;
} keyword;

static const keyword api_roles[] = {
    {"ANeuralNetworksExecution_create", SPF_NN_CREATES},
    {"ANeuralNetworksExecution_free", SPF_NN_SETS_UP},
    {"ANeuralNetworksExecution_setInput", SPF_NN_SETS_UP},
    {"ANeuralNetworksExecution_setOutput", SPF_NN_SETS_UP},
    {"ANeuralNetworksExecution_startCompute", SPF_NN_STARTS},
    {"ANeuralNetworksEvent_create", SPF_NN_SETS_UP},
    {"ANeuralNetworksEvent_wait", SPF_NN_WAITS},
    {"ANeuralNetworksEvent_free", SPF_NN_FREES_EVENT},
    {NULL, SPF_NN_NO_ROLE},
};

static const keyword server_roles[] = {
    {"::IPreparedModel::execute::", SPF_NN_SERVES_ASYNC},
    {"::IPreparedModel::execute_", SPF_NN_SERVES_ASYNC},
    {"::IPreparedModel::execute", SPF_NN_SERVES_SYNC},
    {"::IBurst::execute", SPF_NN_SERVES_SYNC},
    {"::IExecution::execute", SPF_NN_SERVES_SYNC},
    {"::IExecutionCallback::notify", SPF_NN_IS_NOTIFIED},
    {NULL, SPF_NN_NO_ROLE},
};

static const keyword client_roles[] = {
    {"::IDevice::", SPF_NN_CALLS_DRIVER},
    {"::IPreparedModel::", SPF_NN_CALLS_DRIVER},
    {"::IBurst::", SPF_NN_CALLS_DRIVER},
    {"::IExecution::", SPF_NN_CALLS_DRIVER},
    {"::IExecutionCallback::notify", SPF_NN_NOTIFIES},
    {NULL, SPF_NN_NO_ROLE},
};

static const keyword untagged_phases[] = {
    {"IAllocator", SPF_NN_INHERITED},
    {"getCapabilities", SPF_NN_INITIALIZATION},
    {"prepareModel", SPF_NN_COMPILATION},
    {"getSupportedOperations", SPF_NN_COMPILATION},
    {"IPreparedModelCallback", SPF_NN_COMPILATION},
    {"execute", SPF_NN_EXECUTION},
    {"IExecutionCallback", SPF_NN_EXECUTION},
    {NULL, SPF_NN_INITIALIZATION},
};

/* That of the first keyword that the name holds, or else of the list's end. */
static uint8_t meaning_of(spf_text name, const keyword *keywords)
{
    while (keywords->text && !spf_contains(name, spf_text_of(keywords->text)))
        keywords++;
    return keywords->meaning;
}

static spf_nn_mark classify_untagged(spf_text name)
{
    spf_nn_mark mark = {.layer = SPF_NN_IGNORED, .traits = SPF_NN_CLASSIFIED};
    /* A callback runs inside time that the call it answers already has. */
    if (HOLDS(name, "::client")) {
        mark.layer = HOLDS(name, "notify") ? SPF_NN_IGNORED : SPF_NN_IPC;
        mark.role = meaning_of(name, client_roles);
    } else if (HOLDS(name, "::server")) {
        mark.layer = HOLDS(name, "notify") ? SPF_NN_IGNORED : SPF_NN_DRIVER;
        mark.role = meaning_of(name, server_roles);
        mark.traits |= HOLDS(name, "::IDevice::") ? SPF_NN_SERVES_DEVICE : 0;
    } else if (HOLDS(name, "::passthrough")) {
        mark.layer = SPF_NN_IPC;
    } else if (HOLDS(name, "getCapabilities") || HOLDS(name, "getSupportedOperations")) {
        mark.layer = SPF_NN_DRIVER;
    } else {
        return mark;
    }
    mark.phase = meaning_of(name, untagged_phases);
    return mark;
}

/* From "LA_PO]...". */
static bool read_tag(spf_text tag, spf_nn_mark *mark)
{
    spf_text layer = spf_take_until(&tag, '_');
    spf_text phase = spf_take_until(&tag, ']');
    while (!spf_text_equals(layer, spf_text_of(spf_nn_layer_codes[mark->layer])))
        if (++mark->layer == SPF_COUNT(spf_nn_layer_codes))
            return false;
    while (!spf_text_equals(phase, spf_text_of(spf_nn_phase_codes[mark->phase])))
        if (++mark->phase == SPF_COUNT(spf_nn_phase_codes))
            return false;
    return true;
}

/* Some Android releases shipped with these tracepoints wrong. */
static void correct_mislabels(spf_text name, spf_nn_mark *mark)
{
    if (mark->phase == SPF_NN_TERMINATION &&
        (HOLDS(name, "ANeuralNetworksEvent_free") || HOLDS(name, "ANeuralNetworksExecution_free")))
        mark->phase = SPF_NN_EXECUTION;
    if (mark->phase == SPF_NN_COMPILATION && HOLDS(name, "getSupportedExtensions"))
        mark->phase = SPF_NN_INITIALIZATION;
    if (HOLDS(name, "[SW][NN_LA_PR]executeWithCompilation"))
        mark->traits &= (uint8_t)~SPF_NN_SWITCHES;
}

spf_nn_mark spf_nn_classify(spf_text name)
{
    spf_text opening = SPF_TEXT("[NN_");
    const char *tag = spf_text_find(name, opening);
    if (!tag)
        return classify_untagged(name);

    spf_nn_mark mark = {.traits = SPF_NN_CLASSIFIED | SPF_NN_TAGGED};
    if (!read_tag(spf_text_between(tag + opening.length, spf_text_end(name)), &mark))
        return (spf_nn_mark){.layer = SPF_NN_IGNORED, .traits = mark.traits | SPF_NN_BAD_TAG};
    mark.traits |= HOLDS(name, "[SW]") ? SPF_NN_SWITCHES : 0;
    mark.traits |= HOLDS(name, "[SUB]") ? SPF_NN_SUBTRACTS : 0;
    correct_mislabels(name, &mark);
    if (mark.layer == SPF_NN_RUNTIME && HOLDS(name, "ANeuralNetworks")) {
        mark.traits |= SPF_NN_API_CALL;
        mark.role = meaning_of(name, api_roles);
    }
    return mark;
}

spf_text spf_nn_function_of(spf_text name)
{
    const char *tag = spf_text_find(name, SPF_TEXT("[NN_"));
    if (!tag)
        return name;
    spf_text rest = spf_text_between(tag, spf_text_end(name));
    spf_take_until(&rest, ']');
    return rest;
}

spf_text spf_nn_method_of(spf_text name)
{
    const char *side = spf_text_find(name, SPF_TEXT("::client"));
    if (!side)
        side = spf_text_find(name, SPF_TEXT("::server"));
    return spf_text_between(name.data, side ? side : name.data);
}
