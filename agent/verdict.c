/* How the agent speaks to the user: through the command if there is one, and otherwise by itself. */
#include "agent/agent.h"

#include "agent/mode.h"
#include "agent/trace_output.h"
#include "common/text.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool concluded;

static void print(const char *text)
{
    char *escaped = text_escape_lines(text);

    /* In one write, so that the program's own lines do not cut into it. */
    fprintf(stderr, "reweave: %s%s", escaped, text[strlen(text) - 1] == '\n' ? "" : "\n");
    free(escaped);
}

void agent_remark(const char *format, ...)
{
    struct error remark;

    ERROR_SET_FROM_ARGUMENTS(&remark, format);
    pthread_mutex_lock(&lock);
    if (agent.status) {
        size_t used = strlen(agent.status->remarks);
        snprintf(agent.status->remarks + used, sizeof agent.status->remarks - used, "%s\n", remark.message);
    } else {
        print(remark.message);
    }
    pthread_mutex_unlock(&lock);
}

void agent_alert(const char *format, ...)
{
    struct error alert;

    ERROR_SET_FROM_ARGUMENTS(&alert, format);
    print(alert.message);
}

void agent_conclude(enum outcome outcome, const char *message)
{
    trace_output_finish();
    pthread_mutex_lock(&lock);
    if (!concluded && agent.status) {
        snprintf(agent.status->message, sizeof agent.status->message, "%s", message);
        agent.status->outcome = outcome;
        agent.status->phase = STATUS_FINISHED;
    } else if (!concluded && *message) {
        print(message);
    }
    concluded = true;
    pthread_mutex_unlock(&lock);
}

void agent_exit(enum outcome outcome, const char *message)
{
    agent_conclude(outcome, message);
    _exit(outcome_exit_status(outcome));
}

void agent_fail(const char *format, ...)
{
    struct error error;

    ERROR_SET_FROM_ARGUMENTS(&error, format);
    agent_exit(OUTCOME_ERROR, error.message);
}

void agent_give_up(const char *format, ...)
{
    struct error error;

    ERROR_SET_FROM_ARGUMENTS(&error, format);
    if (!agent.mode->give_up)
        agent_exit(OUTCOME_ERROR, error.message);
    agent.mode->give_up(error.message);
}
