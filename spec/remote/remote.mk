# make test-remote   runs the example, a server's death, and the specs in REMOTE_SPEC against two
#                    pocld servers. POCL_REMOTE is a prefix with PoCL 6.0 and its remote driver;
#                    by default micromamba installs one.

POCL_REMOTE ?= build/drivers/pocl-remote
REMOTE_SPEC ?= $(wildcard $(addprefix spec/,base types runtime memory program array))

# pocld opens its third port on every interface, whatever address it is given. So the test runs in
# a network namespace of its own, which has only the loopback interface.
LOOPBACK_ONLY = unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' sh

# The client has a race that crashes it if a reply overtakes the thread that sent the request. Under
# batch scheduling, a thread that wakes does not displace the sender.
UNHURRIED = chrt --batch 0

.PHONY: test-remote

test-remote: spec-modules | $(POCL_REMOTE)
	@$(LOOPBACK_ONLY) $(UNHURRIED) \
	    env POCL_REMOTE="$(abspath $(POCL_REMOTE))" REMOTE_SPEC="$(REMOTE_SPEC)" \
	    $(MAKE) --no-print-directory run-specs SPEC=spec/remote/remote.lua

build/drivers/pocl-remote:
	micromamba create -y -p "$(CURDIR)/$@" -c conda-forge pocl=6.0 pocl-remote
