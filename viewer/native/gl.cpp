// Buffers, textures, targets, programs, and one call that draws. Shaders fetch their own vertices
// from buffer textures, so there are no vertex formats to describe.
#include "native.h"

#include <cstring>
#include <initializer_list>

namespace {

enum Kind { BUFFER, TEXTURE, TARGET, PROGRAM };

struct Object {
    Kind kind;
    int context;
    GLuint name, texture; // a buffer is read through a texture
    GLenum format;
    size_t size;
};

const char *const FORMAT_NAMES[] = {"r32f",    "r32ui",   "rg32ui", "rgba8",
                                    "rgba16f", "rgba32f", "depth",  nullptr};
const GLenum FORMATS[] = {GL_R32F,    GL_R32UI,   GL_RG32UI,          GL_RGBA8,
                          GL_RGBA16F, GL_RGBA32F, GL_DEPTH24_STENCIL8};

Object *new_object(lua_State *L, Kind kind) {
    if (!live_context) luaL_error(L, "the window is not open");
    auto *made = (Object *)lua_newuserdata(L, sizeof(Object));
    *made = {kind, live_context, 0, 0, 0, 0};
    luaL_setmetatable(L, "tousle.gl");
    return made;
}

Object *check(lua_State *L, int index, Kind kind) {
    auto *found = (Object *)luaL_checkudata(L, index, "tousle.gl");
    luaL_argcheck(L, found->kind == kind && found->context == live_context && live_context, index,
                  "the wrong kind of object, or one that was freed");
    return found;
}

void check_memory(lua_State *L) {
    if (glGetError() == GL_OUT_OF_MEMORY) luaL_error(L, "the GPU is out of memory; show less hair");
}

// free(object)
int free_object(lua_State *L) {
    auto *own = (Object *)luaL_checkudata(L, 1, "tousle.gl");
    if (live_context && own->context == live_context) {
        glDeleteTextures(1, &own->texture);
        if (own->kind == BUFFER) glDeleteBuffers(1, &own->name);
        if (own->kind == TARGET) glDeleteFramebuffers(1, &own->name);
        if (own->kind == PROGRAM) glDeleteProgram(own->name);
    }
    own->context = 0;
    return 0;
}

// buffer(format)
int buffer(lua_State *L) {
    GLenum format = FORMATS[luaL_checkoption(L, 1, nullptr, FORMAT_NAMES)];
    Object *made = new_object(L, BUFFER);
    made->format = format;
    glGenBuffers(1, &made->name), glGenTextures(1, &made->texture);
    return 1;
}

// upload(buffer, size[, address])
int upload(lua_State *L) {
    Object *own = check(L, 1, BUFFER);
    size_t size = (size_t)luaL_checknumber(L, 2);
    const void *from = lua_touserdata(L, 3);
    glBindBuffer(GL_TEXTURE_BUFFER, own->name);
    if (size != own->size)
        glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)size, from, GL_DYNAMIC_DRAW);
    else if (from)
        glBufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)size, from);
    own->size = size;
    glBindTexture(GL_TEXTURE_BUFFER, own->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, own->format, own->name);
    check_memory(L);
    return 0;
}

// floats(buffer, first, count): a list of some of its numbers, counting from 0.
int floats(lua_State *L) {
    Object *own = check(L, 1, BUFFER);
    size_t first = (size_t)luaL_checknumber(L, 2), count = (size_t)integer(L, 3);
    luaL_argcheck(L, count <= own->size / 4 && first <= own->size / 4 - count, 2, "out of range");
    auto *numbers = (float *)lua_newuserdata(L, 4 * count);
    glBindBuffer(GL_TEXTURE_BUFFER, own->name);
    glGetBufferSubData(GL_TEXTURE_BUFFER, (GLintptr)(4 * first), (GLsizeiptr)(4 * count), numbers);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) push(L, numbers[i]), lua_rawseti(L, -2, (int)i + 1);
    return 1;
}

