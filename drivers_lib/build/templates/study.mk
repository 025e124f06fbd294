# `make` builds the reports that are out of date. Pass options as in: make FLAGS=--pdf
DRIVERS ?= drivers

.PHONY: all clean lab always

all:
	@$(DRIVERS) build $(FLAGS)

reports/%/report.html: always
	@$(DRIVERS) build params/$(firstword $(subst /, ,$*)).yml $(FLAGS)

# To open one of our notebooks there, copy it first, as in: drivers copy learn_woe
lab:
	@mkdir -p notebooks
	jupyter lab --ServerApp.root_dir=. --LabApp.default_url=/lab/tree/notebooks $(FLAGS)

clean:
	@$(DRIVERS) clean

.PRECIOUS: reports/%/report.html
