/* The reweave command: picks the subcommand. */
#include "cli/command.h"
#include "cli/completion.h"
#include "cli/manual.h"
#include "cli/say.h"
#include "common/memory.h"

#include <string.h>

static const struct command *const commands[] = {
    &command_record, &command_replay,  &command_explore, &command_test, &command_shrink, &command_verify,
    &command_show,   &command_rewrite, &command_merge,   &command_stop, &command_attach, &command_doctor,
};

static const struct command_list all = {commands, COUNT_OF(commands)};

static void print_help(const struct command_list *list, FILE *out)
{
    fputs("Usage: reweave COMMAND [OPTIONS]\n"
          "\n"
          "Records how the threads of a Java program interleave, and replays that exactly.\n"
          "Searches other interleavings for one that fails.\n"
          "\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < list->count; i++)
        fprintf(out, "  %-9s %s\n", list->items[i]->syntax.name, list->items[i]->summary);
    fputs("\n"
          "Example:\n"
          "  reweave record -o run.rws -- java -cp classes Main\n"
          "  reweave replay run.rws\n"
          "  reweave explore -- java -cp classes Main\n"
          "\n"
          "'reweave COMMAND --help' describes a command, and 'reweave --version' gives the version.\n"
          "--manual prints the manual page, and --completion=bash or =zsh a script for that shell.\n",
          out);
}

static void print_version(const struct command_list *list, FILE *out)
{
    (void)list;
    fputs("reweave " VERSION "\n", out);
}

static const struct {
    const char *option;
    void (*print)(const struct command_list *list, FILE *out);
} texts[] = {
    {"--help", print_help},
    {"-h", print_help},
    {"--version", print_version},
    {"--manual", manual_print},
    {"--completion=bash", completion_print_bash},
    {"--completion=zsh", completion_print_zsh},
};

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(&all, stderr);
        return EXIT_TROUBLE;
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (strcmp(argv[1], texts[i].option) == 0) {
            texts[i].print(&all, stdout);
            return command_flush_output(EXIT_PASSED);
        }
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i]->syntax.name) == 0)
            return command_run(commands[i], &all, argv + 2);
    say("unknown command '%s'; 'reweave --help' lists the commands", argv[1]);
    return EXIT_TROUBLE;
}
