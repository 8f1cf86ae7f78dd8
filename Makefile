# make                 build the module
# make demo            build, then render the Mandelbrot set on the best device
# make test            run the specs; spec/spec.mk has more ways to run them
# make test-numpy      compare arrays with NumPy (spec/array/array.mk)
# make test-remote     run specs against PoCL-Remote servers (spec/remote/remote.mk)
# make fuzz            fuzz the API and parsers under ASan and UBSan (spec/fuzz/fuzz.mk)
# make faults          fail each driver call and allocation in turn (spec/faults/faults.mk)
# make test-packaging  install in each supported way, and run the result
# make bench           run the benchmarks (bench/bench.mk)
# make lint            check formatting and run the linters
# make reference       write docs/reference.md from lua/opencl/meta/
# make needs           install the system packages of the groups in PACKAGES (tools/need-packages)
# make install         install under $(DESTDIR)$(PREFIX)

LUA_VERSION ?= 5.4
LUA ?= lua$(LUA_VERSION)
LUA_INCDIR ?= /usr/include/lua$(LUA_VERSION)
BUILD ?= build/lua$(LUA_VERSION)
PREFIX ?= /usr/local
LUADIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
LIBDIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)
LUALS ?= lua-language-server

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra $(WERROR)
LUA_CFLAGS = -isystem $(LUA_INCDIR)
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -Isrc $(LUA_CFLAGS) $(VKFFT_FLAGS) $(CPPFLAGS)
# nodelete: a driver's thread may call back into the module after Lua has unloaded it.
MODULE_FLAGS = -shared -pthread -Wl,-z,nodelete

# VkFFT is a header, of which fft_script.c knows one version's insides. VKFFT=no leaves it out.
ifndef VKFFT
VKFFT := $(shell $(CC) $(CPPFLAGS) -E -w -DVKFFT_BACKEND=3 -include vkFFT.h -x c /dev/null 2>&1 | \
	grep -q 'return 10226;' && echo yes || echo no)
endif
VKFFT_FLAGS = $(if $(filter yes,$(VKFFT)),-DHAS_VKFFT)
VKFFT_OBJECT = $(BUILD)/src/array/kernels/fft_script.c.o
VKFFT_STAMP = $(BUILD)/vkfft-$(VKFFT)

MODULE = $(BUILD)/opencl/core.so
SOURCES := $(sort $(shell find src -name '*.c'))
KERNELS := $(sort $(shell find src -name '*.cl'))
OBJECTS = $(SOURCES:%=$(BUILD)/%.o) $(KERNELS:%=$(BUILD)/%.o)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -fPIC -fno-plt -fvisibility=hidden -pthread $(CFLAGS)

RUN = LUA_PATH="$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;$${LUA_PATH:-;}" \
      LUA_CPATH="$(abspath $(BUILD))/?.so;$${LUA_CPATH:-;}" $(LUA)
NEED = LUA_VERSION='$(LUA_VERSION)' LUA='$(LUA)' LUA_CFLAGS='$(LUA_CFLAGS)' CC='$(CC)' \
       sh tools/need-packages
PACKAGES ?= build run
# Under a parallel make, the jobs are already shared out.
IN_PARALLEL = --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all everything needs demo test test-packaging install lint lint-c lint-lua format reference clean
all: $(MODULE)

$(MODULE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(MODULE_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) -lOpenCL -ldl -lm

$(BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# Optimised, it would take four times as long to compile, and it only writes kernels.
$(VKFFT_OBJECT): COMPILE += -O0 -U_FORTIFY_SOURCE -fno-sanitize=undefined,float-cast-overflow
$(VKFFT_OBJECT): $(VKFFT_STAMP)

$(VKFFT_STAMP):
	@mkdir -p $(@D) && rm -f $(BUILD)/vkfft-* && touch $@

$(BUILD)/%.cl.o: %.cl tools/embed.sh
	@mkdir -p $(@D)
	sh tools/embed.sh $< | $(COMPILE) -x c -c -o $@ -

needs:
	@$(NEED) $(PACKAGES)

# These two build in a second make, which sees the packages that the first has just installed.
demo:
	@$(NEED) build run
	@$(MAKE) $(IN_PARALLEL) all
	@$(RUN) examples/mandelbrot.lua

test:
	@$(NEED) build run test extras
	@$(MAKE) $(IN_PARALLEL) spec-modules
	@$(MAKE) --no-print-directory run-specs

test-packaging:
	@$(NEED) build run test packaging
	@LUA_VERSION='$(LUA_VERSION)' LUA='$(LUA)' MAKEFLAGS=-j$(shell nproc) sh tools/test-packaging

install: $(MODULE)
	install -D -m 755 $(MODULE) "$(DESTDIR)$(LIBDIR)/opencl/core.so"
	cd lua && find opencl -name '*.lua' -exec install -D -m 644 {} "$(DESTDIR)$(LUADIR)/{}" \;

C_FILES = $(shell find src spec bench examples -name '*.[ch]' -o -name '*.cl')

lint: lint-lua lint-c

lint-c:
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -P $(shell nproc) -I{} clang-tidy --quiet {} -- $(SOURCE_FLAGS) $(WARNINGS) \
	    -fno-caret-diagnostics

lint-lua:
	luacheck -q lua spec bench examples tools *.rockspec
	$(LUALS) --check lua --configpath "$(CURDIR)/.luarc.json" \
	    --logpath "$(CURDIR)/build/luals/log" --metapath "$(CURDIR)/build/luals/meta"

format:
	clang-format -i $(C_FILES)

reference:
	$(LUA) tools/reference.lua > docs/reference.md

clean:
	rm -rf build

-include $(OBJECTS:.o=.d)
-include spec/spec.mk $(wildcard spec/*/*.mk) bench/bench.mk

everything: spec-modules $(BENCH_WORKER)
