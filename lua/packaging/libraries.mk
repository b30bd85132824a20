# Compiles the libraries that the downloads hold, from the source packages in ../sources, into
# include/, lib/ and bin/ of the current folder. downloads.mk runs it, with FOR=windows or FOR=linux.
#
# Each library's own build would take many times longer. So this compiles only the files that Tousle
# reaches, many at a time, and optimises only those that do the work. Public headers that need
# configuring come from this system's -dev packages, which are of the same versions.

S = ../sources

# Without -ffp-contract=off, the bytes would depend on the processor that is compiled for.
COMMON = -w -DNDEBUG -ffp-contract=off -D_FILE_OFFSET_BITS=64 -Iinclude -Iprivate
OPTIMISE = -O1
ARCHIVES = assimp osdCPU cjson meshoptimizer

ifeq ($(FOR),windows)
TOOL = x86_64-w64-mingw32-
CC = $(TOOL)gcc-posix
CXX = $(TOOL)g++-posix
COMMON += -D__USE_MINGW_ANSI_STDIO=1 -DWIN32_LEAN_AND_MEAN -DNOMINMAX -D_USE_MATH_DEFINES -Wa,-mbig-obj
ARCHIVES += lua imgui epoxy zstd glfw3 png xxhash
SO = dll
SHARED = -static -Wl,--no-insert-timestamp -lz
TIFF_FILES = win32
TIFF_FEATURES = HAVE_IO_H USE_WIN32_FILEIO
TIFF_NEEDS = bin/libjpeg.dll lib/libzstd.a
else # Debian has static libraries of the others.
CC = gcc
CXX = g++
COMMON += -D_GNU_SOURCE -fPIC -fno-semantic-interposition
SO = so
SHARED = -static-libstdc++ -static-libgcc -l:libzstd.a -l:libz.a -Wl,--gc-sections,--exclude-libs,ALL,-Bsymbolic,--no-undefined
TIFF_FILES = unix
TIFF_FEATURES = HAVE_UNISTD_H HAVE_FSEEKO
TIFF_NEEDS = $(JPEG)
endif

.DELETE_ON_ERROR:
.SECONDARY:

done: $(ARCHIVES:%=lib/lib%.a) $(patsubst %,bin/lib%.$(SO),OpenEXR OpenEXRCore tiff jpeg stb)
	@rm -rf objects && touch $@

# unit NAME, FILES: compiles FILES as one, to objects/NAME.o. Each has its own copy of the names in
# PRIVATE. An object's FLAGS and OPTIMISE are set beside its library.
define unit
objects/$(1).o: headers
	@mkdir -p $$(@D) && echo "cc   $(1)"
	@n=0; for file in $(strip $(2)); do n=$$$$((n + 1)); \
		for name in $$(PRIVATE); do echo "#define $$$$name $$$${name}_$$$$n"; done; \
		echo "#include \"$$$$file\""; \
		for name in $$(PRIVATE); do echo "#undef $$$$name"; done; \
	done > objects/$(1)$(if $(filter %.cpp,$(2)),.cpp,.c)
	@$$(CC) $$(COMMON) $$(OPTIMISE) $$(FLAGS) -I. -c objects/$(1)$(if $(filter %.cpp,$(2)),.cpp,.c) -o $$@
endef

# together NAME, FILES and apart FOLDER, FILES: declare objects, and give their names.
together = $(eval $(call unit,$(1),$(2)))objects/$(1).o
apart = $(foreach file,$(2),$(call together,$(1)/$(basename $(notdir $(file))),$(file)))

lib/%.a:
	@mkdir -p $(@D) && rm -f $@ && $(TOOL)ar qcsD $@ $^

bin/%.$(SO):
	@mkdir -p $(@D) && echo "link $*"
	@$(CXX) -shared -s -o $@ $^ $(SHARED)

# configure TEMPLATE, NAME=VALUE...: as CMake would, with every other feature off.
configure = sed $(foreach pair,$(2),-e 's/@$(subst =,@/,$(pair))/g' \
	-e 's/^.cmakedefine $(firstword $(subst =, ,$(pair)))\b.*/\#define $(subst =, ,$(pair))/') \
	-e '/^.cmakedefine/d' $(1)

