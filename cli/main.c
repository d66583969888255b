/* The reweave command: picks the subcommand. */
#include "cli/command.h"
#include "cli/say.h"
#include "common/memory.h"

#include <string.h>

#define VERSION "0.1.0"

static const struct command *const commands[] = {
    &command_record, &command_replay,  &command_explore, &command_test, &command_shrink, &command_verify,
    &command_show,   &command_rewrite, &command_merge,   &command_stop, &command_attach,
};

static void print_help(FILE *out)
{
    fputs("Usage: reweave COMMAND [OPTIONS]\n"
          "\n"
          "Records how the threads of a Java program interleave, and replays that exactly.\n"
          "Searches other interleavings for one that fails.\n"
          "\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->syntax.name, commands[i]->summary);
    fputs("\n"
          "Example:\n"
          "  reweave record -o run.rws -- java -cp classes Main\n"
          "  reweave replay run.rws\n"
          "  reweave explore -- java -cp classes Main\n"
          "\n"
          "'reweave COMMAND --help' describes a command, and 'reweave --version' gives the version.\n",
          out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], option_help.name) == 0 || strcmp(argv[1], option_help.short_name) == 0) {
        print_help(stdout);
        return command_flush_output(EXIT_PASSED);
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("reweave " VERSION);
        return command_flush_output(EXIT_PASSED);
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i]->syntax.name) == 0)
            return command_run(commands[i], &(struct command_list){commands, COUNT_OF(commands)}, argv + 2);
    say("unknown command '%s'; 'reweave --help' lists the commands", argv[1]);
    return EXIT_TROUBLE;
}
