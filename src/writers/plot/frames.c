#include "writers/plot/frames.h"

void spf_style_classes(spf_figure *figure, const bool is_used[SPF_CLASS_COUNT], spf_shape shape,
                       spf_style styles[SPF_CLASS_COUNT])
{
    bool has_states =
        is_used[SPF_CLASS_LOADING] || is_used[SPF_CLASS_BENCHMARK] || is_used[SPF_CLASS_OTHER];
    const struct {
        const char *name;
        spf_colour colour;
    } classes[SPF_CLASS_COUNT] = {
        [SPF_CLASS_STATELESS] = {has_states ? "Frames with no state" : "Frames",
                                 has_states ? SPF_DARK_GREY : SPF_BLUE},
        [SPF_CLASS_LOADING] = {"Loading (state 0)", SPF_ORANGE},
        [SPF_CLASS_BENCHMARK] = {"Benchmark (state 1)", SPF_BLUE},
        [SPF_CLASS_OTHER] = {"Other states", SPF_SKY},
    };
    for (size_t i = 0; i < SPF_CLASS_COUNT; i++) {
        styles[i] = (spf_style){shape, classes[i].colour};
        if (is_used[i])
            spf_add_legend_entry(figure, styles[i], classes[i].name);
    }
}

spf_label spf_label_frame_count(size_t count)
{
    if (count == 0)
        return spf_label_of(SPF_TEXT("No frames"));
    spf_label number = spf_label_number((double)count, 0);
    return spf_label_printf("%s frame%s", number.text, count == 1 ? "" : "s");
}