TIFF_SETTINGS = SIZEOF_SIZE_T=8 STRIP_SIZE_DEFAULT=8192 TIFF_MAX_DIR_COUNT=1048576 TIFF_SSIZE_T=int64_t \
	$(foreach n,8 16 32 64,TIFF_INT$(n)_T=int$(n)_t TIFF_UINT$(n)_T=uint$(n)_t) \
	HOST_FILLORDER=FILLORDER_LSB2MSB HOST_BIG_ENDIAN=0 STRIPCHOP_DEFAULT=TIFF_STRIPCHOP \
	$(addsuffix =1,$(TIFF_FEATURES) HAVE_ASSERT_H HAVE_FCNTL_H HAVE_SYS_TYPES_H HAVE_IEEEFP \
		DEFAULT_EXTRASAMPLE_AS_ALPHA CHECK_JPEG_YCBCR_SUBSAMPLING \
		$(addsuffix _SUPPORT,CCITT JPEG LOGLUV LZW PACKBITS ZIP ZSTD SUBIFD))
ASSIMP_SETTINGS = GIT_COMMIT_HASH=0 ASSIMP_PACKAGE_VERSION=0 \
	$(join $(patsubst %,ASSIMP_VERSION_%=,MAJOR MINOR PATCH),$(subst ., ,$(shell pkg-config --modversion assimp)))

