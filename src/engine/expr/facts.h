// What an expression's form says about it, before anything is evaluated.
#pragma once

#include "expr/node.h"

ExprFacts facts_gather(const Node *root, Slice source, Arena *arena);
