// Which contract a plan file's steps are held to.
#pragma once

#include "plan/section.h"

// That of --openapi, or else the file's own `openapi`, or else that of the last file it includes
// which has one. NULL for none. Each document is loaded once.
const PlanContract *contract_plan_read(Load *load, const Entry *own, Includes includes);
