#include "cli/rerun.h"

#include "cli/say.h"
#include "common/memory.h"
#include "common/secrets.h"
#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

const struct option option_define = {"--define", "-D", OPTION_LIST, "NAME=VALUE",
                                     "give a password that the schedule left out"};
const struct option option_allow_network = {"--allow-network", NULL, OPTION_FLAG, NULL,
                                            "let the program reach other machines"};

/* Whether the word lacks the value that this NAME=VALUE gives. */
static bool completes(const char *secret, const char *word)
{
    char *name = secrets_lacking_name(word);
    bool matches = name && strncmp(secret, name, strlen(name)) == 0 && secret[strlen(name)] == '=';

    free(name);
    return matches;
}

/* As in the JVM, the last one counts. */
static const char *find_secret(const struct rerun *rerun, const char *word)
{
    for (size_t i = rerun->secrets ? rerun->secrets->count : 0; i-- > 0;)
        if (completes(rerun->secrets->items[i], word))
            return rerun->secrets->items[i];
    return NULL;
}

static bool check_secret(const char *secret, const struct string_list *command, struct error *error)
{
    if (!strchr(secret, '='))
        return error_set(error, "-D needs NAME=VALUE");
    for (size_t i = 0; i < command->count; i++)
        if (completes(secret, command->items[i]))
            return true;
    return error_set(error, "-D gives a value that the schedule left out, and %.*s is not one of those",
                     (int)strcspn(secret, "="), secret);
}

bool rerun_settle(struct rerun *rerun, const struct arguments *arguments, const struct string_list *command,
                  struct error *error)
{
    *rerun = (struct rerun){
        .allows_network = arguments_has(arguments, &option_allow_network),
        .secrets = arguments_list(arguments, &option_define),
    };
    for (size_t i = 0; i < rerun->secrets->count; i++)
        if (!check_secret(rerun->secrets->items[i], command, error))
            return false;
    for (size_t i = 0; i < command->count; i++) {
        char *name = secrets_lacking_name(command->items[i]);

        if (name && !find_secret(rerun, command->items[i]))
            say("the schedule lacks the value of %s; if the program needs it, add -D%s=VALUE", name, name);
        free(name);
    }
    return true;
}

void rerun_say_lacks(const struct manifest *manifest)
{
    char *lacks = summary_lacks(manifest);

    if (lacks)
        say("%s", lacks);
    free(lacks);
}

char *rerun_word(const struct rerun *rerun, const char *word)
{
    const char *secret = find_secret(rerun, word);

    return secret ? memory_format("-D%s", secret) : memory_string(word);
}
