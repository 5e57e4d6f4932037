/* Between values and the cells of tables. */
#ifndef SPF_ANALYZERS_CELLS_H
#define SPF_ANALYZERS_CELLS_H

#include "base/number.h"
#include "model/table.h"
#include "model/trace.h"

static inline spf_cell spf_sample_cell(const spf_counter *sample)
{
    return sample->is_real ? spf_real_cell(sample->real) : spf_integer_cell(sample->integer);
}

/* As CSV has it, and maybe in `room`. Args give no text. */
static inline spf_text spf_cell_text(const spf_cell *cell, char room[SPF_NUMBER_ROOM])
{
    if (cell->kind == SPF_CELL_INTEGER)
        return spf_text_between(room, spf_put_int(room, cell->integer));
    if (cell->kind == SPF_CELL_REAL)
        return spf_text_between(room, spf_put_real(room, cell->real));
    return cell->kind == SPF_CELL_TEXT && cell->text.length ? cell->text : SPF_TEXT("");
}

#endif
