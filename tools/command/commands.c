/* Every subcommand, in the order of the help, the manual page and the completions. */
#include "frame.h"

const command *command_at(size_t index)
{
    static const command *const commands[] = {
        &info_command,     &convert_command, &stats_command,   &nnapi_command,   &phases_command,
        &diff_command,     &summary_command, &frames_command,  &plot_command,    &profile_command,
        &annotate_command, &open_command,    &analyze_command, &formats_command,
    };
    return index < COUNT(commands) ? commands[index] : NULL;
}

const char *command_name_at(const void *context, size_t index)
{
    (void)context;
    return command_at(index) ? command_at(index)->name : NULL;
}
