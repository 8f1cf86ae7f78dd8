# make test          builds what the specs need and runs them; SPEC=path picks files or folders,
#                    and SPEC_JOBS= is how many processes share them
# make run-specs     runs them on what is already built
# make soak          runs the soak specs at full length
# make test-drivers  runs them on the system's driver, Oclgrind, PoCL 7, Intel's CPU runtime and
#                    Rusticl; test-oclgrind, test-pocl7, test-intel and test-rusticl each run on one

BUSTED ?= $(shell command -v busted)
SPEC ?= spec
SPEC_JOBS ?= 2
# The kernels are the same for most element types, and unoptimised Oclgrind is very slow.
FEWER_TYPES ?= $(foreach type,bool char short ushort uint ulong double,--filter-out='%f[%w]$(type)%f[%W]')
OCLGRIND_ICD ?= $(firstword $(wildcard /usr/lib/oclgrind/liboclgrind-rt-icd.so /usr/lib*/liboclgrind-rt-icd.so))
POCL7_PREFIX ?= build/drivers/pocl7
INTEL_PREFIX ?= build/drivers/intel

SPEC_MODULES = $(BUILD)/spec/layer.so $(BUILD)/spec/foreign.so $(BUILD)/spec/process.so
SPEC_LINK = mkdir -p $(@D) && $(CC) -std=c11 -O2 -g -fPIC -shared -pthread $(WARNINGS) \
	$(LUA_CFLAGS) $(CPPFLAGS) $(CFLAGS) \
	$(LDFLAGS) -Wl,-z,nodelete -o $@ $(filter %.c,$^)

RUN_SPECS = OPENCL_LAYERS="$(abspath $(BUILD))/spec/layer.so" $(filter-out $(LUA),$(RUN)) \
	sh spec/support/run $(SPEC_JOBS) "$(1)" $(LUA) $(BUSTED) $(BUSTED_FLAGS)

.PHONY: run-specs spec-modules soak test-drivers test-oclgrind test-pocl7 test-intel test-rusticl

run-specs:
	@$(call RUN_SPECS,$(SPEC))

soak: SPEC = $(wildcard spec/*/soak_spec.lua)
soak: spec-modules
	@SOAK=1 $(call RUN_SPECS,$(SPEC))

test-drivers: test test-oclgrind test-pocl7 test-intel test-rusticl

# Oclgrind reports a race, an overrun or an uninitialised value on standard error, and carries on.
# Its check for the last cannot follow images, optimised vectors or partial transfers (see
# support/layer/shadow.c), so that has a pass of its own, over the library's kernels.
ON_OCLGRIND = OCL_ICD_VENDORS="$(abspath $(BUILD))/oclgrind"
OCLGRIND_LOG = $(BUILD)/oclgrind/errors.txt

test-oclgrind: spec-modules
	@test -n "$(OCLGRIND_ICD)" || { echo "Install oclgrind, or set OCLGRIND_ICD." >&2; exit 1; }
	@mkdir -p $(BUILD)/oclgrind
	@echo $(OCLGRIND_ICD) > $(BUILD)/oclgrind/oclgrind.icd
	@$(ON_OCLGRIND) OCLGRIND_DATA_RACES=1 $(call RUN_SPECS,$(SPEC)) 2> $(OCLGRIND_LOG)
	@$(ON_OCLGRIND) OCLGRIND_UNINITIALIZED=1 \
		OCLGRIND_BUILD_OPTIONS="-cl-opt-disable -Dalways_inline=noinline" \
		TEST_POSE="defined_buffers $$TEST_POSE" $(call RUN_SPECS,spec/array) $(FEWER_TYPES) 2>> $(OCLGRIND_LOG)
	@! grep -m 5 -B 3 -A 6 'Kernel: ' $(OCLGRIND_LOG)

test-pocl7: spec-modules | $(POCL7_PREFIX)
	@OCL_ICD_VENDORS="$(abspath $(POCL7_PREFIX))/etc/OpenCL/vendors" $(call RUN_SPECS,$(SPEC))

test-intel: spec-modules | $(INTEL_PREFIX)
	@OCL_ICD_VENDORS="$(abspath $(INTEL_PREFIX))/etc/OpenCL/vendors" $(call RUN_SPECS,$(SPEC))

# Mesa offers its software device only when asked to.
test-rusticl: spec-modules
	@$(NEED) rusticl
	@mkdir -p $(BUILD)/rusticl && cp /etc/OpenCL/vendors/rusticl.icd $(BUILD)/rusticl
	@OCL_ICD_VENDORS="$(abspath $(BUILD))/rusticl" RUSTICL_ENABLE=llvmpipe,swrast LP_CL=1 \
		$(call RUN_SPECS,$(SPEC))

build/drivers/pocl7:
	micromamba create -y -p "$(CURDIR)/$@" -c conda-forge pocl=7.1

build/drivers/intel:
	micromamba create -y -p "$(CURDIR)/$@" -c conda-forge intel-opencl-rt

spec-modules: $(MODULE) $(SPEC_MODULES)

$(BUILD)/spec/layer.so: $(wildcard spec/support/layer/*)
	$(SPEC_LINK)

$(BUILD)/spec/%.so: spec/support/native/%.c
	$(SPEC_LINK) -lOpenCL