headers:
	@mkdir -p private $(addprefix include/,backends cjson epoxy stb)
	@cp -R $(addprefix /usr/include/,assimp Imath OpenEXR opensubdiv utf8cpp) $(S)/glfw3/include/GLFW include
	@cp $(addprefix $(S)/,$(addprefix lua5.4/src/,lua.h lua.hpp luaconf.h lualib.h lauxlib.h) \
		libpng1.6/png.h libpng1.6/pngconf.h libzstd/lib/zstd.h libzstd/lib/zstd_errors.h xxhash/xxhash.h \
		cjson/cJSON.h meshoptimizer/src/meshoptimizer.h imgui/*.h \
		$(addprefix libjpeg-turbo/,jpeglib.h jerror.h jmorecfg.h) \
		$(addprefix tiff/libtiff/,tiff.h tiffio.h tiffvers.h)) /usr/include/$$(gcc -print-multiarch)/jconfig.h include
	@cp $(S)/libpng1.6/scripts/pnglibconf.h.prebuilt include/pnglibconf.h
	@cp $(S)/cjson/cJSON.h include/cjson && cp /usr/include/stb/stb_image.h include/stb
	@cp $(S)/imgui/backends/imgui_impl_opengl3.h include/backends
ifeq ($(FOR),windows)
	@cp $(S)/libepoxy/include/epoxy/*.h include/epoxy && : > private/config.h
	@for api in gl wgl; do python3 $(S)/libepoxy/src/gen_dispatch.py --header --source \
		--includedir=include/epoxy --srcdir=private $(S)/libepoxy/registry/$$api.xml || exit 1; done
	@sed -i '/define OPENEXR_HAVE_LARGE_STACK/d' include/OpenEXR/OpenEXRConfig.h
endif
	@: > private/IexConfigInternal.h && : > private/OpenEXRConfigInternal.h
	@$(call configure,$(S)/tiff/libtiff/tiffconf.h.cmake.in,$(TIFF_SETTINGS)) > include/tiffconf.h
	@$(call configure,$(S)/tiff/libtiff/tif_config.h.cmake.in,$(TIFF_SETTINGS)) > private/tif_config.h
	@$(call configure,$(S)/libjpeg-turbo/jconfigint.h.in,INLINE=inline THREAD_LOCAL=__thread SIZE_T=8) > private/jconfigint.h
	@cp $(S)/libjpeg-turbo/jversion.h.in private/jversion.h
	@$(call configure,$(S)/assimp/revision.h.in,$(ASSIMP_SETTINGS)) > private/revision.h
	@{ grep -oh 'ASSIMP_BUILD_NO_\w*' $(S)/assimp/code/Common/*Registry.cpp | grep -v 'FBX\|ARMATURE\|VALIDATE'; \
		echo ASSIMP_BUILD_NO_EXPORT; } | sort -u | sed 's/.*/#define & 1/' > private/only_fbx.h
	@touch $@

# assimp, for FBX alone. Names in the first files would be ambiguous after the others.
ASSIMP = $(S)/assimp/code
FBX = $(patsubst %,$(ASSIMP)/AssetLib/FBX/FBX%.cpp,Importer Parser Animation BinaryTokenizer Converter Deformer \
	Document DocumentUtil Material MeshGeometry Model NodeAttribute Properties Tokenizer Util)
ASSIMP_COMMON = $(patsubst %,$(ASSIMP)/%.cpp,Common/Importer CApi/CInterfaceIOWrapper Material/MaterialSystem \
	$(addprefix PostProcessing/,ArmaturePopulate ProcessHelper ValidateDataStructure) \
	$(addprefix Common/,AssertHandler Assimp BaseImporter BaseProcess Compression CreateAnimMesh DefaultIOStream \
		DefaultIOSystem DefaultLogger Exceptional IOSystem ImporterRegistry PostStepRegistry SceneCombiner \
		ScenePreprocessor SpatialSort Version material scene))
lib/libassimp.a: $(call together,assimp/fbx,$(FBX)) $(call together,assimp/common,$(ASSIMP_COMMON))
objects/assimp/%: FLAGS = -include only_fbx.h -DASSIMP_BUILD_DLL_EXPORT -DASSIMP_BUILD_NO_OWN_ZLIB \
	-I$(ASSIMP) -Iinclude/utf8cpp -fno-strict-aliasing
objects/assimp/common.o: OPTIMISE = -O0

# OpenEXR. Its C interface cannot be linked without the files for writing.
EXR = $(S)/openexr/src/lib
EXR_CODECS = $(sort $(wildcard $(patsubst %,$(EXR)/OpenEXR/Imf%.cpp,*Compressor *Huf Misc Rle Wav Zip)))
EXR_ATTRIBUTES = $(sort $(wildcard $(EXR)/OpenEXR/Imf*Attribute.cpp))
EXR_FILES = $(filter-out $(EXR_CODECS) $(EXR_ATTRIBUTES) %AcesFile.cpp %MultiView.cpp %TestFile.cpp, \
	$(sort $(wildcard $(EXR)/OpenEXR/Imf*.cpp)))
EXR_BASE = $(patsubst %,$(EXR)/%.cpp,Iex/IexBaseExc Iex/IexThrowErrnoExc IlmThread/IlmThread \
	IlmThread/IlmThreadPool IlmThread/IlmThreadSemaphorePosix)
HALF := $(call together,exr/half,$(S)/imath/src/Imath/half.cpp)
bin/libOpenEXR.$(SO): $(call together,exr/codecs,$(EXR_CODECS)) $(call together,exr/attributes,$(EXR_ATTRIBUTES)) \
	$(call together,exr/files,$(EXR_FILES)) $(call together,exr/base,$(EXR_BASE)) $(HALF)
bin/libOpenEXRCore.$(SO): $(call together,exr/core,$(sort $(wildcard $(EXR)/OpenEXRCore/*.c))) $(HALF)
objects/exr/%: FLAGS = -Iinclude/Imath $(addprefix -I$(EXR)/,Iex IlmThread OpenEXR) -Iinclude/OpenEXR
objects/exr/%: OPTIMISE = -O0
objects/exr/codecs.o: OPTIMISE = -O1
objects/exr/codecs.o: PRIVATE = tooMuchData notEnoughData
objects/exr/files.o: PRIVATE = LineBuffer LineBufferTask TileBuffer TileBufferTask I64Bytes bytesOruint64_t \
	OutSliceInfo InSliceInfo TInSliceInfo TOutSliceInfo TileCoord BufferedTile TileMap writeLineOffsets \
	checkIsNullTerminated readLineOffsets reconstructLineOffsets gLargeChunkTableSize rgbaChannels \
	prefixFromLayerName ywFromHeader

# libjpeg's decoder, and its encoder only because libtiff names it.
JPEG := $(call apart,jpeg,$(patsubst %,$(S)/libjpeg-turbo/j%.c,aricom capimin capistd carith ccoefct ccolor \
	cdctmgr chuff cinit cmainct cmarker cmaster comapi cparam cphuff cprepct csample dapimin dapistd darith \
	datasrc dcoefct dcolor ddctmgr dhuff dinput dmainct dmarker dmaster dmerge dphuff dpostct dsample error \
	fdctflt fdctfst fdctint idctflt idctfst idctint idctred memmgr memnobs quant1 quant2 simd_none utils))
bin/libjpeg.$(SO): $(JPEG)
objects/jpeg/jc% objects/jpeg/jf% objects/jpeg/jquant%: OPTIMISE = -O0

bin/libtiff.$(SO): $(call together,tiff,$(patsubst %,$(S)/tiff/libtiff/tif_%.c,aux close codec color compress dir \
	dirinfo dirread dirwrite dumpmode error extension fax3 fax3sm flush getimage hash_set jpeg luv lzw open \
	packbits predict read strip swab tile warning $(TIFF_FILES) write zip zstd)) $(TIFF_NEEDS)
objects/tiff.o: PRIVATE = _tiffDummyMapProc _tiffDummyUnmapProc

bin/libstb.$(SO): $(call together,stb,include/stb/stb_image.h)
objects/stb.o: FLAGS = -DSTB_IMAGE_IMPLEMENTATION -DSTBI_ONLY_TGA

OSD = $(S)/opensubdiv/opensubdiv
lib/libosdCPU.a: $(call together,osd/loop,$(OSD)/far/loopPatchBuilder.cpp) \
	$(call together,osd/rest,$(sort $(wildcard $(OSD)/sdc/*.cpp $(OSD)/vtr/*.cpp $(OSD)/bfr/*.cpp) \
		$(patsubst %,$(OSD)/far/%.cpp,bilinearPatchBuilder catmarkPatchBuilder error patchBasis patchBuilder \
			patchDescriptor ptexIndices topologyDescriptor topologyRefiner topologyRefinerFactory)))
objects/osd/rest.o: PRIVATE = IndexSparseMaskNeighboring IndexSparseMaskSelected markSparseIndexNeighbor \
	markSparseIndexSelected patchTypeFromBasisArray

lib/libcjson.a: $(call together,cjson,$(S)/cjson/cJSON.c)
objects/cjson.o: FLAGS = -DCJSON_HIDE_SYMBOLS -DENABLE_LOCALES
lib/libmeshoptimizer.a: $(call together,meshoptimizer,$(S)/meshoptimizer/src/simplifier.cpp)

# The rest are for Windows alone.

lib/liblua.a: $(call together,lua,$(filter-out %/lua.c %/luac.c,$(sort $(wildcard $(S)/lua5.4/src/*.c))))
objects/lua.o: OPTIMISE = -O2
objects/lua.o: FLAGS = -DLUA_COMPAT_5_3 -DLUA_BUILD_AS_DLL -DLUA_LSUBSEP='"/"'

# Tousle compresses at a fast level, so the other strategies are cold.
ZSTD = $(S)/libzstd/lib
ZSTD_COLD = $(patsubst %,$(ZSTD)/compress/zstd_%.c,lazy opt ldm compress_superblock)
lib/libzstd.a: $(call together,zstd/cold,$(ZSTD_COLD)) $(call together,zstd/compress, \
		$(filter-out $(ZSTD_COLD) %/zstdmt_compress.c,$(sort $(wildcard $(ZSTD)/compress/*.c)))) \
	$(call together,zstd/decompress,$(sort $(wildcard $(ZSTD)/decompress/*.c))) \
	$(call apart,zstd,$(patsubst %,$(ZSTD)/common/%.c,entropy_common error_private fse_decompress xxhash zstd_common))
objects/zstd/%: FLAGS = -DXXH_NAMESPACE=ZSTD_ -DZSTD_DISABLE_ASM -DDYNAMIC_BMI2=0 -DZSTD_TRACE=0
objects/zstd/%: OPTIMISE = -O2
objects/zstd/cold.o: OPTIMISE = -O0 -DZSTD_NO_INLINE

lib/libpng.a: $(call together,png,$(patsubst %,$(S)/libpng1.6/png%.c,error get mem pread read rio rtran rutil \
	set trans wio write wtran wutil) $(S)/libpng1.6/png.c)
lib/libxxhash.a: $(call together,xxhash,$(S)/xxhash/xxhash.c)
objects/xxhash.o: OPTIMISE = -O2

lib/libimgui.a: $(call together,imgui/opengl,$(S)/imgui/backends/imgui_impl_opengl3.cpp) \
	$(call together,imgui/core,$(patsubst %,$(S)/imgui/%.cpp,imgui imgui_draw imgui_tables imgui_widgets))
lib/libglfw3.a: $(call together,glfw,$(patsubst %,$(S)/glfw3/src/%.c,context init input monitor vulkan window \
	egl_context osmesa_context wgl_context $(addprefix win32_,init joystick monitor thread time window)))
objects/glfw.o: FLAGS = -D_GLFW_WIN32
lib/libepoxy.a: $(call apart,epoxy,private/gl_generated_dispatch.c private/wgl_generated_dispatch.c \
	$(S)/libepoxy/src/dispatch_common.c $(S)/libepoxy/src/dispatch_wgl.c)
objects/epoxy/%: FLAGS = -I$(S)/libepoxy/src -DEPOXY_PUBLIC=extern -DENABLE_EGL=0 -DENABLE_GLX=0
objects/glfw.o objects/epoxy/%: OPTIMISE = -O0
