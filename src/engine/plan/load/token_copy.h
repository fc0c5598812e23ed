// Refuses a copy of a login's token that no renewal would reach, so that none goes stale unseen.
#pragma once

#include "plan/load/site.h"

// A result of the task, or with `argument` a parameter, is made of `reads`.
void token_copy_note(const Site *site, uint32_t task, const Capture *as, const Row *argument,
                     UseRange reads);
// Once it is known which tasks are logins, and which values are secret.
void token_copy_refuse_all(const Load *load);