// texture(format, width, height[, address, channels, bytes]): the address is of floats, or bytes.
int texture(lua_State *L) {
    static const GLenum layouts[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    GLenum format = FORMATS[luaL_checkoption(L, 1, nullptr, FORMAT_NAMES)];
    int width = integer(L, 2), height = integer(L, 3), channels = (int)luaL_optnumber(L, 5, 4);
    luaL_argcheck(L, channels >= 1 && channels <= 4, 5, "out of range");
    const void *pixels = lua_touserdata(L, 4);
    GLenum type = lua_toboolean(L, 6) ? GL_UNSIGNED_BYTE : GL_FLOAT;
    Object *made = new_object(L, TEXTURE);
    made->format = format;
    bool depth = format == GL_DEPTH24_STENCIL8;
    glGenTextures(1, &made->texture);
    glBindTexture(GL_TEXTURE_2D, made->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0,
                 depth ? GL_DEPTH_STENCIL : layouts[channels - 1],
                 depth ? GL_UNSIGNED_INT_24_8 : type, pixels);
    for (GLenum name : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        glTexParameteri(GL_TEXTURE_2D, name, format == GL_RGBA8 ? GL_LINEAR : GL_NEAREST);
    for (GLenum name : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        glTexParameteri(GL_TEXTURE_2D, name, GL_CLAMP_TO_EDGE);
    const GLint grey[] = {GL_RED, GL_RED, GL_RED, channels == 2 ? GL_GREEN : GL_ONE};
    if (channels < 3) glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, grey);
    check_memory(L);
    return 1;
}

// target(textures...)
int target(lua_State *L) {
    int count = lua_gettop(L), colors = 0;
    luaL_argcheck(L, count <= 4, 5, "too many");
    Object *made = new_object(L, TARGET);
    GLenum outputs[4];
    glGenFramebuffers(1, &made->name);
    glBindFramebuffer(GL_FRAMEBUFFER, made->name);
    for (int i = 1; i <= count; i++) {
        const Object *part = check(L, i, TEXTURE);
        GLenum place = GL_DEPTH_STENCIL_ATTACHMENT;
        if (part->format != GL_DEPTH24_STENCIL8) {
            place = outputs[colors] = GL_COLOR_ATTACHMENT0 + (GLenum)colors;
            colors++;
        }
        glFramebufferTexture(GL_FRAMEBUFFER, place, part->texture, 0);
    }
    glDrawBuffers(colors, outputs);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        luaL_error(L, "this GPU cannot draw a picture of that size; make it smaller");
    return 1;
}

// program(vertex, fragment[, output]): with an output's name, it fills a buffer and draws nothing.
int program(lua_State *L) {
    const char *sources[] = {luaL_checkstring(L, 1), luaL_checkstring(L, 2)};
    const char *output = luaL_optstring(L, 3, nullptr);
    Object *made = new_object(L, PROGRAM);
    made->name = glCreateProgram();
    char log[2048] = "";
    GLint ok = true;
    for (int stage = 0; stage < 2 && ok; stage++) {
        GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &sources[stage], nullptr);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
        glGetShaderInfoLog(shader, sizeof log, nullptr, log);
        glAttachShader(made->name, shader), glDeleteShader(shader);
    }
    if (ok) {
        if (output) glTransformFeedbackVaryings(made->name, 1, &output, GL_INTERLEAVED_ATTRIBS);
        glLinkProgram(made->name);
        glGetProgramiv(made->name, GL_LINK_STATUS, &ok);
        glGetProgramInfoLog(made->name, sizeof log, nullptr, log);
    }
    if (!ok) luaL_error(L, "%s", log);
    return 1;
}

// A number, a boolean, or a list of numbers, from the top of the stack.
int read_numbers(lua_State *L, float *numbers, int most) {
    if (!lua_istable(L, -1)) {
        numbers[0] =
            lua_isboolean(L, -1) ? (float)lua_toboolean(L, -1) : (float)lua_tonumber(L, -1);
        return 1;
    }
    int count = 0;
    for (; count < most && count < (int)lua_rawlen(L, -1); lua_pop(L, 1)) {
        lua_rawgeti(L, -1, count + 1);
        numbers[count++] = (float)lua_tonumber(L, -1);
    }
    return count;
}

// Gives each uniform that the program uses the value of its name in the table at index 2.
void set_uniforms(lua_State *L, GLuint name) {
    GLint count, unit = 0;
    glGetProgramiv(name, GL_ACTIVE_UNIFORMS, &count);
    for (GLint i = 0; i < count; i++, lua_pop(L, 1)) {
        char key[64];
        GLint size;
        GLenum type;
        glGetActiveUniform(name, (GLuint)i, sizeof key, nullptr, &size, &type, key);
        key[strcspn(key, "[")] = 0;
        GLint at = glGetUniformLocation(name, key);
        lua_getfield(L, 2, key);
        if (lua_isnil(L, -1)) luaL_error(L, "the shader needs '%s'", key);
        float numbers[256] = {};
        read_numbers(L, numbers, 256);
        switch (type) {
        case GL_BOOL: glUniform1i(at, numbers[0] != 0); break;
        case GL_INT: glUniform1i(at, (GLint)lua_tonumber(L, -1)); break;
        case GL_FLOAT: glUniform1fv(at, size, numbers); break;
        case GL_FLOAT_VEC2: glUniform2fv(at, size, numbers); break;
        case GL_FLOAT_VEC3: glUniform3fv(at, size, numbers); break;
        case GL_FLOAT_VEC4: glUniform4fv(at, size, numbers); break;
        default:
            bool flat = type == GL_SAMPLER_2D;
            glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
            glBindTexture(flat ? GL_TEXTURE_2D : GL_TEXTURE_BUFFER,
                          check(L, -1, flat ? TEXTURE : BUFFER)->texture);
            glUniform1i(at, unit++);
        }
    }
    glActiveTexture(GL_TEXTURE0);
}

// These read the table at index 1.
bool has(lua_State *L, const char *key) {
    lua_getfield(L, 1, key);
    return lua_toboolean(L, -1);
}
int choice(lua_State *L, const char *key, const char *const *names) {
    return has(L, key) ? luaL_checkoption(L, -1, nullptr, names) : 0;
}
void enable(GLenum feature, bool on) { on ? glEnable(feature) : glDisable(feature); }

void aim(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checkstack(L, 32, nullptr);
    has(L, "target"), bind_target(L, -1);
    float box[4] = {0, 0, 1, 1};
    if (has(L, "box")) read_numbers(L, box, 4);
    glViewport((int)box[0], (int)box[1], (int)box[2], (int)box[3]);
    glScissor((int)box[0], (int)box[1], (int)box[2], (int)box[3]);
    glEnable(GL_SCISSOR_TEST);
}

// clear { target, box, color }: depth and stencil too.
int clear(lua_State *L) {
    aim(L);
    float color[4] = {};
    if (has(L, "color")) read_numbers(L, color, 4);
    glClearColor(color[0], color[1], color[2], color[3]);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    return 0;
}

// draw({ program, target, box, primitive, first, count, indices, blend, depth, stencil, wire,
// into }, uniforms). `into` is a buffer for the program's output, a vec4 for each vertex.
// `stencil` is { value, the bits in which a pixel must equal it, 1 to write it there }.
int draw(lua_State *L) {
    static const char *const primitives[] = {"triangles", "strip", "lines", "points", nullptr};
    static const GLenum modes[] = {GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINE_STRIP, GL_POINTS};
    static const char *const blends[] = {"none", "add", "min", nullptr};
    luaL_checktype(L, 2, LUA_TTABLE);
    aim(L);
    GLuint name = (has(L, "program"), check(L, -1, PROGRAM)->name);
    GLenum mode = modes[choice(L, "primitive", primitives)];
    int blend = choice(L, "blend", blends);
    GLint first = has(L, "first") ? integer(L, -1) : 0,
          count = has(L, "count") ? integer(L, -1) : 3;
    const Object *indices = has(L, "indices") ? check(L, -1, BUFFER) : nullptr;
    const Object *into = has(L, "into") ? check(L, -1, BUFFER) : nullptr;
    if (count <= 0) return 0;
    size_t end = (size_t)first + (size_t)count;
    if (first < 0 || (indices && 4 * end > indices->size) || (into && 16 * end > into->size))
        luaL_error(L, "the draw runs past the end of a buffer");
    glUseProgram(name);
    set_uniforms(L, name);
    enable(GL_BLEND, blend), enable(GL_DEPTH_TEST, has(L, "depth"));
    glBlendEquation(blend == 2 ? GL_MIN : GL_FUNC_ADD), glBlendFunc(GL_ONE, GL_ONE);
    enable(GL_PRIMITIVE_RESTART, indices && mode == GL_LINE_STRIP);
    float stencil[3] = {};
    if (has(L, "stencil")) read_numbers(L, stencil, 3);
    enable(GL_STENCIL_TEST, stencil[0] != 0);
    glStencilFunc(GL_EQUAL, (GLint)stencil[0], (GLuint)stencil[1]);
    glStencilOp(GL_KEEP, GL_KEEP, stencil[2] != 0 ? GL_REPLACE : GL_KEEP);
    glPrimitiveRestartIndex(0xffffffff);
    glPolygonMode(GL_FRONT_AND_BACK, has(L, "wire") ? GL_LINE : GL_FILL);
    if (into) {
        glEnable(GL_RASTERIZER_DISCARD);
        glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, into->name, 16 * (GLintptr)first,
                          16 * (GLsizeiptr)count);
        glBeginTransformFeedback(mode), glDrawArrays(mode, first, count), glEndTransformFeedback();
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
        glDisable(GL_RASTERIZER_DISCARD);
    } else if (indices) {
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices->name);
        glDrawElements(mode, count, GL_UNSIGNED_INT, (const void *)(4 * (size_t)first)); // NOLINT
    } else {
        glDrawArrays(mode, first, count);
    }
    return 0;
}

