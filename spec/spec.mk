# make test        builds what the specs need and runs them; SPEC=path picks files or folders
# make run-specs   runs them on what is already built

BUSTED ?= $(shell command -v busted)
SPEC ?= spec

SPEC_MODULES = $(BUILD)/spec/layer.so $(BUILD)/spec/foreign.so $(BUILD)/spec/process.so
SPEC_LINK = mkdir -p $(@D) && $(CC) -std=c11 -O2 -g -fPIC -shared -pthread $(WARNINGS) \
	$(shell pkg-config --cflags $(notdir $(LUA)) 2>/dev/null) $(CPPFLAGS) $(CFLAGS) \
	$(LDFLAGS) -Wl,-z,nodelete -o $@ $(filter %.c,$^)

# The caller's search paths stay behind ours, since busted itself may be found only there.
SPEC_LUA = LUA_PATH="$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;$(CURDIR)/?.lua;$(CURDIR)/?/init.lua;$${LUA_PATH:-;}" \
	LUA_CPATH="$(abspath $(BUILD))/?.so;$${LUA_CPATH:-;}" \
	OPENCL_LAYERS="$(abspath $(BUILD))/spec/layer.so" $(LUA)

.PHONY: test run-specs spec-modules

test: spec-modules
	@$(SPEC_LUA) $(BUSTED) $(BUSTED_FLAGS) $(SPEC)

run-specs:
	@$(SPEC_LUA) $(BUSTED) $(BUSTED_FLAGS) $(SPEC)

spec-modules: $(MODULE) $(SPEC_MODULES)

$(BUILD)/spec/layer.so: $(wildcard spec/support/layer/*)
	$(SPEC_LINK)

$(BUILD)/spec/%.so: spec/support/native/%.c
	$(SPEC_LINK) -lOpenCL
