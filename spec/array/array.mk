# make test-numpy  checks arrays against NumPy 2: every function and type, then COUNT random
#                  programs from SEED on. PYTHON= names a Python that has NumPy.
#                  NUMPY_FLAGS=--help lists the other choices.

PYTHON ?= python3
COUNT ?= 200
SEED ?= 1

.PHONY: test-numpy

test-numpy: $(MODULE)
	@$(filter-out $(LUA),$(RUN)) $(PYTHON) -B spec/array/numpy/check.py --lua $(LUA) \
		--count $(COUNT) --seed $(SEED) $(NUMPY_FLAGS)

spec-modules: $(BUILD)/spec/stub_driver.so

$(BUILD)/spec/stub_driver.so: spec/array/stub_driver.c
	$(SPEC_LINK)
