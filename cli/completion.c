#include "cli/completion.h"

#include "explorer/strategy.h"

#include <string.h>

enum value_kind {
    VALUE_NONE,
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_STRATEGY,
    /* Nothing can be offered. */
    VALUE_OTHER,
};

static enum value_kind kind_of(const struct option *option)
{
    const char *name = option->value_name;

    if (!name)
        return VALUE_NONE;
    if (strcmp(option->name, "--strategy") == 0)
        return VALUE_STRATEGY;
    if (strcmp(name, "DIR") == 0 || strcmp(name, "FOLDER") == 0)
        return VALUE_FOLDER;
    return strcmp(name, "FILE") == 0 || strstr(name, "PATH") ? VALUE_FILE : VALUE_OTHER;
}

static void print_strategies(FILE *out)
{
    for (const struct strategy_type *type = strategy_types; type->name; type++)
        fprintf(out, "%s ", type->name);
}

static void for_each_option(const struct syntax *syntax, void (*print)(const struct option *, FILE *),
                            FILE *out)
{
    for (const struct option *const *option = syntax->options; *option; option++)
        print(*option, out);
    for (const struct option *const *option = syntax_common_options(syntax); *option; option++)
        print(*option, out);
}

/* bash */

static const char BASH_CLOSING[] =
    "    esac\n"
    "\n"
    "    # bash makes a word of the equals sign in --name=value.\n"
    "    if [[ $word == = ]]; then\n"
    "        word=\n"
    "    elif [[ $previous == = ]]; then\n"
    "        previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    fi\n"
    "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "        [[ ${COMP_WORDS[i]} == -- ]] || continue\n"
    "        if declare -F _command_offset >/dev/null; then\n"
    "            _command_offset $((i + 1))\n"
    "        elif ((i + 1 == COMP_CWORD)) && [[ $word != */* ]]; then\n"
    "            mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
    "        fi\n"
    "        return\n"
    "    done\n"
    "\n"
    "    # If nothing is offered, bash offers files.\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        choices=\"$commands --help --version\"\n"
    "    elif [[ -n $previous && -n ${values[$previous]:-} ]]; then\n"
    "        choices=${values[$previous]}\n"
    "    elif [[ $word == -* ]]; then\n"
    "        choices=${!values[*]}\n"
    "    else\n"
    "        return\n"
    "    fi\n"
    "    [[ $choices != :file ]] || return 0\n"
    "    compopt +o default 2>/dev/null\n"
    "    case $choices in\n"
    "    :folder) compopt -o dirnames 2>/dev/null ;;\n"
    "    :other) ;;\n"
    "    *) mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\") ;;\n"
    "    esac\n"
    "}\n"
    "complete -o default -F _reweave reweave\n";

static void print_bash_name(const char *name, enum value_kind kind, FILE *out)
{
    static const char *const values[] = {[VALUE_NONE] = "",
                                         [VALUE_FILE] = ":file",
                                         [VALUE_FOLDER] = ":folder",
                                         [VALUE_STRATEGY] = "$strategies",
                                         [VALUE_OTHER] = ":other"};

    if (name)
        fprintf(out, " [%s]=\"%s\"", name, values[kind]);
}

static void print_bash_option(const struct option *option, FILE *out)
{
    print_bash_name(option->name, kind_of(option), out);
    print_bash_name(option->short_name, kind_of(option), out);
}

void completion_print_bash(const struct command_list *commands, FILE *out)
{
    fputs("# shellcheck shell=bash\n"
          "_reweave() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices i\n"
          "    local -A values=()\n"
          "    local strategies='",
          out);
    print_strategies(out);
    fputs("' commands='", out);
    for (size_t i = 0; i < commands->count; i++)
        fprintf(out, "%s ", commands->items[i]->syntax.name);
    fputs("'\n\n    COMPREPLY=()\n    case ${COMP_WORDS[1]} in\n", out);
    for (size_t i = 0; i < commands->count; i++) {
        fprintf(out, "    %s) values=(", commands->items[i]->syntax.name);
        for_each_option(&commands->items[i]->syntax, print_bash_option, out);
        fputs(" ) ;;\n", out);
    }
    fputs(BASH_CLOSING, out);
}

/* zsh */

/* Within single quotes, and within a field of a specification for _arguments. */
static void print_zsh_text(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", out);
        else
            fprintf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

/* `joint` says how a value may be attached to the name. */
static void print_zsh_name(const struct option *option, const char *name, const char *joint, FILE *out)
{
    static const char *const actions[] = {[VALUE_FILE] = "_files",
                                          [VALUE_FOLDER] = "_files -/",
                                          [VALUE_STRATEGY] = "($strategies)",
                                          [VALUE_OTHER] = " "};
    enum value_kind kind = kind_of(option);

    if (!name)
        return;
    fprintf(out, "        '%s%s%s[", option->type == OPTION_LIST ? "*" : "", name,
            kind == VALUE_NONE ? "" : joint);
    print_zsh_text(option->help, out);
    fputc(']', out);
    if (kind != VALUE_NONE) {
        fputc(':', out);
        print_zsh_text(option->value_name, out);
        fprintf(out, ":%s", actions[kind]);
    }
    fputs("'\n", out);
}

static void print_zsh_option(const struct option *option, FILE *out)
{
    print_zsh_name(option, option->name, "=", out);
    print_zsh_name(option, option->short_name, "+", out);
}

void completion_print_zsh(const struct command_list *commands, FILE *out)
{
    fputs("#compdef reweave\n\nlocal -a specifications strategies=(", out);
    print_strategies(out);
    fputs(") subcommands=(\n", out);
    for (size_t i = 0; i < commands->count; i++) {
        fprintf(out, "    '%s:", commands->items[i]->syntax.name);
        print_zsh_text(commands->items[i]->summary, out);
        fputs("'\n", out);
    }
    fputs(")\ncase $words[2] in\n", out);
    for (size_t i = 0; i < commands->count; i++) {
        const struct syntax *syntax = &commands->items[i]->syntax;

        fprintf(out, "%s)\n    specifications=(\n", syntax->name);
        for_each_option(syntax, print_zsh_option, out);
        fprintf(out, "    %s) ;;\n", syntax->operand ? "'*: :_files'" : "");
    }
    fputs("esac\n"
          "\n"
          "local -i dashes=$words[(i)--]\n"
          "if ((CURRENT == 2)); then\n"
          "    _describe command subcommands\n"
          "elif ((dashes < CURRENT)); then\n"
          "    shift dashes words\n"
          "    ((CURRENT -= dashes))\n"
          "    _normal\n"
          "else\n"
          "    shift words\n"
          "    ((CURRENT--))\n"
          "    _arguments : $specifications\n"
          "fi\n",
          out);
}
