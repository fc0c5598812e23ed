// The files that requests send. Each is read once, at load, and shared.
#pragma once

#include "plan/site.h"

void upload_read_body_file(const Site *site, Slice path, BodyPlan *body);
// The `files` of a multipart body.
void upload_read_parts(const Site *map, BodyPlan *body);
