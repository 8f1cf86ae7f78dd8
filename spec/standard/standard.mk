# make test-array-api ARRAY_API_TESTS=path  runs a checkout of data-apis/array-api-tests against
#                  the arrays (docs/standard.md). PYTHON= names a Python that has its requirements,
#                  and ARRAY_API_FLAGS= are further arguments of pytest.

.PHONY: test-array-api

test-array-api: $(MODULE)
	@test -d "$(ARRAY_API_TESTS)/array-api/src" || { echo "Set ARRAY_API_TESTS to a checkout of" \
		"data-apis/array-api-tests with its submodule" >&2; exit 2; }
	@cd "$(ARRAY_API_TESTS)" && $(filter-out $(LUA),$(RUN)) LUA="$(LUA)" \
		PYTHONPATH="$(CURDIR)/spec/standard:array-api/src:$$PYTHONPATH" \
		ARRAY_API_TESTS_MODULE=adapter $(PYTHON) -B -m pytest -o testpaths=array_api_tests \
		--disable-deadline --xfails-file="$(CURDIR)/spec/standard/failures.txt" $(ARRAY_API_FLAGS)
