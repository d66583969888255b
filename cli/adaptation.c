#include "cli/adaptation.h"

#include "cli/jdk_search.h"
#include "cli/replay.h"
#include "cli/say.h"
#include "cli/search_report.h"
#include "common/memory.h"
#include "common/schedule_name.h"
#include "report/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The edit may well be the fix, and then the user should not wait long to hear it. */
enum {
    SCHEDULES_AFTER_EDIT = 1000
};

bool adaptation_may_help(const struct manifest *manifest, const struct verdict *verdict)
{
    if (verdict->outcome != OUTCOME_DIVERGED || manifest->outcome == OUTCOME_PASS)
        return false;
    /* A search runs the program again and again, and cannot give it what it took from outside. */
    if (verdict->divergence.is_edited)
        return !manifest->inputs && !manifest->lacks.count && !manifest->cut_short;
    /* The agent remarks on connections that it has refused. */
    return !*verdict->remarks && *verdict->java_version &&
           !jdk_is_same_release(manifest->java_version, verdict->java_version);
}

/* Bank.rws gives Bank.edited.rws or Bank.17.0.21.rws, in the current folder. */
static char *claim_name(const char *original, const struct verdict *verdict, struct error *error)
{
    const char *label = verdict->divergence.is_edited ? "edited" : verdict->java_version;
    size_t length = verdict->divergence.is_edited ? strlen(label) : strspn(label, "0123456789.");
    const char *file = basename(original);
    const char *suffix = strrchr(file, '.');
    char *name = memory_format("%.*s.%.*s", suffix ? (int)(suffix - file) : (int)strlen(file), file,
                               (int)length, label);
    char *path = schedule_name_claim_in("", name, error);

    free(name);
    return path;
}

static void report(struct invocation *invocation, struct search_run *run, const struct manifest *original,
                   struct verdict *verdict)
{
    struct verdict replaced = *verdict;

    if (verdict->divergence.is_edited) {
        say_lines(verdict->remarks);
        say("%s does not replay exactly since that change", invocation->arguments.operand);
    } else {
        say("%s does not replay exactly: it is from JDK %s, whose own classes differ from those of %s",
            invocation->arguments.operand, original->java_version, verdict->java_version);
    }
    say("a schedule near it fails in the same way %s, and is now in %s",
        verdict->divergence.is_edited ? "in the changed program" : "on this JDK", run->destination.name);
    search_report_failure(run, invocation->json);
    search_report_replay(run->destination.name, run->settings->is_trusted);
    json_string(invocation->json, "adapted", run->destination.name);
    invocation_conclude(invocation, run->failure.outcome);
    *verdict = run->verdict;
    verdict->is_adapted = true;
    run->verdict = replaced;
}

static void report_search_in_vain(struct invocation *invocation, const struct search_run *run)
{
    uint64_t schedules = run->findings.schedules;

    if (run->first_description || run->findings.has_trouble || !schedules) {
        say("the failure was not reproduced, but the changed program may fail otherwise");
    } else {
        say("the failure was not reproduced, here or in %" PRIu64
            " schedule%s near this one: the change may have fixed it",
            schedules, summary_plural(schedules));
        json_unsigned(invocation->json, "schedules_near", schedules);
    }
    say("to search further: reweave explore --near %s", invocation->arguments.operand);
}

void adaptation_try(struct invocation *invocation, const struct replay_request *request,
                    struct verdict *verdict)
{
    struct search_settings settings;
    struct search_run run;
    struct error ignored;
    bool is_edited = verdict->divergence.is_edited;
    char *path = claim_name(invocation->arguments.operand, verdict, &ignored);
    bool has_run = search_settings_for_adapting(&settings, request, &ignored) && path;

    settings.is_trusted = !arguments_has(&invocation->arguments, &option_trust);
    if (is_edited)
        settings.schedules = SCHEDULES_AFTER_EDIT;
    has_run = has_run && search_run(&run, &settings, path, &ignored);
    if (has_run && run.failure.draft) {
        report(invocation, &run, request->manifest, verdict);
    } else {
        replay_report(invocation, request->manifest, verdict, true);
        if (has_run && is_edited)
            report_search_in_vain(invocation, &run);
    }
    if (has_run)
        search_run_free(&run);
    search_settings_free(&settings);
    if (path)
        schedule_name_release(path);
    free(path);
}
