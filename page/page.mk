# The viewer of `show --html`, which is built into the command.

# They share one scope, and run in this order.
PAGE_SCRIPTS := $(patsubst %,page/web/%.js,dom run scene pen labels painter chart overview lists details main)

$(BUILD)/gen/page_before_data.html: page/web/head.html page/web/page.css page/web/body.html $(BUILD)/flags
	{ cat page/web/head.html; echo '<style>'; cat page/web/page.css; echo '</style>'; \
	    cat page/web/body.html; echo '<script id="data" type="application/json">'; } >$@

$(BUILD)/gen/page_after_data.html: $(PAGE_SCRIPTS) $(BUILD)/flags
	{ echo '</script>'; echo '<script>'; cat $(PAGE_SCRIPTS); echo '</script>'; } >$@

$(BUILD)/obj/page/page.o: private BASE_CFLAGS += -Wa,-I$(BUILD)/gen
$(BUILD)/obj/page/page.o: $(BUILD)/gen/page_before_data.html $(BUILD)/gen/page_after_data.html

.PHONY: lint-page
lint: lint-page
lint-page:
	tsc --checkJs --strict --project page/web
