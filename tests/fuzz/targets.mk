# Read after the build folder's Makefile, whose flags it uses. See tests/fuzz/run.
fuzz-%: $(srcdir)/tests/fuzz/fuzz_%.c $(srcdir)/tests/fuzz/fuzz.h libpinwheel.a
	$(COMPILE) -fsanitize=fuzzer -o $@ $< $(LDADD)
