/* A writer: any table as HTML, to paste into a page. */
#include <spanfold/plugin.h>

#include <inttypes.h>
#include <stdio.h>

static const spf_host *host;

/* A write that fails makes the output fail, so none needs checking here. */
static void put(spf_output *output, const char *text)
{
    spf_error ignored;
    host->output_write(output, spf_text_of(text), &ignored);
}

/* Text from a capture must not become markup. */
static void put_text(spf_output *output, spf_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        char plain[] = {text.data[i], '\0'};
        put(output, *plain == '&' ? "&amp;" : *plain == '<' ? "&lt;" : plain);
    }
}

static void put_cell(spf_output *output, const char *tag, spf_value value)
{
    char number[32] = "";
    if (value.type == SPF_VALUE_INTEGER)
        (void)snprintf(number, sizeof number, "%" PRId64, value.integer);
    else if (value.type == SPF_VALUE_REAL)
        (void)snprintf(number, sizeof number, "%g", value.real);
    put(output, tag);
    put(output, number);
    put_text(output, value.text);
}

static spf_status write_table(const spf_table *table, spf_output *output, spf_error *error)
{
    spf_walk *rows;
    spf_status status = host->table_walk(table, NULL, &rows, error);
    if (status != SPF_OK)
        return status;
    put(output, "<table>\n<tr>");
    size_t count = 0;
    for (const spf_column *column; (column = host->table_column(table, count)); count++)
        put_cell(output, "<th>", spf_text_value(spf_text_of(column->name)));
    for (const spf_value *row; (row = host->walk_row(rows));) {
        put(output, "\n<tr>");
        for (size_t i = 0; i < count; i++)
            put_cell(output, "<td>", row[i]);
    }
    put(output, "\n</table>\n");
    host->walk_free(rows);
    return SPF_OK;
}

const spf_plugin *spanfold_plugin(const spf_host *given)
{
    static const spf_writer writer = {.size = sizeof writer,
                                      .name = "html-table",
                                      .description = "An HTML table",
                                      .extensions = ".html",
                                      .write_table = write_table};
    static const spf_writer *const writers[] = {&writer, NULL};
    static const spf_plugin plugin = {SPF_PLUGIN_VERSION, .writers = writers};
    host = given;
    return &plugin;
}
