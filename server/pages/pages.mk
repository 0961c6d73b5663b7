# The files of the pages, which are compiled into the program. The top Makefile includes this file.

# Where CodeMirror 5 and KaTeX are installed. They are served under lib/.
JAVASCRIPT ?= /usr/share/javascript
LIBRARY_FILES := katex/katex.js katex/katex.min.css \
  $(patsubst $(JAVASCRIPT)/%,%,$(wildcard $(JAVASCRIPT)/katex/fonts/*.woff2)) \
  $(addprefix codemirror/,lib/codemirror.js lib/codemirror.css mode/clike/clike.js \
    addon/runmode/runmode.js addon/edit/matchbrackets.js addon/comment/comment.js)

PAGE_FOLDERS := server/pages server/pages/staff
PAGE_FILES := $(sort $(wildcard $(foreach type,js css html svg,$(PAGE_FOLDERS:=/*.$(type)))))

# For the name in the URL, and the path.
page_row = X(page_$(subst -,_,$(subst /,_,$(subst .,_,$(1)))),"$(1)","$(2)",TYPE_$(subst .,,$(suffix $(1))))
PAGE_ROWS := $(foreach file,$(PAGE_FILES),$(call page_row,$(file:server/pages/%=%),$(file))) \
  $(call page_row,tiles.h,sim/solution/tiles.h) \
  $(foreach file,$(LIBRARY_FILES),$(call page_row,lib/$(file),$(JAVASCRIPT)/$(file)))

$(BUILD)/main/server/http/routes.o: $(PAGE_FOLDERS) $(PAGE_FILES) sim/solution/tiles.h \
  $(addprefix $(JAVASCRIPT)/,$(LIBRARY_FILES))
$(BUILD)/main/server/http/routes.o tidy/server/http/routes.c: COMMON += -D'EACH_PAGE_FILE(X)=$(PAGE_ROWS)'
