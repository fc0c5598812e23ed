// How the process gets its memory.
#pragma once

// Call it first. Libraries that would abort or misreport where memory runs out then end as vero's
// own code does.
void allocator_set_up(void);
