/* Hosts that a running command reaches for. Each question is a child request, which names the run,
 * and is planned, shown, signed, answered and recorded like any other. */
#pragma once

#include "engine/pipeline/frontend.h"
#include "engine/pipeline/recorder.h"

typedef struct Destination Destination;

/* It borrows the first three, and the rest starts zeroed. */
typedef struct {
    const Plan *run;
    const Frontend *frontend;
    Recorder *recorder;                 /* the run's */
    VECTOR(Destination *) destinations; /* that were granted or asked about */
    size_t asked;
} HostQuestions;

/* See RunHooks.admit. */
Admission host_questions_admit(HostQuestions *questions, const char *host, int port);

/* Looks for answers, and adds to `request`. `woken` says that the run's wake FIFO was readable. */
void host_questions_poll(HostQuestions *questions, bool woken, PollRequest *request);

/* Once the run has ended. */
void host_questions_withdraw(HostQuestions *questions);
