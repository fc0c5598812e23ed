// The sql step, which runs one statement on PostgreSQL, MySQL, MariaDB or SQLite.
#pragma once

#include "plan/step_kind.h"

extern const StepKind sql_kind;
