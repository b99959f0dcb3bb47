/* The short forms of a record's fields, shared by lists and the detail pane. */
#pragma once

#include "engine/config/host.h"
#include "engine/store/record.h"
#include "tui/console/terminal/line.h"

enum { RISK_LABEL_WIDTH = sizeof "DANGEROUS" - 1 };

Style risk_role(RiskLevel level);
const char *risk_label(RiskLevel level);

/* What a request is headed with: its level, or TRIAL. */
Style request_role(const Record *record);
const char *request_label(const Record *record);

/* "1:48": how long a pending request has left, louder near the end. */
Line countdown_line(const Pen *pen, const Record *record);

/* "✓ 0", "● run", "✗ deny" */
Line outcome_line(const Pen *pen, const Record *record);

/* Whether it was previewed, applied or undone, or has kept files; or NULL. It looks on disk. */
const char *record_changes_text(Arena *arena, const Host *host, const Record *record);

/* The command, coloured part by part, in a gutter that its own text cannot imitate. */
Lines command_lines(const Pen *pen, const Record *record, int width);
