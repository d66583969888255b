#include "agent/imports.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The parts of a library's dynamic section that name its imports. glibc has made them absolute. */
struct dynamic {
    uintptr_t base;
    const ElfW(Sym) * symbols;
    const char *names;
    /* Calls go through the first table, or through the second if the library was built without a PLT. */
    const ElfW(Rela) * relocations[2];
    size_t sizes[2];
};

static void *pointer(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static struct dynamic read_dynamic(const struct library *library)
{
    struct dynamic dynamic = {.base = library->base};

    for (const ElfW(Dyn) *entry = library->dynamic; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            dynamic.symbols = pointer(entry->d_un.d_ptr);
        else if (entry->d_tag == DT_STRTAB)
            dynamic.names = pointer(entry->d_un.d_ptr);
        else if (entry->d_tag == DT_JMPREL || entry->d_tag == DT_RELA)
            dynamic.relocations[entry->d_tag == DT_RELA] = pointer(entry->d_un.d_ptr);
        else if (entry->d_tag == DT_PLTRELSZ || entry->d_tag == DT_RELASZ)
            dynamic.sizes[entry->d_tag == DT_RELASZ] = entry->d_un.d_val;
    }
    return dynamic;
}

/* The page stays writable: it may also hold the library's data. */
static void overwrite(uintptr_t slot, void *replacement)
{
    uintptr_t page_size = sysconf(_SC_PAGESIZE);

    if (mprotect(pointer(slot & -page_size), page_size, PROT_READ | PROT_WRITE) == 0)
        *(void **)pointer(slot) = replacement;
}

void *imports_find(const struct import_table *hooks, const char *name)
{
    for (size_t i = 0; i < hooks->count; i++)
        if (strcmp(hooks->imports[i].name, name) == 0)
            return hooks->imports[i].replacement;
    return NULL;
}

static void redirect(const struct dynamic *dynamic, const ElfW(Rela) * relocation,
                     const struct import_table *hooks)
{
    const ElfW(Sym) *symbol = &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
    bool is_import = symbol->st_name && symbol->st_shndx == SHN_UNDEF;
    void *replacement = is_import ? imports_find(hooks, dynamic->names + symbol->st_name) : NULL;

    if (replacement)
        overwrite(dynamic->base + relocation->r_offset, replacement);
}

struct search {
    uintptr_t address;
    struct library found;
};

static int visit_library(struct dl_phdr_info *info, size_t size, void *context)
{
    struct search *search = context;
    struct library library = {.path = info->dlpi_name, .base = info->dlpi_addr};
    bool holds_address = false;

    (void)size;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            library.dynamic = pointer(start);
        else if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
            holds_address = true;
    }
    if (holds_address)
        search->found = library;
    return holds_address;
}

/* dladdr() would do, but it also searches all of the library's symbols. */
bool library_find(const void *address, struct library *library)
{
    struct search search = {.address = (uintptr_t)address};

    dl_iterate_phdr(visit_library, &search);
    *library = search.found;
    return library->dynamic != NULL;
}

void imports_stack(const struct import_table *upper, const struct import_table *lower)
{
    for (const struct import *above = upper->imports; above < upper->imports + upper->count; above++) {
        void *below = imports_find(lower, above->name);

        if (above->next && below)
            memcpy(above->next, &below, sizeof below);
    }
}

void library_redirect(const struct library *library, const struct import_table *hooks)
{
    struct dynamic dynamic = read_dynamic(library);
    for (size_t table = 0; table < 2 && dynamic.symbols && dynamic.names; table++) {
        const ElfW(Rela) *relocations = dynamic.relocations[table];
        for (size_t i = 0; relocations && i < dynamic.sizes[table] / sizeof *relocations; i++)
            redirect(&dynamic, &relocations[i], hooks);
    }
}
