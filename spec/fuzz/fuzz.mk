# make fuzz  fuzzes the API, the parsers and the scheduler under ASan and UBSan. CALLS= sets the
#            length and SEED= the first seed. It runs on Oclgrind, which builds fast and checks the
#            array kernels, on the system's driver with few builds, and on a stub.
#            ASAN_OPTIONS=detect_leaks=1 also finds leaks of host memory, where the system lets a
#            process trace itself

CALLS ?= 10000
SEED ?= 1
SANITIZED = $(BUILD)-sanitized
# Khronos's cl_half.h shifts into the sign bit, which GCC and Clang define.
SANITIZERS = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
	-fno-sanitize=shift-base -fno-sanitize-recover=all
FUZZ_FOLDER = $(abspath $(BUILD))/fuzz

.PHONY: fuzz run-fuzz
fuzz:
	@$(NEED) build run test extras
	@$(MAKE) $(IN_PARALLEL) BUILD=$(SANITIZED) CFLAGS="$(SANITIZERS)" spec-modules
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) run-fuzz

# ASan must find the C++ runtime at start-up, to follow the exceptions of a driver's compiler.
# Oclgrind deletes its images through the wrong type.
FUZZ_ENVIRONMENT = \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:new_delete_type_mismatch=0:$$ASAN_OPTIONS \
	LD_PRELOAD="$(shell $(CC) -print-file-name=libasan.so) libstdc++.so.6" \
	OPENCL_LAYERS="$(abspath $(BUILD))/spec/layer.so:$(abspath $(BUILD))/spec/forger.so" \
	POCL_WORK_GROUP_SPECIALIZATION=0

# The environment, the script, its settings.
define fuzz_with
	@cd "$(FUZZ_FOLDER)" && $(1) $(FUZZ_ENVIRONMENT) $(RUN) "$(CURDIR)/spec/fuzz/$(2)" \
		seed=$(SEED) calls=$(CALLS) $(3) 2> log || { tail -n 80 log; exit 1; }
	@! grep -m 5 -B 3 -A 6 'Kernel: ' "$(FUZZ_FOLDER)/log"
endef

run-fuzz:
	@test -n "$(OCLGRIND_ICD)" || { echo "Install oclgrind, or set OCLGRIND_ICD." >&2; exit 1; }
	@mkdir -p "$(FUZZ_FOLDER)" && echo $(OCLGRIND_ICD) > "$(FUZZ_FOLDER)/oclgrind.icd"
	$(call fuzz_with,OCL_ICD_VENDORS="$(FUZZ_FOLDER)",api.lua)
	$(call fuzz_with,OCL_ICD_VENDORS="$(FUZZ_FOLDER)",parsers.lua)
	$(call fuzz_with,,api.lua,builds=0)
	@$(FUZZ_ENVIRONMENT) STUB_DEVICE="gpu 1024 64" \
		LD_PRELOAD="$(shell $(CC) -print-file-name=libasan.so) $(abspath $(BUILD))/spec/stub_driver.so" \
		$(RUN) spec/array/graphs.lua seed=$(SEED) rounds=$$(($(CALLS) / 100 + 1)) scale=50
	@OCL_ICD_VENDORS="$(FUZZ_FOLDER)" OCLGRIND_DATA_RACES=1 $(FUZZ_ENVIRONMENT) \
		$(RUN) spec/array/graphs.lua seed=$(SEED) rounds=$$(($(CALLS) / 2000 + 1)) 2> "$(FUZZ_FOLDER)/log" || \
		{ tail -n 80 "$(FUZZ_FOLDER)/log"; exit 1; }
	@! grep -m 5 -B 3 -A 6 'Kernel: ' "$(FUZZ_FOLDER)/log"

spec-modules: $(BUILD)/spec/forger.so

$(BUILD)/spec/forger.so: spec/fuzz/forger.c
	$(SPEC_LINK)
