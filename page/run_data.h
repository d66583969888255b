/* The JSON of a page. The type `Data` in page/web/run.js describes it. */
#pragma once

#include "page/page.h"
#include "report/json.h"

bool run_data_write(struct json *json, const struct view_input *input, const struct string_list *folders,
                    struct page_contents *contents, struct error *error);
