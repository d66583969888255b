#include "cli/adaptation.h"

#include "cli/jdk_search.h"
#include "cli/say.h"
#include "cli/search_report.h"
#include "common/memory.h"
#include "common/schedule_name.h"

#include <stdlib.h>
#include <string.h>

bool adaptation_may_help(const struct manifest *manifest, const struct verdict *verdict)
{
    /* The agent remarks on changed classes, and on connections that it has refused. */
    return verdict->outcome == OUTCOME_DIVERGED && manifest->outcome != OUTCOME_PASS && !*verdict->remarks &&
           *verdict->java_version && !jdk_is_same_release(manifest->java_version, verdict->java_version);
}

/* Bank.rws gives Bank.17.0.21.rws, in the current folder. */
static char *claim_name(const char *original, const char *java_version, struct error *error)
{
    const char *file = basename(original);
    const char *suffix = strrchr(file, '.');
    char *name = memory_format("%.*s.%.*s", suffix ? (int)(suffix - file) : (int)strlen(file), file,
                               (int)strspn(java_version, "0123456789."), java_version);
    char *path = schedule_name_claim_in("", name, error);

    free(name);
    return path;
}

static void report(struct invocation *invocation, struct search_run *run, const struct manifest *original,
                   struct verdict *verdict)
{
    struct verdict replaced = *verdict;

    say("%s does not replay exactly: it is from JDK %s, whose own classes differ from those of %s",
        invocation->arguments.operand, original->java_version, verdict->java_version);
    say("a schedule near it fails in the same way on this JDK, and is now in %s", run->destination.name);
    search_report_failure(run, invocation->json);
    search_report_replay(run->destination.name, run->settings->is_trusted);
    json_string(invocation->json, "adapted", run->destination.name);
    invocation_conclude(invocation, run->failure.outcome);
    *verdict = run->verdict;
    run->verdict = replaced;
}

bool adaptation_try(struct invocation *invocation, const struct replay_request *request,
                    struct verdict *verdict)
{
    struct search_settings settings;
    struct search_run run;
    struct error ignored;
    char *path = claim_name(invocation->arguments.operand, verdict->java_version, &ignored);

    if (!path)
        return false;
    bool has_run = search_settings_for_adapting(&settings, request, &ignored);

    settings.is_trusted = !arguments_has(&invocation->arguments, &option_trust);
    has_run = has_run && search_run(&run, &settings, path, &ignored);
    bool has_adapted = has_run && run.failure.draft;

    if (has_adapted)
        report(invocation, &run, request->manifest, verdict);
    if (has_run)
        search_run_free(&run);
    search_settings_free(&settings);
    schedule_name_release(path);
    free(path);
    return has_adapted;
}
