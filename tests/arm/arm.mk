# Cross-compiles for Arm64 Linux as a native build would compile, and runs the result under qemu.

ARM_BUILD = $(BUILD)/arm
ARM_ROOT = $(DOWNLOADS_CACHE)/arm64-$(firstword $(shell cat .ci/setup /etc/os-release | grep -o 'lib[a-z0-9.]*-dev\|^VERSION_.*' | cksum))
ARM_RUN = qemu-aarch64 -cpu cortex-a72 -L $(ARM_ROOT)
ARM_MAKE = PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) \
	PKG_CONFIG_LIBDIR=$(ARM_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(ARM_ROOT)/usr/share/pkgconfig \
	$(MAKE) --no-print-directory BUILD=$(ARM_BUILD) VIEWER=0 RUN='$(ARM_RUN)' \
	CC='aarch64-linux-gnu-gcc --sysroot=$(ARM_ROOT)'

.PHONY: test-arm

test-arm: $(BUILD)/hashes.txt ## build for Arm64, run the core's tests under qemu, and compare its hashes
	@command -v aarch64-linux-gnu-g++ > /dev/null && command -v qemu-aarch64 > /dev/null \
		|| { echo "First run: sh .ci/setup arm" >&2; exit 1; }
	@sh tests/arm/sysroot.sh $(ARM_ROOT)
	@+$(ARM_MAKE) unfused
	@+$(ARM_MAKE) $(ARM_BUILD)/tousle test-core
	@TOUSLE_BUILD=$(abspath $(ARM_BUILD)) TOUSLE_SUITE=hashes $(ARM_RUN) $(ARM_BUILD)/tousle tests/hashes.lua > $(ARM_BUILD)/hashes.txt
	@diff $(BUILD)/hashes.txt $(ARM_BUILD)/hashes.txt
	@echo "Arm64 gives the same $$(wc -l < $(BUILD)/hashes.txt) hashes"
