#include "cli/manual.h"

static const char OPENING[] = ".TH REWEAVE 1 \"\" \"reweave " VERSION "\" \"User Commands\"\n"
                              ".nh\n.ad l\n"
                              ".SH NAME\n"
                              "reweave \\- make Java concurrency bugs repeatable\n"
                              ".SH SYNOPSIS\n";

static const char DESCRIPTION[] =
    ".SY reweave\n\\-\\-help | \\-\\-version | \\-\\-manual | \\-\\-completion=bash | "
    "\\-\\-completion=zsh\n.YS\n"
    ".SH DESCRIPTION\n"
    "reweave explores the schedules of a Java program until one fails, records a real parallel run, and\n"
    "replays either exactly, on a stock JDK and with no change to the program.\n"
    ".SH COMMANDS\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nThe program passed, no failure was found, the kernel agrees, or the job is done.\n"
    ".TP\n1\nA failure was found or reproduced.\n"
    ".TP\n3\nThe run diverged from the schedule, a failure would not replay, or the kernel disagrees.\n"
    ".TP\n4\nThe kernel could not be observed.\n"
    ".TP\n125\nreweave could not do its job.\n"
    ".PP\nPlain \\fBrecord\\fR exits as the program does.\n"
    ".SH FILES\n"
    ".TP\n.I " CONFIG_NAME "\nA project's defaults.\n"
    ".TP\n.I $XDG_STATE_HOME/reweave/trusted\nThe stored commands that run unasked.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "reweave explore \\-\\- java \\-cp classes Bank\n"
    "reweave record \\-o run.rws \\-\\- java \\-cp classes Bank\n"
    "reweave replay run.rws\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    ".BR java (1),\nand the pages in\n.I share/doc/reweave\nunder reweave's prefix.\n";

/* An empty line starts a paragraph, and all else stays text. */
static void print_text(const char *text, FILE *out)
{
    for (const char *next = text; *next; next++) {
        bool starts_line = next == text || next[-1] == '\n';

        if (starts_line && *next == '\n')
            fputs(".PP\n", out);
        else if (*next == '-')
            fputs("\\-", out);
        else if (*next == '\\')
            fputs("\\e", out);
        else if (*next == '\'')
            fputs("\\(aq", out);
        else
            fprintf(out, "%s%c", starts_line && *next == '.' ? "\\&" : "", *next);
    }
}

static void print_between(const char *before, const char *text, const char *after, FILE *out)
{
    if (!text)
        return;
    fputs(before, out);
    print_text(text, out);
    fputs(after, out);
}

static void print_options(const struct option *const *options, FILE *out)
{
    for (; *options; options++) {
        fputs(".TP\n", out);
        print_between("\\fB", (*options)->short_name, "\\fR, ", out);
        print_between("\\fB", (*options)->name, "\\fR", out);
        print_between(" \\fI", (*options)->value_name, "\\fR", out);
        print_between("\n", (*options)->help, "\n", out);
    }
}

void manual_print(const struct command_list *commands, FILE *out)
{
    fputs(OPENING, out);
    for (size_t i = 0; i < commands->count; i++) {
        print_between(".SY \"reweave ", commands->items[i]->syntax.name, "\"\n", out);
        print_between("", commands->items[i]->syntax.synopsis, "\n.YS\n", out);
    }
    fputs(DESCRIPTION, out);
    for (size_t i = 0; i < commands->count; i++) {
        const struct syntax *syntax = &commands->items[i]->syntax;

        print_between(".SS ", syntax->name, "\n", out);
        print_text(syntax->description, out);
        print_options(syntax->options, out);
        print_options(syntax_common_options(syntax), out);
    }
    fputs(CLOSING, out);
}
