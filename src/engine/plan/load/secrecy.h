// What a load can know to be secret before anything is sent.
#pragma once

#include "plan/load/source.h"

// Every string and number in the value that has `min_size` bytes or more.
void secrecy_add_value(Load *load, Slice name, Value value, size_t min_size);

// As template_value, for the env name `name`. What it computes from a secret is one too.
bool secrecy_render(Load *load, Slice name, const Template *template, const Scope *scope,
                    Draws *draws, Value *value, Error *error);

// The credentials of a header whose value is known, if it is one that carries them.
void secrecy_add_header(Load *load, Field header);

// Makes secrets of the env values, results and values of rows that reach load->credential_uses,
// and of what env computes from them.
void secrecy_infer(Load *load);

// Whether the text is one of the secrets that the plan knew at load, or is env's and holds one.
bool secrecy_knows(const Plan *plan, Slice text);

// Hides the load's secrets in the messages of its problems.
void secrecy_scrub_problems(Load *load);
