# Compiles what Tousle uses of OpenSubdiv, meshoptimizer and assimp into unfused.o, as the downloads do,
# but from this system's own release of each, in sources/. arm.mk runs it twice: for `prepare`, which
# stands in for the downloads' `headers`, and then for the object.

include $(dir $(lastword $(MAKEFILE_LIST)))../libraries.mk

COMMON += -fvisibility=hidden -ffunction-sections

unfused.o: lib/libassimp.a lib/libosdCPU.a lib/libmeshoptimizer.a
	@$(CC) -r -nostdlib -o $@ -Wl,--whole-archive $^ -Wl,--no-whole-archive

# Tousle is compiled against the system's headers, so the source must be of the same version.
prepare:
	@for pair in assimp:assimp meshoptimizer:meshoptimizer opensubdiv:osd; do \
		source=$$(dpkg-parsechangelog -S Version -l $(S)/$${pair%:*}/debian/changelog); \
		own=$$(dpkg-query -W -f '$${source:Upstream-Version}' lib$${pair#*:}-dev); \
		case $$source in *"$$own"-*) ;; *) echo "Upgrade lib$${pair#*:}-dev to $$source first." >&2; exit 1 ;; esac; \
	done
	@mkdir -p include private/assimp && ln -sfn /usr/include/utf8cpp include/utf8cpp
	@$(call configure,$$(find $(S)/assimp -name revision.h.in),$(ASSIMP_SETTINGS)) \
		| tee private/revision.h > private/assimp/revision.h
	@{ grep -oh 'ASSIMP_BUILD_NO_\w*' $(ASSIMP)/Common/*Registry.cpp | grep -v 'FBX\|ARMATURE\|VALIDATE'; \
		echo ASSIMP_BUILD_NO_EXPORT; } | sort -u | sed 's/.*/#define & 1/' > private/only_fbx.h
	@touch headers
