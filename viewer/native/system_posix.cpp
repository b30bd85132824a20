// A context with no display, through EGL.
#include "native.h"

#include <dlfcn.h>
#include <epoxy/egl.h>

static EGLDisplay display = EGL_NO_DISPLAY;

static bool try_display(EGLDisplay tried) {
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    if (!tried || !eglInitialize(tried, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    EGLContext context = eglCreateContext(tried, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    if (!context || !eglMakeCurrent(tried, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return false;
    display = tried;
    return true;
}

// Mesa has a platform with no surfaces; NVIDIA's driver offers its devices instead.
const char *open_without_display() {
    if (!dlopen("libEGL.so.1", RTLD_LAZY)) return "libEGL is not installed";
    EGLDeviceEXT device;
    EGLint devices = 0;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless") &&
        try_display(eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr)))
        return nullptr;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") &&
        eglQueryDevicesEXT(1, &device, &devices) && devices &&
        try_display(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr)))
        return nullptr;
    return "EGL offers no OpenGL 3.3";
}

void close_without_display() {
    if (!display) return;
    EGLContext context = eglGetCurrentContext();
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context), eglTerminate(display);
    display = EGL_NO_DISPLAY;
}
