# The helpers of spec/gl. Without EGL's and OpenGL's headers they are left out, and its specs skip.

GL_HEADERS = $(CC) $(CPPFLAGS) -include EGL/egl.h -include GL/gl.h -M -x c /dev/null
ifneq ($(shell $(GL_HEADERS) 2>/dev/null),)
spec-modules: $(BUILD)/spec/egl.so $(BUILD)/spec/sharing.so
endif

$(BUILD)/spec/egl.so $(BUILD)/spec/sharing.so: $(BUILD)/spec/%.so: spec/gl/%.c
	$(SPEC_LINK) -lEGL -lOpenGL
