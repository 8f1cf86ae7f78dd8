# The helpers of spec/gl. Without EGL and OpenGL to build on, they are left out, and its specs skip.

GL_LIBRARIES = -lEGL -lOpenGL
GL_PROBE = $(CC) $(CPPFLAGS) $(LDFLAGS) -shared -include EGL/egl.h -include GL/gl.h \
	-x c /dev/null -o /dev/null $(GL_LIBRARIES)
ifeq ($(shell $(GL_PROBE) 2>/dev/null && echo yes),yes)
spec-modules: $(BUILD)/spec/egl.so $(BUILD)/spec/sharing.so
endif

$(BUILD)/spec/egl.so $(BUILD)/spec/sharing.so: $(BUILD)/spec/%.so: spec/gl/%.c
	$(SPEC_LINK) $(GL_LIBRARIES)
