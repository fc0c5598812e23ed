#include "kinds/channel/channel_kinds.h"
#include "kinds/exec/exec_kind.h"
#include "kinds/grpc/grpc_kind.h"
#include "kinds/http/http_kind.h"
#include "kinds/listen/listen_kind.h"
#include "kinds/sleep/sleep_kind.h"
#include "kinds/sql/sql_kind.h"
#include "kinds/websocket/websocket_kind.h"

const StepKind *const step_kinds[] = {
    &http_kind,     &sleep_kind, &send_kind,      &receive_kind, &exec_kind, &grpc_kind,
    &grpc_end_kind, &sql_kind,   &websocket_kind, &listen_kind,  NULL};

_Static_assert(COUNT_OF(step_kinds) <= STEP_KIND_MAX, "raise STEP_KIND_MAX");

void kinds_declare_names(void) {
    for (const StepKind *const *kind = step_kinds; *kind; kind++)
        if ((*kind)->answers)
            answer_type_declare((*kind)->answers);
    answer_type_declare(&answer_type_bare);
}
