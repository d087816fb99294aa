PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
EXTRAS ?= dev$(if $(shell command -v nvidia-smi),$(comma)gpu)
comma := ,

# $(call option,name,value) is --name 'value', or nothing. The shell leaves a quoted ~ alone.
quoted = '$(subst ','\'',$(if $(filter ~/%,$(firstword $1)),$(subst ~/,$(HOME)/,$1),$1))'
option = $(if $2,--$1 $(call quoted,$2))

REPRODUCE = $(BIN)/python -m experiments.reproduce $(call option,data,$(DATA)) \
	$(call option,generated,$(GENERATED)) $(call option,tampered,$(TAMPERED)) \
	$(call option,imbalanced,$(IMBALANCED)) $(foreach g,$(GENERATORS),$(call option,generator,$g)) \
	$(call option,profile,$(PROFILE)) $(call option,seeds,$(SEEDS)) \
	$(if $(filter-out 0,$(QUICK)),--quick) $(if $(filter-out 0,$(DRY_RUN)),--dry-run)

.DEFAULT_GOAL := help
.PHONY: help install demo table4 data reproduce overfit figure8 detector scorecard test lint bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9%-]+:.*## / {printf "make %-9s %s\n", $$1, $$2}' Makefile

install: $(READY) ## Install facesleuth into .venv; the other targets do this themselves

demo: $(READY) ## Scan a small sample with the bundled detector, and write its report
	@$(BIN)/python -m experiments.demo

table4: $(READY) ## Table 4 of both papers [DATA= | GENERATED= TAMPERED=] [PROFILE=paper|cpu]
	@$(REPRODUCE) table4

reproduce: $(READY) ## Every table and figure [DATA=] [PROFILE=] [SEEDS=] [QUICK=1] [DRY_RUN=1]
	@$(REPRODUCE)

hsc-%: $(READY) ## One of the colour paper: table1 to table6, figure6 to figure9, search, channels
	@$(REPRODUCE) $@

tfid-%: $(READY) ## One of the TFID paper: table3 to table7, figure7 to figure10
	@$(REPRODUCE) $@

data: $(READY) ## Download the stylegan and photoshop sets from Kaggle into data/
	@$(BIN)/python -m experiments.data

overfit: $(READY) ## Show that both models can learn 64 photos by heart [DATA=]
	@$(BIN)/python -m experiments.overfit $(call option,data,$(DATA))

figure8: $(READY) ## The TFID paper's Figure 8 for your own model: MODEL= [DATA=]
	@$(BIN)/python -m experiments.tfid.figure8 $(call option,model,$(MODEL)) \
		$(call option,data,$(DATA))

detector: $(READY) ## Train the bundled detector again: DATA= [LEAVE_OUT=] [EPOCHS=] [INIT=]
	@$(BIN)/python -m experiments.detector.train $(call option,data,$(DATA)) \
		$(call option,leave-out,$(LEAVE_OUT)) $(call option,profile,$(PROFILE)) \
		$(call option,epochs,$(EPOCHS)) $(call option,init,$(INIT))

scorecard: $(READY) ## Measure a model on the test splits of all sets: DATA= [MODEL=]
	@$(BIN)/python -m experiments.detector.scorecard $(call option,data,$(DATA)) \
		$(call option,model,$(MODEL))

test: $(READY) ## Run the tests
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(READY) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) ## Time each feature beside its baseline [ONLY=scan,prepare] [DATA=] [MODELS=]
	@$(BIN)/python -c 'import torch' 2>/dev/null || $(BIN)/pip install --quiet -e '.[bench]'
	@$(BIN)/python -m experiments.benchmarks $(call option,only,$(ONLY)) \
		$(call option,data,$(DATA)) $(call option,models,$(MODELS))

$(READY): setup.cfg pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[$(EXTRAS)]'
	@touch $@
