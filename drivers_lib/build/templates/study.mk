# `make` builds the reports that are out of date. Pass options as in: make FLAGS=--pdf
DRIVERS ?= drivers

.PHONY: all clean lab always

all:
	@$(DRIVERS) build $(FLAGS)

reports/%/report.html: always
	@$(DRIVERS) build params/$(firstword $(subst /, ,$*)).yml $(FLAGS)

lab:
	jupyter lab notebooks $(FLAGS)

clean:
	@$(DRIVERS) clean

.PRECIOUS: reports/%/report.html