// pixels(target, width, height): rows of RGB bytes, the lowest first.
int pixels(lua_State *L) {
    int width = integer(L, 2), height = integer(L, 3);
    size_t size = 3 * (size_t)width * (size_t)height;
    bind_target(L, 1);
    void *bytes = lua_newuserdata(L, size);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, bytes);
    lua_pushlstring(L, (const char *)bytes, size);
    return 1;
}

// depth(target, x, y): from 0 to 1, which is where nothing was drawn.
int depth(lua_State *L) {
    float value = 1;
    bind_target(L, 1);
    glReadPixels(integer(L, 2), integer(L, 3), 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &value);
    return results(L, value);
}

int finish(lua_State *L) {
    glFinish();
    return 0;
}

// info(): the GPU's name, and the most texels in a buffer.
int info(lua_State *L) {
    GLint most;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
    return results(L, (const char *)glGetString(GL_RENDERER), most);
}

} // namespace

// The text of the renderer's constants, which shaders include.
asm(".data\nlook_text: .incbin \"core/render/look.h\"\n.byte 0\n.text");
extern const char look_text[] asm("look_text");

GLuint check_texture(lua_State *L, int index) { return check(L, index, TEXTURE)->texture; }

void bind_target(lua_State *L, int index) {
    glBindFramebuffer(GL_FRAMEBUFFER, lua_toboolean(L, index) ? check(L, index, TARGET)->name : 0);
}

void open_gl(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"buffer", buffer},    {"upload", upload},   {"floats", floats}, {"texture", texture},
        {"target", target},    {"program", program}, {"clear", clear},   {"draw", draw},
        {"pixels", pixels},    {"depth", depth},     {"finish", finish}, {"info", info},
        {"free", free_object}, {nullptr, nullptr}};
    luaL_newmetatable(L, "tousle.gl");
    lua_pushcfunction(L, free_object);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 1);
    lua_newtable(L);
    luaL_setfuncs(L, functions, 0);
    set(L, "look", look_text);
}
