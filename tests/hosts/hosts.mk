# Checks of our files in the programs that receive them. docs/delivery.md lists them.

DEBIAN ?= /var/tmp/tousle-sid
CHECKS ?= $(basename $(notdir $(wildcard tests/hosts/*.sh)))

.PHONY: check-hosts

check-hosts: all ## run our files in Debian sid's programs, set up in the folder DEBIAN; CHECKS chooses some
	@SUITE=sid sh tests/hosts/run "$(DEBIAN)" $(abspath $(BUILD)) $(CHECKS)
