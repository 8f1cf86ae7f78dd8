# make bench [ONLY=...] [SKIP=...] [PEERS=...] [PYTHON=...]: see docs/performance.md.
BENCH_OUT ?= build/bench
BENCH_WORKER := build/bench/worker
RESULTS ?= $(wildcard $(BENCH_OUT)/*.tsv)

.PHONY: bench bench-report bench-docs

$(BENCH_WORKER): $(patsubst bench/c/%.c,build/bench/%.o,$(wildcard bench/c/*.c))
	$(CC) $^ -lOpenCL -ldl -lm -o $@

build/bench/%.o: bench/c/%.c bench/c/worker.h $(VKFFT_STAMP)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) -O2 $(WARNINGS) -c $< -o $@

bench:
	@$(NEED) build run
	@$(MAKE) --no-print-directory -s $(JOBS) $(MODULE) $(BENCH_WORKER)
	@mkdir -p $(BENCH_OUT)
	@$(RUN) bench/run.lua $(LUA) $(BENCH_WORKER) $(BENCH_OUT)

bench-report:
	@$(RUN) bench/report.lua $(or $(FORMAT),text) $(RESULTS)

bench-docs:
	$(RUN) bench/report.lua docs $(wildcard bench/results/*.tsv) $(RESULTS)
