AM_CPPFLAGS = -include config.h -I$(srcdir)/src -DSYSCONFDIR='"$(sysconfdir)"' $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARN_CFLAGS) -Wstrict-prototypes -Wmissing-prototypes
AM_CXXFLAGS = -std=gnu++17 -fno-rtti $(WARN_CFLAGS)
ARFLAGS = cr
LDADD = libpinwheel.a $(JEMALLOC_LIBS) $(DEPS_LIBS) -lstdc++

noinst_LIBRARIES = libpinwheel.a
libpinwheel_a_SOURCES =
check_PROGRAMS = $(unit_tests)
unit_tests =
TESTS = $(unit_tests)
EXTRA_DIST = NEWS README.md bench bootstrap debian docs src/base/embed.sh tests .ci .clang-format .clang-tidy .ruff.toml
CLEANFILES = embedded.c

# Files that are compiled in, so that an installed program needs no checkout.
embedded_files =
EXTRA_DIST += $(embedded_files)
nodist_libpinwheel_a_SOURCES = embedded.c
embedded.c: src/base/embed.sh $(embedded_files) Makefile
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) src/base/embed.sh $(embedded_files)) >$@.new && mv $@.new $@

include src/base/sources.am
include src/pep/sources.am
include src/model/sources.am
include src/net/sources.am
include src/input/sources.am
include src/crawl/sources.am
include src/resolve/sources.am
include src/pool/sources.am
include src/inspect/sources.am
include src/db/sources.am
include src/site/sources.am
include src/publish/sources.am
include src/gate/sources.am
include src/mirror/sources.am
include src/ops/sources.am
include src/cli/sources.am
include docs/sources.am

# Whole folders are shipped, and a build in the source tree leaves things in them.
dist-hook:
	chmod -R u+w $(distdir)
	cd $(distdir) && rm -f $(check_PROGRAMS) && find . \( -name __pycache__ -o -name .deps \
		-o -name .dirstamp -o -name '*.o' -o -name '*.log' -o -name '*.trs' \) -prune -exec rm -r {} +
