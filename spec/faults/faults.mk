# make faults  fails every driver call, command and allocation of spec/faults/*_scenarios.lua
#              in turn; `make test` takes a sample. STRIDE=n takes every n-th, and ONLY=pattern
#              picks scenarios

.PHONY: faults
faults: spec-modules
	@OPENCL_LAYERS="$(abspath $(BUILD))/spec/layer.so" \
		LD_PRELOAD="$(abspath $(BUILD))/spec/allocator.so" \
		$(RUN) spec/faults/sweep.lua stride=$(or $(STRIDE),1) "only=$(ONLY)"

spec-modules: $(BUILD)/spec/allocator.so

$(BUILD)/spec/allocator.so: spec/faults/allocator.c
	$(SPEC_LINK)
