#include "cli/relocation.h"

#include "cli/jdk_search.h"
#include "cli/launcher.h"
#include "cli/named_paths.h"
#include "cli/paths.h"
#include "common/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OWN_JAR_PATTERN "reweave-junit*.jar"

enum {
    /* These bound the search, whatever a schedule holds. */
    LONGEST_SUFFIX = 256,
    CLASSES_TRIED = 200,
    /* One class of the run says more about a folder than its name does. */
    CLASS_WEIGHT = 10,
    MISSING_SHOWN = 5,
};

/* Everything under one folder is now under another. Neither ends with a slash. */
struct move {
    char *from, *to;
};

struct search {
    const struct manifest *manifest;
    struct relocation *result;
    struct named_paths paths;
    /* Where a checkout may be, the likeliest first. Single entries may also be in the repositories. */
    struct string_list roots, repositories;
    const char *home;
    /* Their members are NULL if they have not moved. */
    struct move checkout, jdk;
};

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Frees a path that does not exist. */
static char *if_exists(char *path)
{
    if (path && exists(path))
        return path;
    free(path);
    return NULL;
}

static char *resolve(const char *path, const char *directory)
{
    return path[0] == '/' ? memory_string(path) : memory_format("%s/%s", directory, path);
}

/* NULL unless the move applies. */
static char *apply(const struct move *move, const char *path)
{
    size_t length = move->from ? strlen(move->from) : 0;

    if (length == 0 || strncmp(path, move->from, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return memory_format("%s%s", move->to, path + length);
}

static void move_free(struct move *move)
{
    free(move->from);
    free(move->to);
}

/* A suffix starts at a slash, and the last one is empty. */
static const char *longest_suffix(const char *path)
{
    size_t length = strlen(path);

    return strchrnul(length > LONGEST_SUFFIX ? path + length - LONGEST_SUFFIX : path, '/');
}

static const char *next_suffix(const char *suffix)
{
    return *suffix ? strchrnul(suffix + 1, '/') : NULL;
}

/* Whether the folder has one of the classes that the run loaded. */
static bool holds_program(const struct manifest *manifest, const char *folder)
{
    bool found = false;

    for (size_t i = 0; !found && i < manifest->class_count && i < CLASSES_TRIED; i++) {
        struct string_list names = string_list_split(manifest->classes[i].name, '.');
        char *name = string_list_join(&names, "/");
        char *path = memory_format("%s/%s.class", folder, name);

        found = exists(path);
        free(path);
        free(name);
        string_list_free(&names);
    }
    return found;
}

/* Where to look */

/* Adds a folder and those above it, as far as the root of its checkout. */
static void add_with_parents(struct string_list *roots, const char *folder)
{
    char *path = realpath(folder, NULL);

    for (; path && path[0] && path[1]; *strrchr(path, '/') = '\0') {
        string_list_add(roots, path);
        if (path_is_checkout(path))
            break;
    }
    free(path);
}

static void list_places(struct search *search, const char *name)
{
    char *folder = memory_format("%.*s.", (int)(basename(name) - name), name);
    const char *gradle_home = getenv("GRADLE_USER_HOME");

    add_with_parents(&search->roots, ".");
    add_with_parents(&search->roots, folder);
    free(folder);
    if (gradle_home && gradle_home[0] == '/')
        string_list_add(&search->repositories, gradle_home);
    search->home = getenv("HOME");
    if (search->home && search->home[0] != '/')
        search->home = NULL;
    if (search->home) {
        string_list_add(&search->roots, search->home);
        string_list_take(&search->repositories, memory_format("%s/.m2/repository", search->home));
        string_list_take(&search->repositories, memory_format("%s/.gradle", search->home));
    }
}

/* Build tools keep their files in hidden folders of the home folder, such as .m2 and .gradle. */
static char *find_at_home(const struct search *search, const char *path)
{
    char *found = NULL;

    for (const char *suffix = longest_suffix(path); search->home && suffix && !found;
         suffix = next_suffix(suffix))
        if (suffix[0] && suffix[1] == '.' && suffix[2] && !strchr("./", suffix[2]))
            found = if_exists(memory_format("%s%s", search->home, suffix));
    return found;
}

/* The checkout */

/* How much of the program is there if the checkout has made this move. */
static size_t weigh(const struct search *search, const struct move *move, const char *directory)
{
    size_t weight = holds_program(search->manifest, directory) ? CLASS_WEIGHT : 0;

    for (size_t i = 0; i < search->paths.count; i++) {
        const char *text = search->paths.items[i].text;
        char *at_home = find_at_home(search, text);
        char *moved =
            at_home ? NULL : if_exists(text[0] == '/' ? apply(move, text) : resolve(text, directory));

        if (moved)
            weight += !path_is_regular(moved) && holds_program(search->manifest, moved) ? CLASS_WEIGHT : 1;
        free(moved);
        free(at_home);
    }
    return weight;
}

/* Tries each suffix of the stored directory under each root. Of equals, the first wins. */
static void find_checkout(struct search *search)
{
    const char *stored = search->manifest->directory;
    size_t best_weight = 0;

    for (size_t i = 0; i < search->roots.count; i++) {
        for (const char *suffix = longest_suffix(stored); suffix; suffix = next_suffix(suffix)) {
            char *directory = if_exists(memory_format("%s%s", search->roots.items[i], suffix));

            if (!directory || path_is_regular(directory)) {
                free(directory);
                continue;
            }
            struct move move = {memory_format("%.*s", (int)(suffix - stored), stored),
                                memory_string(search->roots.items[i])};
            size_t weight = 1 + weigh(search, &move, directory);

            if (weight > best_weight) {
                best_weight = weight;
                move_free(&search->checkout);
                search->checkout = move;
                free(search->result->directory);
                search->result->directory = directory;
            } else {
                move_free(&move);
                free(directory);
            }
        }
    }
}

/*
 * From the folder of one module, the move would leave out the others. It takes them in as far up as the
 * folders have the same names.
 */
static void widen(struct move *move)
{
    while (move->from) {
        char *from = strrchr(move->from, '/'), *to = strrchr(move->to, '/');

        if (!from || from == move->from || !to || strcmp(from, to) != 0 || path_is_checkout(move->to))
            return;
        *from = *to = '\0';
    }
}

/* Single paths */

static bool is_named(const struct search *search, const char *file)
{
    bool found = false;

    for (size_t i = 0; !found && i < search->paths.count; i++) {
        char *path = resolve(search->paths.items[i].text, search->result->directory);

        found = search->paths.items[i].role == PATH_PROGRAM && path_is_same_file(path, file);
        free(path);
    }
    return found;
}

/*
 * A jar's name is enough. A folder's is not, and build tools list folders that never existed, so it must
 * hold the program, unless the run clearly was elsewhere and more than its name matches.
 */
static bool is_plausible(const struct search *search, const char *candidate, const char *suffix,
                         bool is_outside)
{
    if (path_is_regular(candidate))
        return fnmatch("*.*", basename(candidate), 0) == 0;
    return ((is_outside && strchr(suffix + 1, '/')) || holds_program(search->manifest, candidate)) &&
           !is_named(search, candidate);
}

static char *find_by_suffix(const struct search *search, const char *path, bool is_outside)
{
    const struct string_list *roots = &search->roots, *repositories = &search->repositories;

    for (const char *suffix = longest_suffix(path); *suffix; suffix = next_suffix(suffix)) {
        for (size_t i = 0; i < roots->count + repositories->count; i++) {
            const char *root = i < roots->count ? roots->items[i] : repositories->items[i - roots->count];
            char *candidate = if_exists(memory_format("%s%s", root, suffix));

            if (candidate && is_plausible(search, candidate, suffix, is_outside))
                return candidate;
            free(candidate);
        }
    }
    return NULL;
}

static char *find_own_jar(const char *path)
{
    struct error ignored;

    return fnmatch(OWN_JAR_PATTERN, basename(path), 0) == 0 ? launcher_find_library(LAUNCHER_GLUE, &ignored)
                                                            : NULL;
}

/* Where a missing path is now, or NULL. Within the checkout it may be a file that is yet to be written. */
static char *find_again(const struct search *search, const char *path, enum path_role role)
{
    char *moved = apply(&search->checkout, path);
    char *found = moved && exists(moved) ? memory_string(moved) : find_at_home(search, path);

    if (!found)
        found = if_exists(apply(&search->jdk, path));
    if (!found)
        found = find_own_jar(path);
    if (!found && role != PATH_MENTION)
        found = find_by_suffix(search, path, search->checkout.from && !moved);
    if (!found)
        return moved;
    free(moved);
    return found;
}

/* Leaves out the folders that the two paths end in, so that a hundred jars take one line. */
static void remark_on_move(struct search *search, const char *from, const char *to)
{
    struct move move = {memory_string(from), memory_string(to)};
    struct string_list *remarks = &search->result->remarks;

    widen(&move);
    char *line = memory_format("%s is %s here", move.from, *move.to ? move.to : "/");
    size_t i = 0;

    while (i < remarks->count && strcmp(remarks->items[i], line) != 0)
        i++;
    if (i == remarks->count)
        string_list_add(remarks, line);
    free(line);
    move_free(&move);
}

static void relocate_path(struct search *search, struct named_path *path)
{
    char *here = if_exists(resolve(path->text, search->result->directory));
    char *stored = resolve(path->text, search->manifest->directory);
    char *found = here ? NULL : find_again(search, stored, path->role);

    if (found && (path->text[0] == '/' || exists(found))) {
        char *with_checkout = apply(&search->checkout, stored);

        if (!with_checkout || strcmp(with_checkout, found) != 0)
            remark_on_move(search, stored, found);
        free(with_checkout);
        free(path->text);
        path->text = memory_string(found);
    }
    free(found);
    free(stored);
    free(here);
}

/* The whole */

/* A launcher is HOME/bin/java. */
static char *home_of(const char *launcher)
{
    const char *end = memrchr(launcher, '/', (size_t)(basename(launcher) - launcher) - (launcher[0] == '/'));

    return memory_format("%.*s", end ? (int)(end - launcher) : 0, launcher);
}

static bool relocate_launcher(struct search *search, struct error *error)
{
    const char *stored = search->manifest->command.items[0], *version = search->manifest->java_version;
    char *better = jdk_search(stored, version);

    string_list_add(&search->result->command, better ? better : stored);
    if (better) {
        search->jdk = (struct move){home_of(stored), home_of(better)};
        string_list_take(&search->result->remarks, memory_format("using %s for %s", better, stored));
    }
    char *launcher = launcher_find(search->result->command.items[0], error);
    bool found = launcher != NULL;

    if (!found && !exists(stored))
        error_set(error, "it needs JDK %.*s; install that, or set JAVA_HOME to it",
                  (int)strspn(version, "0123456789"), version);
    free(launcher);
    free(better);
    return found;
}

static bool relocate_directory(struct search *search, struct error *error)
{
    const char *stored = search->manifest->directory;

    if (access(stored, X_OK) == 0) {
        search->result->directory = memory_string(stored);
        return true;
    }
    find_checkout(search);
    if (!search->result->directory)
        return error_set(error, "cannot find %s; run reweave in your checkout", stored);
    widen(&search->checkout);
    remark_on_move(search, stored, search->result->directory);
    return true;
}

/* The JVM passes over a missing entry in silence, and the run would just diverge. */
static bool check_found(struct search *search, struct error *error)
{
    struct string_list *remarks = &search->result->remarks;
    size_t missing = 0, entries = 0, found_entries = 0;

    for (size_t i = 0; i < search->paths.count; i++) {
        const struct named_path *path = &search->paths.items[i];
        char *here = if_exists(resolve(path->text, search->result->directory));

        entries += path->role == PATH_PROGRAM;
        found_entries += path->role == PATH_PROGRAM && here;
        if (!here && path->role != PATH_MENTION && missing++ < MISSING_SHOWN)
            string_list_take(remarks, memory_format("cannot find %s", path->text));
        free(here);
    }
    if (missing > MISSING_SHOWN)
        string_list_take(remarks, memory_format("nor %zu more", missing - MISSING_SHOWN));
    return found_entries || !entries ||
           error_set(error,
                     "none of its classes are here; build the project, and run reweave in its checkout");
}

bool relocation_find(struct relocation *relocation, const struct manifest *manifest, const char *name,
                     struct error *error)
{
    *relocation = (struct relocation){0};
    if (manifest->command.count == 0)
        return error_set(error, "there is none");
    struct search search = {
        .manifest = manifest, .result = relocation, .paths = named_paths_find(&manifest->command)};

    list_places(&search, name);
    bool works = relocate_launcher(&search, error) && relocate_directory(&search, error);

    for (size_t i = 0; works && i < search.paths.count; i++)
        relocate_path(&search, &search.paths.items[i]);
    works = works && check_found(&search, error);
    named_paths_rebuild(&search.paths, &manifest->command, &relocation->command);

    named_paths_free(&search.paths);
    string_list_free(&search.roots);
    string_list_free(&search.repositories);
    move_free(&search.checkout);
    move_free(&search.jdk);
    return works;
}

void relocation_free(struct relocation *relocation)
{
    string_list_free(&relocation->command);
    string_list_free(&relocation->remarks);
    free(relocation->directory);
}
