#include "page/page.h"

#include "page/run_data.h"

/* page.mk joins these from page/web/. */
#define EMBED_TEXT(name)                                                                                     \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" #name ".html\"\n.byte 0\n.popsection");            \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED_TEXT(page_before_data);
EMBED_TEXT(page_after_data);

bool page_write(FILE *out, const struct view_input *input, const struct string_list *folders,
                struct page_contents *contents, struct error *error)
{
    fputs(page_before_data, out);
    struct json *json = json_embed(out);
    bool is_written = run_data_write(json, input, folders, contents, error);

    json_finish(json, error);
    fputs(page_after_data, out);
    return is_written;
}
